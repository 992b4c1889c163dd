package main

import (
	"testing"

	"example.com/hotpath/examples/havlak/internal/flow"
	"example.com/hotpath/examples/havlak/internal/looptest"
)

func TestAgreesWithBruteForce(t *testing.T) {
	looptest.Finder(t, func(source flow.Graph) looptest.Loops {
		tree := findLoops(newGraph(source))
		tree.computeNesting()
		loops := make(looptest.Loops)
		for _, l := range tree.loops {
			found := looptest.Loop{Kind: l.kind, Parent: looptest.NoParent, Depth: l.depth, Height: l.height}
			if l.parent != tree.root {
				found.Parent = l.parent.header.id
			}
			for b := range l.blocks {
				found.Own |= 1 << b.id
			}
			loops[l.header.id] = found
		}
		return loops
	})
}

func BenchmarkFindLoops(b *testing.B) {
	g := newGraph(flow.Benchmark())
	b.ReportAllocs()
	for b.Loop() {
		findLoops(g)
	}
}
