package trend

import "time"

// A step is a quick rise of the minimum, from one bucket to a later one.
type step struct{ from, to int }

// steps returns the stretches in which the minimum rises faster than on average, by a real amount.
func (w *window) steps() (steps []step) {
	const leastInStep = 0.04 // of the gain

	rate := w.rate()
	for from := 0; from < len(w.buckets); {
		to := from
		for to+1 < len(w.buckets) &&
			w.minimum[to+1]-w.minimum[to] > rate*float64(w.buckets[to+1].time-w.buckets[to].time)*0.7 {
			to++
		}
		if rise := w.minimum[to] - w.minimum[from]; rise >= max(leastInStep*w.gain(), w.least/4) {
			steps = w.join(steps, step{from, to})
		}
		from = to + 1
	}
	return steps
}

// join adds a step, as a part of the last one if it follows far sooner than that one did.
// A map doubles table by table, and sampling breaks such a rise into pieces.
func (w *window) join(steps []step, next step) []step {
	if n := len(steps); n > 0 {
		last, rested := &steps[n-1], 0
		if n > 1 {
			rested = steps[n-2].to
		}
		if 4*w.between(last.to, next.from) < w.between(rested, last.from) {
			last.to = next.to
			return steps
		}
	}
	return append(steps, next)
}

func (w *window) between(from, to int) time.Duration {
	return w.buckets[to].time - w.buckets[from].time
}

func (w *window) rise(s step) float64 { return w.minimum[s.to] - w.minimum[s.from] }

// replaces reports whether a step threw away what it had outgrown. Sampling can make
// the rise of a doubling look larger than all that there was.
func (w *window) replaces(s step) bool {
	return w.freed(s.from, s.to) >= min(w.rise(s), max(w.minimum[s.from], w.rise(s)/2))/2
}

// risesInSteps reports whether the minimum is a staircase whose next step is not yet overdue.
func (w *window) risesInSteps() (pause time.Duration, ok bool) {
	const leastOfPrevious = 0.7

	steps := w.steps()
	if n := len(steps); n > 2 && w.rise(steps[n-1]) < leastOfPrevious*w.rise(steps[n-2]) && w.replaces(steps[n-2]) {
		steps = steps[:n-1] // a doubling that has only begun
	}
	if len(steps) < 2 {
		return 0, false
	}
	previous, last := steps[len(steps)-2], steps[len(steps)-1]
	if w.rise(last) < leastOfPrevious*w.rise(previous) ||
		w.minimum[last.to]-w.highest(last.from) < max(w.rise(last), w.least)/2 {
		return 0, false
	}
	pause = w.end() - w.buckets[last.to].time
	rest, gap := w.between(previous.to, last.from), w.between(previous.to, last.to)

	// Storage that grows by a factor, and throws away what it has outgrown, waits
	// longer by that factor for each step.
	if w.replaces(last) && w.replaces(previous) && w.freed(previous.to, last.from) < w.rise(last)/2 {
		factor := min(2, w.minimum[last.to]/w.minimum[last.from])
		return pause, rest >= gap/3 && float64(pause) <= slack*factor*float64(gap)
	}

	// Batches come evenly. Two of them may be two changes of load, or two samples.
	isReal := func(s step) bool {
		return w.rise(s) >= max(3*w.noise(s.from), fewestSamples*w.grain, w.rise(last)/4)
	}
	return pause, len(steps) >= 3 && !w.slowed && isReal(previous) && isReal(last) &&
		rest >= gap/2 && last.from-previous.to >= 2 && float64(pause) <= slack*float64(gap)
}

// slack is how much later than expected a step may come.
const slack = 1.2
