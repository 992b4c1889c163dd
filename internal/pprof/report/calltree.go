package report

import (
	"slices"

	"example.com/hotpath/internal/profile/intern"
	"example.com/hotpath/internal/profile/query"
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
	var index intern.Pairs
	for i := range t.leaves {
		t.leaves[i] = noBranch
		if v.Weight(i) == (query.Weight{}) {
			continue
		}
		for _, frame := range slices.Backward(nodes.Frames(i)) {
			parent := t.leaves[i]
			id, added := index.Number(uint32(parent), uint32(frame.Node()))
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

// Costs needs no stamps: a branch occurs only once in a stack.
func (t *callTree) Costs() []Cost {
	costs := make([]Cost, len(t.branches))
	for i, leaf := range t.leaves {
		if leaf != noBranch {
			costs[leaf].Flat.Add(t.nodes.view.Weight(i))
		}
	}
	for id, b := range slices.Backward(t.branches) {
		costs[id].Cum.Add(costs[id].Flat)
		if b.parent != noBranch {
			costs[b.parent].Cum.Add(costs[id].Cum)
		}
	}
	return costs
}

// calls joins each present branch to the nearest one above it.
func (t *callTree) calls(roles []role) []call {
	var calls []call
	costs := t.Costs()
	for id, b := range t.branches {
		if roles[id]&present == 0 {
			continue
		}
		c := call{callee: NodeID(id), weight: costs[id].Cum, inlined: b.frame.Inlined()}
		for b.parent != noBranch && roles[b.parent]&present == 0 {
			b = t.branches[b.parent]
			c.indirect, c.inlined = true, c.inlined && b.frame.Inlined()
		}
		if b.parent != noBranch {
			c.caller = NodeID(b.parent)
			calls = append(calls, c)
		}
	}
	return calls
}

func (t *callTree) Frames(sample int) []Frame {
	t.path = t.path[:0]
	for id := t.leaves[sample]; id != noBranch; id = t.branches[id].parent {
		t.path = append(t.path, NewFrame(NodeID(id), t.branches[id].frame.Inlined()))
	}
	return t.path
}
