// Package bench runs benchmarks until it can tell how fast they are, or whether
// one version of them is faster than another.
//
// A run is some milliseconds of iterations. A round is a run of each side, in a random order. A
// block is some rounds on one link layout, and counts as one piece of evidence:
// its rounds share that layout's luck. Blocks go on until the verdict is settled.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
	"example.com/hotpath/internal/sys/notice"
)

// Options say how long to go on, and for what.
type Options struct {
	// Budget bounds the time after the first build, though each benchmark gets one short block.
	// 0 is a minute, or 5 seconds for each benchmark if that is more.
	Budget time.Duration
	// Patience bounds the wait for one run. By default it follows from the budget.
	Patience capture.Patience
	// Threshold, if above 0, keeps a benchmark going while its loss may be on either side of it.
	Threshold float64
	// Quick asks only whether something is better and nothing worse. It ends at the first
	// sure loss, and after a sure gain it looks at the others just for a large one.
	Quick bool
	// FindLines profiles both sides of the benchmarks that changed most, after the budget.
	FindLines bool
}

// A Result is a report with the runs behind it.
type Result struct {
	compare.Report
	Text []byte // a typical run of the new side from each block, as Go's benchmark text
}

// Measure runs the benchmarks until their intervals are tight.
func Measure(ctx context.Context, s *Suite, options Options, reporter notice.Reporter) (*Result, error) {
	return Compare(ctx, nil, s, options, reporter)
}

// Compare judges the benchmarks of after against those of before. If neither has
// any, the error is capture.ErrNoBenchmarks.
func Compare(ctx context.Context, before, after *Suite, options Options, reporter notice.Reporter) (*Result, error) {
	m := &measurement{Options: options, old: before, new: after, reporter: reporter}
	if before != nil {
		m.Old = cmp.Or(before.Name, "before")
	}
	m.New = after.Name
	suites := slices.Compact(slices.DeleteFunc([]*Suite{after, before}, func(s *Suite) bool { return s == nil }))
	if err := inParallel(suites, func(s *Suite) error { return s.build(ctx, reporter) }); err != nil {
		return nil, err
	}
	if m.Patience.Limit == 0 {
		m.Patience = capture.WithinBudget(cmp.Or(m.Budget, time.Minute))
	}
	for _, s := range suites {
		s.patience = m.Patience
	}
	start := time.Now()
	if err := m.findBenchmarks(ctx); err != nil {
		return nil, err
	}
	m.Budget = cmp.Or(m.Budget, max(time.Minute, 5*time.Second*time.Duration(len(m.benchmarks))))
	m.deadline = start.Add(m.Budget)
	if err := m.runBlocks(ctx); errors.Is(err, errEdited) {
		m.Warn("source-changed", "%v; the results are of the code as it was", err)
	} else if err != nil {
		return nil, err
	}
	m.report()
	if len(m.Rows) == 0 {
		return nil, errors.New("no benchmark gave a result twice; each must keep its name from run to run, and must not skip itself")
	}
	if before != nil && !m.HasPairs() {
		m.Warn("nothing-in-common", "no benchmark ran on both sides, so nothing was compared")
	}
	if m.FindLines {
		m.findLines(ctx)
	}
	return &m.Result, ctx.Err()
}

// A measurement is the state of one call of Compare.
type measurement struct {
	Options
	Result
	old, new   *Suite
	reporter   notice.Reporter
	benchmarks []*benchmark
	deadline   time.Time
	layouts    int // how many there are, and how long they took
	linking    time.Duration
}

// findBenchmarks matches the two sides by package and name.
func (m *measurement) findBenchmarks(ctx context.Context) error {
	index := map[[2]string]*benchmark{}
	for i, s := range []*Suite{m.new, m.old} {
		if s == nil {
			continue
		}
		for _, p := range s.programs {
			m.reporter.Doing("trying the benchmarks of " + p.ImportPath)
			if err := p.discover(ctx); err != nil {
				return err
			}
			pkg := cmp.Or(s.aliases[p.ImportPath], p.ImportPath)
			for _, name := range p.names {
				b := index[[2]string{pkg, name}]
				if b == nil {
					b = &benchmark{pkg: pkg, name: name}
					index[[2]string{pkg, name}], m.benchmarks = b, append(m.benchmarks, b)
				}
				if i == 0 {
					b.new = &side{program: p}
				} else {
					b.old = &side{program: p}
				}
			}
		}
	}
	if len(m.benchmarks) == 0 {
		return m.new.whyEmpty(ctx)
	}
	return nil
}

func (m *measurement) judge() {
	var standard compare.Standard
	for _, b := range m.benchmarks {
		standard.Rows += b.varyingRows()
	}
	for _, b := range m.benchmarks {
		if !b.isDone {
			b.judge(standard, m.old != nil)
		}
	}
}

func (m *measurement) report() {
	m.judge()
	var noise []float64
	var config []string
	unsure := 0
	for _, b := range m.benchmarks {
		for _, row := range b.rows {
			m.Add(row)
		}
		if !b.isDone && b.mainRow().Verdict == compare.Unsure {
			unsure++
		}
		for _, s := range b.sides() {
			noise = append(noise, s.noise()...)
		}
		if b.new == nil {
			continue
		}
		if !slices.Equal(config, b.config) {
			config = b.config
			m.Text = fmt.Appendln(m.Text, strings.Join(config, "\n"))
		}
		for _, run := range b.new.typicalRuns() {
			m.Text = fmt.Appendln(m.Text, run.Line)
		}
	}
	if len(noise) > 0 {
		m.NoiseFloor = stats.Median(noise)
	}
	if unsure > 0 && time.Now().After(m.deadline) {
		m.Warn("budget-spent", "the budget of %v ended with %d of %d benchmarks still unsure; raise -budget, or choose fewer with -bench",
			m.Budget, unsure, len(m.benchmarks))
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
