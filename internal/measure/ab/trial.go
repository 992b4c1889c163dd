package ab

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
)

// A Trial is the runs of one benchmark or command, on each variant that has it.
type Trial struct {
	Name string // of a benchmark
	Rows []compare.Row

	pkg      string
	sides    []*side // by variant, and nil where that lacks it
	config   []string
	units    []string // in the order of their appearance
	isDone   bool
	overtime int // turns after the budget

	// Only of a benchmark.
	isIdentical   bool // on both sides, so it is not run
	layout        int  // of its last block
	manner        manner
	mayDuet       bool
	shouldTryDuet bool // as the machine has become busy
	sprints       [][]compare.Pair
	instructions  []float64 // new over old, of the rounds that have counted them
}

// A side is one variant's part of a trial. A command has no program and no pace.
type side struct {
	*Variant
	*program
	pace
	blocks    [][]capture.Result
	sureParts []float64
}

func (t *Trial) present() []*side {
	return slices.DeleteFunc(slices.Clone(t.sides), func(s *side) bool { return s == nil })
}

func (t *Trial) last() *side { return t.sides[len(t.sides)-1] }

func (t *Trial) isPaired() bool { return len(t.present()) > 1 }

func (t *Trial) blocks() int { return len(t.present()[0].blocks) }

// runRounds returns the runs of each side that is present. It goes on for a time after the first round.
func (t *Trial) runRounds(fewest int, duration time.Duration,
	run func(side int) (capture.Timing, error)) ([][]capture.Timing, error) {
	sides := t.present()
	runs := make([][]capture.Timing, len(sides))
	var until time.Time
	for round := 0; round < fewest || time.Now().Before(until); round++ {
		for _, i := range rand.Perm(len(sides)) {
			timing, err := run(i)
			if err != nil {
				return nil, sides[i].blame(err)
			}
			runs[i] = append(runs[i], timing)
		}
		if round == 0 {
			until = time.Now().Add(duration)
		}
	}
	return runs, nil
}

// add keeps the runs of each side that is present as a block.
func (t *Trial) add(runs [][]capture.Timing) {
	for _, s := range t.present() {
		s.blocks = append(s.blocks, nil)
	}
	t.extend(runs)
}

// extend adds them to the last block.
func (t *Trial) extend(runs [][]capture.Timing) {
	for i, s := range t.present() {
		block := &s.blocks[len(s.blocks)-1]
		for _, run := range runs[i] {
			*block, t.config = append(*block, run.Result), appendNew(t.config, run.Config...)
			for _, m := range run.Metrics {
				t.units = appendNew(t.units, m.Unit)
			}
		}
	}
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// hasCPU reports whether the CPU time of the runs says anything of the
// iterations. It does not if much of their work is done with the timer stopped.
func (t *Trial) hasCPU() bool {
	const mostly = 0.6
	return !slices.ContainsFunc(t.present(), func(s *side) bool { return !(stats.Median(s.sureParts) > mostly) })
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
		sorted := slices.SortedFunc(slices.Values(block),
			func(a, b capture.Result) int { return cmp.Compare(a.NsPerOp, b.NsPerOp) })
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

// series returns the rounds in which both the first side and a later one reported the unit.
func (t *Trial) series(unit compare.Unit, later *side) compare.Series {
	first := t.sides[0]
	series := compare.Series{Unit: unit}
	if first == nil || later == nil || later == first {
		return series
	}
	series.Drifts = first.program != nil && !unit.IsCount() // a command's medians are those of its own runs
	if unit.Name == compare.Time || t.repeatsTime(unit) {
		series.Sprints = t.sprints
	}
	var amortised []float64
	for i, block := range first.blocks {
		var pairs []compare.Pair
		for round, oldRun := range block {
			newRun := later.blocks[i][round]
			before, inOld := valueOf(oldRun, unit.Name)
			after, inNew := valueOf(newRun, unit.Name)
			if inOld && inNew {
				pairs = append(pairs, compare.Pair{Old: before, New: after})
				amortised = append(amortised,
					later.amortised(unit.Name, after, newRun.Iterations)-first.amortised(unit.Name, before, oldRun.Iterations))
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

func (t *Trial) reportedUnits() (units []compare.Unit) {
	declared := compare.ParseUnits(t.config)
	for _, name := range t.units {
		if name != compare.CPU || t.hasCPU() {
			units = append(units, declared.Unit(name))
		}
	}
	return units
}

// varyingRows returns how many of its rows take a share of the risk.
func (t *Trial) varyingRows() (n int) {
	for _, unit := range t.reportedUnits() {
		if !t.repeatsTime(unit) && t.series(unit, t.last()).Varies() {
			n++
		}
	}
	return n
}

// repeatsTime reports whether a unit errs just as the time does.
func (t *Trial) repeatsTime(unit compare.Unit) bool {
	if unit.Name == compare.CPU {
		return t.manner == duet
	}
	return unit.Name == throughput
}

// judge brings the rows up to date: for each unit, one for each later side, or for the only one.
func (t *Trial) judge(standard compare.Standard) {
	t.Rows = nil
	for _, unit := range t.reportedUnits() {
		for _, s := range t.sides[min(1, len(t.sides)-1):] {
			var row compare.Row
			if series := t.series(unit, s); len(series.Blocks) > 0 {
				row = series.Judge(standard)
			} else if len(t.sides) > 1 {
				row = compare.NewRow(unit, t.sides[0].typicalValues(unit.Name), s.typicalValues(unit.Name))
			} else {
				row = compare.Alone(unit, s.typicalValues(unit.Name))
			}
			if unit.Name == compare.Time && len(t.instructions) > 0 {
				row.Instructions = stats.Median(t.instructions)
			}
			row.Package, row.Name = t.pkg, strings.TrimPrefix(t.Name, "Benchmark")
			if t.Name == "" {
				row.Name = s.Line
			}
			t.Rows = append(t.Rows, row)
		}
	}
}

// MainRow returns the row that the rounds go on for: the time, unless the benchmark hides that.
func (t *Trial) MainRow() compare.Row {
	if len(t.Rows) == 0 {
		return compare.NewRow(compare.Unit{}, nil, nil)
	}
	return t.Rows[max(0, slices.IndexFunc(t.Rows, func(r compare.Row) bool { return r.Unit.Name == compare.Time }))]
}

// HasLoss reports whether any row is worse.
func (t *Trial) HasLoss() bool {
	return slices.ContainsFunc(t.Rows, func(r compare.Row) bool { return r.Verdict == compare.Worse })
}

// Text returns a typical run of the last variant from each block, as Go's benchmark text.
func (r *Result) Text() (text []byte) {
	var config []string
	for _, t := range r.Trials {
		if t.last() == nil || t.isIdentical {
			continue
		}
		if !slices.Equal(config, t.config) {
			config = t.config
			text = fmt.Appendln(text, strings.Join(config, "\n"))
		}
		for _, run := range t.last().typicalRuns() {
			// It has the name that go test would give it, on however many cores it ran.
			header, _, _ := strings.Cut(t.last().paces[paceKey{name: t.Name}].once.Line, "\t")
			_, figures, _ := strings.Cut(run.Line, "\t")
			text = fmt.Appendf(text, "%s\t%s\n", header, figures)
		}
	}
	return text
}
