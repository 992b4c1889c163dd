package flow

const (
	branches          = 10
	outerLoopsInChain = 100
	unitsInChain      = 25
)

// Benchmark returns a graph of 252,013 blocks, 378,021 edges and 76,000 loops.
func Benchmark() Graph {
	var g Graph
	entry, exit, fork := g.block(), g.block(), g.block()
	g.edge(entry, fork)
	for range branches {
		end := g.step(fork)
		for range outerLoopsInChain {
			end = g.outerLoop(end)
		}
		g.edge(end, exit)
	}
	return g
}

func (g *Graph) block() int32 {
	g.Blocks++
	return int32(g.Blocks - 1)
}

func (g *Graph) edge(from, to int32) {
	g.Edges = append(g.Edges, Edge{from, to})
}

// step and the shapes below it grow from a block, and return the block that they end at.
func (g *Graph) step(from int32) int32 {
	to := g.block()
	g.edge(from, to)
	return to
}

func (g *Graph) diamond(top int32) int32 {
	left, right, join := g.step(top), g.step(top), g.block()
	g.edge(left, join)
	g.edge(right, join)
	g.edge(join, top)
	return join
}

func (g *Graph) unit(start int32) int32 {
	end := g.diamond(g.step(start))
	end = g.diamond(g.step(end))
	end = g.step(end)
	g.edge(end, start)
	return g.step(end)
}

func (g *Graph) outerLoop(top int32) int32 {
	end := g.step(top)
	for range unitsInChain {
		end = g.unit(end)
	}
	g.edge(end, top)
	return g.step(end)
}
