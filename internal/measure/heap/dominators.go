package heap

import (
	"runtime/debug"
	"slices"
)

// large makes an array that has something for each object or pointer.
func large[T any, N int | uint64](n N) []T {
	array := make([]T, n)
	preferHugePages(array)
	return array
}

// reclaim frees the arrays that a step has left behind. The collector would let them pile up to twice what is live.
func reclaim(vertices int) {
	if vertices > 500_000 {
		debug.FreeOSMemory()
	}
}

// dominators returns that of each vertex. Most of a heap is plain trees, in which it is the parent,
// so only the ends of other edges and their ancestors need the algorithm.
func (g *graph) dominators() []uint32 {
	index := large[uint32](len(g.vertices)) // in tangled
	strong := 0
	for _, block := range g.edges {
		for _, e := range block {
			if e.slot&weakEdge == 0 {
				index[e.from], index[e.to], strong = 1, 1, strong+1
			}
		}
	}
	for id := len(index) - 1; id > 0; id-- {
		index[g.vertices[id].parent] |= index[id]
	}
	tangled := []uint32{0}
	for id := 1; id < len(index); id++ {
		if index[id] != 0 {
			index[id], tangled = uint32(len(tangled)), append(tangled, uint32(id))
		}
	}
	index[0] = 0
	arcs := large[arc](len(tangled) + strong)[:0]
	for i, id := range tangled {
		arcs = append(arcs, arc{index[g.vertices[id].parent], uint32(i)})
	}
	for _, block := range g.edges {
		for _, e := range block {
			if e.slot&weakEdge == 0 {
				arcs = append(arcs, arc{index[e.from], index[e.to]})
			}
		}
	}
	found := dominators(len(tangled), arcs)
	for id, i := range index {
		index[id] = g.vertices[id].parent
		if i != 0 {
			index[id] = tangled[found[i]]
		}
	}
	return index
}

type arc struct{ from, to uint32 }

// adjacency lists the neighbours of each vertex.
type adjacency struct {
	starts, neighbours []uint32
}

func newAdjacency(vertices int, arcs []arc) adjacency {
	starts := large[uint32](vertices + 2)
	for _, a := range arcs {
		starts[a.from+2]++
	}
	for v := 1; v < len(starts); v++ {
		starts[v] += starts[v-1]
	}
	neighbours := large[uint32](len(arcs))
	for _, a := range arcs {
		neighbours[starts[a.from+1]] = a.to
		starts[a.from+1]++
	}
	return adjacency{starts, neighbours}
}

func (a adjacency) of(v uint32) []uint32 { return a.neighbours[a.starts[v]:a.starts[v+1]] }

// dominators returns for each vertex the nearest one that lies on every path to it from vertex 0, which must
// reach them all. This is the algorithm of Lengauer and Tarjan, without recursion, as lists can be long.
// The simpler ones take quadratic time on a list whose items are also in a map. It overwrites arcs.
func dominators(n int, arcs []arc) []uint32 {
	// All below is in depth-first numbers. They start at 1, so that 0 is none.
	number, parent := depthFirst(n, newAdjacency(n, arcs))
	for i, a := range arcs {
		arcs[i] = arc{number[a.to], number[a.from]}
	}
	reclaim(n)
	predecessors := newAdjacency(n+1, arcs)
	reclaim(n)
	semi, best, dominator := large[uint32](n+1), large[uint32](n+1), large[uint32](n+1)
	for v := range semi {
		semi[v], best[v] = uint32(v), uint32(v)
	}
	// The vertices above linked are in the forest, and parent is compressed as it is searched.
	var path []uint32
	eval := func(v, linked uint32) uint32 {
		for path = path[:0]; parent[v] > linked; v = parent[v] {
			path = append(path, v)
		}
		for _, u := range slices.Backward(path) {
			if semi[best[v]] < semi[best[u]] {
				best[u] = best[v]
			}
			parent[u], v = parent[v], u
		}
		return best[v]
	}
	// A bucket is a list of the vertices with one semidominator. It is threaded through dominator.
	bucket := large[uint32](n + 1)
	for w := uint32(n); w >= 1; w-- {
		for v := bucket[w]; v != 0; {
			following := dominator[v]
			if dominator[v] = eval(v, w); semi[dominator[v]] == w {
				dominator[v] = w
			}
			v = following
		}
		for _, v := range predecessors.of(w) {
			if v > w {
				v = semi[eval(v, w)]
			}
			semi[w] = min(semi[w], v)
		}
		if w > 1 {
			dominator[w], bucket[semi[w]] = bucket[semi[w]], w
		}
	}
	dominator[1] = 1
	for w := 2; w <= n; w++ {
		if dominator[w] != semi[w] {
			dominator[w] = dominator[dominator[w]]
		}
	}

	vertexOf := bucket
	for v, w := range number {
		vertexOf[w] = uint32(v)
	}
	for v, w := range number {
		number[v] = vertexOf[dominator[w]]
	}
	return number
}

// depthFirst returns the number of each vertex, and by number its parent's.
func depthFirst(n int, successors adjacency) (number, parent []uint32) {
	number, parent = large[uint32](n), large[uint32](n+1)
	vertexOf, seen := large[uint32](n+1), large[uint32](n+1) // by number
	number[0] = 1
	for w, last := uint32(1), uint32(1); w != 0; {
		list := successors.of(vertexOf[w])
		if int(seen[w]) == len(list) {
			w = parent[w]
			continue
		}
		v := list[seen[w]]
		seen[w]++
		if number[v] == 0 {
			last++
			number[v], vertexOf[last], parent[last] = last, v, w
			w = last
		}
	}
	return number, parent
}
