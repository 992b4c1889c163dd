package bench

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
)

// A benchmark is the measurements of one benchmark, on one side or on two.
type benchmark struct {
	pkg, name  string
	old, new   *side // either may be nil
	config     []string
	units      []string // in the order of their appearance
	rows       []compare.Row
	isDone     bool
	takesTurns bool // its processes cannot live side by side
}

// A side is one version of a benchmark.
type side struct {
	*program
	pace
	blocks    [][]capture.Result
	sureParts []float64
}

func (b *benchmark) sides() []*side {
	return slices.DeleteFunc([]*side{b.old, b.new}, func(s *side) bool { return s == nil })
}

func (b *benchmark) isPaired() bool { return b.old != nil && b.new != nil }

func (b *benchmark) blocks() int { return len(b.sides()[0].blocks) }

// runBlock runs rounds on a layout for a time, counted from the end of the first.
func (b *benchmark) runBlock(ctx context.Context, layout int, duration time.Duration) (err error) {
	sides := b.sides()
	plans := plans(sides, math.Exp2(rand.Float64()-0.5))
	runners := make([]*capture.Runner, len(sides))
	for i, s := range sides {
		runners[i] = s.binary(layout).Runner(b.name, plans[i].benchtime(), plans[i].warmUps)
		defer func() { err = cmp.Or(err, s.suite.blame(runners[i].Close())) }()
	}
	blocks := make([][]capture.Timing, len(sides))
	fewest := 1
	if b.blocks() == 0 && plans[0].length+plans[len(plans)-1].length < longRun/2 {
		fewest = 3 // these can show that a count is steady, whatever the budget
	}
	var until time.Time
	for round := 0; round < fewest || time.Now().Before(until); round++ {
		for _, i := range rand.Perm(len(sides)) {
			timing, err := runners[i].Run(ctx)
			if b.takesTurns {
				err = cmp.Or(err, runners[i].Close())
			}
			if err != nil {
				return sides[i].suite.blame(err)
			}
			blocks[i] = append(blocks[i], timing)
		}
		if round == 0 {
			until = time.Now().Add(duration - plans[0].length - plans[len(plans)-1].length)
		}
	}
	for i, s := range sides {
		s.sureParts = append(s.sureParts, plans[i].addCPU(blocks[i]))
		var results []capture.Result
		for _, timing := range blocks[i] {
			b.note(timing.Config, timing.Result)
			results = append(results, timing.Result)
		}
		s.blocks = append(s.blocks, results)
	}
	return nil
}

func (b *benchmark) note(config []string, result capture.Result) {
	for _, line := range config {
		if !slices.Contains(b.config, line) {
			b.config = append(b.config, line)
		}
	}
	for _, m := range result.Metrics {
		if !slices.Contains(b.units, m.Unit) {
			b.units = append(b.units, m.Unit)
		}
	}
}

// hasCPU reports whether the CPU time of the runs says anything of the
// iterations. It does not if much of their work is done with the timer stopped.
func (b *benchmark) hasCPU() bool {
	const mostly = 0.6
	return !slices.ContainsFunc(b.sides(), func(s *side) bool { return !(stats.Median(s.sureParts) > mostly) })
}

func valueOf(r capture.Result, unit string) (float64, bool) {
	i := slices.IndexFunc(r.Metrics, func(m capture.Metric) bool { return m.Unit == unit })
	if i < 0 {
		return 0, false
	}
	return r.Metrics[i].Value, true
}

// typicalRuns returns the run of median speed from each block.
func (s *side) typicalRuns() (runs []capture.Result) {
	for _, block := range s.blocks {
		sorted := slices.SortedFunc(slices.Values(block), func(a, b capture.Result) int { return cmp.Compare(a.NsPerOp, b.NsPerOp) })
		runs = append(runs, sorted[(len(sorted)-1)/2])
	}
	return runs
}

// typicalValues may be called on nil.
func (s *side) typicalValues(unit string) (values []float64) {
	if s == nil {
		return nil
	}
	for _, run := range s.typicalRuns() {
		if value, ok := valueOf(run, unit); ok {
			values = append(values, value)
		}
	}
	return values
}

// series returns the rounds in which both sides reported the unit.
func (b *benchmark) series(unit compare.Unit) compare.Series {
	series := compare.Series{Unit: unit, Drifts: !unit.IsCount()}
	if !b.isPaired() {
		return series
	}
	var amortised []float64
	for i, block := range b.old.blocks {
		var pairs []compare.Pair
		for round, oldRun := range block {
			newRun := b.new.blocks[i][round]
			before, inOld := valueOf(oldRun, unit.Name)
			after, inNew := valueOf(newRun, unit.Name)
			if inOld && inNew {
				pairs = append(pairs, compare.Pair{Old: before, New: after})
				amortised = append(amortised, b.new.amortised(unit.Name, after, newRun.Iterations)-b.old.amortised(unit.Name, before, oldRun.Iterations))
			}
		}
		if len(pairs) > 0 {
			series.Blocks = append(series.Blocks, pairs)
		}
	}
	if unit.IsCount() {
		series.Amortised = stats.Median(amortised)
	}
	return series
}

func (b *benchmark) reportedUnits() (units []compare.Unit) {
	declared := compare.ParseUnits(b.config)
	for _, name := range b.units {
		if name != compare.CPU || b.hasCPU() {
			units = append(units, declared.Unit(name))
		}
	}
	return units
}

// varyingRows returns how many of its rows take a share of the risk.
func (b *benchmark) varyingRows() (n int) {
	for _, unit := range b.reportedUnits() {
		if b.series(unit).Varies() {
			n++
		}
	}
	return n
}

// judge brings the rows up to date.
func (b *benchmark) judge(standard compare.Standard, isComparison bool) {
	b.rows = nil
	for _, unit := range b.reportedUnits() {
		var row compare.Row
		if series := b.series(unit); len(series.Blocks) > 0 {
			row = series.Judge(standard)
		} else if isComparison {
			row = compare.NewRow(unit, b.old.typicalValues(unit.Name), b.new.typicalValues(unit.Name))
		} else {
			row = compare.Alone(unit, b.new.typicalValues(unit.Name))
		}
		row.Package, row.Name = b.pkg, strings.TrimPrefix(b.name, "Benchmark")
		b.rows = append(b.rows, row)
	}
}

// mainRow returns the row that the rounds go on for: the time, unless the benchmark hides that.
func (b *benchmark) mainRow() compare.Row {
	if len(b.rows) == 0 {
		return compare.NewRow(compare.Unit{}, nil, nil)
	}
	return b.rows[max(0, slices.IndexFunc(b.rows, func(r compare.Row) bool { return r.Unit.Name == compare.Time }))]
}

func (b *benchmark) hasLoss() bool {
	return slices.ContainsFunc(b.rows, func(r compare.Row) bool { return r.Verdict == compare.Worse })
}

// noise returns how much each run's time differed from that of the run before.
func (s *side) noise() []float64 {
	var times []float64
	for _, run := range slices.Concat(s.blocks...) {
		times = append(times, run.NsPerOp)
	}
	return stats.Steps(times)
}
