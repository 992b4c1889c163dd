package trend

import (
	"slices"
	"time"
)

// A Rise is a gain that a series has kept, whether or not it looks like a leak.
type Rise struct {
	From, To     float64
	Began, Ended time.Duration // the readings before and after it
	Kept         time.Duration // how long the series went on after it
	// IsLevel says that the series has stood still since, for some readings. IsRising
	// says that it has been gaining for some, up to the end. After one late jump, neither holds.
	IsLevel, IsRising bool
}

// Rise returns what the minimum has gained, if that is more than the level swings by.
func (s *Series) Rise(o Options) (Rise, bool) {
	const significant, edge, fewestLevel, fewestRising = 4, 0.03, 2, 4

	if len(s.buckets) < 2 {
		return Rise{}, false
	}
	w := window{buckets: s.buckets, minimum: s.minimum(), grain: s.last.Grain}
	margin := max(edge*w.gain(), w.noise(0))
	first := slices.IndexFunc(w.minimum, func(f float64) bool { return f > w.minimum[0]+margin }) - 1
	if first < 0 {
		return Rise{}, false
	}
	last := max(first+1, slices.IndexFunc(w.minimum, func(f float64) bool { return f >= w.top()-margin }))
	level := readingsIn(s.buckets[last:]) - 1
	r := Rise{
		From: w.minimum[0], To: s.last.Level, Began: s.buckets[first].time,
		Ended: s.buckets[last].time, IsLevel: level >= fewestLevel,
	}
	r.Kept = s.last.Time - r.Ended

	// A sawtooth or a burst has been as high before, and garbage falls as far as it rises.
	gain := w.gain()
	if isLasting := r.IsLevel && r.Kept > w.length()/3; !isLasting {
		gain = min(w.top()-w.highest(first), gain-w.largestFall(0))
	}
	if isGarbage := w.freed(0, len(w.buckets)-1) > 8*gain; isGarbage {
		gain -= 3 * w.largestFall(0)
	} else if !r.IsLevel {
		gain -= w.largestFall(0)
	}
	if gain < max(o.Least, significant*w.noise(0)) {
		return Rise{}, false
	}
	lateGain := w.top() - w.minimumAt((r.Began+s.last.Time)/2)
	r.IsRising = !r.IsLevel && readingsIn(s.buckets[first:last]) >= fewestRising && lateGain >= w.gain()/4
	return r, true
}
