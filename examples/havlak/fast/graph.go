package main

import (
	"slices"

	"example.com/hotpath/examples/havlak/internal/flow"
)

// graph is a control-flow graph. A block is an index, and block 0 is the
// entry. With no pointers in its slices, the collector has nothing to scan.
type graph struct {
	blocks       int
	preds, succs adjacency
}

func newGraph(source flow.Graph) *graph {
	return &graph{
		blocks: source.Blocks,
		preds:  newAdjacency(source, func(e flow.Edge) (int32, int32) { return e.To, e.From }),
		succs:  newAdjacency(source, func(e flow.Edge) (int32, int32) { return e.From, e.To }),
	}
}

// adjacency holds the neighbours of all the blocks, end to end.
type adjacency struct {
	starts     []int32
	neighbours []int32
}

func (a *adjacency) of(block int32) []int32 {
	return a.neighbours[a.starts[block]:a.starts[block+1]]
}

// newAdjacency groups the edges by block with a counting sort, which keeps their order.
func newAdjacency(source flow.Graph, ends func(flow.Edge) (block, neighbour int32)) adjacency {
	a := adjacency{starts: make([]int32, source.Blocks+1), neighbours: make([]int32, len(source.Edges))}
	for _, edge := range source.Edges {
		block, _ := ends(edge)
		a.starts[block]++
	}
	for block := range source.Blocks {
		a.starts[block+1] += a.starts[block]
	}
	// Each start is now the end of its group, and moves back as the group fills.
	for _, edge := range slices.Backward(source.Edges) {
		block, neighbour := ends(edge)
		a.starts[block]--
		a.neighbours[a.starts[block]] = neighbour
	}
	return a
}
