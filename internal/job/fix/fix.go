// Package fix closes the loop: it profiles, rewrites the findings, measures the result, and profiles
// again. The costly checks come last, on all the changes together. The user's files stay as they are
// until Report.Write is called.
package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/verify"
)

// Options says what to change, and for how long to try.
type Options struct {
	Budget  time.Duration // no step begins after it; 0 for the default
	Accept  []string      // the rules whose offers are applied, or AcceptAll
	Only    Place         // if it is not zero, the one finding to take
	Profile string        // a file or recording that chooses the lines, in place of a profile of the workload
}

// AcceptAll stands for every rule.
const AcceptAll = "all"

// A session is the state of one run of the loop.
type session struct {
	Options
	Report
	reporter notice.Reporter
	workload *workload
	deadline time.Time
	scope    scope
	checker  *verify.Checker

	original, best *ab.Variant // without and with the edits
	applied        []*step
	checked        int // how many of those have passed the checks
	tried          []*step
	offers         []candidate // that were not accepted, and wait for the end
	isSlow         bool        // a comparison takes so long that changes must share one
	whole          *wholeResult
}

// Run fixes what it can in the target's packages, and in the user's packages that they use.
func Run(ctx context.Context, t target.Target, options Options, reporter notice.Reporter) (*Report, error) {
	for _, rule := range options.Accept {
		if rule != AcceptAll && !rules.HasFix(rule) {
			return nil, fmt.Errorf("-accept: no rewrite is called %q; those with offers are %s",
				rule, strings.Join(rules.Offers(), ", "))
		}
	}
	defer target.LendBuildCache(ctx, reporter)()
	defer reporter.Progress("loading")()
	options.Budget = cmp.Or(options.Budget, 3*time.Minute)
	s := &session{Options: options, reporter: reporter}
	s.deadline = time.Now().Add(options.Budget)
	s.Report = Report{Changes: []*Change{}, Benchmarks: []Gain{}, Warnings: []notice.Warning{}, Speedup: 1}
	s.originals = gotool.Edits{}
	packages, err := t.Packages(ctx)
	if err != nil {
		return nil, err
	}
	if s.scope, err = newScope(ctx, packages); err != nil {
		return nil, err
	}
	s.workload = &workload{Target: t, packages: packages, budget: s.Budget, reporter: reporter, warnings: &s.Warnings}
	defer s.workload.close()
	first, err := s.firstSurvey(ctx)
	if err != nil {
		return nil, err
	}
	s.original = s.workload.variant("before", nil)
	s.best = s.original
	defer s.original.Close()
	defer func() { s.best.Close() }()
	s.checker = verify.NewChecker(packages, s.Budget, reporter)
	s.checker.Program = s.workload.program

	if err := s.improve(ctx, first); err != nil {
		return nil, err
	}
	if err := s.presentOffers(ctx); err != nil {
		return nil, err
	}
	if err := s.total(ctx); err != nil {
		return nil, err
	}
	s.Warnings = append(s.Warnings, s.checker.Warnings...)
	s.Patch, s.PatchDir = patch(s.originals, s.edits, s.scope.root())
	return &s.Report, nil
}

// improve goes on until nothing more is kept, and what was kept has passed the checks.
func (s *session) improve(ctx context.Context, v *survey) error {
	for {
		before := len(s.applied)
		err := s.pass(ctx, s.candidates(v))
		if err == nil && len(s.applied) == before {
			err = s.reconsider(ctx, v)
		}
		if err != nil {
			return err
		}
		// The next cost may show only now.
		if len(s.applied) == before || s.Only != (Place{}) || s.isOutOfTime() {
			if passed, err := s.settle(ctx); passed || err != nil || s.isOutOfTime() {
				return err
			}
		}
		if s.Profile == "" {
			if v, err = s.survey(ctx); err != nil {
				return err
			}
		}
	}
}

func (s *session) isOutOfTime() bool {
	if time.Now().Before(s.deadline) {
		return false
	}
	s.Warnings.Add("budget-spent", "the budget of %v is spent, and there may be more to gain; "+
		"run it again after applying the patch, or raise -budget", s.Budget)
	return true
}

// pass measures each change by itself or with its kin if there is time for that, and otherwise all of them
// together.
func (s *session) pass(ctx context.Context, candidates []candidate) error {
	for len(candidates) > 0 && (len(s.Changes) == 0 || !s.isOutOfTime()) {
		a := attempt{budget: s.usualShare(), isQuick: true}
		group, rest := candidates, []candidate(nil)
		if s.isSlow { // a second try would have to repeat every run
			a.budget = max(a.budget, time.Until(s.deadline))
		} else if time.Until(s.deadline) >= s.usualShare()*time.Duration(len(candidates))/2 {
			group, rest = firstWithKin(candidates)
			a = s.narrowed(a, group[0])
		}
		if err := s.try(ctx, group, a); err != nil {
			return err
		}
		candidates = rest
	}
	return nil
}

// narrowed runs only the benchmark in which a candidate matters most. The others are for the checks.
func (s *session) narrowed(a attempt, c candidate) attempt {
	if c.PerOp != nil && len(c.survey.Benchmarks) > 1 && s.Profile == "" {
		a.benchmark, a.budget = c.PerOp.Benchmark, a.budget/2
	}
	return a
}

// firstWithKin takes the first candidate, and those of its rule that are a large part of its benchmark.
// One that is small must be measured alone, or it would be kept for another's gain.
func firstWithKin(candidates []candidate) (group, rest []candidate) {
	const large = 0.1
	first := candidates[0]
	for i, c := range candidates {
		isKin := c.Rule == first.Rule && c.PerOp != nil && first.PerOp != nil && c.PerOp.Benchmark == first.PerOp.Benchmark
		if i == 0 || isKin && min(c.mostGain(), first.mostGain()) >= large {
			group = append(group, c)
		} else {
			rest = append(rest, c)
		}
	}
	return group, rest
}

// reconsider gives more time to the changes that were not decided. Together, their gains may rise above the noise.
func (s *session) reconsider(ctx context.Context, v *survey) error {
	open := slices.DeleteFunc(v.candidates(), func(c candidate) bool {
		earlier := s.earlier(c)
		return earlier == nil || !earlier.isOpen || c.mostGain() < earlier.neededTime()
	})
	budget := min(time.Until(s.deadline), s.Budget/3)
	if len(open) == 0 || budget < s.usualShare() {
		return nil
	}
	return s.try(ctx, open, attempt{budget: budget})
}

// presentOffers measures and checks the offers that were not accepted, on top of all that was.
func (s *session) presentOffers(ctx context.Context) error {
	offers := slices.DeleteFunc(s.offers, func(c candidate) bool { return s.earlier(c) != nil })
	for len(offers) > 0 && (len(s.Changes) == 0 || !s.isOutOfTime()) {
		size, a := len(offers), attempt{budget: s.usualShare(), isQuick: true, isOffer: true}
		if !s.isSlow {
			size, a = 1, s.narrowed(a, offers[0])
		}
		if err := s.try(ctx, offers[:size], a); err != nil {
			return err
		}
		offers = offers[size:]
	}
	return nil
}
