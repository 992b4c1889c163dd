package trend

import (
	"slices"
	"time"
)

// risesSteadily reports whether the minimum gains in each quarter of the window,
// and ends clear of all that came before its second.
func (w *window) risesSteadily() bool {
	// These are parts of the gain, of which a straight line has 0.25 in each quarter.
	const leastInAny, leastInLast, clearance, leastInLateHalf = 0.07, 0.11, 0.25, 0.42
	// These are standard deviations.
	const significant, besideAnyStep = 3.5, 2

	gain := w.gain()
	var quarters [4]float64
	for i := range quarters {
		quarters[i] = w.minimumAt(w.at(float64(i+1)/4)) - w.minimumAt(w.at(float64(i)/4))
	}
	if slices.Min(quarters[:]) < leastInAny*gain || quarters[3] < leastInLast*gain {
		return false
	}
	// The tail of a curve that levels off looks straight if it is cut short enough.
	if w.slowed && quarters[2]+quarters[3] < leastInLateHalf*gain {
		return false
	}
	early := w.highest(w.index(w.at(0.25)+1) - 1)
	steepestHalf := max(quarters[0]+quarters[1], quarters[1]+quarters[2], quarters[2]+quarters[3])
	return w.minimumAt(w.at(0.75))-early >= clearance*gain &&
		w.top()-max(w.before, float64(w.buckets[0].level)) >= significant*w.noise(0) &&
		gain-steepestHalf >= besideAnyStep*w.noise(0) &&
		!w.hasStalled() && !w.evicts()
}

// hasStalled reports whether the minimum has stood still for longer than it ever did.
func (w *window) hasStalled() bool {
	rate := w.rate()
	stall := func(to int) (length time.Duration, readings int) {
		from := to
		for from > 0 && w.minimum[to]-w.minimum[from-1] < rate*float64(w.buckets[to].time-w.buckets[from-1].time)/8 {
			from--
		}
		return w.buckets[to].time - w.buckets[from].time, readingsIn(w.buckets[from:to])
	}
	length, readings := stall(len(w.buckets) - 1)
	if readings < 2 || rate*float64(length) < fewestSamples*w.grain {
		return false
	}
	for i := range w.index(w.end() - length) {
		if earlier, _ := stall(i); earlier > length/2 {
			return false
		}
	}
	return true
}

// evicts reports whether the level began late to lose what it gains, as a full
// cache does. It then still moves, but only by chance.
func (w *window) evicts() bool {
	last, half := len(w.buckets)-1, w.index(w.at(0.5))
	rate := w.rate()
	earlyTurnover := w.freed(0, half) / float64(w.buckets[half].time-w.buckets[0].time)
	for i := half; i < last && w.buckets[i].time <= w.at(0.85); i++ {
		length := float64(w.end() - w.buckets[i].time)
		if w.freed(i, last) > (1.5*earlyTurnover+rate/2)*length && w.top()-w.minimum[i] < 2.5*w.noise(i)+w.largestFall(i) {
			return true
		}
	}
	return false
}
