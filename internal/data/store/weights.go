package store

import (
	"cmp"
	"slices"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// An interval is a time in which a stretch counts as present.
type interval struct {
	*snapshot.Stretch
	start, end time.Time
}

// overlap returns how much of the interval lies between two times.
func (in interval) overlap(from, to time.Time) time.Duration {
	return max(0, min(in.end.Sub(from), to.Sub(from))-max(in.start.Sub(from), 0))
}

// presence says when each stretch was there, and when any was. A gauge of a fleet is the sum
// of each stretch's own mean, times the part of the watched time in which it was there.
// So two instances side by side add up, and one that replaces another does not.
func (c contents) presence() (present, watched []interval) {
	for i := range c {
		present = append(present, interval{&c[i], c[i].Start, c[i].Last})
	}
	slices.SortFunc(present, func(a, b interval) int {
		return cmp.Or(a.start.Compare(b.start), b.end.Compare(a.end), cmp.Compare(a.ID, b.ID))
	})
	for rest := present; len(rest) > 0; {
		count, end := firstBlock(rest)
		start := trimStarts(rest[:count])
		removeOverlaps(rest[:count])
		extendToEdges(rest[:count], start, end)
		rest, watched = rest[count:], append(watched, interval{start: start, end: end})
	}
	return present, watched
}

// parts returns for each stretch the part of the watched time in which it was there.
func (c contents) parts() map[uint64]float64 {
	present, watched := c.presence()
	var whole time.Duration
	for _, in := range watched {
		whole += in.end.Sub(in.start)
	}
	parts := map[uint64]float64{}
	for _, in := range present {
		parts[in.ID] = float64(in.end.Sub(in.start)) / float64(whole)
	}
	return parts
}

// countedUntil returns for each stretch the end of those of its target that began before it.
// Two watchers of one process both see its allocations, which must count once.
func (c contents) countedUntil() map[uint64]time.Time {
	inOrder := slices.SortedFunc(slices.Values(c), func(a, b snapshot.Stretch) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.ID, b.ID))
	})
	byStretch, byTarget := map[uint64]time.Time{}, map[uint64]time.Time{}
	for _, stretch := range inOrder {
		byStretch[stretch.ID] = byTarget[stretch.Target]
		byTarget[stretch.Target] = later(byTarget[stretch.Target], stretch.Last)
	}
	return byStretch
}

// firstBlock finds the intervals at the front that leave no gap between them.
func firstBlock(intervals []interval) (count int, end time.Time) {
	end = intervals[0].end
	for count = 1; count < len(intervals) && intervals[count].start.Before(end); count++ {
		end = later(end, intervals[count].end)
	}
	return count, end
}

// trimStarts returns the start of a block. A target that is rarely scraped reaches far back
// with its first span, and would stretch the first snapshots of all others over that time.
func trimStarts(block []interval) time.Time {
	shortest := slices.MinFunc(block, func(a, b interval) int { return cmp.Compare(a.LongestSpan, b.LongestSpan) }).LongestSpan
	bound := firstSnapshot(block).Add(-shortest)
	for i := range block {
		block[i].start = later(block[i].start, bound)
	}
	return block[0].start
}

func firstSnapshot(block []interval) time.Time {
	return slices.MinFunc(block, func(a, b interval) int { return a.First.Compare(b.First) }).First
}

// removeOverlaps keeps a target from being there twice at once, as it seems to be when its watcher is restarted.
func removeOverlaps(block []interval) {
	until := map[uint64]time.Time{}
	for i := range block {
		in := &block[i]
		in.start = later(in.start, until[in.Target])
		in.end = later(in.end, in.start)
		until[in.Target] = in.end
	}
}

// extendToEdges makes up for the spreading of scrapes. A target was there from the start if it was
// when the first snapshot of any was taken, and to the end if its next one was not yet overdue.
func extendToEdges(block []interval, start, end time.Time) {
	first, last := map[uint64]*interval{}, map[uint64]*interval{}
	earliest := firstSnapshot(block)
	for i := range block {
		in := &block[i]
		if first[in.Target] == nil {
			first[in.Target] = in
		}
		if in.end.After(in.start) {
			last[in.Target] = in
		}
	}
	for _, in := range first {
		if in.start.Sub(earliest) < in.LongestSpan/2 {
			in.start = start
		}
	}
	for _, in := range last {
		if end.Sub(in.end) < in.LongestSpan*3/2 {
			in.end = end
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
