package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/gotool"
)

// A step is one finding's rewrite, on top of those before it.
type step struct {
	*Change
	candidate candidate
	before    gotool.Edits
	changed   []string // files
	shares    bool     // the new code keeps state that goroutines may share
	group     []*step  // that were measured together, itself included
	isPartial bool     // it was measured on one benchmark of several

	again  float64 // the share of the CPU from which it gets another turn; 0 for never
	isOpen bool    // it was not decided, and has had only the usual time
}

// An attempt says how to try some candidates.
type attempt struct {
	budget      time.Duration
	isQuick     bool    // it ends at the first sure gain
	isOffer     bool    // they are only to be shown
	benchmark   string  // if it is not "", the only one to run
	leastSaving float64 // as in ab.Benchmarks
}

// try rewrites and measures some candidates together, and applies them if they gain.
func (s *session) try(ctx context.Context, candidates []candidate, a attempt) error {
	for len(candidates) > 0 {
		steps, hidden, err := s.rewrite(ctx, candidates, a.isOffer)
		if len(steps) == 0 || err != nil {
			return err
		}
		err = s.trySteps(ctx, steps, a)
		if err != nil || len(hidden) == 0 || steps[0].Applied || s.isOutOfTime() {
			return err
		}
		candidates = hidden // what took their code may be gone again
	}
	return nil
}

// trySteps tries each half if the steps do harm.
func (s *session) trySteps(ctx context.Context, steps []*step, a attempt) (err error) {
	variant := s.workload.variant("after", steps[len(steps)-1].after)
	defer func() {
		if variant != s.best {
			variant.Close()
		}
	}()
	var v verdict
	if a.isOffer { // its condition may be false, so the tests come before any run
		v.objection, err = s.test(ctx, steps)
	}
	if v.objection == "" && err == nil {
		v, err = s.measure(ctx, variant, steps, a)
	}
	// Only one benchmark has shown no gain. In the others, each step has to earn its own.
	mayPayElsewhere := v.isHarmless && a.benchmark != "" &&
		slices.ContainsFunc(steps, func(st *step) bool { return st.mayPayBeside(a.benchmark) })
	if mayPayElsewhere && len(steps) == 1 {
		a.benchmark = ""
		v, err = s.measure(ctx, variant, steps, a)
	}
	for _, st := range steps {
		st.group, st.isPartial = steps, a.benchmark != ""
	}
	if a.isOffer && v.objection == "" && err == nil {
		v.objection, err = s.review(ctx, steps)
	}
	if err != nil {
		return err
	}
	if half := len(steps) / 2; half > 0 && v.objection != "" && (!v.isHarmless || mayPayElsewhere) {
		for _, part := range [][]*step{steps[:half], steps[half:]} {
			if s.isOutOfTime() {
				break
			} else if err := s.try(ctx, candidatesOf(part), a); err != nil {
				return err
			}
		}
		return nil
	}
	for _, st := range steps {
		st.conclude(v, a)
		s.record(st)
	}
	if steps[0].Applied {
		s.applied, s.Left = append(s.applied, steps...), nil
		s.setBest(variant)
	}
	return nil
}

func candidatesOf(steps []*step) (list []candidate) {
	for _, st := range steps {
		list = append(list, st.candidate)
	}
	return list
}

func (st *step) conclude(v verdict, a attempt) {
	st.Gains, st.Undecided, st.isOpen = slices.Clone(v.gains), v.isUndecided, v.isUndecided && a.isQuick && !a.isOffer
	if len(st.group) > 1 {
		st.Together = len(st.group)
	}
	if len(st.Gains) > 0 {
		st.Speedup = &st.Gains[0].Speedup
	}
	if v.isHarmless { // it may have been hidden by a larger cost
		st.again = max(3*st.candidate.Share.CPU, 0.05)
	}
	if st.Reason = v.objection; v.objection != "" {
		st.Verdict = Rejected
		return
	}
	st.Applied = !a.isOffer
	st.giveReason()
}

// rewrite makes a step of each candidate that is not refused. An offer that is not accepted waits for the end.
// It also returns those whose code one of the steps has taken.
func (s *session) rewrite(
	ctx context.Context, candidates []candidate, isOffer bool,
) (steps []*step, hidden []candidate, _ error) {
	edits := s.edits
	for _, c := range candidates {
		line := s.originalLine(c.survey.edits, c.File, c.Line)
		s.reporter.Doing(fmt.Sprintf("rewriting %s at %s:%d", c.Rule, c.File, line))
		st := &step{candidate: c, before: edits}
		st.Change = &Change{ID: c.ID, File: c.File, Line: line, Function: c.Function, Rule: c.Rule, Verdict: Rejected}
		st.finding, st.after = c.Finding.Finding, gotool.Edits{}
		program, matches, err := s.matchesIn(ctx, c, edits)
		if err != nil || len(matches) == 0 { // an earlier step has taken its code, or does not build
			if len(steps) > 0 {
				hidden = append(hidden, c)
			}
			continue
		}
		rewritten, err := rule.Apply(program, matches, s.scope.mayEdit)
		if err != nil {
			if st.Reason = err.Error(); errors.As(err, new(edit.Refusal)) {
				st.Reason = "the shape is unsafe: " + st.Reason
			}
			s.record(st)
			continue
		}
		st.Verdict, st.Summary, st.Assumes, st.shares = Kept, rewritten.Summary, rewritten.Assumes, rewritten.Shares
		if rewritten.Condition != "" {
			st.Verdict, st.Assumes = Offered, rewritten.Condition
		}
		if st.Verdict == Offered && !isOffer && !slices.Contains(s.Accept, c.Rule) && !slices.Contains(s.Accept, AcceptAll) {
			s.offers = append(slices.DeleteFunc(s.offers, c.supersedes), c)
			continue
		}
		texts := gotool.Edits{}
		for _, file := range program.Files {
			texts[file.Path] = file.Text
			if rewritten.Edited[file.Path] != nil && edits[file.Path] == nil {
				s.originals[file.Path] = file.Text
			}
		}
		maps.Copy(st.after, edits)
		maps.Copy(st.after, rewritten.Edited)
		st.changed = slices.Sorted(maps.Keys(rewritten.Edited))
		st.Patch, _ = patch(texts, rewritten.Edited, s.scope.root())
		if s.isHopeless(st) {
			objection := st.tooLittle("its code is a small part of " + c.PerOp.Benchmark)
			st.conclude(verdict{objection: objection, isHarmless: true}, attempt{})
			s.record(st)
			continue
		}
		steps, edits = append(steps, st), st.after
	}
	return steps, hidden, ctx.Err()
}
