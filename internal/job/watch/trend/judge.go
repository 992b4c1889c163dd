package trend

import "time"

// FewestReadings is how many it takes to judge a process that still runs.
const FewestReadings = 5

// Options say how to judge a series.
type Options struct {
	Least float64 // the smallest gain that matters
	// Died says that the process has died. Less evidence then suffices, as no more will come.
	Died bool
}

// A Growth is the part of a series, up to its end, in which it has leaked.
type Growth struct {
	From, To float64 // levels
	Duration time.Duration
	Rate     float64 // in a second
	Readings int
	// Stepwise says that it grows in steps, and Pause how long ago the last one ended.
	Stepwise bool
	Pause    time.Duration
}

// Leak returns the longest growth that looks like a leak.
func (s *Series) Leak(o Options) (Growth, bool) {
	// What begins late is more often a burst, so it has to last longer.
	all := s.Readings()
	fewest, fewestIfLate := FewestReadings, max(20, min(all/4, 60))
	if o.Died {
		fewest, fewestIfLate = 4, 5
	}
	if s.last.Level < o.Least {
		return Growth{}, false
	}
	minimum := s.minimum()
	whole := window{buckets: s.buckets, minimum: minimum}
	var before float64
	for first := range s.buckets {
		w := window{buckets: s.buckets[first:], minimum: minimum[first:], before: before, grain: s.last.Grain, least: o.Least}
		readings := readingsIn(w.buckets)
		if readings < fewest || readings < fewestIfLate && readings < all*3/5 || w.gain() < o.Least {
			break
		}
		if first > 0 && readings == fewest && !o.Died { // a part of the series is one chance in many
			break
		}
		w.slowed = first > 0 && whole.rateUntil(w.buckets[0].time, w.length()) > w.rate()
		before = max(before, float64(s.buckets[first].high))
		if w.isErratic() || w.slowed && (readings < all*3/5 || w.gain() < 2*o.Least) {
			continue
		}
		g := Growth{From: float64(w.buckets[0].level), To: s.last.Level, Duration: w.length(), Readings: readings}
		if w.risesSteadily() {
			g.Rate = medianSlope(w.buckets)
			return g, g.Rate > 0
		}
		if g.Pause, g.Stepwise = w.risesInSteps(); g.Stepwise {
			g.Rate = w.gain() / g.Duration.Seconds()
			return g, true
		}
	}
	return Growth{}, false
}

// Filled reports whether the series rose steadily, and stopped at some time within its last part.
// Storage that threw away what it outgrew does not count: it may only rest until its next step.
func (s *Series) Filled(within time.Duration, o Options) bool {
	const mostFreed = 0.6 // of the gain; a map frees about 1, and a slice more

	for end := len(s.buckets) - 1; end >= 0 && s.buckets[end].time >= s.last.Time-within; end-- {
		then := Series{buckets: s.buckets[:end+1], last: Reading{Level: float64(s.buckets[end].level), Grain: s.last.Grain}}
		if g, leaked := then.Leak(o); leaked && !g.Stepwise {
			w := window{buckets: then.buckets}
			freed := w.freed(w.index(w.end()-g.Duration), end)
			return end < len(s.buckets)-1 && s.last.Level > g.To*3/4 && freed < mostFreed*(g.To-g.From)
		}
	}
	return false
}

// minimum returns, for each bucket, the lowest level from then on.
func (s *Series) minimum() []float64 {
	minimum := make([]float64, len(s.buckets))
	lowest := s.last.Level
	for i := len(minimum) - 1; i >= 0; i-- {
		lowest = min(lowest, float64(s.buckets[i].level))
		minimum[i] = lowest
	}
	return minimum
}
