package main

import (
	"testing"

	"example.com/hotpath/examples/havlak/internal/flow"
	"example.com/hotpath/examples/havlak/internal/looptest"
)

// One finder and one tree serve every graph, so anything left over from a pass shows.
func TestAgreesWithBruteForce(t *testing.T) {
	var f finder
	var tree loopTree
	looptest.Finder(t, func(source flow.Graph) looptest.Loops {
		f.findLoops(newGraph(source), &tree)
		tree.computeNesting()
		own := make([]looptest.Set, len(tree.loops))
		for block, index := range tree.innermost {
			own[index] |= 1 << block
		}
		loops := make(looptest.Loops)
		for index := root + 1; index < len(tree.loops); index++ {
			l := tree.loops[index]
			found := looptest.Loop{Kind: l.kind, Own: own[index], Parent: looptest.NoParent, Depth: int(l.depth), Height: int(l.height)}
			if l.parent != root {
				found.Parent = int(tree.loops[l.parent].header)
			}
			loops[int(l.header)] = found
		}
		return loops
	})
}

func TestLaterPassesDoNotAllocate(t *testing.T) {
	g := newGraph(flow.Benchmark())
	var f finder
	var tree loopTree
	if n := testing.AllocsPerRun(5, func() { f.findLoops(g, &tree) }); n > 0 {
		t.Errorf("a pass allocates %v times", n)
	}
}

func BenchmarkFindLoops(b *testing.B) {
	g := newGraph(flow.Benchmark())
	var f finder
	var tree loopTree
	b.ReportAllocs()
	for b.Loop() {
		f.findLoops(g, &tree)
	}
}
