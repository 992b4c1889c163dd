package compare

import (
	"math"
	"slices"

	"example.com/hotpath/internal/measure/stats"
)

// The runs of a saved benchmark follow each other, so they share the load of their moment, and
// agree far better than two files do. This file tells from all the rows how far that goes.
// Its figures are logarithms of ratios, which are about the parts by which a time has changed.

// A change is what the runs of one row show.
type change struct {
	size  float64    // of the median
	noise [2]float64 // the standard deviation of a run, on each side
	error float64    // the standard error of the size, by the usual runs alone
}

// changeOf takes the logarithms of the values, of which each side has two or more.
func changeOf(before, after []float64) change {
	const medianOverMean = math.Pi / 2 // in their variances
	c := change{size: stats.Median(after) - stats.Median(before)}
	for side, values := range [][]float64{before, after} {
		n, middle := float64(len(values)), stats.Median(values)
		distances, squares := make([]float64, len(values)), 0.0
		for i, value := range values {
			distances[i] = math.Abs(value - middle)
			squares += distances[i] * distances[i]
		}
		usual := stats.Median(distances) / normalQuantile(0.75)
		c.noise[side] = math.Sqrt(squares / (n - 1))
		c.error = math.Hypot(c.error, usual*math.Sqrt(medianOverMean/n))
	}
	return c
}

// A drift is how two files differ where the code does not.
type drift struct {
	common  float64 // by how much the second was slower throughout
	scatter float64 // the standard deviation of a row about that
	error   float64 // the standard error of a typical row, which is no part of the scatter
	// unseen is how much of a row's change may be the machine's although no other row shows it.
	unseen float64
	// wholesale is the change of the median row, if that is more than the machine can have done.
	wholesale float64
}

// estimateDrift takes the changes in time of all rows, of which some may be real.
func estimateDrift(changes []change) drift {
	const (
		tail        = 0.1  // the part of the rows on either side that may have changed unnoticed
		mostScatter = 0.12 // rows that differ by more on a quiet machine have really changed
		quietNoise  = 0.03 // noise beyond this is of other work on the machine,
		perBusy     = 1.25 // which scatters the rows by so many times as much
	)
	if len(changes) == 0 {
		return drift{}
	}
	var sizes []float64
	var noise, noiseGrowth, variance float64
	for _, c := range changes {
		sizes = append(sizes, c.size)
		noise += max(c.noise[0], c.noise[1]) / float64(len(changes))
		variance += c.error * c.error / float64(len(changes))
		noiseGrowth += (c.noise[1] - c.noise[0]) / float64(len(changes))
	}
	slices.Sort(sizes)
	reach := reachOf(noise, noiseGrowth)

	// Only the rows that are within the machine's reach are witnesses of it.
	witnesses := slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return math.Abs(size) > reach })
	n := len(witnesses)
	agreement := math.Sqrt(float64(max(1, n)))
	d := drift{error: math.Sqrt(variance), unseen: reach / agreement}
	if middle := stats.Median(sizes); math.Abs(middle) > reach {
		d.wholesale = middle
	}
	if n > 0 {
		d.common = min(max(0, witnesses[(n-1)/2]), witnesses[n/2]) // of two in the middle, the one nearer to 0
	}

	// Drift goes both ways and a change of code mostly one, so the narrower side shows the drift.
	outer := int(tail * float64(len(sizes)))
	narrower := min(d.common-sizes[outer], sizes[len(sizes)-1-outer]-d.common)
	spread := min(max(0, narrower)/normalQuantile(1-tail), max(mostScatter, 2*noise))
	d.scatter = math.Sqrt(max(0, spread*spread-variance))
	// A few rows may agree by luck, and on a busy machine none is steadier than its runs.
	d.scatter = max(math.Hypot(d.scatter, noise/agreement), perBusy*(noise-quietNoise))
	return d
}

// reachOf returns by how much a machine can have changed its speed between two files. It can do
// a little with no sign in the runs. To halve it takes a load that only one of the files had.
func reachOf(noise, noiseGrowth float64) float64 {
	const silent, perNoise = 0.04, 4
	return min(silent+perNoise*noise, math.Ln2+perNoise*math.Abs(noiseGrowth))
}

// bound gives a row its 95% interval, from the logarithms of its runs, and reports whether its change
// stands out among so many rows. The interval needs no correction for the number of rows: a gate
// passes only if every row does, and so misses a loss no more often than that one row's interval does.
func (d drift) bound(row Row, before, after []float64, rows int) (_ Row, standsOut bool) {
	size := math.Log(row.Ratio)
	low, high := stats.Shift(before, after)
	down, up := d.shifts(size, row.Unit.Better)
	scatter := normalQuantile(1-Risk/2) * d.scatter
	low, high = size-up-math.Hypot(max(0, size-low), scatter), size+down+math.Hypot(max(0, high-size), scatter)
	row.Low, row.High = min(row.Ratio, math.Exp(low)), max(row.Ratio, math.Exp(high))

	if d.wholesale != 0 && size/d.wholesale >= 1 { // it is not the odd one out
		rows = 1
	}
	chance := deviationsFor(rows) * math.Hypot(max(changeOf(before, after).error, d.error), d.scatter)
	if size > 0 {
		return row, size-up > chance && low > -rounding
	}
	return row, size+down < -chance && high < rounding
}

// shifts returns how much of a change of that size may be a shift of the machine's, downwards and upwards.
func (d drift) shifts(size float64, better Direction) (down, up float64) {
	own := min(max(size, -d.unseen), d.unseen)
	possible := []float64{0, own}
	if better != Higher {
		possible = append(possible, d.common)
	}
	if better != Lower {
		possible = append(possible, -d.common)
	}
	return -slices.Min(possible), slices.Max(possible)
}

// typical returns a size of change that would be no surprise.
func (d drift) typical() float64 { return max(math.Abs(d.common), d.unseen) + d.scatter }

func normalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

// deviationsFor returns the standard deviations that none of so many rows should exceed by
// chance. The tails of a machine's noise are heavy, so this is Student's figure.
func deviationsFor(rows int) float64 {
	const freedom = 8
	return stats.Mean{Variance: 1, Freedom: freedom}.Interval(Risk / float64(max(1, rows))).High
}
