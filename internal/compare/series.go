package compare

import (
	"cmp"
	"math"
	"slices"

	"example.com/hotpath/internal/stats"
)

// Risk is the chance that any interval of a whole comparison misses the truth.
const Risk = 0.02

// A Standard is the evidence that a verdict takes.
type Standard struct {
	Rows    int  // how many share the Risk
	OneLook bool // the number of blocks was fixed beforehand
}

func (s Standard) centre(blocks []float64) stats.Interval {
	risk := Risk / float64(max(1, s.Rows))
	if !s.OneLook {
		risk = stats.RiskOfLook(risk, len(blocks))
	}
	return stats.Centre(blocks, risk)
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
		} else if row.isWithin(Tolerance) {
			row.Verdict = Same
		}
	}
	if (row.Verdict == Better || row.Verdict == Worse) && s.isAmortised(row.difference()) {
		row.Verdict = Unsure
	}
	return row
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
	change := func(p Pair) float64 { return p.New - p.Old }
	if isPositive {
		change = func(p Pair) float64 { return math.Log(p.New / p.Old) }
	}
	var blocks, levels []float64
	for _, block := range s.Blocks {
		if isPositive {
			block = s.quieterHalf(block)
		}
		changes := make([]float64, len(block))
		for i, p := range block {
			changes[i], levels = change(p), append(levels, math.Sqrt(p.Old*p.New))
		}
		blocks = append(blocks, stats.Median(changes))
	}
	centre := standard.centre(blocks)
	if !isPositive {
		row.Low, row.High = min(row.Ratio, row.ratioFor(centre.Low)), max(row.Ratio, row.ratioFor(centre.High))
		return row
	}
	row.Ratio, row.Low, row.High = math.Exp(centre.Estimate), math.Exp(centre.Low), math.Exp(centre.High)
	// Each side's own median would move with the load that it happened to meet.
	level := stats.Median(levels)
	row.Old.Median, row.New.Median = level/math.Sqrt(row.Ratio), level*math.Sqrt(row.Ratio)
	return row
}

// quieterHalf returns the rounds that other work on the machine disturbed least.
// It goes by the product of the two values, which favours neither side.
func (s Series) quieterHalf(block []Pair) []Pair {
	if s.Unit.IsCount() || s.Unit.Better == Neither {
		return block
	}
	sorted := slices.SortedFunc(slices.Values(block), func(a, b Pair) int { return cmp.Compare(a.Old*a.New, b.Old*b.New) })
	if s.Unit.Better == Higher {
		slices.Reverse(sorted)
	}
	return sorted[:(len(sorted)+1)/2]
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

// Alone returns the row for values that have nothing to be compared with. Its interval is
// that of their median, and it is Same once that is tight.
func Alone(unit Unit, values []float64, standard Standard) Row {
	const tight = 0.03
	row := NewRow(unit, values, values)
	if len(values) == 0 {
		return row
	}
	centre := standard.centre(values)
	row.Low, row.High = min(1, row.ratioFor(centre.Low-row.Old.Median)), max(1, row.ratioFor(centre.High-row.Old.Median))
	if row.isWithin(tight) {
		row.Verdict = Same
	}
	return row
}

// IsSettled reports whether more rounds would add little: the row has a verdict that
// is not a narrow one, and its interval lies on one
// side of the threshold, if that is above zero.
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
