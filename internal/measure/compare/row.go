package compare

import (
	"math"
	"slices"

	"example.com/hotpath/internal/measure/stats"
)

// NewRow returns a row with the medians of the values and no interval. It is
// Missing if a side has no values, and otherwise Unsure.
func NewRow(unit Unit, before, after []float64) Row {
	row := Row{Unit: unit, Old: summarise(before), New: summarise(after), Low: math.Inf(-1), High: math.Inf(1), P: math.NaN(), Verdict: Unsure}
	row.Ratio = row.ratioFor(row.difference())
	if len(before) == 0 || len(after) == 0 {
		row.Verdict = Missing
	}
	return row
}

func summarise(values []float64) Summary {
	return Summary{Median: stats.Median(values), Spread: stats.Spread(values), Runs: len(values)}
}

func (r Row) difference() float64 { return r.New.Median - r.Old.Median }

// ratioFor expresses a difference from the old median. Zero over zero is 1.
func (r Row) ratioFor(difference float64) float64 {
	if difference == 0 {
		return 1
	}
	return 1 + difference/math.Abs(r.Old.Median)
}

// bounded gives the row an interval from the bounds of its difference.
func (r Row) bounded(low, high float64) Row {
	r.Low, r.High = min(r.Ratio, r.ratioFor(low)), max(r.Ratio, r.ratioFor(high))
	if r.Old.Median > 0 && r.New.Median >= 0 {
		r.Low = max(r.Low, 0)
	}
	return r
}

// asExact takes the medians for the true values.
func (r Row) asExact() Row {
	r.Low, r.High = r.Ratio, r.Ratio
	return r.asChanged()
}

// asChanged takes it for sure that the medians differ as they seem to.
func (r Row) asChanged() Row {
	r.Verdict = r.Unit.verdictOn(r.difference())
	if math.Abs(r.difference()) < r.Unit.grain() {
		r.Verdict = Same
	}
	return r
}

// isWithin reports whether the interval allows no change beyond the tolerance.
func (r Row) isWithin(tolerance float64) bool { return r.Low >= 1-tolerance && r.High <= 1+tolerance }

func allPositive(lists ...[]float64) bool {
	return !slices.ContainsFunc(lists, func(values []float64) bool { return slices.Min(values) <= 0 })
}

func isConstant(values []float64) bool { return slices.Min(values) == slices.Max(values) }

func logs(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, value := range values {
		result[i] = math.Log(value)
	}
	return result
}
