package main

import "example.com/hotpath/examples/havlak/internal/flow"

// loopTree holds a graph's loops under an artificial root.
type loopTree struct {
	root  *loop
	loops []*loop // without the root
}

type loop struct {
	header   *block
	kind     flow.LoopKind
	blocks   map[*block]bool // those that are in none of its children
	parent   *loop
	children map[*loop]bool
	depth    int // 1 for an outermost loop
	height   int // 0 for an innermost loop
}

func newLoopTree() *loopTree {
	return &loopTree{root: &loop{kind: flow.Root, children: make(map[*loop]bool)}}
}

func (t *loopTree) addLoop(header *block, kind flow.LoopKind) *loop {
	l := &loop{
		header:   header,
		kind:     kind,
		blocks:   map[*block]bool{header: true},
		children: make(map[*loop]bool),
	}
	t.loops = append(t.loops, l)
	return l
}

func (l *loop) adopt(child *loop) {
	child.parent = l
	l.children[child] = true
}

// computeNesting hangs the outermost loops from the root, and sets every depth and height.
func (t *loopTree) computeNesting() {
	for _, l := range t.loops {
		if l.parent == nil {
			t.root.adopt(l)
		}
	}
	t.root.setNesting(0)
}

func (l *loop) setNesting(depth int) {
	l.depth = depth
	for child := range l.children {
		child.setNesting(depth + 1)
		l.height = max(l.height, child.height+1)
	}
}

func (t *loopTree) Count() int { return len(t.loops) }

func (t *loopTree) Height() int { return t.root.height }
