package trend

import (
	"math"
	"slices"
	"time"
)

// fewestSamples is a number of samples that chance would hardly add or leave out.
const fewestSamples = 6

// A window is the end of a series, to be judged as one growth.
type window struct {
	buckets []bucket
	minimum []float64
	before  float64 // the highest level that came earlier
	slowed  bool    // it rose faster just before
	grain   float64
	least   float64
}

func (w *window) end() time.Duration { return w.buckets[len(w.buckets)-1].time }

func (w *window) top() float64 { return w.minimum[len(w.minimum)-1] }

func (w *window) gain() float64 { return w.top() - w.minimum[0] }

func (w *window) length() time.Duration { return w.end() - w.buckets[0].time }

// rate returns the minimum's gain in a nanosecond.
func (w *window) rate() float64 { return w.gain() / float64(w.length()) }

// rateUntil is rate for the stretch before t, of a length or as much of it as there is.
func (w *window) rateUntil(t, length time.Duration) float64 {
	from := max(w.buckets[0].time, t-length)
	return (w.minimumAt(t) - w.minimumAt(from)) / float64(t-from)
}

// at returns the time at which a part of the window has passed.
func (w *window) at(part float64) time.Duration {
	return w.buckets[0].time + time.Duration(part*float64(w.length()))
}

// index returns the first bucket that is no earlier than t.
func (w *window) index(t time.Duration) int {
	return slices.IndexFunc(w.buckets, func(s bucket) bool { return s.time >= t })
}

func (w *window) minimumAt(t time.Duration) float64 {
	i := w.index(t)
	if i == 0 {
		return w.minimum[0]
	}
	ahead := float64(w.buckets[i].time-t) / float64(w.buckets[i].time-w.buckets[i-1].time)
	return w.minimum[i] - ahead*(w.minimum[i]-w.minimum[i-1])
}

// highest returns the highest level that the series had up to the reading of bucket i.
func (w *window) highest(i int) float64 {
	high := max(w.before, float64(min(w.buckets[i].level, w.buckets[i].high)))
	for _, s := range w.buckets[:i] {
		high = max(high, float64(s.high))
	}
	return high
}

// freed returns how much left the level between two buckets.
func (w *window) freed(from, to int) float64 {
	return float64(w.buckets[to].freed - w.buckets[from].freed)
}

// noise returns the standard deviation that chance gives the change from bucket i to
// the end. A sample that stays is the same in both, so only turnover counts.
func (w *window) noise(i int) float64 {
	return math.Sqrt(w.grain * min(w.minimum[i]+w.top(), 2*w.freed(i, len(w.buckets)-1)))
}

// largestFall returns the most that the level fell from one bucket to the next, from bucket i on.
func (w *window) largestFall(i int) (fall float64) {
	for ; i+1 < len(w.buckets); i++ {
		fall = max(fall, float64(w.buckets[i].high-w.buckets[i+1].level))
	}
	return fall
}

// isErratic reports whether a few readings of a level that swings may have lined up by
// chance. A line that makes much garbage has some of it in every profile.
func (w *window) isErratic() bool {
	const plenty, few = 30, 12

	last := len(w.buckets) - 1
	readings, turnover := float64(readingsIn(w.buckets)), w.freed(0, last)/w.gain()
	if turnover > 8 && readings < few { // more than a slice throws away as it grows
		for _, s := range w.buckets {
			if math.Abs(float64(s.level)-w.minimum[0]-w.rate()*float64(s.time-w.buckets[0].time)) > w.gain()*readings/60 {
				return true
			}
		}
	}
	return turnover > 1 && w.largestFall(0) > w.gain()*readings*readings/(2*plenty*plenty)
}
