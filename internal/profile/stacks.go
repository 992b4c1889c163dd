package profile

import (
	"math"
	"slices"
)

// A Stack is the locations of a sample, leaf first, as they are stored. One of
// the two is empty. Frames are nearly all of a big profile, and few profiles
// have more than 65,536 locations, so most stacks take 16 bits for a frame.
//
// Only the hottest loops need this form; Samples.Stack gives a plain slice.
type Stack struct {
	Narrow []uint16
	Wide   []LocationID
}

// Len returns the number of locations.
func (s Stack) Len() int { return len(s.Narrow) + len(s.Wide) }

// At returns the location that is so far from the leaf.
func (s Stack) At(depth int) LocationID {
	if len(s.Wide) > 0 {
		return s.Wide[depth]
	}
	return LocationID(s.Narrow[depth])
}

// A StackItem is a frame of either kind of Stack.
type StackItem interface{ uint16 | LocationID }

// A stackStore holds call stacks end to end.
type stackStore struct {
	narrow arena[uint16]
	wide   arena[LocationID]
}

// A stackRef says where in a stackStore a stack lies.
type stackRef struct {
	chunk uint32
	depth uint32
	start uint16
	wide  bool
}

func (s *stackStore) add(stack []LocationID) stackRef {
	room := s.narrow.room(len(stack))[:len(stack)]
	var bits LocationID
	for i, id := range stack {
		room[i] = uint16(id)
		bits |= id
	}
	if bits <= math.MaxUint16 {
		return s.narrow.keep(len(stack))
	}
	copy(s.wide.room(len(stack)), stack)
	ref := s.wide.keep(len(stack))
	ref.wide = true
	return ref
}

func (s *stackStore) get(ref stackRef) Stack {
	if ref.wide {
		return Stack{Wide: s.wide.get(ref)}
	}
	return Stack{Narrow: s.narrow.get(ref)}
}

// root returns the last location of a stack that is not empty.
func (s *stackStore) root(ref *stackRef) LocationID {
	last := uint32(ref.start) + ref.depth - 1
	if ref.wide {
		return s.wide.chunks[ref.chunk][last]
	}
	return LocationID(s.narrow.chunks[ref.chunk][last])
}

// load returns a copy of the stack at ref, reusing buffer.
func (s *stackStore) load(ref stackRef, buffer []LocationID) []LocationID {
	if ref.wide {
		return append(buffer[:0], s.wide.get(ref)...)
	}
	narrow := s.narrow.get(ref)
	stack := slices.Grow(buffer[:0], len(narrow))[:len(narrow)]
	for i, id := range narrow {
		stack[i] = LocationID(id)
	}
	return stack
}

// An arena stores stacks in chunks.
type arena[T StackItem] struct {
	chunks [][]T
	used   int   // of the last chunk
	spare  [][]T // to fill before allocating more
	size   int64 // of all chunks, in frames
}

// arenaChunk is the usual length of a chunk. A longer stack has a chunk to
// itself, so a stack's start always fits 16 bits.
const arenaChunk = 1 << 14

// room returns space for a stack of up to depth frames, to be claimed by keep.
func (a *arena[T]) room(depth int) []T {
	if len(a.chunks) == 0 || a.used+depth > arenaChunk && (a.used > 0 || depth > len(a.chunks[len(a.chunks)-1])) {
		a.grow(depth)
	}
	return a.chunks[len(a.chunks)-1][a.used:]
}

func (a *arena[T]) grow(depth int) {
	a.used = 0
	if len(a.spare) > 0 && depth <= arenaChunk {
		a.chunks, a.spare = append(a.chunks, a.spare[0]), a.spare[1:]
	} else {
		a.chunks = append(a.chunks, make([]T, max(depth, arenaChunk)))
	}
	a.size += int64(max(depth, arenaChunk))
}

func (a *arena[T]) keep(depth int) stackRef {
	ref := stackRef{chunk: uint32(len(a.chunks) - 1), depth: uint32(depth), start: uint16(a.used)}
	a.used += depth
	return ref
}

func (a *arena[T]) get(ref stackRef) []T {
	return a.chunks[ref.chunk][ref.start:][:ref.depth:ref.depth]
}
