// Package ab runs a Workload on some Variants until it can tell how fast they
// are, or whether the later ones are faster than the first.
//
// A run is some iterations of a benchmark, or one command. A round is a run of each
// variant, in a random order. A block is the rounds that may share their luck, as on one link
// layout, and counts as one piece of evidence. Blocks go on until the verdict is settled.
//
// A run lasts from 8 ms to a second, in a warm process that waits between its runs. A block gives the
// ratio of the sides' total times, so a collection counts however rare it is. The interval is
// Student's over the blocks, of which the quiet ones weigh more.
//
// In a duet, both sides run at once on one core, and the time that each waited for it is taken
// out. They then meet the same speed of the processor, which on a shared machine changes within
// milliseconds. A benchmark runs in turns if it has other goroutines or processes, calls C, reports
// its own times, asks for GOMAXPROCS, spins on the clock, or makes much garbage and gets a core for it.
package ab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
)

// A Workload is something to run again and again: Benchmarks, or a Command.
type Workload interface {
	// start makes the variants ready, and gives the comparison its trials and its deadline.
	start(context.Context, *comparison) (schedule, error)
}

// A schedule is what differs between workloads: what a block is, and when there are enough.
type schedule interface {
	// next returns the trials that need another block after so many.
	next(blocks int) []*Trial
	runBlock(context.Context, *Trial) error
	report() error
}

// Options say how long to go on.
type Options struct {
	// Budget bounds the time after the first build, though each trial gets its first blocks.
	// For Benchmarks, 0 is a minute, or 5 seconds for each if that is more.
	Budget time.Duration
	// Threshold, if above 0, keeps a trial going while its loss may be on either side of it.
	Threshold float64
}

// A Result is a report with the runs behind it.
type Result struct {
	compare.Report
	Trials []*Trial
}

// A comparison is the state of one call of Compare.
type comparison struct {
	Options
	Result
	variants     []*Variant
	reporter     notice.Reporter
	deadline     time.Time
	quick        bool           // as in the Workload
	beforeBudget int            // the blocks that are run whatever the deadline
	background   sync.WaitGroup // of work that ends with the context
}

// Compare judges each later variant against the first. A lone one is measured until its intervals are tight.
func Compare(ctx context.Context, w Workload, variants []*Variant, options Options,
	reporter notice.Reporter) (_ *Result, err error) {
	for _, v := range variants {
		if v.programs == nil {
			v.Close() // a build may have failed
			if v.scratch, err = proc.Scratch(ctx); err != nil {
				return nil, err
			}
		}
	}
	c := &comparison{Options: options, variants: variants, reporter: reporter}
	ctx, cancel := context.WithCancel(ctx)
	defer c.background.Wait()
	defer cancel()
	s, err := w.start(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := c.run(ctx, s); errors.Is(err, errEdited) {
		c.Warn("source-changed", "%v; the results are of the code as it was", err)
	} else if err != nil {
		return nil, err
	}
	c.New = variants[0].label()
	if len(variants) > 1 {
		c.Old, c.New = c.New, variants[1].label()
	}
	return &c.Result, cmp.Or(s.report(), ctx.Err())
}

// run gives each open trial a block in turn, until none is open or the budget is spent.
func (c *comparison) run(ctx context.Context, s schedule) error {
	for block := 0; ; block++ {
		isOver := true
		for _, t := range s.next(block) {
			if block >= c.beforeBudget && time.Now().After(c.deadline) {
				if !c.isWorthOvertime(t) {
					continue
				}
				t.overtime++
			}
			isOver = false
			if err := s.runBlock(ctx, t); errors.Is(err, capture.ErrDidNotRun) {
				c.Warn("benchmark-skipped", "%v", err)
				c.Trials = slices.DeleteFunc(c.Trials, func(other *Trial) bool { return other == t })
			} else if err != nil {
				return err
			}
		}
		if isOver {
			return nil
		}
	}
}

// isWorthOvertime reports whether the few blocks that a slow trial had time for point to a large gain or to a loss,
// and cannot prove it yet. To stop there would lose the change that matters most, or let one through that does harm.
func (c *comparison) isWorthOvertime(t *Trial) bool {
	const large, most = 1.5, 6
	main := t.MainRow()
	mayHaveChanged := main.Verdict == compare.Unsure && (main.Ratio < 1/large || main.Ratio > 1+quickLoss)
	return c.quick && max(t.blocks(), t.overtime) < most && (mayHaveChanged || t.mayAllocateMore())
}

// setNoiseFloor finds how much a run's time typically differed from that of the run before.
func (c *comparison) setNoiseFloor(sides []*side) {
	var steps []float64
	for _, s := range sides {
		var times []float64
		for _, run := range slices.Concat(s.blocks...) {
			times = append(times, run.NsPerOp)
		}
		steps = append(steps, stats.Steps(times)...)
	}
	if len(steps) > 0 {
		c.NoiseFloor = stats.Median(steps)
	}
}

// inParallel returns the error of the first item that has one.
func inParallel[T any](items []T, do func(T) error) error {
	errs := make([]error, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { errs[i] = do(item) })
	}
	group.Wait()
	return cmp.Or(errs...)
}
