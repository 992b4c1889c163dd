// Slow is the first draft of a program that finds the loops in a large
// control-flow graph with Havlak's algorithm, many times over.
//
// See ../fast for the same program after profiling.
package main

import (
	"fmt"
	"os"

	"example.com/hotpath/examples/havlak/internal/command"
	"example.com/hotpath/examples/havlak/internal/flow"
)

func main() {
	if err := command.Run(analyze); err != nil {
		fmt.Fprintln(os.Stderr, "havlak:", err)
		os.Exit(1)
	}
}

func analyze(passes int) command.Tree {
	g := newGraph(flow.Benchmark())
	var tree *loopTree
	for range passes {
		tree = findLoops(g)
	}
	tree.computeNesting()
	return tree
}
