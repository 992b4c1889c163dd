package ab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/unit"
)

// Benchmarks is a Workload for one variant or two. If they have none, the error is capture.ErrNoBenchmarks.
type Benchmarks struct {
	Packages []gotool.Package
	Names    []string // if known, the patterns that gave the Packages, which in a revision may match more
	Pattern  string   // as in go test -bench
	// Patience bounds the wait for one run. By default it follows from the budget.
	Patience capture.Patience
	// Quick asks only whether something is better and nothing worse. It ends at the first
	// sure loss, and after a sure gain it looks at the others just for a large one.
	Quick bool
	// LeastSaving is the share by which a count must fall to be such a gain.
	LeastSaving float64
	// RunsAll also runs the benchmarks whose binaries are identical, for the sake of their figures.
	RunsAll bool
}

// A benchSchedule gives the benchmarks their turns, and their link layouts.
type benchSchedule struct {
	*comparison
	open        int // trials that are not done
	leastSaving float64

	linking     time.Duration // in all, and not in the background
	lastLinking time.Duration
	lastLinked  time.Time
	linked      <-chan error // gets the end of the linking in the background, if there is any
}

func (w Benchmarks) start(ctx context.Context, c *comparison) (schedule, error) {
	w.Patience = w.patience(c.Budget)
	for _, v := range c.variants {
		if err := v.export(ctx, w.Packages[0].Dir, c.reporter); err != nil {
			return nil, err
		}
	}
	if err := w.build(ctx, c); err != nil {
		return nil, err
	}
	start := time.Now()
	if err := w.findTrials(ctx, c); err != nil {
		return nil, err
	}
	s := &benchSchedule{comparison: c, leastSaving: w.LeastSaving}
	c.quick = w.Quick
	c.Budget = cmp.Or(c.Budget, max(time.Minute, 5*time.Second*time.Duration(len(s.openTrials()))))
	c.deadline, c.beforeBudget = start.Add(c.Budget), 1
	return s, nil
}

func (w Benchmarks) patience(budget time.Duration) capture.Patience {
	if w.Patience.Limit > 0 {
		return w.Patience
	}
	return capture.WithinBudget(cmp.Or(budget, time.Minute))
}

func (s *benchSchedule) openTrials() []*Trial {
	return slices.DeleteFunc(slices.Clone(s.Trials), func(t *Trial) bool { return t.isDone })
}

func (s *benchSchedule) next(passes int) []*Trial {
	if passes > 0 {
		s.judge()
		s.markDone()
	}
	open := s.openTrials()
	s.open = len(open)
	if time.Now().After(s.deadline) { // any may be worth overtime
		return open
	}
	return s.mostUrgent(open, passes)
}

func (s *benchSchedule) judge() {
	var standard compare.Standard
	for _, t := range s.Trials {
		standard.Rows += t.varyingRows()
	}
	for _, t := range s.Trials {
		if !t.isDone {
			t.judge(standard)
		}
	}
}

func (s *benchSchedule) report() error {
	s.judge()
	var sides []*side
	var onOneCore []string
	unsure, identical := 0, 0
	for _, t := range s.Trials {
		for _, row := range t.Rows {
			s.Add(row)
		}
		if !t.isDone && t.MainRow().Verdict == compare.Unsure {
			unsure++
		}
		if t.isIdentical {
			identical++
		} else if t.manner == duet && t.collects() {
			onOneCore = append(onOneCore, t.MainRow().Name)
		}
		sides = append(sides, t.present()...)
	}
	s.setNoiseFloor(sides)
	if unsure > 0 && time.Now().After(s.deadline) {
		// It names no time, as verify passes on only what is left of the user's budget.
		s.Warn("budget-spent", "the budget ended with %d of %d benchmarks still unsure; "+
			"raise -budget, or choose fewer with -bench", unsure, len(s.Trials))
	}
	if identical > 0 {
		s.Warn("identical", "both sides have the same code and test data for %s, which did not need to run",
			unit.Count(identical, "benchmark"))
	}
	if shown := 3; len(onOneCore) > 0 {
		if len(onOneCore) > shown {
			onOneCore = append(onOneCore[:shown], "others")
		}
		s.Warn("one-core", "%s got less than one core and so ran with GOMAXPROCS=1, "+
			"where the time includes all garbage collection",
			strings.Join(onOneCore, ", "))
	}
	if len(s.Rows) == 0 {
		return errors.New("no benchmark gave a result twice; " +
			"each must keep its name from run to run, and must not skip itself")
	}
	if len(s.variants) > 1 && !s.HasPairs() {
		s.Warn("nothing-in-common", "no benchmark ran on both sides, so nothing was compared")
	}
	return nil
}
