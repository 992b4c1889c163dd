package calltree

import (
	"cmp"
	"container/heap"
	"runtime"
	"slices"

	"example.com/hotpath/internal/pprof/report"
)

// FlameOptions say which flame graph to grow, and how far.
type FlameOptions struct {
	// From, if not nil, has the nodes that make up the root. A stack is taken from
	// the outermost of them on, or if Inverted from there back.
	From     []bool
	Inverted bool // go from callees to callers
	// Collapsed leaves out a frame whose node is already on its path.
	Collapsed bool
	// Merged leaves out a frame whose node is that of the one before it.
	Merged bool

	// Zoom leads from the root to the frame that fills the picture.
	Zoom []ZoomStep
	Key  func(report.NodeID) uint32

	// Matches, if not nil, has the nodes that a search has found. The paths to
	// some of them are added, however narrow they are.
	Matches []bool

	Shallow   bool                     // stop at the children of the zoomed frame
	Narrowest float64                  // the least share of the picture that a frame needs
	Admit     func(report.NodeID) bool // is asked for each frame, the widest first, until it refuses
}

// A Flame is the part of a flame graph that can be seen.
type Flame struct {
	// Frames starts with the root and the path to the zoomed frame. The others
	// follow from the widest down, and then the paths to narrow matches. So each
	// comes after its parent.
	Frames []FlameFrame
	Zoomed int // less than asked if the path has ended before
}

// A FlameFrame is one box. The root's has no node or parent.
type FlameFrame struct {
	Node    report.NodeID
	Parent  int
	Cost    Cost
	Self    Cost // of the stacks that end here
	Inlined bool // in every sample
	// Matched is the size of its samples that have a match anywhere in their stacks.
	Matched int64
	// Bundled is how many frames it stands for if a ZoomStep has made it. It then has no node.
	Bundled int
}

// A cursor is some samples, and how far their stacks have been followed.
type cursor struct {
	branch  uint32
	frame   int32 // its position in the branch's frames
	samples span
	size    int64 // of the samples; to look it up at each step would wait for memory
}

func (s *Selection) costAt(c cursor) Cost {
	if s.costs != nil {
		return s.cost(c.samples)
	}
	return Cost{Value: c.size, Size: c.size}
}

// A candidate is a frame that may yet be added, with the samples in it.
type candidate struct {
	FlameFrame
	cursors     []cursor
	children    []*candidate // if they are known already, in place of the cursors
	isPastMatch bool         // an earlier frame of its path is one
}

// A flameBuilder follows stacks a frame at a time, and only into frames that will be
// seen. Its work depends on the picture more than on the size of the profile.
type flameBuilder struct {
	*Stacks
	FlameOptions
	flame   Flame
	matched *Selection // the samples that have a match; nil without a search
	onPath  []bool     // by node: those that the present frame passes over

	// The state of one call of branch.
	steps      []step
	candidates []candidate
	count      []int   // of steps, by candidate
	positionOf []int32 // by node: its position plus one
}

type step struct {
	cursor
	candidate int32
}

// Flame grows a flame graph.
func (s *Stacks) Flame(options FlameOptions) Flame {
	g := &flameBuilder{Stacks: s, FlameOptions: options, onPath: make([]bool, s.nodes), positionOf: make([]int32, s.nodes)}
	if g.Matches != nil {
		g.matched = s.having(g.Matches)
	}
	zoomed := g.zoom()

	least := int64(float64(zoomed.Cost.Size) * g.Narrowest)
	var waiting widestFirst
	var narrow []*candidate
	grow := func(b *candidate, isLast bool) {
		isWide := func(b *candidate) bool { return !isLast && b.Cost.Size >= least }
		for _, child := range g.add(b, func(b *candidate) bool { return isWide(b) || g.leadsToMatch(b) }) {
			if isWide(child) {
				heap.Push(&waiting, child)
			} else {
				narrow = append(narrow, child)
			}
		}
	}
	grow(zoomed, false)
	for len(waiting) > 0 && g.Admit(waiting[0].Node) {
		grow(heap.Pop(&waiting).(*candidate), g.Shallow)
	}
	g.addMatches(append(narrow, waiting...))
	return g.flame
}

func (g *flameBuilder) root() *candidate {
	root := new(candidate)
	switch t := g.tree; {
	case g.From != nil:
		root.cursors = g.outermost(g.From)
	case g.Inverted:
		root.cursors = make([]cursor, 0, len(t.leaf))
		for i := uint32(0); int(i) < len(t.leaf); {
			own := t.at(t.leaf[i])
			if size := g.size(own); size != 0 {
				root.cursors = append(root.cursors, cursor{t.leaf[i], -1, own, size})
			}
			i = own.end
		}
	default:
		root.cursors = []cursor{{samples: t.below(0), size: g.Total().Size}}
	}
	for _, c := range root.cursors {
		g.charge(root, c)
	}
	return root
}

func (g *flameBuilder) charge(b *candidate, c cursor) {
	b.Cost.Add(g.costAt(c))
	if g.matched != nil {
		b.Matched += g.matched.size(c.samples)
	}
}

// add makes a frame of b, and returns those of its children that are wanted.
func (g *flameBuilder) add(b *candidate, wanted func(*candidate) bool) (children []*candidate) {
	position := len(g.flame.Frames)
	g.flame.Frames = append(g.flame.Frames, b.FlameFrame)
	if b.children != nil {
		for _, child := range b.children {
			child.Parent = position
			if wanted(child) {
				children = append(children, child)
			}
		}
		return children
	}
	g.steps, g.candidates, g.count = g.steps[:0], g.candidates[:0], g.count[:0]
	g.steps = slices.Grow(g.steps, len(b.cursors))
	g.markPath(position, true)
	follow := g.stepIn
	if g.Inverted {
		follow = g.stepOut
	}
	for cursors := range slices.Chunk(b.cursors, 256) {
		g.warm(cursors)
		for _, c := range cursors {
			follow(c)
		}
	}
	g.markPath(position, false)

	self, room := b.Cost, b.cursors[:cap(b.cursors)] // its cursors are spent
	for i := range g.candidates {
		child := &g.candidates[i]
		child.Parent, g.positionOf[child.Node] = position, 0
		child.isPastMatch = b.isPastMatch || position > 0 && g.isMatch(b.Node)
		self = self.minus(child.Cost)
		if !wanted(child) {
			continue
		}
		if count := g.count[i]; count <= len(room) {
			child.cursors, room = room[:0:count], room[count:]
		} else {
			child.cursors = make([]cursor, 0, count)
		}
	}
	g.flame.Frames[position].Self = self
	for _, s := range g.steps {
		if child := &g.candidates[s.candidate]; child.cursors != nil {
			child.cursors = appendJoined(child.cursors, s.cursor)
		}
	}
	for _, child := range g.candidates {
		if child.cursors != nil {
			children = append(children, new(child))
		}
	}
	return children
}

// warm fills the processor's cache. Cursors lie far apart in a large tree, so each
// step would wait for memory; in a loop that does nothing else, those waits overlap.
func (g *flameBuilder) warm(cursors []cursor) {
	t := g.tree
	var sum int64
	for _, c := range cursors {
		if g.Inverted {
			sum += int64(t.location[c.branch] + t.location[t.parent[c.branch]])
			continue
		}
		sum += int64(uint32(t.location[c.branch]) + t.end[c.branch] + t.first[c.branch+1])
		if c.samples.end-c.samples.start > 1 { // they may part
			sum += g.sizes[g.kept.rank(c.samples.start)]
		}
	}
	runtime.KeepAlive(sum)
}

// appendJoined makes one cursor of neighbours that have met on their way to the root.
func appendJoined(cursors []cursor, c cursor) []cursor {
	if n := len(cursors); n > 0 {
		if last := &cursors[n-1]; last.branch == c.branch && last.frame == c.frame && last.samples.end == c.samples.start {
			last.samples.end, last.size = c.samples.end, last.size+c.size
			return cursors
		}
	}
	return append(cursors, c)
}

func (g *flameBuilder) markPath(position int, mark bool) {
	if g.Collapsed || g.Merged && position == 0 {
		for node, isRoot := range g.From {
			g.onPath[node] = mark && isRoot
		}
	}
	if g.Merged && position > 0 {
		g.onPath[g.flame.Frames[position].Node] = mark
	}
	for ; g.Collapsed && position > 0; position = g.flame.Frames[position].Parent {
		if frame := &g.flame.Frames[position]; frame.Bundled == 0 {
			g.onPath[frame.Node] = mark
		}
	}
}

// stepIn takes the samples of c to the next frame towards their leaves.
func (g *flameBuilder) stepIn(c cursor) {
	if g.enter(c) {
		return
	}
	t := g.tree
	for branch := c.branch + 1; branch < t.end[c.branch]; {
		below := cursor{branch, int32(len(g.framesAt(branch))), t.below(branch), c.size}
		if below.samples != c.samples {
			below.size = g.size(below.samples)
		}
		if below.size == 0 || g.enter(below) {
			branch = t.end[branch]
		} else {
			branch++ // it shows no frame, so its children stand in for it
		}
	}
}

// enter steps to the next frame within the branch of c, if there is one.
func (g *flameBuilder) enter(c cursor) bool {
	for i, frame := range slices.Backward(g.framesAt(c.branch)[:c.frame]) {
		if !g.onPath[frame.Node()] {
			g.step(cursor{c.branch, int32(i), c.samples, c.size}, frame)
			return true
		}
	}
	return false
}

// stepOut takes the samples of c to the next frame towards their root.
func (g *flameBuilder) stepOut(c cursor) {
	for c.branch != 0 {
		frames := g.framesAt(c.branch)
		for c.frame++; int(c.frame) < len(frames); c.frame++ {
			if frame := frames[c.frame]; !g.onPath[frame.Node()] {
				g.step(c, frame)
				return
			}
		}
		c.branch, c.frame = g.tree.parent[c.branch], -1
	}
}

func (g *flameBuilder) step(to cursor, frame report.Frame) {
	node := frame.Node()
	if g.positionOf[node] == 0 {
		g.candidates, g.count = append(g.candidates, candidate{FlameFrame: FlameFrame{Node: node, Inlined: true}}), append(g.count, 0)
		g.positionOf[node] = int32(len(g.candidates))
	}
	i := g.positionOf[node] - 1
	b := &g.candidates[i]
	g.charge(b, to)
	b.Inlined = b.Inlined && frame.Inlined()
	g.count[i]++
	g.steps = append(g.steps, step{to, i})
}

type widestFirst []*candidate

func (h widestFirst) Len() int      { return len(h) }
func (h widestFirst) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *widestFirst) Push(b any)   { *h = append(*h, b.(*candidate)) }

func (h widestFirst) Less(i, j int) bool { return byWidth(h[i], h[j]) < 0 }

func byWidth(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.Cost.Size, a.Cost.Size), cmp.Compare(a.Parent, b.Parent), cmp.Compare(a.Node, b.Node))
}

func (h *widestFirst) Pop() any {
	last := len(*h) - 1
	b := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return b
}
