package ab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/usage"
)

// A launcher is what differs between the workloads whose every run is a process.
type launcher interface {
	// beforeBlock makes the sides ready, and returns how long the block should go on after its first round.
	beforeBlock(ctx context.Context, block int) (time.Duration, error)
	launch(ctx context.Context, side int, isWatched bool) (*process, error)
}

// A processSchedule has one trial, of a Command or an Executable.
type processSchedule struct {
	*comparison
	launcher
	trial       *Trial
	fixedBlocks int     // if not 0, there are just so many
	firstLook   int     // the blocks before which nothing counts as settled
	precision   float64 // as in an Executable
	outputs     []output
	watched     int // the rounds whose output was kept
	leftRunning []bool
	cleanUp     func() // may be nil
}

func newProcessSchedule(c *comparison, l launcher, t *Trial) *processSchedule {
	for _, v := range c.variants {
		t.sides = append(t.sides, &side{Variant: v})
	}
	c.Trials, c.OfCommands = []*Trial{t}, true
	return &processSchedule{
		comparison: c, launcher: l, trial: t,
		outputs: make([]output, len(c.variants)), leftRunning: make([]bool, len(c.variants)),
	}
}

// begin starts the budget, and runs the rounds that are not counted.
func (s *processSchedule) begin(ctx context.Context, warmUps int) error {
	const fewest = 5
	usage.LowerInheritedPeak()
	s.deadline, s.beforeBudget = time.Now().Add(s.Budget), cmp.Or(s.fixedBlocks, fewest)
	for range warmUps {
		if _, err := s.watchRound(ctx, "warming up "); err != nil {
			return err
		}
	}
	return s.confirmOutputs(ctx)
}

// watchRound runs a round and keeps its output. That takes time, so it is done in the rounds that are not counted.
func (s *processSchedule) watchRound(ctx context.Context, activity string) ([][]capture.Timing, error) {
	s.watched++
	return s.trial.runRounds(1, 0, s.runner(ctx, activity, len(s.variants) > 1))
}

// confirmOutputs watches more rounds while the sides seem to differ. Output that is one of two
// at random passes for a difference once in 128 times after four rounds, and hardly ever after ten.
func (s *processSchedule) confirmOutputs(ctx context.Context) error {
	const fewest, most, spare = 4, 10, time.Second
	differs := func(o compare.Output) bool { return o.Verdict == compare.Differs }
	for start := time.Now(); s.watched > 0; {
		s.Outputs = nil
		for i := 1; i < len(s.variants); i++ {
			s.Outputs = append(s.Outputs, compareOutputs(s.nameOf(i), &s.outputs[0], &s.outputs[i])...)
		}
		isOverdue := s.watched >= fewest && time.Since(start) > spare
		if isOverdue || s.watched >= most || !slices.ContainsFunc(s.Outputs, differs) {
			break
		}
		if _, err := s.watchRound(ctx, "checking the output of "); err != nil {
			return err
		}
	}
	return nil
}

func (s *processSchedule) nameOf(side int) string { return cmp.Or(s.trial.Name, s.variants[side].Line) }

func (s *processSchedule) next(blocks int) []*Trial {
	const plenty = 1000
	isOtherStatus := func(o compare.Output) bool { return o.Stream == compare.Status && o.Verdict != compare.Same }
	isOver := false
	switch {
	case slices.ContainsFunc(s.Outputs, isOtherStatus):
		isOver = true // a crash is no fast run
	case s.fixedBlocks > 0:
		isOver = blocks >= s.fixedBlocks
	case blocks >= plenty && s.Threshold == 0:
		isOver = true
	case blocks >= s.firstLook && blocks%(1+blocks/10) == 0: // a look must not take longer than the runs
		isOver = s.isSettled()
	}
	if isOver {
		return nil
	}
	return s.Trials
}

// isSettled reports whether a gate has its answer, or without one whether the wall times are clear.
func (s *processSchedule) isSettled() bool {
	rows := s.judge()
	if s.Threshold > 0 {
		return s.trial.answers(compare.Gate{Threshold: s.Threshold})
	}
	return !slices.ContainsFunc(rows, func(row compare.Row) bool {
		if s.precision > 0 {
			return row.Unit.Name == compare.CPUTime && !(row.High/row.Low <= (1+s.precision)*(1+s.precision))
		}
		isKnown := s.quick && row.Verdict != compare.Unsure
		return row.Unit.Name == compare.WallTime && !row.IsSettled() && !isKnown
	})
}

func (s *processSchedule) judge() []compare.Row {
	s.trial.judge(compare.Standard{Rows: len(s.trial.units) * max(1, len(s.variants)-1), OneLook: s.fixedBlocks > 0})
	floor := float64(usage.InheritedPeak())
	for i, row := range s.trial.Rows {
		if row.Unit.Name == compare.PeakBytes {
			s.trial.Rows[i] = boundedBy(row, floor)
		}
	}
	return s.trial.Rows
}

func (s *processSchedule) runBlock(ctx context.Context, t *Trial) error {
	activity := fmt.Sprintf("run %d of ", len(slices.Concat(t.last().blocks...))+1)
	if s.watched == 0 { // there was no warm-up
		runs, err := s.watchRound(ctx, activity)
		if err != nil {
			return err
		}
		t.add(runs)
		return s.confirmOutputs(ctx)
	}
	duration, err := s.beforeBlock(ctx, t.blocks())
	if err != nil {
		return err
	}
	runs, err := t.runRounds(1, min(duration, time.Until(s.deadline)), s.runner(ctx, activity, false))
	if err == nil {
		t.add(runs)
	}
	return err
}

// A runner runs a side once.
type runner = func(side int) (capture.Timing, error)

func (s *processSchedule) runner(ctx context.Context, activity string, isWatched bool) runner {
	return func(i int) (t capture.Timing, err error) {
		s.reporter.Doing(activity + s.nameOf(i))
		runtime.GC() // our garbage would raise the peak that a child inherits, or be collected beside it
		p, err := s.launch(ctx, i, isWatched)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return t, err
		}
		if isWatched {
			s.outputs[i].add(p)
		}
		s.leftRunning[i] = s.leftRunning[i] || p.leftRunning
		t.NsPerOp, t.Metrics = float64(p.Wall), []capture.Metric{
			{Unit: compare.WallTime, Value: p.Wall.Seconds()},
			{Unit: compare.CPUTime, Value: p.CPU.Seconds()},
			{Unit: compare.UserTime, Value: p.User.Seconds()},
			{Unit: compare.SystemTime, Value: p.System.Seconds()},
			{Unit: compare.PeakBytes, Value: float64(p.PeakBytes)},
		}
		return t, nil
	}
}

func (s *processSchedule) report() error {
	if s.cleanUp != nil {
		s.cleanUp()
	}
	for _, row := range s.judge() {
		s.Add(row)
	}
	s.setNoiseFloor(s.trial.sides[:1])
	for i, left := range s.leftRunning {
		if left {
			s.Warn("left-running", "%q left processes running, which were ended and not timed; "+
				"to time them, have it wait for them, and to keep a server, start that beforehand", s.nameOf(i))
		}
	}
	return nil
}

// boundedBy marks a peak that may be ours and not the command's.
func boundedBy(row compare.Row, floor float64) compare.Row {
	const slack = 1.05 // the kernel's counts lag
	row.Old.AtMost, row.New.AtMost = row.Old.Median <= slack*floor, row.New.Median <= slack*floor
	if row.Old.AtMost {
		row.High = math.Inf(1)
	}
	if row.New.AtMost {
		row.Low = 0
	}
	if row.Low <= 1 && row.High >= 1 && (row.Old.AtMost || row.New.AtMost) {
		row.Verdict = compare.Unsure
	}
	return row
}
