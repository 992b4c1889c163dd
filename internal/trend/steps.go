package trend

import "time"

// A step is a quick rise of the floor, from one spell to a later one.
type step struct{ from, to int }

// steps returns the stretches in which the floor rises faster than on average, by a real amount.
func (w *window) steps() (steps []step) {
	const leastInStep = 0.04 // of the gain

	rate := w.rate()
	for from := 0; from < len(w.spells); {
		to := from
		for to+1 < len(w.spells) && w.floor[to+1]-w.floor[to] > rate*float64(w.spells[to+1].time-w.spells[to].time)*0.7 {
			to++
		}
		if rise := w.floor[to] - w.floor[from]; rise >= max(leastInStep*w.gain(), w.least/4) {
			steps = append(steps, step{from, to})
		}
		from = to + 1
	}
	return steps
}

func (w *window) rise(s step) float64 { return w.floor[s.to] - w.floor[s.from] }

// risesInSteps reports whether the floor is a staircase whose next step is not yet overdue.
func (w *window) risesInSteps() (pause time.Duration, ok bool) {
	steps := w.steps()
	if len(steps) < 2 {
		return 0, false
	}
	previous, last := steps[len(steps)-2], steps[len(steps)-1]
	if w.rise(last) < 0.7*w.rise(previous) || w.floor[last.to]-w.highest(last.from) < max(w.rise(last), w.least)/2 {
		return 0, false
	}
	pause = w.end() - w.spells[last.to].time
	rest := w.spells[last.from].time - w.spells[previous.to].time
	gap := w.spells[last.to].time - w.spells[previous.to].time

	// Storage that grows by a factor, and throws away what it has outgrown, waits
	// longer by that factor for each step.
	replaces := func(s step) bool { return w.freed(s.from, s.to) >= w.rise(s)/2 }
	if replaces(last) && replaces(previous) && w.freed(previous.to, last.from) < w.rise(last)/2 {
		factor := min(2, w.floor[last.to]/w.floor[last.from])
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
