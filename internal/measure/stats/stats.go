// Package stats estimates a quantity from noisy measurements, with an interval.
package stats

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// An Interval is an estimate with its bounds, which are infinite if there are too few values.
type Interval struct {
	Estimate, Low, High float64
}

// Median returns the middle of the values, or NaN for none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

// Spread returns how far half of the values lie from their median at most, as a
// part of it. It is NaN for fewer than two values, and for a median of zero.
func Spread(values []float64) float64 {
	median := Median(values)
	if len(values) < 2 || median == 0 {
		return math.NaN()
	}
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value/median - 1)
	}
	return Median(distances)
}

// FirstLook is the fewest values that an interval has bounds for.
const FirstLook = 3

// A Mean is an estimate with what is known of its error.
type Mean struct {
	Value    float64
	Variance float64 // of the Value
	Freedom  float64 // the degrees of freedom behind the Variance
}

// Interval returns Student's interval, which misses with a chance of about risk.
func (m Mean) Interval(risk float64) Interval {
	if m.Freedom <= 1 {
		return Interval{m.Value, math.Inf(-1), math.Inf(1)}
	}
	radius := -stats.InvCDF(stats.TDist{V: m.Freedom})(risk/2) * math.Sqrt(m.Variance)
	return Interval{m.Value, m.Value - radius, m.Value + radius}
}

// Trimmed returns the mean of independent values without the outer fifths, with the
// error of Tukey and McLaughlin. The values must be symmetric about their
// centre, but may have heavy tails and unequal variances.
func Trimmed(values []float64) Mean {
	n := len(values)
	if n < 2 {
		return Mean{Value: Median(values)}
	}
	// Among very few values, those that are left would agree by chance too often.
	trim := max(0, n-2) / 5
	sorted := slices.Sorted(slices.Values(values))
	kept := sorted[trim : n-trim]
	for i := range trim {
		sorted[i], sorted[n-1-i] = kept[0], kept[len(kept)-1]
	}
	freedom := float64(len(kept) - 1)
	return Mean{stats.Mean(kept), stats.Variance(sorted) * float64(n-1) / float64(len(kept)) / freedom, freedom}
}

// Pooled returns the mean of independent means, in which the precise ones weigh
// more, though none is taken for more precise than the floor. Its error comes from
// how they disagree, by the jackknife, so their own errors need not be right.
func Pooled(means []Mean, floor float64) Mean {
	values, variances := make([]float64, len(means)), make([]float64, len(means))
	for i, m := range means {
		values[i], variances[i] = m.Value, m.Variance
	}
	typical := Median(variances)
	if typical == 0 || len(means) < FirstLook {
		return Trimmed(values)
	}
	weights := make([]float64, len(means))
	var total, squares, pooled float64
	for i, m := range means {
		const prior = 2 // a variance from a few values is drawn towards the typical one
		weights[i] = 1 / (floor*floor + (m.Freedom*m.Variance+prior*typical)/(m.Freedom+prior))
		total, squares, pooled = total+weights[i], squares+weights[i]*weights[i], pooled+weights[i]*m.Value
	}
	pooled /= total
	var variance float64
	for i, value := range values {
		influence := weights[i] * (value - pooled) / (total - weights[i])
		variance += influence * influence
	}
	n := float64(len(means))
	return Mean{pooled, variance * (n - 1) / n, total*total/squares - 1}
}

// RiskOfLook returns the part of a risk to spend on a look at n values. The parts
// of all n from FirstLook on add up to the risk, so that one may look after every
// value and stop at will.
func RiskOfLook(risk float64, n int) float64 {
	const patience = 16 // half of the risk goes to this many looks
	k := float64(max(0, n-FirstLook) + patience)
	return risk * patience / (k * (k + 1))
}

// Shift returns the 95% interval of Hodges and Lehmann for how far the values of
// after lie above those of before. It is the one that goes with the U test.
func Shift(before, after []float64) (low, high float64) {
	const z = 1.959964
	n, m := float64(len(before)), float64(len(after))
	outside := 0.5 - z*math.Sqrt((n+m+1)/(12*n*m)) // the part of the differences beyond each bound
	before, after = thinned(before), thinned(after)
	differences := make([]float64, 0, len(before)*len(after))
	for _, b := range before {
		for _, a := range after {
			differences = append(differences, a-b)
		}
	}
	rank := int(math.Round(outside * float64(len(differences))))
	if rank < 1 {
		return math.Inf(-1), math.Inf(1)
	}
	slices.Sort(differences)
	return differences[rank-1], differences[len(differences)-rank]
}

// thinned stands in for very many values with evenly spaced quantiles.
func thinned(values []float64) []float64 {
	const most = 500
	if len(values) <= most {
		return values
	}
	sorted := slices.Sorted(slices.Values(values))
	quantiles := make([]float64, most)
	for i := range quantiles {
		quantiles[i] = sorted[(2*i+1)*len(sorted)/(2*most)]
	}
	return quantiles
}

// Steps returns by what part each value differs from the one before it, if both are above zero.
func Steps(values []float64) (steps []float64) {
	for i := 1; i < len(values); i++ {
		if low, high := min(values[i-1], values[i]), max(values[i-1], values[i]); low > 0 {
			steps = append(steps, high/low-1)
		}
	}
	return steps
}
