package main

import "example.com/hotpath/examples/havlak/internal/flow"

// graph is a control-flow graph. Its first block is the entry.
type graph struct {
	blocks []*block
}

type block struct {
	id           int // its index in graph.blocks
	preds, succs []*block
}

func newGraph(source flow.Graph) *graph {
	g := &graph{blocks: make([]*block, source.Blocks)}
	for id := range g.blocks {
		g.blocks[id] = &block{id: id}
	}
	for _, edge := range source.Edges {
		from, to := g.blocks[edge.From], g.blocks[edge.To]
		from.succs = append(from.succs, to)
		to.preds = append(to.preds, from)
	}
	return g
}
