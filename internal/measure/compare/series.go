package compare

import (
	"math"
	"slices"

	"example.com/hotpath/internal/measure/stats"
)

// Risk bounds the chance that any interval of a whole comparison misses the truth.
// A false verdict is much rarer, as it must also clear leastChange.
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

// usualLuck is how much the ratio is expected to vary with a link layout and its processes.
const usualLuck = 0.02

// A Pair is the values of one round, in which both sides ran in a random order.
type Pair struct{ Old, New float64 }

// A Series is one measure, taken in blocks of rounds. The rounds of a block may
// share a bias, as those of one link layout do, so only blocks count as evidence.
type Series struct {
	Unit   Unit
	Blocks [][]Pair
	// Sprints are further blocks: times of runs too brief to meet a collection or a pause. They can miss a cost
	// and hardly invent one, so they may show a loss that the Blocks only suggest, and never rule one out.
	Sprints [][]Pair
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
	isAbove := func(p Pair) bool { return math.Abs(p.New-p.Old) >= s.Unit.grain() }
	return len(pairs) >= stats.FirstLook && !slices.ContainsFunc(pairs, isAbove)
}

func (s Series) isAmortised(difference float64) bool {
	return s.Amortised/difference > 0.5
}

// steadyDifference returns the difference that nearly all pairs have. If the sides
// were alike, a pair would show a given one with a chance of a quarter at most.
func steadyDifference(pairs []Pair) (difference float64, ok bool) {
	const fewest = 3
	all := differences(pairs)
	difference = stats.Median(all)
	exceptions := len(slices.DeleteFunc(all, func(d float64) bool { return d == difference }))
	return difference, len(pairs) >= fewest && exceptions <= (len(pairs)-fewest)/4
}

// estimate gives the row its ratio and interval. With zeros there are no
// logarithms, so differences serve.
func (s Series) estimate(row Row, standard Standard, isPositive bool) Row {
	risk := standard.risk(len(s.Blocks))
	if !isPositive {
		centre := stats.Pooled(means(s.Blocks, meanDifference), 0).Interval(risk)
		return row.bounded(centre.Low, centre.High)
	}
	whole := stats.Pooled(means(s.Blocks, logRatio), usualLuck)
	centre := whole.Interval(risk)
	low, high := s.boundsByRounds(risk)
	if loss, ok := s.lossBySprints(whole, standard.risk(len(s.Sprints))); ok && s.Unit.Better == Higher {
		centre.Estimate, high = -loss.Estimate, min(high, -loss.Low)
	} else if ok {
		centre.Estimate, low = loss.Estimate, max(low, loss.Low)
	}
	centre.Low, centre.High = max(centre.Low, min(low, centre.Estimate)), min(centre.High, max(high, centre.Estimate))
	row.Ratio, row.Low, row.High = math.Exp(centre.Estimate), math.Exp(centre.Low), math.Exp(centre.High)

	if !s.Drifts {
		row.Ratio = row.New.Median / row.Old.Median
		row.Low, row.High = min(row.Low, row.Ratio), max(row.High, row.Ratio)
		return row
	}
	var levels []float64
	for _, block := range s.Blocks {
		before, after := sides(block)
		levels = append(levels, math.Sqrt(stats.Plain(before).Value)*math.Sqrt(stats.Plain(after).Value))
	}
	level := stats.Median(levels)
	row.Old.Median, row.New.Median = level/math.Sqrt(row.Ratio), level*math.Sqrt(row.Ratio)
	return row
}

// means returns a quantity for each block.
func means(blocks [][]Pair, of func([]Pair) stats.Mean) (list []stats.Mean) {
	for _, block := range blocks {
		list = append(list, of(block))
	}
	return list
}

// typicalLogRatio takes the median, which the rounds that the scheduler has cut do not move.
func typicalLogRatio(pairs []Pair) stats.Mean {
	ratios := make([]float64, len(pairs))
	for i, p := range pairs {
		ratios[i] = math.Log(p.New / p.Old)
	}
	return stats.Middle(ratios)
}

// logRatio compares totals, so that a collection or a pause counts however few rounds have one.
func logRatio(pairs []Pair) stats.Mean { return stats.Ratio(sides(pairs)) }

func meanDifference(pairs []Pair) stats.Mean { return stats.Plain(differences(pairs)) }

func differences(pairs []Pair) []float64 {
	list := make([]float64, len(pairs))
	for i, p := range pairs {
		list[i] = p.New - p.Old
	}
	return list
}

// boundsByRounds settles a large change sooner than blocks can, even within the first. It takes the
// rounds for evidence, and makes up for that with room for more luck than a layout has.
func (s Series) boundsByRounds(risk float64) (low, high float64) {
	const mostLuck = 0.4 // a loop that straddles a cache line can take half as long again
	centre := logRatio(slices.Concat(s.Blocks...)).Interval(risk)
	return centre.Low - mostLuck, centre.High + mostLuck
}

// lossBySprints returns their estimate and lower bound of a loss, if the blocks bear it out: those are
// precise enough to tell it from none, and find more than half of it. If they find still more, that stands.
func (s Series) lossBySprints(whole stats.Mean, risk float64) (loss stats.Interval, ok bool) {
	if len(s.Sprints) < stats.FirstLook {
		return loss, false
	}
	blocks := means(s.Sprints, typicalLogRatio)
	values := make([]float64, len(blocks))
	for i, block := range blocks {
		values[i] = block.Value
	}
	// Among many blocks, the trimmed mean does without the odd one that has had great luck.
	loss = stats.Trimmed(values).Interval(risk / 2)
	loss.Low = min(loss.Estimate, max(loss.Low, stats.Pooled(blocks, usualLuck).Interval(risk/2).Low))
	found, doubt := whole.Value, 2*math.Sqrt(whole.Variance)
	if s.Unit.Better == Higher {
		found = -found
	}
	ok = loss.Low > 0 && whole.Freedom > 1 && doubt < loss.Estimate && found > max(loss.Estimate/2, loss.Estimate-doubt)
	loss.Estimate = max(loss.Estimate, found)
	return loss, ok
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

// IsSettled reports whether more rounds would add little: the row has a verdict that is not a narrow one.
func (r Row) IsSettled() bool {
	width, size := math.Log(r.High/r.Low), math.Abs(math.Log(r.Ratio))
	switch {
	case r.Low == r.High:
		return true
	case r.Verdict == Same && r.Unit.IsCount():
		return true
	case r.Verdict == Same && r.instructionsChanged():
		return r.isWithin(2 * leastChange)
	case r.Verdict == Same: // go on while a change of 3% is likely enough, as that can be shown
		reach := math.Log(max(r.High/r.Ratio, r.Ratio/r.Low))
		return size+reach*2/3 < 3*leastChange
	}
	return r.Verdict != Unsure && width <= 1.5*size
}

func (r Row) instructionsChanged() bool {
	return r.Instructions > 0 && math.Abs(r.Instructions-1) > 2*leastChange
}
