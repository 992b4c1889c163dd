package main

import "example.com/hotpath/examples/havlak/internal/flow"

// root is the index of the artificial loop that holds all the others.
const root = 0

// loopTree holds a graph's loops. The zero value is ready for findLoops.
type loopTree struct {
	loops     []loop  // the root, and then every loop before its parent
	innermost []int32 // for each block, the index of the smallest loop that holds it
}

type loop struct {
	header int32 // a block
	parent int32 // an index in loops
	depth  int32 // 1 for an outermost loop
	height int32 // 0 for an innermost loop
	kind   flow.LoopKind
}

// reset leaves the tree with that many blocks and blank loops, all directly under the root.
func (t *loopTree) reset(blocks, loops int) {
	t.loops = zeroed(t.loops, 1+loops)
	t.innermost = zeroed(t.innermost, blocks)
}

// zeroed returns n zeros, in the storage of s if they fit.
func zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}

// computeNesting sets every depth and height.
func (t *loopTree) computeNesting() {
	for _, l := range t.loops[1:] {
		parent := &t.loops[l.parent]
		parent.height = max(parent.height, l.height+1)
	}
	for i := len(t.loops) - 1; i > root; i-- {
		t.loops[i].depth = t.loops[t.loops[i].parent].depth + 1
	}
}

func (t *loopTree) Count() int { return len(t.loops) - 1 }

func (t *loopTree) Height() int { return int(t.loops[root].height) }
