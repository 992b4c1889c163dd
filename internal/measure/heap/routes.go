package heap

import (
	"slices"
	"strings"
)

// A route is a path from a root, which many objects may have. Route 0 is the empty one.
type route struct {
	parent, depth uint32
	step          string
	layouts       []*layout // of the values at its end
	bytes         uint64    // of its objects and those of longer routes
}

// routes gives each vertex of a graph its route.
type routes struct {
	list []route
	of   []uint32 // by vertex

	bySlot map[[2]uint32]uint32
	byStep map[routeStep]uint32
}

type routeStep struct {
	parent uint32
	step   string
}

func newRoutes(g *graph) *routes {
	r := &routes{
		list: make([]route, 1), of: large[uint32](len(g.vertices)),
		bySlot: map[[2]uint32]uint32{}, byStep: map[routeStep]uint32{},
	}
	for id, v := range g.vertices {
		r.of[id] = r.extend(r.of[v.parent], g.slots[v.slot])
		r.list[r.of[id]].bytes += v.bytes
	}
	for id := len(r.list) - 1; id > 0; id-- {
		r.list[r.list[id].parent].bytes += r.list[id].bytes
	}
	r.bySlot, r.byStep = nil, nil
	return r
}

func (r *routes) extend(from uint32, s *slot) uint32 {
	key := [2]uint32{from, s.id}
	to, known := r.bySlot[key]
	if known {
		return to
	}
	if to, known = r.fold(from, s); !known {
		if to = r.byStep[routeStep{from, s.step}]; to == 0 {
			to = uint32(len(r.list))
			r.list = append(r.list, route{parent: from, depth: r.list[from].depth + 1, step: s.step})
			r.byStep[routeStep{from, s.step}] = to
		}
	}
	end := &r.list[to]
	if s.target != nil && !slices.Contains(end.layouts, s.target) {
		end.layouts = append(end.layouts, s.target)
	}
	r.bySlot[key] = to
	return to
}

// fold returns the route that a step stays on or comes back to. A list or a tree comes back to its type.
func (r *routes) fold(from uint32, s *slot) (uint32, bool) {
	if s.step == "" || s.isUntyped && r.list[from].step == unknownStep {
		return from, true
	}
	if s.target == nil || len(s.target.slots) == 0 {
		return 0, false
	}
	for id := from; id != 0; id = r.list[id].parent {
		if slices.Contains(r.list[id].layouts, s.target) {
			return id, true
		}
	}
	return 0, false
}

// leadsTo reports whether route a is b or the start of it.
func (r *routes) leadsTo(a, b uint32) bool {
	for r.list[b].depth > r.list[a].depth {
		b = r.list[b].parent
	}
	return a == b
}

// shortened returns the longest start of a route that leads to at least some bytes, or else its root.
func (r *routes) shortened(id uint32, least uint64) uint32 {
	for r.list[id].depth > 1 && r.list[id].bytes < least {
		id = r.list[id].parent
	}
	return id
}

func (r *routes) text(id uint32) string {
	var steps []string
	for ; id != 0; id = r.list[id].parent {
		steps = append(steps, r.list[id].step)
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}
