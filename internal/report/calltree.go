package report

import (
	"slices"

	"example.com/hotpath/internal/intern"
	"example.com/hotpath/internal/query"
)

// A callTree has a branch for each distinct path from a root. A branch comes
// after its parent, and its position is its NodeID.
type callTree struct {
	nodes    *Nodes
	branches []branch
	leaves   []int32 // by sample; noBranch for one that has no weight or no frames
	path     []Frame
}

type branch struct {
	parent int32
	frame  Frame // counts as inlined only if it is so in every sample
}

const noBranch = -1

func newCallTree(v *query.View, nodes *Nodes) *callTree {
	t := &callTree{nodes: nodes, leaves: make([]int32, v.Samples.Len())}
	var index intern.Index
	for i := range t.leaves {
		t.leaves[i] = noBranch
		if v.Weight(i) == (query.Weight{}) {
			continue
		}
		for _, frame := range slices.Backward(nodes.Frames(i)) {
			parent := t.leaves[i]
			id, added := index.Number(intern.Hash(frame.Node()).With(uint64(parent)<<32), func(id uint32) bool {
				return t.branches[id].parent == parent && t.branches[id].frame.Node() == frame.Node()
			})
			if added {
				t.branches = append(t.branches, branch{parent, frame})
			}
			t.branches[id].frame &= frame
			t.leaves[i] = int32(id)
		}
	}
	return t
}

func (t *callTree) Len() int { return len(t.branches) }

func (t *callTree) Node(id NodeID) Node { return t.nodes.Node(t.branches[id].frame.Node()) }

func (t *callTree) Frames(sample int) []Frame {
	t.path = t.path[:0]
	for id := t.leaves[sample]; id != noBranch; id = t.branches[id].parent {
		t.path = append(t.path, newFrame(NodeID(id), t.branches[id].frame.Inlined()))
	}
	return t.path
}
