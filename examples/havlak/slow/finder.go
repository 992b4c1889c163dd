package main

import "example.com/hotpath/examples/havlak/internal/flow"

// node is a block in the union-find forest. Once a loop is found, its header
// stands for all of it.
type node struct {
	parent *node // nil for a representative
	number int
	block  *block
	loop   *loop // the loop that it heads, if any
}

// find returns the representative of n, and shortens the path to it.
func (n *node) find() *node {
	if n.parent == nil {
		return n
	}
	n.parent = n.parent.find()
	return n.parent
}

// finder is the state of one pass. Its slices are indexed by depth-first number.
type finder struct {
	number     map[*block]int // only of blocks that the entry reaches
	nodes      []*node
	last       []int // the number of the last descendant
	backPreds  []map[int]bool
	otherPreds []map[int]bool
	tree       *loopTree
}

// findLoops finds the loops of g by Havlak's algorithm.
func findLoops(g *graph) *loopTree {
	size := len(g.blocks)
	f := &finder{
		number:     make(map[*block]int),
		nodes:      make([]*node, size),
		last:       make([]int, size),
		backPreds:  make([]map[int]bool, size),
		otherPreds: make([]map[int]bool, size),
		tree:       newLoopTree(),
	}
	if size > 0 {
		f.visit(g.blocks[0])
	}
	reached := len(f.number)
	for w := range reached {
		f.classifyPreds(w)
	}
	// An inner header has a higher number than an outer one, so it goes first.
	for w := reached - 1; w >= 0; w-- {
		if len(f.backPreds[w]) > 0 {
			f.collapseLoop(w)
		}
	}
	return f.tree
}

// visit numbers b and its descendants, depth first.
func (f *finder) visit(b *block) {
	w := len(f.number)
	f.number[b] = w
	f.nodes[w] = &node{number: w, block: b}
	for _, succ := range b.succs {
		if _, seen := f.number[succ]; !seen {
			f.visit(succ)
		}
	}
	f.last[w] = len(f.number) - 1
}

// isAncestor reports whether v is w or lies below it in the depth-first tree.
func (f *finder) isAncestor(w, v int) bool {
	return w <= v && v <= f.last[w]
}

// classifyPreds parts the edges into w: a back edge comes from a descendant.
func (f *finder) classifyPreds(w int) {
	f.backPreds[w] = make(map[int]bool)
	f.otherPreds[w] = make(map[int]bool)
	for _, pred := range f.nodes[w].block.preds {
		v, reached := f.number[pred]
		if !reached {
			continue
		}
		if f.isAncestor(w, v) {
			f.backPreds[w][v] = true
		} else {
			f.otherPreds[w][v] = true
		}
	}
}

// collapseLoop records the loop that w heads, and merges its body into w.
func (f *finder) collapseLoop(w int) {
	header := f.nodes[w]
	body, kind := f.findBody(header)
	header.loop = f.tree.addLoop(header.block, kind)
	for member := range body {
		member.parent = header
		if member.loop != nil {
			header.loop.adopt(member.loop)
		} else {
			header.loop.blocks[member.block] = true
		}
	}
}

// findBody walks backwards from the header's back edges until it meets the header.
func (f *finder) findBody(header *node) (map[*node]bool, flow.LoopKind) {
	w := header.number
	body := make(map[*node]bool)
	var work []*node
	include := func(n *node) {
		if n != header && !body[n] {
			body[n] = true
			work = append(work, n)
		}
	}
	for v := range f.backPreds[w] {
		include(f.nodes[v].find())
	}
	if len(body) == 0 {
		return body, flow.Self
	}

	kind := flow.Reducible
	for len(work) > 0 {
		member := work[len(work)-1]
		work = work[:len(work)-1]
		for v := range f.otherPreds[member.number] {
			pred := f.nodes[v].find()
			if f.isAncestor(w, pred.number) {
				include(pred)
			} else {
				// This edge avoids the header. Outer loops will see it as an edge into w.
				kind = flow.Irreducible
				f.otherPreds[w][pred.number] = true
			}
		}
	}
	return body, kind
}
