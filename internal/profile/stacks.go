package profile

import (
	"math"
	"slices"
)

// A stackStore holds call stacks end to end in chunks. Frames are nearly all of
// a big profile, and few profiles have more than 65,536 locations, so a frame
// takes one 16-bit word, or two in a stack that needs them.
type stackStore struct {
	chunks [][]uint16
}

// stackChunk is the usual size of a chunk in words. A longer stack has a chunk
// to itself, so a stack's start always fits 16 bits.
const stackChunk = 1 << 15

// A stackRef says where in a stackStore a stack lies.
type stackRef struct {
	chunk uint32
	depth uint32
	start uint16
	wide  bool
}

func (s *stackStore) add(stack []LocationID) stackRef {
	var bits LocationID
	for _, id := range stack {
		bits |= id
	}
	ref := stackRef{depth: uint32(len(stack)), wide: bits > math.MaxUint16}

	last := len(s.chunks) - 1
	if last < 0 || len(s.chunks[last])+ref.words() > stackChunk {
		s.chunks = append(s.chunks, make([]uint16, 0, max(ref.words(), stackChunk)))
		last++
	}
	chunk := s.chunks[last]
	ref.chunk, ref.start = uint32(last), uint16(len(chunk))
	s.chunks[last] = chunk[:len(chunk)+ref.words()]

	words := s.words(ref)
	low := words[:len(stack)]
	for i, id := range stack {
		low[i] = uint16(id)
	}
	if ref.wide {
		for i, id := range stack {
			words[len(stack)+i] = uint16(id >> 16)
		}
	}
	return ref
}

// load returns the stack at ref, reusing buffer.
func (s *stackStore) load(ref stackRef, buffer []LocationID) []LocationID {
	words := s.words(ref)
	low := words[:ref.depth]
	stack := slices.Grow(buffer[:0], len(low))[:len(low)]
	for i, word := range low {
		stack[i] = LocationID(word)
	}
	for i, word := range words[ref.depth:] {
		stack[i] |= LocationID(word) << 16
	}
	return stack
}

// words returns the low halves of a stack's ids, then any high halves.
func (s *stackStore) words(ref stackRef) []uint16 {
	return s.chunks[ref.chunk][ref.start:][:ref.words()]
}

func (ref stackRef) words() int {
	if ref.wide {
		return 2 * int(ref.depth)
	}
	return int(ref.depth)
}
