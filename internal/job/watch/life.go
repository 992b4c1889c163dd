package watch

import (
	"math"
	"time"

	"example.com/hotpath/internal/job/watch/trend"
	"example.com/hotpath/internal/profile/memory"
)

// A life is the series of one process.
type life struct {
	owner            owner
	heap, goroutines lineSet
	// These are of the whole process: the live heap, all its memory, and the part outside Go.
	live, held, outside trend.Series

	memory         *memory.Breakdown // the latest, or nil
	goroutineCount int64

	climbsFast bool
	marks      [2]mark // the older is one to two intervals back
	record     float64 // the most that was ever in use
}

// A mark is how much memory was in use at a time.
type mark struct {
	time  time.Time
	inUse float64
}

func newLife(own []string) *life { return &life{owner: owner{prefixes: own}} }

func (l *life) add(s scrape, began time.Time) {
	at := s.time.Sub(began)
	l.owner.learn(s.heap, s.goroutines)
	// A first profile may show the heap of long before the watch.
	if s.fresh && s.lag <= at+time.Second {
		l.heap.add(at-s.lag, l.owner.reader(s.heap, false), measureHeap(s.heap), s.forced)
		freed := float64(s.heap.Total("alloc_space")) - l.heap.total
		l.live.Add(trend.Reading{Time: at - s.lag, Level: l.heap.total, Freed: freed, Grain: float64(s.heap.Period)})
	}
	if s.goroutines != nil {
		l.goroutines.add(at, l.owner.reader(s.goroutines, true), measureGoroutines(s.goroutines), true)
		l.goroutineCount = int64(l.goroutines.total)
	}
	if s.memory != nil {
		if l.memory != nil && (l.memory.RSS == 0) != (s.memory.RSS == 0) {
			l.held = trend.Series{} // it measures something else now
		}
		l.memory = s.memory
		l.held.Add(trend.Reading{Time: at, Level: float64(s.memory.Total())})
		l.outside.Add(trend.Reading{Time: at, Level: float64(s.memory.Outside)})
	}
}

// pace decides whether memory climbs so fast that the process may not see many more intervals.
func (l *life) pace(s scrape, every time.Duration, limit int64) {
	const leastGain, fastShare, fewIntervals = 8 << 20, 0.1, 10

	now := mark{s.time, l.heap.total}
	if l.memory != nil {
		now.inUse += float64(l.memory.Stacks + l.memory.Outside)
	}
	if l.marks[1].time.IsZero() {
		l.marks = [2]mark{now, now}
	} else if now.time.Sub(l.marks[1].time) >= every {
		l.marks = [2]mark{l.marks[1], now}
	}
	gain := now.inUse - l.marks[0].inUse
	inInterval := gain * float64(every) / float64(max(every, now.time.Sub(l.marks[0].time)))
	isReal := gain > max(leastGain, 4*math.Sqrt(l.heap.total*float64(s.heap.Period)))
	nearsLimit := limit > 0 && l.used()+fewIntervals*inInterval > float64(limit)
	// A sawtooth climbs fast half of the time, but to no new height.
	l.climbsFast = isReal && now.inUse >= l.record && (inInterval > fastShare*now.inUse || nearsLimit)
	l.record = max(l.record, now.inUse)
}

// used returns the memory that counts towards a limit, as far as it is known.
func (l *life) used() float64 { return max(l.held.Level(), l.heap.total) }
