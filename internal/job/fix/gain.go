package fix

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/hotpath/internal/measure/compare"
)

// A Gain is what a change did to one benchmark.
type Gain struct {
	Package   string  `json:"package"`
	Benchmark string  `json:"benchmark"`
	Speedup   float64 `json:"speedup"` // old time over new
	// Verdict is that on the time. Unless it is "better", the speedup may be noise.
	Verdict   compare.Verdict `json:"verdict"`
	OldNs     float64         `json:"old_ns_per_op"`
	NewNs     float64         `json:"new_ns_per_op"`
	OldAllocs float64         `json:"old_allocs_per_op"`
	NewAllocs float64         `json:"new_allocs_per_op"`
	OldBytes  float64         `json:"old_bytes_per_op"`
	NewBytes  float64         `json:"new_bytes_per_op"`

	time    compare.Row
	saving  compare.Row   // the best of its other rows that are surely better, if there is one
	savings []compare.Row // all of those
}

// Gains are those of the benchmarks that ran, the greatest first.
type Gains []Gain

func gainsOf(rows []compare.Row) (gains Gains) {
	for _, row := range rows {
		nanoseconds := map[string]float64{compare.Time: 1, compare.WallTime: 1e9}[row.Unit.Name]
		if !(nanoseconds*row.Old.Median > 0 && row.New.Median > 0) {
			continue
		}
		g := Gain{
			Package: row.Package, Benchmark: row.Name, Speedup: 1 / row.Ratio, Verdict: row.Verdict,
			OldNs: nanoseconds * row.Old.Median, NewNs: nanoseconds * row.New.Median, time: row,
		}
		for _, other := range rows {
			if other.Package == row.Package && other.Name == row.Name && other.Verdict != compare.Missing {
				g.note(other)
			}
		}
		gains = append(gains, g)
	}
	gains.sort()
	return gains
}

// note takes what a row of the benchmark adds to its time. They come in the order CPU, bytes, allocations.
func (g *Gain) note(row compare.Row) {
	switch row.Unit.Name {
	case compare.Allocs:
		g.OldAllocs, g.NewAllocs = row.Old.Median, row.New.Median
	case compare.Bytes:
		g.OldBytes, g.NewBytes = row.Old.Median, row.New.Median
	case compare.CPU, compare.CPUTime:
	default:
		return
	}
	if row.Verdict == compare.Better {
		g.saving, g.savings = row, append(g.savings, row)
	}
}

func (gains Gains) sort() {
	rank := func(g Gain) float64 {
		switch {
		case g.Verdict == compare.Better:
			return 2 + g.Speedup
		case g.isSure():
			return 2 - g.saving.Ratio
		}
		return g.Speedup / (1 + g.Speedup)
	}
	slices.SortStableFunc(gains, func(a, b Gain) int { return cmp.Compare(rank(b), rank(a)) })
}

func (g Gain) isSure() bool { return g.Verdict == compare.Better || g.saving.Verdict == compare.Better }

// mayBeFaster reports whether more runs could still show a gain that is worth having.
func (g Gain) mayBeFaster(needed float64) bool {
	return g.Verdict == compare.Unsure && g.time.Low < 1-max(needed, compare.Tolerance)
}

// pays reports whether it surely saves something, and some share of the time or of the memory.
func (g Gain) pays(time, memory float64) bool {
	if g.Verdict == compare.Better && g.time.Ratio <= 1-time {
		return true
	}
	return slices.ContainsFunc(g.savings, func(row compare.Row) bool {
		if row.Unit.IsCount() {
			return row.Ratio <= 1-memory
		}
		return row.Ratio <= 1-time
	})
}

// sentence names the greatest gain, which must be sure.
func (gains Gains) sentence() string {
	g := gains[0]
	switch saving := g.saving; {
	case g.Verdict == compare.Better:
		return fmt.Sprintf("%s is %s faster", g.Benchmark, times(g.Speedup))
	case !saving.Unit.IsCount():
		return fmt.Sprintf("%s takes %s less CPU time", g.Benchmark, times(1/saving.Ratio))
	default:
		return fmt.Sprintf("%s goes from %s to %s %s",
			g.Benchmark, count(saving.Old.Median), count(saving.New.Median), saving.Unit.Name)
	}
}

// reconcile makes the speedups of the steps multiply to that of the total. Each was measured by
// itself, so they differ by their errors, and each gives way in proportion to the variance of its own.
func reconcile(total *Gain, steps []*Gain) {
	variance := func(g *Gain) float64 {
		const least, most = 1e-3, 3 // an interval may have no width, or no bounds
		width := min(max(math.Log(g.time.High/max(0, g.time.Low)), least), most)
		return width * width
	}
	gap, sum := math.Log(total.Speedup), variance(total)
	for _, step := range steps {
		gap, sum = gap-math.Log(step.Speedup), sum+variance(step)
	}
	total.Speedup, total.NewNs = 1, total.OldNs
	hasGain := false
	for _, step := range steps {
		step.Speedup *= math.Exp(gap * variance(step) / sum)
		step.OldNs, step.NewNs = total.NewNs, total.NewNs/step.Speedup
		total.Speedup, total.NewNs = total.Speedup*step.Speedup, step.NewNs
		if step.Verdict == compare.Better && step.Speedup <= 1 { // the total has refuted it
			step.Verdict = compare.Unsure
		}
		hasGain = hasGain || step.Verdict == compare.Better
	}
	if total.Verdict == compare.Unsure && hasGain && total.Speedup > 1+compare.Tolerance {
		total.Verdict = compare.Better
	}
}
