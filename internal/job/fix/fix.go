// Package fix closes the loop: it profiles, rewrites the top finding, checks and
// measures the result, and profiles again. The user's files stay as they are
// until Report.Write is called.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify"
)

// Options says what to measure, and for how long.
type Options struct {
	Bench  capture.BenchOptions
	Budget time.Duration // no step begins after it
	Accept []string      // the rules whose offers are applied
}

// A session is the state of one run of the loop.
type session struct {
	Options
	Report
	reporter notice.Reporter
	packages []gotool.Package
	deadline time.Time
	scope    scope
	checker  *verify.Checker

	original, best *ab.Variant // without and with the edits
	tried          map[attemptKey]attempt
}

// An attemptKey names a finding in a way that outlasts changes to other lines.
type attemptKey struct{ rule, function, code string }

// An attempt is a finding that has had its turn.
type attempt struct {
	change int     // its index in the report
	again  float64 // the share of the CPU from which it gets another; 0 for never
	isOpen bool    // it was not decided, and has had only the usual time
}

// Run fixes what it can in the packages, and in the user's packages that they use.
// If they have no benchmarks, the error is capture.ErrNoBenchmarks.
func Run(ctx context.Context, packages []gotool.Package, options Options, reporter notice.Reporter) (*Report, error) {
	s := &session{Options: options, reporter: reporter, packages: packages, tried: map[attemptKey]attempt{}}
	s.deadline = time.Now().Add(options.Budget)
	s.Report = Report{Changes: []Change{}, Benchmarks: []Gain{}, Warnings: []notice.Warning{}, Speedup: 1}
	s.originals = gotool.Edits{}
	s.original = &ab.Variant{Name: "before"}
	s.best = s.original
	defer s.original.Close()
	defer func() { s.best.Close() }()

	var err error
	if s.scope, err = newScope(ctx, packages); err != nil {
		return nil, err
	}
	explained, err := s.profile(ctx)
	if err != nil {
		return nil, err
	}
	s.checker = verify.NewChecker(packages, reporter)
	for {
		kept, err := s.step(ctx, explained)
		if err == nil && !kept {
			kept, err = s.reconsider(ctx, explained)
		}
		if err != nil {
			return nil, err
		} else if !kept || s.isOutOfTime() {
			break
		}
		if explained, err = s.profile(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.total(ctx); err != nil {
		return nil, err
	}
	s.Warnings = append(s.Warnings, s.checker.Warnings...)
	s.Patch, s.PatchDir = patch(s.originals, s.edits, s.scope.root())
	return &s.Report, nil
}

func (s *session) isOutOfTime() bool {
	if time.Now().Before(s.deadline) {
		return false
	}
	s.Warnings.Add("budget-spent", "the budget of %v is spent, and there may be more to gain; "+
		"run it again after applying the patch, or raise -budget", s.Budget)
	return true
}

// profile explains the code as it is with the edits so far.
func (s *session) profile(ctx context.Context) (*explain.Report, error) {
	options := s.Bench
	options.Brief, options.Budget = true, s.Budget
	var edited []gotool.Package
	for _, p := range s.packages {
		edited = append(edited, p.Edited(s.edits))
	}
	recorded, err := capture.RecordBenchmarks(ctx, edited, options, s.reporter)
	if err != nil {
		return nil, err
	}
	defer recorded.Close()
	s.reporter.Doing("reading the source")
	explained, err := explain.Recording(ctx, recorded,
		explain.Options{BuildFlags: s.packages[0].Selection().Flags, Edits: s.edits, JustBuilt: true})
	if err != nil {
		return nil, err
	}
	for _, w := range explained.Warnings {
		if slices.Contains([]string{"no-types", "rule-failed", "source-changed", "mostly-harness"}, w.Code) {
			s.Warnings.Add(w.Code, "%s", w.Message)
		}
	}
	return explained, nil
}

// step tries the findings from the costliest down, until a change is kept.
func (s *session) step(ctx context.Context, explained *explain.Report) (kept bool, err error) {
	s.Left = nil
	for _, f := range explained.Findings {
		if !rules.HasFix(f.Rule) {
			s.Left = append(s.Left, fmt.Sprintf("%s:%d (%s)", f.File, s.originalLine(f), f.Label()))
			continue
		}
		earlier, wasTried := s.tried[keyOf(explained, f)]
		if wasTried && (earlier.again == 0 || f.Share.CPU < earlier.again) {
			continue
		}
		if len(s.Changes) > 0 && s.isOutOfTime() {
			return false, nil
		}
		if kept, err := s.attempt(ctx, explained, f, 0); kept || err != nil {
			return kept, err
		}
	}
	return false, nil
}

// reconsider shares what is left of the budget among the changes that were not decided, until one is kept.
func (s *session) reconsider(ctx context.Context, explained *explain.Report) (kept bool, err error) {
	open := slices.DeleteFunc(slices.Clone(explained.Findings), func(f explain.Finding) bool {
		return !rules.HasFix(f.Rule) || !s.tried[keyOf(explained, f)].isOpen
	})
	for i, f := range open {
		budget := time.Until(s.deadline) / time.Duration(len(open)-i)
		if budget <= s.usualShare() {
			continue // it would come out as before
		}
		if kept, err := s.attempt(ctx, explained, f, budget); kept || err != nil {
			return kept, err
		}
	}
	return false, nil
}

func keyOf(explained *explain.Report, f explain.Finding) attemptKey {
	return attemptKey{f.Rule, f.Function, explained.Program.Text(f.Matches[0].Node)}
}

// attempt tries a finding and notes the outcome. It measures for the budget, or for the usual time if that is 0.
func (s *session) attempt(ctx context.Context, explained *explain.Report, f explain.Finding,
	budget time.Duration) (kept bool, err error) {
	change, err := s.try(ctx, explained.Program, f, cmp.Or(budget, s.usualShare()))
	if err != nil {
		return false, err
	}
	key := keyOf(explained, f)
	if earlier, wasTried := s.tried[key]; wasTried {
		s.Changes[earlier.change] = Change{} // the new attempt takes its place
	}
	now := attempt{change: len(s.Changes), isOpen: change.Undecided && budget == 0}
	if change.Reason == noGain || change.Undecided { // it may have been hidden by a larger cost
		now.again = max(3*f.Share.CPU, 0.05)
	}
	s.tried[key], s.Changes = now, append(s.Changes, change)
	if change.Applied {
		s.Left = nil
	}
	return change.Applied, nil
}

// try takes one finding through all the checks, and if it is applied makes it part of the best variant.
func (s *session) try(ctx context.Context, program *facts.Program, f explain.Finding,
	budget time.Duration) (c Change, err error) {
	c = Change{File: f.File, Line: s.originalLine(f), Function: f.Function, Rule: f.Rule, Verdict: Rejected}
	rewritten, err := rule.Apply(program, f.Matches, s.scope.mayEdit)
	if err != nil {
		c.Reason = "the shape is unsafe: " + err.Error()
		if !errors.As(err, new(edit.Refusal)) {
			c.Reason = err.Error()
		}
		return c, nil
	}
	c.Summary, c.Assumes = rewritten.Summary, rewritten.Assumes
	edits, before := gotool.Edits{}, gotool.Edits{}
	maps.Copy(edits, s.edits)
	maps.Copy(edits, rewritten.Edited)
	for _, file := range program.Files {
		before[file.Path] = file.Text
		if rewritten.Edited[file.Path] != nil && s.edits[file.Path] == nil {
			s.originals[file.Path] = file.Text
		}
	}

	s.reporter.Doing(fmt.Sprintf("checking %s at %s:%d", f.Rule, c.File, c.Line))
	changed := slices.Collect(maps.Keys(rewritten.Edited))
	candidate := &ab.Variant{Name: "after", Edits: edits}
	c.Reason, err = objection(s.checker.Here(ctx, edits, changed, rewritten.Shares))
	if err == nil && c.Reason == "" {
		c.Patch, _ = patch(before, rewritten.Edited, s.scope.root())
		c.Reason, err = s.measure(ctx, candidate, budget, &c)
	}
	if err == nil && c.Reason == "" {
		c.Reason, err = s.compareBehaviour(ctx, edits, rewritten.Condition != "", &c)
	}
	if err == nil && c.Reason == "" {
		c.Reason, err = objection(s.checker.Elsewhere(ctx, edits, changed))
	}
	if err != nil || c.Reason != "" {
		candidate.Close()
		return c, err
	}

	c.Verdict, c.Applied = Kept, true
	if rewritten.Condition != "" {
		c.Verdict, c.Applied, c.Assumes = Offered, slices.Contains(s.Accept, f.Rule), rewritten.Condition
	}
	c.giveReason()
	if !c.Applied {
		candidate.Close()
		return c, nil
	}
	if s.best != s.original {
		s.best.Close()
	}
	s.best, s.edits = candidate, edits
	return c, nil
}
