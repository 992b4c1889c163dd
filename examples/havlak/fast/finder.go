package main

import "example.com/hotpath/examples/havlak/internal/flow"

// unreached is the number of a block that the entry does not reach. Real
// numbers start at 1, so that clearing a slice is enough to forget them.
const unreached = 0

// finder finds loops by Havlak's algorithm. Each pass starts from nothing but
// the storage of the one before. The zero value is ready; it serves one
// goroutine at a time.
type finder struct {
	graph *graph
	tree  *loopTree

	visited int32   // the last number given out
	number  []int32 // the depth-first number of each block
	nodes   []node  // by number
	headers []int32 // the nodes with a back edge, each after its descendants
	work    []int32 // members of the current loop whose predecessors are still to be seen

	// sideEntries lists, loop after loop, the nodes that jump into a loop and
	// avoid its header. Those of loop i end at sideEnds[i].
	sideEntries []int32
	sideEnds    []int32
}

// node is a block in the union-find forest. Once a loop is found, its header
// stands for all of it.
type node struct {
	block   int32
	parent  int32 // itself for a representative
	last    int32 // the number of its last descendant; 0 while they are being visited
	entered int32 // the last loop to list it as a side entry
	// hasBackPred tells that a descendant jumps to it, which makes it a header.
	hasBackPred bool
}

// findLoops replaces the contents of tree with the loops of g.
func (f *finder) findLoops(g *graph, tree *loopTree) {
	f.graph, f.tree = g, tree
	f.number = zeroed(f.number, g.blocks)
	f.nodes = zeroed(f.nodes, 1+g.blocks)
	f.visited = 0
	f.headers = f.headers[:0]
	if g.blocks > 0 {
		f.visit(0)
	}

	tree.reset(g.blocks, len(f.headers))
	f.sideEntries = f.sideEntries[:0]
	f.sideEnds = zeroed(f.sideEnds, 1+len(f.headers))
	for i, w := range f.headers {
		f.collapseLoop(w, int32(1+i))
	}
}

// visit numbers block and its descendants, depth first, and lists the headers among them.
func (f *finder) visit(block int32) {
	f.visited++
	w := f.visited
	f.number[block] = w
	n := &f.nodes[w]
	n.block, n.parent = block, w
	for _, succ := range f.graph.succs.of(block) {
		if v := f.number[succ]; v == unreached {
			f.visit(succ)
		} else if f.nodes[v].last == 0 {
			f.nodes[v].hasBackPred = true
		}
	}
	n.last = f.visited
	if n.hasBackPred {
		f.headers = append(f.headers, w)
	}
}

// isAncestor reports whether v is w or lies below it in the depth-first tree.
func (f *finder) isAncestor(w, v int32) bool {
	return w <= v && v <= f.nodes[w].last
}

// find returns the representative of v, and halves the path to it.
func (f *finder) find(v int32) int32 {
	for f.nodes[v].parent != v {
		grandparent := f.nodes[f.nodes[v].parent].parent
		f.nodes[v].parent = grandparent
		v = grandparent
	}
	return v
}

// collapseLoop fills in the current loop, which w heads, and merges its body
// into w. It walks backwards from the back edges until it meets w.
func (f *finder) collapseLoop(w, current int32) {
	header := f.nodes[w].block
	f.tree.innermost[header] = current
	for _, pred := range f.graph.preds.of(header) {
		if v := f.number[pred]; f.isAncestor(w, v) {
			f.follow(v, w, current)
		}
	}

	kind := flow.Reducible
	if len(f.work) == 0 {
		kind = flow.Self
	}
	for len(f.work) > 0 {
		member := f.nodes[f.work[len(f.work)-1]].block
		f.work = f.work[:len(f.work)-1]
		// A member's own back edges need no filter: they come from nodes that it has absorbed.
		for _, pred := range f.graph.preds.of(member) {
			if v := f.number[pred]; v != unreached {
				f.follow(v, w, current)
			}
		}
		if inner := f.tree.innermost[member]; inner == root {
			f.tree.innermost[member] = current
		} else {
			f.tree.loops[inner].parent = current
			for _, v := range f.sideEntries[f.sideEnds[inner-1]:f.sideEnds[inner]] {
				f.follow(v, w, current)
			}
		}
	}

	f.sideEnds[current] = int32(len(f.sideEntries))
	if f.sideEnds[current] > f.sideEnds[current-1] {
		kind = flow.Irreducible
	}
	l := &f.tree.loops[current]
	l.header, l.kind = header, kind
}

// follow takes an edge from v into the current loop, which w heads. A
// descendant of w joins the loop, and any other node is a side entry.
func (f *finder) follow(v, w, current int32) {
	v = f.find(v)
	switch {
	case v == w: // The header, or merged already: the forest is the set of members.
	case f.isAncestor(w, v):
		f.nodes[v].parent = w
		f.work = append(f.work, v)
	case f.nodes[v].entered != current:
		f.nodes[v].entered = current
		f.sideEntries = append(f.sideEntries, v)
	}
}
