package heap

import "math"

// A graph has a vertex for each live object and each root, in the order in which they were found.
// Vertex 0 leads to the roots.
type graph struct {
	vertices []vertex
	marks    []mark   // by vertex
	edges    [][]edge // in blocks: all but those by which vertices were found
	slots    []*slot
}

type vertex struct {
	// bytes is the size of an object. Until the walk ends, it is the address by which it was found.
	bytes  uint64
	length uint64 // the entries of a container; of an array, the bytes that its slices cover
	parent uint32 // by which it was found
	slot   uint32 // likewise
}

type mark uint8

const (
	isRoot  mark = 1 << iota
	isFull       // a channel
	isCut        // an array that a slice or a string cannot reach all of
	isSplit      // an array with slices that begin at different places
	isFixed      // a record of the scheduler: it leads to all the others, and so is nobody's to hold
)

type edge struct {
	from, to uint32
	slot     uint32 // with weakEdge
}

// allKinds is the firstOfKind that makes every edge weak.
const allKinds = math.MaxUint32

// weakEdge marks an edge into what an earlier kind of root holds. It does not make that shared.
const weakEdge = 1 << 31
