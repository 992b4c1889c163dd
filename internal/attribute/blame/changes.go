package blame

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/compare"
)

// A sampled is what the statements of one side cost, by its profiles.
type sampled struct {
	costs      map[statement]cost
	iterations float64 // that were profiled
}

// A cost is a statement's share of each resource, and the variance that sampling gives that.
type cost struct {
	share, variance finding.Share
	function        string
	line            int
}

// An estimate is a statement's cost for an operation on one side, in the unit of a row.
type estimate struct {
	value, total float64
	grain        float64 // the cost that one of its samples stands for; 0 if it has none
	rest         float64 // the variance of the other statements' cost
}

func (s sampled) estimate(key statement, r finding.Resource, total float64) estimate {
	e := estimate{total: total}
	for other, c := range s.costs {
		switch share, variance := *c.share.Of(r), *c.variance.Of(r); {
		case other != key:
			e.rest += variance * total * total
		case share > 0:
			e.value, e.grain = share*total, variance/share*total
		}
	}
	return e
}

// variance returns that of the estimate, were the true cost the given one. The
// total is known, so an error in the rest is one in this statement too.
func (e estimate) variance(truth float64) float64 {
	const bias = 0.1 // of two builds, in which samples skid and objects are packed differently
	if truth >= e.total {
		return e.rest
	}
	share := truth / e.total
	own := truth*e.grain + bias*bias*truth*truth
	return (1-share)*(1-share)*own + share*share*e.rest
}

// noise returns the standard deviation of the difference between two estimates, if the cost has not changed.
func noise(before, after estimate, moreIterations float64) float64 {
	// A statement without samples may have been missed, more easily in fewer iterations.
	if before.value == 0 {
		before.grain = after.grain * moreIterations
	} else if after.value == 0 {
		after.grain = before.grain / moreIterations
	}
	truth := (before.value + after.value) / 2
	if grains := before.grain + after.grain; grains > 0 {
		truth = (before.value*after.grain + after.value*before.grain) / grains
	}
	return math.Sqrt(before.variance(truth) + after.variance(truth))
}

// changesIn returns the statements whose cost moved by a good part of the row's
// change, and by more than any of so many would have by chance.
func changesIn(row compare.Row, before, after sampled) (lines []compare.Line) {
	const mostLines, leastPart, risk = 6, 0.1, 0.01
	resource := finding.CPU
	switch row.Unit.Name {
	case compare.Bytes:
		resource = finding.AllocBytes
	case compare.Allocs:
		resource = finding.AllocObjects
	}
	all := maps.Clone(before.costs)
	maps.Copy(all, after.costs)
	deviations := math.Sqrt2 * math.Erfinv(1-risk/float64(len(all)))
	for key, c := range all {
		was, is := before.estimate(key, resource, row.Old.Median), after.estimate(key, resource, row.New.Median)
		isLarge := math.Abs(is.value-was.value) > leastPart*math.Abs(row.New.Median-row.Old.Median)
		chance := deviations * noise(was, is, after.iterations/before.iterations)
		if isLarge && leastMove(row, was.value, is.value) > chance {
			_, inNew := after.costs[key]
			lines = append(lines, compare.Line{
				Package: row.Package, Benchmark: row.Name, File: key.file, Line: c.line, InOld: !inNew,
				Function: c.function, Text: key.text, Unit: row.Unit.Name, Old: was.value, New: is.value,
			})
		}
	}
	slices.SortFunc(lines, func(a, b compare.Line) int {
		larger := cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old))
		return cmp.Or(larger, cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return lines[:min(len(lines), mostLines)]
}

// leastMove returns how far a cost has moved at least, wherever in its interval the row's own change lies.
func leastMove(row compare.Row, was, is float64) float64 {
	if row.Old.Median <= 0 || row.Ratio <= 0 {
		return math.Abs(is - was)
	}
	return max(is*row.Low/row.Ratio-was, was-is*row.High/row.Ratio)
}
