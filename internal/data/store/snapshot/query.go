package snapshot

import (
	"context"
	"slices"
	"time"
)

// InstanceLabel is the label by which a filter chooses an instance.
const InstanceLabel = "instance"

// A Filter chooses snapshots. Its zero value chooses all.
type Filter struct {
	Service  string
	Labels   map[string][]string // each key must have one of its values
	From, To time.Time           // From is in the range and To is not; a zero one sets no bound
}

// Matches reports whether the filter chooses a snapshot.
func (f Filter) Matches(s *Summary) bool {
	for key, values := range f.Labels {
		value, has := s.Target.Labels[key]
		if (!has || !slices.Contains(values, value)) &&
			(key != InstanceLabel || !slices.Contains(values, s.Target.Instance)) {
			return false
		}
	}
	return (f.Service == "" || f.Service == s.Target.Service) &&
		!s.Time.Before(f.From) && (f.To.IsZero() || s.Time.Before(f.To))
}

// A Source is a store that is open for reading. It only adds up: what the sums mean is decided above it.
type Source interface {
	// Stretches sums up the chosen snapshots that have a profile of that kind.
	Stretches(context.Context, Filter, Kind) ([]Stretch, error)
	// Sum adds the chosen snapshots of some stretches to totals, and returns their number.
	Sum(_ context.Context, _ Filter, _ map[uint64]Weight, totals *Totals) (int, error)
	// Cells sums up the chosen snapshots for each target and each step of time.
	Cells(_ context.Context, _ Filter, step time.Duration) ([]Cell, error)
	// Warnings says what could not be read so far.
	Warnings() []string
}

// A Stretch sums up some snapshots that have the same Summary.Stretch.
type Stretch struct {
	ID, Target uint64
	Service    string
	Snapshots  int

	Start       time.Time // of the first span
	First, Last time.Time
	LongestSpan time.Duration
	Spans       time.Duration // in all
	Windows     time.Duration
	Period      int64
	Counted     float64 // the total of the largest counter, which may not fit an integer

	// Memory has each of MemoryParts times its span, over the spans that have it.
	Memory      [7]float64
	MemorySpans time.Duration
}

// Add adds a snapshot that has a profile of that kind.
func (s *Stretch) Add(summary *Summary, kind Kind) {
	start := summary.Time.Add(-summary.Span)
	if s.Snapshots == 0 {
		*s = Stretch{
			ID: summary.Stretch, Target: summary.Target.ID(), Service: summary.Target.Service,
			Start: start, First: summary.Time, Last: summary.Time,
		}
	}
	if summary.Time.Before(s.First) {
		s.Start, s.First = start, summary.Time
	} else if summary.Time.After(s.Last) {
		s.Last = summary.Time
	}
	part := &summary.Parts[kind]
	s.Snapshots++
	s.LongestSpan, s.Period = max(s.LongestSpan, summary.Span), max(s.Period, part.Period)
	s.Spans += summary.Span
	s.Windows += part.Window
	if kind.Counters() > 0 {
		s.Counted += float64(part.Totals[kind.Counters()-1])
	}
	if summary.Memory.Total() > 0 {
		s.MemorySpans += summary.Span
		for i, bytes := range MemoryParts(&summary.Memory) {
			s.Memory[i] += float64(*bytes) * float64(summary.Span)
		}
	}
}

// A Weight says how the snapshots of a stretch count in a sum.
type Weight struct {
	Last     time.Time // later ones came while we were reading, and do not count
	PerNanos float64   // times the span of a snapshot, this is the factor for its gauges
	// CountedUntil, unless it is zero, is how far other stretches have counted the same counters.
	CountedUntil time.Time
}

// Counts reports whether a snapshot's counters count: most of their window must be new.
func (w Weight) Counts(at time.Time, window time.Duration) bool {
	return at.Add(-window / 2).After(w.CountedUntil)
}

// A Measure is one line of a timeline.
type Measure int

// The measures, and their number.
const (
	Cores      Measure = iota
	Allocation         // in bytes a nanosecond
	HeapInUse
	Goroutines
	Memory
	Measures
)

// A Cell is what one target did in one step of time. A measure is its Amount over its Nanos.
type Cell struct {
	Target        uint64
	Step          int64 // counted from 1970
	Amount, Nanos [Measures]float64
}

// Add adds a snapshot.
func (c *Cell) Add(s *Summary) {
	rate := func(m Measure, part *Part) {
		if part.Window > 0 {
			c.Amount[m] += float64(part.Totals[1])
			c.Nanos[m] += float64(part.Window)
		}
	}
	level := func(m Measure, isKnown bool, value int64) {
		if isKnown {
			c.Amount[m] += float64(value) * float64(s.Span)
			c.Nanos[m] += float64(s.Span)
		}
	}
	rate(Cores, &s.Parts[CPU])
	rate(Allocation, &s.Parts[Heap])
	level(HeapInUse, s.Parts[Heap].Taken, s.Parts[Heap].Totals[3])
	level(Goroutines, s.Parts[Goroutine].Taken, s.Parts[Goroutine].Totals[0])
	level(Memory, s.Memory.Total() > 0, s.Memory.Total())
}
