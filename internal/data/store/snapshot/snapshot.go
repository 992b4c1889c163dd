// Package snapshot is what every kind of store keeps, and what it is asked.
//
// A snapshot is reduced before it is stored: running counts become differences,
// and each level gets the span of time that it stands for. Any range of time is
// then a weighted sum, which a database can do by itself.
package snapshot

import (
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
)

// A Kind is a kind of profile. The numbers are stored.
type Kind int

// The kinds, and their number.
const (
	CPU Kind = iota
	Heap
	Goroutine
	Kinds
)

func (k Kind) String() string { return [...]string{"cpu", "heap", "goroutine"}[k] }

// MaxWidth is the most values that a kind has for a stack.
const MaxWidth = 4

// Header returns the sample types and the period type, as Go's runtime names them.
func (k Kind) Header() profile.Header {
	of := func(name, unit string) profile.ValueType { return profile.ValueType{Name: name, Unit: unit} }
	switch k {
	case CPU:
		return profile.Header{
			PeriodType:  of("cpu", "nanoseconds"),
			SampleTypes: []profile.ValueType{of("samples", "count"), of("cpu", "nanoseconds")},
		}
	case Heap:
		return profile.Header{PeriodType: of("space", "bytes"), SampleTypes: []profile.ValueType{
			of("alloc_objects", "count"), of("alloc_space", "bytes"), of("inuse_objects", "count"), of("inuse_space", "bytes"),
		}}
	}
	return profile.Header{PeriodType: of("goroutine", "count"), SampleTypes: []profile.ValueType{of("goroutine", "count")}}
}

// Width is the number of sample types.
func (k Kind) Width() int { return [...]int{2, 4, 1}[k] }

// Counters says how many of the sample types add up over time. They come first.
// The others are gauges.
func (k Kind) Counters() int { return [...]int{2, 2, 0}[k] }

// A Target is one instance of a service.
type Target struct {
	Service, Instance string
	Labels            map[string]string
}

// LabelKeys returns the keys of the labels in order.
func (t Target) LabelKeys() []string { return slices.Sorted(maps.Keys(t.Labels)) }

// ID is the same for equal targets, in every release.
func (t Target) ID() uint64 {
	id := identity{targetDomain}.text(t.Service).text(t.Instance)
	for _, key := range t.LabelKeys() {
		id = id.text(key).text(t.Labels[key])
	}
	return id.sum()
}

// A Summary is a snapshot without its stacks.
type Summary struct {
	Target Target
	// Stretch is shared by the snapshots that one watcher took of one process without
	// a pause. With Time, it tells a snapshot from any other.
	Stretch uint64
	Time    time.Time
	Span    time.Duration // the time, up to Time, for which the gauges stand
	Memory  memory.Breakdown
	Parts   [Kinds]Part
}

// A Part sums up one profile of a snapshot.
type Part struct {
	Taken  bool
	Period int64
	Window time.Duration // in which the counters counted; 0 if they did not
	Totals [MaxWidth]int64
}

// A Record is a snapshot, ready to be stored.
type Record struct {
	Summary
	Tables [Kinds]*Table // nil where no profile was taken
}

// MemoryParts lists the fields of a breakdown in the order in which they are stored.
func MemoryParts(b *memory.Breakdown) [7]*int64 {
	return [...]*int64{&b.Live, &b.Garbage, &b.Idle, &b.Stacks, &b.Runtime, &b.Outside, &b.RSS}
}
