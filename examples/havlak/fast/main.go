// Fast is a program that finds the loops in a large control-flow graph with
// Havlak's algorithm, many times over.
//
// See ../slow for the same program before profiling.
package main

import (
	"flag"
	"fmt"
	"os"

	"example.com/hotpath/examples/havlak/internal/command"
	"example.com/hotpath/examples/havlak/internal/flow"
)

func main() {
	reuse := flag.Bool("reuse", true, "reuse the loop tree from one pass to the next")
	if err := command.Run(func(passes int) command.Tree { return analyze(passes, *reuse) }); err != nil {
		fmt.Fprintln(os.Stderr, "havlak:", err)
		os.Exit(1)
	}
}

func analyze(passes int, reuse bool) *loopTree {
	g := newGraph(flow.Benchmark())
	var f finder
	var tree *loopTree
	for range passes {
		if tree == nil || !reuse {
			tree = new(loopTree)
		}
		f.findLoops(g, tree)
	}
	tree.computeNesting()
	return tree
}
