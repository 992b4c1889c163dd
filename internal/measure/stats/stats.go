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

// Middle returns the median of independent values, with the error that their middle half suggests.
func Middle(values []float64) Mean {
	const errorPerRange = 0.93 // times the distance between the quartiles, if the values are normal there
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	deviation := errorPerRange * (sorted[3*n/4] - sorted[n/4])
	return Mean{Median(values), deviation * deviation / float64(n), float64(n / 3)}
}

// Ratio returns the logarithm of the ratio of two sums of paired values. Unlike a median or a
// trimmed mean, it gives a rare large value its whole weight. The sums must be above zero.
func Ratio(before, after []float64) Mean {
	oldMean, newMean := stats.Mean(before), stats.Mean(after)
	shifts := make([]float64, len(before))
	for i := range shifts {
		shifts[i] = after[i]/newMean - before[i]/oldMean
	}
	m := Plain(shifts)
	m.Value = math.Log(newMean / oldMean)
	return m
}

// Plain returns the mean of independent values.
func Plain(values []float64) Mean {
	n := float64(len(values))
	return Mean{stats.Mean(values), stats.Variance(values) / n, n - 1}
}

// Pooled returns the mean of independent means, in which the precise ones weigh more. Each is
// taken to have some luck, a standard deviation, on top of its own error.
//
// The error comes from how they disagree, by the jackknife. A few means may agree by
// chance, so it is drawn towards what their own errors and the luck lead one to expect.
func Pooled(means []Mean, luck float64) Mean {
	values, variances := make([]float64, len(means)), make([]float64, len(means))
	for i, m := range means {
		values[i], variances[i] = m.Value, m.Variance
	}
	typical := Median(variances)
	if typical == 0 || len(means) < FirstLook {
		return Trimmed(values)
	}
	const prior = 3 // an expectation counts as much as this many degrees of freedom
	weights := make([]float64, len(means))
	var total, squares, pooled float64
	for i, m := range means {
		weights[i] = 1 / (luck*luck + (m.Freedom*m.Variance+prior*typical)/(m.Freedom+prior))
		total, squares, pooled = total+weights[i], squares+weights[i]*weights[i], pooled+weights[i]*m.Value
	}
	pooled /= total
	var seen float64
	for i, value := range values {
		influence := weights[i] * (value - pooled) / (total - weights[i])
		seen += influence * influence
	}
	n, freedom := float64(len(means)), total*total/squares-1
	seen *= (n - 1) / n
	// Means that disagree more than was expected are believed.
	return Mean{pooled, max(seen, (freedom*seen+prior/total)/(freedom+prior)), freedom + prior}
}

// RiskOfLook returns the risk to take in a look at n values, such that one may look after every value,
// and stop at will. Successive looks mostly err together, so all of them up to a thousand keep to the risk.
func RiskOfLook(risk float64, n int) float64 {
	return risk / (4.5 * math.Sqrt(float64(max(n, FirstLook))))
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
