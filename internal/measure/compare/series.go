package compare

import (
	"math"
	"slices"

	"example.com/hotpath/internal/measure/stats"
)

// Risk bounds the chance that any interval of a whole comparison misses the truth.
// The bound adds up looks that mostly err together, so the true chance is a fraction of it.
const Risk = 0.05

// A Standard is the evidence that a verdict takes.
type Standard struct {
	Rows    int  // how many share the Risk
	OneLook bool // the number of blocks was fixed beforehand
}

// risk returns the part of the Risk for one look at one row.
func (s Standard) risk(blocks int) float64 {
	if s.OneLook {
		return Risk / 3 / float64(max(1, s.Rows)) // about that fraction
	}
	return stats.RiskOfLook(Risk/float64(max(1, s.Rows)), blocks)
}

// leastChange is what a change must surely exceed to get a verdict. Two builds
// differ in ways that no shuffling evens out, such as the addresses of their data.
const leastChange = 0.01

// A Pair is the values of one round, in which both sides ran in a random order.
type Pair struct{ Old, New float64 }

// A Series is one measure, taken in blocks of rounds. The rounds of a block may
// share a bias, as those of one link layout do, so only blocks count as evidence.
type Series struct {
	Unit   Unit
	Blocks [][]Pair
	// Amortised is the part of the difference in a count that comes from
	// dividing a one-time cost among the iterations.
	Amortised float64
	// Drifts asks for medians with the drift between rounds taken out. Each side's
	// own would move with the load that it happened to meet.
	Drifts bool
}

// Judge returns the row for the series so far, without its names.
func (s Series) Judge(standard Standard) Row {
	pairs := slices.Concat(s.Blocks...)
	before, after := sides(pairs)
	row := NewRow(s.Unit, before, after)
	switch difference, isSteady := steadyDifference(pairs); {
	case len(pairs) == 0:
		return row
	case s.Unit.Exact:
		row = row.asExact()
	case isSteady && (s.Unit.IsCount() || isConstant(before) && isConstant(after)):
		row.New.Median, row.Ratio = row.Old.Median+difference, row.ratioFor(difference)
		row = row.asExact()
	default:
		row = s.estimate(row, standard, allPositive(before, after))
		if row.Low > 1+leastChange || row.High < 1-leastChange {
			row = row.asChanged()
		} else if row.isWithin(Tolerance) || s.isBelowGrain(pairs) {
			row.Verdict = Same
		}
	}
	if (row.Verdict == Better || row.Verdict == Worse) && s.isAmortised(row.difference()) {
		row.Verdict = Unsure
	}
	return row
}

func (s Series) isBelowGrain(pairs []Pair) bool {
	return len(pairs) >= stats.FirstLook && !slices.ContainsFunc(pairs, func(p Pair) bool { return math.Abs(p.New-p.Old) >= s.Unit.grain() })
}

func (s Series) isAmortised(difference float64) bool {
	return s.Amortised/difference > 0.5
}

// steadyDifference returns the difference that nearly all pairs have. If the sides
// were alike, a pair would show a given one with a chance of a quarter at most.
func steadyDifference(pairs []Pair) (difference float64, ok bool) {
	const fewest = 3
	differences := make([]float64, len(pairs))
	for i, p := range pairs {
		differences[i] = p.New - p.Old
	}
	difference = stats.Median(differences)
	exceptions := len(slices.DeleteFunc(differences, func(d float64) bool { return d == difference }))
	return difference, len(pairs) >= fewest && exceptions <= (len(pairs)-fewest)/4
}

// estimate gives the row its ratio and interval. With zeros there are no
// logarithms, so differences serve.
func (s Series) estimate(row Row, standard Standard, isPositive bool) Row {
	risk := standard.risk(len(s.Blocks))
	if !isPositive {
		blocks, _ := s.changes(func(p Pair) float64 { return p.New - p.Old })
		centre := stats.Pooled(blocks, 0).Interval(risk)
		return row.bounded(centre.Low, centre.High)
	}
	const usualLuck = 0.02 // of a layout
	blocks, rounds := s.changes(func(p Pair) float64 { return math.Log(p.New / p.Old) })
	centre := stats.Pooled(blocks, usualLuck).Interval(risk)
	if len(blocks) >= stats.FirstLook && len(rounds) >= 3*len(blocks) {
		low, high := boundsByRounds(blocks, rounds, risk)
		centre.Low, centre.High = max(centre.Low, low), min(centre.High, high)
	}
	row.Ratio, row.Low, row.High = math.Exp(centre.Estimate), math.Exp(centre.Low), math.Exp(centre.High)

	if !s.Drifts {
		row.Ratio = row.New.Median / row.Old.Median
		row.Low, row.High = min(row.Low, row.Ratio), max(row.High, row.Ratio)
		return row
	}
	_, levels := s.changes(func(p Pair) float64 { return math.Sqrt(p.Old) * math.Sqrt(p.New) })
	level := stats.Median(levels)
	row.Old.Median, row.New.Median = level/math.Sqrt(row.Ratio), level*math.Sqrt(row.Ratio)
	return row
}

// changes returns a quantity's mean in each block, and its value in each round.
func (s Series) changes(quantity func(Pair) float64) (blocks []stats.Mean, rounds []float64) {
	for _, block := range s.Blocks {
		first := len(rounds)
		for _, p := range block {
			rounds = append(rounds, quantity(p))
		}
		blocks = append(blocks, stats.Trimmed(rounds[first:]))
	}
	return blocks, rounds
}

// boundsByRounds settles a large change sooner than a few blocks can. It takes the rounds for
// evidence, and makes up for that with room for more luck than the blocks could all share.
func boundsByRounds(blocks []stats.Mean, rounds []float64, risk float64) (low, high float64) {
	const mostLuck = 0.15
	centre := stats.Trimmed(rounds).Interval(risk)
	low, high = centre.Low, centre.High
	for _, block := range blocks {
		low, high = min(low, block.Value), max(high, block.Value)
	}
	return low - mostLuck, high + mostLuck
}

// Varies reports whether the series takes statistics, and so a share of the Risk.
func (s Series) Varies() bool {
	_, isSteady := steadyDifference(slices.Concat(s.Blocks...))
	return !isSteady && !s.Unit.Exact
}

func sides(pairs []Pair) (before, after []float64) {
	for _, p := range pairs {
		before, after = append(before, p.Old), append(after, p.New)
	}
	return before, after
}

// Alone returns the row for values that have nothing to be compared with. It has
// the plain 95% interval of their centre, and is Same once that is tight.
func Alone(unit Unit, values []float64) Row {
	const tight = 0.03
	row := NewRow(unit, values, values)
	switch {
	case len(values) == 0:
		return row
	case allPositive(values):
		centre := stats.Trimmed(logs(values)).Interval(Risk)
		middle := math.Log(row.Old.Median)
		row.Low, row.High = min(1, math.Exp(centre.Low-middle)), max(1, math.Exp(centre.High-middle))
	default:
		centre := stats.Trimmed(values).Interval(Risk)
		row = row.bounded(centre.Low-row.Old.Median, centre.High-row.Old.Median)
	}
	if len(values) >= stats.FirstLook && isConstant(values) {
		row.Low, row.High = 1, 1
	}
	if row.isWithin(tight) {
		row.Verdict = Same
	}
	return row
}

// IsSettled reports whether more rounds would add little: the row has a verdict that
// is not a narrow one, and its interval lies on one side of the threshold, if that is above zero.
func (r Row) IsSettled(threshold float64) bool {
	if least, most := r.Loss(); threshold > 0 && least <= threshold && threshold < most {
		return false
	}
	switch {
	case r.Low == r.High:
		return true
	case r.Verdict == Same: // a change of a few percent may yet be shown
		return math.Abs(r.Ratio-1) < 2*leastChange
	}
	return r.Verdict != Unsure && math.Log(r.High/r.Low) <= 1.5*math.Abs(math.Log(r.Ratio))
}
