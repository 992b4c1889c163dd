package profile

import (
	"io"
	"unsafe"

	"example.com/hotpath/internal/profile/limit"
)

// Two bytes of input can make a row of sixty, so a bound on the input is none on
// the memory. This file reckons what a profile will take before it is linked.

const (
	lineSize     = int64(unsafe.Sizeof(Line{}))
	labelSize    = int64(unsafe.Sizeof(Label{}))
	mapEntrySize = 48 // with the room that a map keeps free
)

// room returns how many more bytes the profile may take.
func (r *rawProfile) room() int64 {
	rows := func(count int, size uintptr) int64 { return int64(count) * int64(size) }
	table := func(t *records, rowSize uintptr) int64 { return t.size + rows(t.count, rowSize) }
	const headerGrowth = 32 // a comment takes one byte, and becomes a string
	return int64(r.maxSize) - r.extra - rows(len(r.header), headerGrowth) - rows(r.strings.size, unsafe.Sizeof("")) -
		rows(r.samples.rows.size, unsafe.Sizeof(sampleRow{})) - rows(r.samples.values.size, 8) -
		2*r.samples.stacks.narrow.size - 4*r.samples.stacks.wide.size -
		table(&r.mappings, unsafe.Sizeof(Mapping{})) - table(&r.functions, unsafe.Sizeof(Function{})) -
		table(&r.locations, unsafe.Sizeof(Location{})+
			unsafe.Sizeof(Line{})) - table(&r.labelSets, unsafe.Sizeof(LabelSet{})+mapEntrySize)
}

func (r *rawProfile) checkSize() error {
	if r.room() < 0 {
		return r.tooLarge()
	}
	return nil
}

func (r *rawProfile) tooLarge() error { return r.maxSize.Exceeded("in memory it takes") }

// admitLines keeps account of a location that has inlined calls. The first line is in the room already.
func (l *linker) admitLines(count int) error {
	l.mostLines = max(l.mostLines, count)
	return l.claim(int64(count-1) * lineSize)
}

func (l *linker) claim(bytes int64) error {
	l.room -= bytes
	if l.room < 0 {
		return l.raw.tooLarge()
	}
	return nil
}

// checkDepth counts the inlined calls too, as reports do. Few profiles could be
// too deep, so it mostly has no need to look at a sample.
func (l *linker) checkDepth() error {
	stacks := &l.Samples.stacks
	if int64(max(stacks.narrow.longestChunk(), stacks.wide.longestChunk()))*int64(max(1, l.mostLines)) <= limit.Depth {
		return nil
	}
	for i := range l.Samples.Len() {
		if l.countFrames(l.Samples.Stored(i)) > limit.Depth {
			return limit.TooDeep()
		}
	}
	return nil
}

func (a *arena[T]) longestChunk() (length int) {
	for _, chunk := range a.chunks {
		length = max(length, len(chunk))
	}
	return length
}

func (p *Profile) countFrames(stack Stack) int64 {
	return countFrames(p.Locations, stack.Narrow) + countFrames(p.Locations, stack.Wide)
}

func countFrames[T StackItem](locations []Location, stack []T) (frames int64) {
	for _, id := range stack {
		frames += int64(max(1, len(locations[id].Lines)))
	}
	return frames
}

// CheckSize reads a stream that may be a profile, and keeps none of it. The error is nil unless
// its rows alone would take more than size.
func CheckSize(r io.Reader, size limit.Size) error {
	cost := [profileString + 1]uintptr{
		profileMapping: unsafe.Sizeof(Mapping{}), profileLocation: unsafe.Sizeof(Location{}) + unsafe.Sizeof(Line{}),
		profileFunction: unsafe.Sizeof(Function{}), profileString: unsafe.Sizeof(""),
	}
	room, tooLarge := int64(size), size.Exceeded("in memory it takes")
	count := func(m *message) {
		if m.field == profileSample && cost[profileSample] == 0 { // the others must have as many values
			var first rawProfile
			_ = first.collectSample(m.payload) // decoding will report it
			cost[profileSample] = unsafe.Sizeof(sampleRow{}) + 8*uintptr(first.samples.width)
		}
		if m.field < uint64(len(cost)) {
			room -= int64(cost[m.field])
		}
	}
	check := func() error {
		if room < 0 {
			return tooLarge
		}
		return nil
	}
	_ = streamFields(r, nil, count, check) // likewise
	return check()
}
