// Package looptest checks a loop finder against one that works by brute force.
package looptest

import (
	"maps"
	"math/rand/v2"
	"testing"

	"example.com/hotpath/examples/havlak/internal/flow"
)

// Set holds blocks, a bit for each. The graphs here have at most 64.
type Set uint64

// NoParent is the Parent of an outermost loop.
const NoParent = -1

// Loop is all that a finder knows of one loop.
type Loop struct {
	Kind   flow.LoopKind
	Own    Set // its blocks that are in no inner loop
	Parent int // the header of the loop around it
	Depth  int
	Height int
}

// Loops holds a graph's loops by their headers.
type Loops map[int]Loop

// Finder tests find on graphs whose loops are known, and on seeded random ones.
func Finder(t *testing.T, find func(flow.Graph) Loops) {
	check := func(g flow.Graph, want Loops) {
		t.Helper()
		if got := find(g); !maps.Equal(got, want) {
			t.Fatalf("graph %v:\n got %+v\nwant %+v", g, got, want)
		}
	}
	check(graphOf(0), nil)
	check(graphOf(3, 0, 1, 2, 2, 2, 1), nil) // The entry does not reach this loop.
	check(graphOf(3, 0, 1, 0, 2, 1, 2, 2, 1), Loops{
		1: {Kind: flow.Irreducible, Own: 0b110, Parent: NoParent, Depth: 1},
	})
	check(graphOf(3, 0, 1, 1, 1, 1, 2, 2, 0), Loops{
		0: {Kind: flow.Reducible, Own: 0b101, Parent: NoParent, Depth: 1, Height: 1},
		1: {Kind: flow.Self, Own: 0b010, Parent: 0, Depth: 2},
	})

	random := rand.New(rand.NewPCG(1, 1))
	nested := make(map[flow.LoopKind]int)
	for range 2000 {
		g := randomGraph(random)
		want := bruteForce(g)
		check(g, want)
		for _, l := range want {
			if l.Depth > 1 {
				nested[l.Kind]++
			}
		}
	}
	if min(nested[flow.Self], nested[flow.Reducible], nested[flow.Irreducible]) < 100 {
		t.Errorf("the random graphs hold too few nested loops of some kind: %v", nested)
	}
}

// graphOf takes the two ends of each edge in turn.
func graphOf(blocks int, ends ...int32) flow.Graph {
	g := flow.Graph{Blocks: blocks}
	for i := 0; i < len(ends); i += 2 {
		g.Edges = append(g.Edges, flow.Edge{From: ends[i], To: ends[i+1]})
	}
	return g
}

// randomGraph returns a chain with gaps and random jumps, in a random order.
func randomGraph(random *rand.Rand) flow.Graph {
	blocks := 1 + random.Int32N(40)
	g := flow.Graph{Blocks: int(blocks)}
	for block := range blocks - 1 {
		if random.IntN(10) > 0 {
			g.Edges = append(g.Edges, flow.Edge{From: block, To: block + 1})
		}
	}
	for range random.Int32N(2 * blocks) {
		g.Edges = append(g.Edges, flow.Edge{From: random.Int32N(blocks), To: random.Int32N(blocks)})
	}
	random.Shuffle(len(g.Edges), func(i, j int) { g.Edges[i], g.Edges[j] = g.Edges[j], g.Edges[i] })
	return g
}
