package watch

import (
	"cmp"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/intern"
	"example.com/hotpath/internal/profile/memory"
)

// A change says how the process that answered stands to the one before.
type change int

const (
	sameProcess  change = iota
	restarted           // it began after the last scrape
	replaced            // it may have
	otherProcess        // it was already running then
)

// A heapReading is a heap profile, and what shows when and where it was made.
type heapReading struct {
	*profile.Profile
	stats     *memory.Stats // from just before, or nil
	forced    bool
	collected *memory.Stats // from the end of the forced collection, or nil
}

// counts are those of a heap profile that never fall while a process lives.
type counts struct {
	// allocated is by line and size. Which of the rare ones were sampled is chance,
	// so a new process lacks some, however much it has allocated in all.
	allocated map[intern.Hash]int64
	totals    [2]int64
	period    int64
}

func totalsOf(heap *profile.Profile) [2]int64 {
	return [2]int64{heap.Total("alloc_space"), heap.Total("inuse_space")}
}

func countsOf(heap *profile.Profile) counts {
	c := counts{map[intern.Hash]int64{}, totalsOf(heap), heap.Period}
	column := heap.TypeIndex("alloc_space")
	var stack []profile.LocationID
	for i := 0; column >= 0 && i < heap.Samples.Len(); i++ {
		var key intern.Hash
		if stack = heap.Samples.Stack(i, stack); len(stack) > 0 && len(heap.Locations[stack[0]].Lines) > 0 {
			key = key.With(uint64(heap.Locations[stack[0]].Lines[0].Line))
		}
		for _, size := range heap.LabelSets[heap.Samples.Labels(i)] {
			key = key.With(uint64(size.Number))
		}
		if bytes := heap.Samples.Value(i, column); bytes > 0 {
			c.allocated[key] += bytes
		}
	}
	return c
}

func (c counts) follows(earlier counts) bool {
	for key, bytes := range earlier.allocated {
		if c.period == earlier.period && c.allocated[key] < bytes { // another rate scales them all anew
			return false
		}
	}
	return true
}

// An identity is what the scrapes so far have shown of a process.
type identity struct {
	counts counts
	seen   time.Time     // by the service's clock; zero before the first scrape
	stats  *memory.Stats // the latest, or nil
	// collections is their number when the last scrape ended, if that is known.
	collections, forced int64
	counted             bool
	interrupted         bool // a scrape has failed since
}

// hasCollected reports whether a collection has run since the last scrape or, for the first, two within an interval.
func (id *identity) hasCollected(stats *memory.Stats, interval time.Duration) (ran, known bool) {
	switch {
	case stats == nil:
		return false, false
	case id.seen.IsZero(), id.stats != nil && !stats.Follows(id.stats):
		end, ran := stats.Collection(stats.NumGC - 1) // a collection publishes what the one before found
		return ran && time.Since(end) < interval, true
	}
	return id.counted && stats.NumGC > id.collections, id.counted
}

func (id *identity) hasMoved(heap *profile.Profile) bool {
	return !id.seen.IsZero() && totalsOf(heap) != id.counts.totals
}

// learn takes in a reading. It returns whose that is, whether it is new, and how old.
func (id *identity) learn(h heapReading) (c change, lag time.Duration, fresh bool) {
	now, counts := time.Unix(0, h.TimeNanos), countsOf(h.Profile)
	statsFell := h.stats != nil && id.stats != nil && !h.stats.Follows(id.stats)
	if statsFell || !counts.follows(id.counts) {
		c, *id = id.successor(h.stats), identity{}
	}
	fresh = h.forced || id.seen.IsZero() || id.hasMoved(h.Profile)
	if s := h.stats; s != nil && !h.forced {
		// The runtime publishes the heap as one collection found it at the end of the
		// next, unless runtime.GC ran it.
		shown := s.NumGC - 1
		if s.NumForcedGC-id.forced == s.NumGC-id.collections {
			shown = s.NumGC
		}
		end, known := s.Collection(shown)
		hasCollected := id.counted && s.NumGC > id.collections
		lag, fresh = max(0, now.Sub(end)), known && (fresh || hasCollected)
	}

	id.counts, id.seen, id.counted = counts, now, h.stats != nil
	if h.stats != nil {
		id.stats = cmp.Or(h.collected, h.stats)
		id.collections, id.forced = id.stats.NumGC, id.stats.NumForcedGC
		if h.forced && h.collected == nil {
			id.collections, id.forced = id.collections+1, id.forced+1
		}
	}
	return c, lag, fresh
}

// successor says how a process with other counts came to answer.
func (id *identity) successor(stats *memory.Stats) change {
	if stats != nil {
		oldest := max(1, stats.NumGC-int64(len(stats.PauseEnd))+1)
		if end, known := stats.Collection(oldest); known && end.Before(id.seen) {
			return otherProcess
		}
		if oldest == 1 {
			return restarted
		}
	}
	if id.interrupted {
		return restarted
	}
	return replaced
}
