package looptest

import (
	"math/bits"

	"example.com/hotpath/examples/havlak/internal/flow"
)

func (s Set) has(block int32) bool { return s>>block&1 != 0 }

func (s Set) size() int { return bits.OnesCount64(uint64(s)) }

// bruteForce applies the definitions. The loop of a block holds those of its
// depth-first descendants that can reach it through descendants alone. Loops
// nest as their sets do.
func bruteForce(g flow.Graph) Loops {
	descendants := depthFirst(g)
	bodies := make(map[int]Set)
	for header := range g.Blocks {
		if body := reaching(g, int32(header), descendants[header]); body != 0 {
			bodies[header] = body
		}
	}

	loops := make(Loops)
	depth := func(header int) (n int) {
		for _, body := range bodies {
			if body.has(int32(header)) {
				n++
			}
		}
		return n
	}
	for header, body := range bodies {
		l := Loop{Kind: kindOf(g, int32(header), body, descendants[0]), Own: body, Parent: NoParent, Depth: depth(header)}
		for other, otherBody := range bodies {
			switch {
			case other == header:
			case body&otherBody == otherBody:
				l.Own &^= otherBody
				l.Height = max(l.Height, depth(other)-l.Depth)
			case body&otherBody == body && (l.Parent == NoParent || otherBody.size() < bodies[l.Parent].size()):
				l.Parent = other
			}
		}
		loops[header] = l
	}
	return loops
}

// depthFirst returns each block's descendants, itself among them if the entry reaches it.
func depthFirst(g flow.Graph) []Set {
	descendants := make([]Set, g.Blocks)
	var seen Set
	var visit func(block int32)
	visit = func(block int32) {
		before := seen
		seen |= 1 << block
		for _, edge := range g.Edges {
			if edge.From == block && !seen.has(edge.To) {
				visit(edge.To)
			}
		}
		descendants[block] = seen &^ before
	}
	visit(0)
	return descendants
}

// reaching returns the blocks with a path of one edge or more to target that stays inside within.
func reaching(g flow.Graph, target int32, within Set) Set {
	var found Set
	for {
		before := found
		for _, edge := range g.Edges {
			if within.has(edge.From) && (edge.To == target || found.has(edge.To)) {
				found |= 1 << edge.From
			}
		}
		if found == before {
			return found
		}
	}
}

func kindOf(g flow.Graph, header int32, body, reached Set) flow.LoopKind {
	if body.size() == 1 {
		return flow.Self
	}
	for _, edge := range g.Edges {
		if (reached &^ body).has(edge.From) && body.has(edge.To) && edge.To != header {
			return flow.Irreducible
		}
	}
	return flow.Reducible
}
