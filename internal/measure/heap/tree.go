package heap

import (
	"example.com/hotpath/internal/profile/symbol"
)

// SharedStep is the step of a Holder that has what its parent holds in more than one way.
// Below it, each object is under the first path by which it was found.
const SharedStep = "(shared)"

// A Holder is the objects at the end of one path. With all below it, they are what that path retains.
type Holder struct {
	Step     string // what its path has more than its parent's
	Children []*Holder
	Bytes    int64 // without the children
	Objects  int64

	Type string
	Decl Decl
	Root *Root // nil below a root
	Contents
	// Allocated estimates the bytes from each line, by the runtime's samples.
	Allocated map[symbol.Frame]float64
	// Also has other paths to its objects, with the bytes that those retain.
	Also map[string]int64

	parent *Holder
	route  uint32
}

// Contents says what kind of values a holder has, and how full they are.
type Contents struct {
	Kind    Kind
	Values  int64 // maps, slices, channels or others
	Entries int64 // in all of them, or -1 if they are bytes or not known
	Full    int64 // channels
	// Of the bytes of the arrays behind slices and strings, Used lie within a length. Of the
	// others, Pinned cannot even be reached by reslicing.
	Arrays, Used, Pinned int64
	// Linked are the values that were reached from another of the same holder, as in a list or a tree.
	Linked int64
}

// A Kind is a kind of container.
type Kind int

// The kinds.
const (
	Other Kind = iota
	Map
	Slice
	String
	Channel
)

// A summer adds up the vertices of a graph into holders.
type summer struct {
	*graph
	*routes
	info      *debugInfo
	dominator []uint32
	holders   []*Holder
	holderOf  []uint32 // by vertex
	children  map[holderStep]uint32
	places    map[place]uint32
	ids       map[*Holder]uint32
}

type holderStep struct {
	parent *Holder
	step   string
}

type place struct {
	start, route uint32
	isShared     bool
}

// sum returns the holder of everything. A path to less than a ten-thousandth of it counts for its parent.
func (s *summer) sum() *Holder {
	const finest = 10000
	least := s.list[0].bytes / finest
	isShared, others := s.findSharing()
	s.holders, s.holderOf = []*Holder{{}}, large[uint32](len(s.vertices))
	s.children, s.places, s.ids = map[holderStep]uint32{}, map[place]uint32{}, map[*Holder]uint32{}
	for id := 1; id < len(s.vertices); id++ {
		v, dominator := s.vertices[id], s.dominator[id]
		p := place{start: s.holderOf[v.parent], route: s.shortened(s.of[id], least)}
		isWithinGoroutine := dominator != 0 && s.of[dominator] == 0
		if s.marks[id]&isRoot == 0 && !isWithinGoroutine && (isShared[id] || dominator == 0) {
			p.start, p.isShared = s.holderOf[dominator], true
		}
		s.holderOf[id] = s.place(p)
		h := s.holders[s.holderOf[id]]
		if v.bytes > 0 {
			h.Bytes, h.Objects = h.Bytes+int64(v.bytes), h.Objects+1
		}
		if p.route == s.of[id] {
			s.describe(h, uint32(id))
		}
	}
	s.describeShared()
	s.noteOthers(others, least)
	return s.holders[0]
}

// findSharing tells which vertices have a way to them that is not like the first. For those and
// for the ends of weak edges it returns one such edge.
func (s *summer) findSharing() (isShared []bool, others []*edge) {
	// A dominator is found before what it dominates. Each vertex gets a range that contains those of such.
	n := len(s.vertices)
	size, first, free := large[uint32](n), large[uint32](n), large[uint32](n)
	for id := n - 1; id > 0; id-- {
		size[id]++
		size[s.dominator[id]] += size[id]
	}
	for id := 1; id < n; id++ {
		d := s.dominator[id]
		first[id] = first[d] + 1 + free[d]
		free[d] += size[id]
	}
	isShared, isNoted := make([]bool, n), make([]bool, n)
	for _, block := range s.edges {
		for i, e := range block {
			to := s.vertices[e.to]
			isBack := first[e.from]-first[e.to] < size[e.to]
			isAlike := s.of[e.from] == s.of[to.parent] && s.slots[e.slot&^weakEdge].step == s.slots[to.slot].step
			if isBack || isAlike || s.of[e.from] == s.of[e.to] {
				continue
			}
			isShared[e.to] = isShared[e.to] || e.slot&weakEdge == 0
			if !isNoted[e.to] && !s.leadsTo(s.of[e.to], s.of[e.from]) {
				isNoted[e.to], others = true, append(others, &block[i])
			}
		}
	}
	return isShared, others
}

// place returns the holder for a route, at or below the nearest one from p.start up that leads to it.
func (s *summer) place(p place) uint32 {
	if id, known := s.places[p]; known {
		return id
	}
	h := s.holders[p.start]
	for !s.leadsTo(h.route, p.route) {
		h = h.parent
	}
	if p.isShared && h.route != p.route && h.Step != SharedStep {
		h = s.child(h, SharedStep, h.route)
	}
	s.places[p] = s.ids[s.descend(h, p.route)]
	return s.places[p]
}

func (s *summer) descend(h *Holder, route uint32) *Holder {
	if h.route == route {
		return h
	}
	return s.child(s.descend(h, s.list[route].parent), s.list[route].step, route)
}

func (s *summer) child(parent *Holder, step string, route uint32) *Holder {
	key := holderStep{parent, step}
	if s.children[key] == 0 {
		h := &Holder{Step: step, parent: parent, route: route}
		s.children[key], s.ids[h] = uint32(len(s.holders)), uint32(len(s.holders))
		s.holders, parent.Children = append(s.holders, h), append(parent.Children, h)
	}
	return s.holders[s.children[key]]
}

// describe adds what a vertex says of its holder.
func (s *summer) describe(h *Holder, id uint32) {
	v, marks := s.vertices[id], s.marks[id]
	by := s.slots[v.slot]
	if by.step == h.Step && h.Type == "" && h.Root == nil {
		h.Decl, h.Root = by.decl, by.root
		if by.declared != nil {
			h.Type = s.info.short(by.declared.name)
		}
	}
	kind := by.kind.container()
	if kind != Other && h.Kind == Other { // what has been counted so far were pointers to containers
		h.Contents = Contents{Kind: kind}
	}
	isPart := by.step == "" && kind == Other && s.marks[v.parent]&isRoot == 0
	if kind != h.Kind || isPart || marks&isRoot != 0 {
		return
	}
	if by.kind != toEntry {
		h.Values++
	}
	if by.step != "" && s.list[s.of[id]].parent != s.of[v.parent] {
		h.Linked++
	}
	if marks&isFull != 0 {
		h.Full++
	}
	if kind != Slice && kind != String {
		h.Entries += int64(v.length)
		return
	}
	used := min(v.length, v.bytes)
	if v.bytes <= tinySize { // a copy would take no less
		used = v.bytes
	}
	h.Arrays, h.Used = h.Arrays+int64(v.bytes), h.Used+int64(used)
	if marks&isCut != 0 {
		h.Pinned += int64(v.bytes - used)
	}
	if kind == String || by.target.size == 1 || v.length == everything || marks&isSplit != 0 || h.Entries < 0 {
		h.Entries = -1
	} else {
		h.Entries += int64(v.length / max(1, by.target.size))
	}
}

// describeShared tells the steps below a SharedStep what they are. The variables and containers
// that they name are mostly not shared themselves, and so were counted for another holder.
func (s *summer) describeShared() {
	described := map[uint32]*Holder{} // by route
	for _, h := range s.holders {
		if described[h.route] == nil && (h.Type != "" || h.Root != nil) {
			described[h.route] = h
		}
	}
	for _, h := range s.holders {
		twin := described[h.route]
		if twin == nil || twin == h || h.Step == SharedStep {
			continue
		}
		h.Type, h.Decl = twin.Type, twin.Decl
		if twin.Root != nil {
			h.Root = new(*twin.Root)
			h.Root.Parked = nil // to wake them would not free this
		}
		if h.Objects == 0 {
			h.Contents = Contents{Kind: twin.Kind, Values: twin.Values, Entries: twin.Entries}
		}
	}
}

func (k slotKind) container() Kind {
	switch k {
	case toMap, toEntry:
		return Map
	case toSlice:
		return Slice
	case toString:
		return String
	case toChannel:
		return Channel
	}
	return Other
}

// noteOthers tells each holder by which other paths much of it is reached.
func (s *summer) noteOthers(others []*edge, least uint64) {
	retained := large[uint64](len(s.vertices))
	for id := len(s.vertices) - 1; id > 0; id-- {
		retained[id] += s.vertices[id].bytes
		retained[s.dominator[id]] += retained[id]
	}
	type way struct{ holder, route, slot uint32 }
	bytes := map[way]uint64{}
	for _, e := range others {
		bytes[way{s.holderOf[e.to], s.of[e.from], e.slot &^ weakEdge}] += retained[e.to]
	}
	for w, n := range bytes {
		if h := s.holders[w.holder]; n > least {
			if h.Also == nil {
				h.Also = map[string]int64{}
			}
			h.Also[s.text(w.route)+s.slots[w.slot].step] += int64(n)
		}
	}
}
