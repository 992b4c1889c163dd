package snapshot

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hotpath/internal/profile"
)

// A Reducer turns the snapshots of one target into records.
type Reducer struct {
	Target Target
	Every  time.Duration // the longest that is planned between two snapshots

	stretch uint64
	last    time.Time

	// The allocations in the last heap profile, by order of stack. A map would take
	// twice the memory, and a watcher has this for hundreds of targets.
	allocated   []allocation
	allocatedAt time.Time // zero if there is nothing to count from
}

type allocation struct {
	stack          uint64
	objects, bytes int64
}

// slowAnswer is how late a busy service may make a snapshot, however short the interval.
const slowAnswer = 5 * time.Second

// Reduce takes the next snapshot. restarted says that the process began after the last one.
func (r *Reducer) Reduce(at time.Time, restarted bool, profiles [Kinds]*profile.Profile) (*Record, error) {
	if restarted && !r.last.IsZero() {
		r.allocated, r.allocatedAt, r.stretch = nil, r.last, 0
	}
	at = at.Round(0) // the wall clock alone, as that is what is stored
	record := &Record{Summary: Summary{Target: r.Target, Time: at, Span: at.Sub(r.last)}}
	for kind, p := range profiles {
		if p != nil {
			var err error
			if record.Tables[kind], err = NewTable(Kind(kind), p); err != nil {
				return nil, err
			}
			record.Parts[kind] = Part{Taken: true, Period: p.Period}
		}
	}

	// After a pause, or if the clock was set back, nothing is known of the time between.
	if record.Span <= 0 || record.Span > 2*r.Every+slowAnswer {
		record.Span, r.stretch = r.Every, 0
	}
	if r.stretch == 0 {
		r.stretch = rand.Uint64() | 1
	}
	record.Stretch, r.last = r.stretch, at
	if p := profiles[CPU]; p != nil {
		record.Parts[CPU].Window = time.Duration(max(p.DurationNanos, 0))
	}
	if heap := record.Tables[Heap]; heap != nil {
		record.Parts[Heap].Window = r.subtractEarlier(heap, at)
	}
	for kind, table := range record.Tables {
		if table != nil {
			table.dropZeros()
			var ok bool
			if record.Parts[kind].Totals, ok = table.totals(); !ok {
				return nil, fmt.Errorf("the total of the %v profile is too large to count", Kind(kind))
			}
		}
	}
	return record, nil
}

// subtractEarlier leaves in heap the allocations since the last heap profile, and returns
// the time since then. It leaves none if there is no such profile of the same process.
func (r *Reducer) subtractEarlier(heap *Table, at time.Time) time.Duration {
	byStack := func(a allocation, stack uint64) int { return cmp.Compare(a.stack, stack) }
	earlier, window := r.allocated, at.Sub(r.allocatedAt)
	isComparable, found := !r.allocatedAt.IsZero() && window > 0, 0

	r.allocated, r.allocatedAt = make([]allocation, 0, len(heap.IDs)), at
	for row, stack := range heap.IDs {
		values := heap.Values(row)
		// Until a collection counts a stack, Go lists it with zeros and no size label, so under another id.
		if values[0] > 0 || values[1] > 0 {
			r.allocated = append(r.allocated, allocation{stack, values[0], values[1]})
		}
		if i, ok := slices.BinarySearchFunc(earlier, stack, byStack); ok {
			values[0], values[1] = values[0]-earlier[i].objects, values[1]-earlier[i].bytes
			isComparable = isComparable && values[0] >= 0 && values[1] >= 0
			found++
		}
	}
	slices.SortFunc(r.allocated, func(a, b allocation) int { return byStack(a, b.stack) })

	if isComparable && found == len(earlier) { // a process never forgets a stack
		return window
	}
	for row := range heap.IDs {
		clear(heap.Values(row)[:Heap.Counters()])
	}
	return 0
}
