package report

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// A Graph is the part of a view's call graph that is worth showing.
type Graph struct {
	// View has the unit that suits these vertices, unless the user named one.
	View     *query.View
	Vertices []*Vertex // in the order to show them

	eligible     int // vertices before nodecount was applied
	droppedNodes int // by nodefraction
	droppedEdges int // by edgefraction

	nodes                  framer
	costs                  []Cost
	nodeCutoff, edgeCutoff int64
}

// A Vertex is a node with its cost and its calls.
type Vertex struct {
	Node
	Cost
	Title   string  // Node.String
	In, Out []*Edge // heaviest first

	id NodeID
}

// An Edge is the calls from one vertex to another.
type Edge struct {
	Caller, Callee *Vertex
	Weight         query.Weight
	Inlined        bool // always
	Indirect       bool // at times through nodes that were trimmed
}

// newGraph keeps the nodes that pass nodefraction, in no order and without edges.
func newGraph(v *query.View, nodes framer, costs []Cost) *Graph {
	g := &Graph{View: v, nodes: nodes, costs: costs}
	var net int64
	for _, cost := range g.costs {
		if g.counts(cost) {
			net += cost.Flat.Sum
		}
	}
	g.nodeCutoff, g.edgeCutoff = fraction(net, v.Options.NodeFraction), fraction(net, v.Options.EdgeFraction)
	for id, cost := range g.costs {
		switch {
		case !g.counts(cost):
		case abs(cost.Cum.Sum) < g.nodeCutoff:
			g.droppedNodes++
		default:
			g.Vertices = append(g.Vertices, g.vertex(NodeID(id)))
		}
	}
	g.eligible = len(g.Vertices)
	return g
}

// counts reports whether a node with that cost can be shown at all.
func (g *Graph) counts(c Cost) bool {
	return (c.Flat.Sum != 0 || c.Cum.Sum != 0) && (!c.Shrank() || !g.View.Options.DropNegative)
}

func fraction(total int64, f float64) int64 { return abs(int64(float64(total) * f)) }

func (g *Graph) vertex(id NodeID) *Vertex {
	node := g.nodes.Node(id)
	return &Vertex{Node: node, Cost: g.costs[id], Title: node.String(), id: id}
}

// newTable is newGraph for the text reports: sorted, and cut to nodecount.
func newTable(v *query.View, nodes framer, costs []Cost) *Graph {
	g := newGraph(v, nodes, costs)
	if v.Options.Sort == query.ByCum {
		g.sort(func(v *Vertex) int64 { return v.Cum.Sum })
	} else {
		g.sort(func(v *Vertex) int64 { return v.Flat.Sum })
	}
	if limit := v.Options.NodeCount; limit > 0 && limit < len(g.Vertices) {
		g.Vertices = g.Vertices[:limit]
	}
	return g
}

func (g *Graph) sort(score func(*Vertex) int64) {
	slices.SortFunc(g.Vertices, func(a, b *Vertex) int {
		if order := bySize(score(a), score(b)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Title, b.Title), bySize(a.Cum.Sum, b.Cum.Sum),
			bySize(a.Flat.Sum, b.Flat.Sum), cmp.Compare(a.id, b.id))
	})
}

// roles marks the nodes that calls lead to and from; they pass over the others.
// In a tree, or if nothing was trimmed, pprof counts among them the nodes that
// are left out for summing to zero or for drop_negative.
func (g *Graph) roles() []role {
	roles := make([]role, g.nodes.Len())
	if _, isTree := g.nodes.(*callTree); isTree || g.droppedNodes == 0 && len(g.Vertices) == g.eligible {
		for id, cost := range g.costs {
			if !g.counts(cost) {
				roles[id] = present
			}
		}
	}
	for _, v := range g.Vertices {
		roles[v.id] = present
	}
	return roles
}

// connect gives the vertices their edges: those of only, or all if that is nil.
func (g *Graph) connect(only []*Vertex) {
	roles := g.roles()
	for _, v := range only {
		roles[v.id] |= wantCallers | wantCallees
	}
	vertices := make(map[NodeID]*Vertex, len(g.Vertices))
	for _, v := range g.Vertices {
		v.In, v.Out, vertices[v.id] = nil, nil, v
	}
	vertex := func(id NodeID) *Vertex {
		if vertices[id] == nil {
			vertices[id] = g.vertex(id)
		}
		return vertices[id]
	}

	calls := g.nodes.calls(roles)
	edges := make([]Edge, len(calls))
	for i, c := range calls {
		edge := &edges[i]
		*edge = Edge{vertex(c.caller), vertex(c.callee), c.weight, c.inlined, c.indirect}
		edge.Caller.Out, edge.Callee.In = append(edge.Caller.Out, edge), append(edge.Callee.In, edge)
	}
	for _, v := range g.Vertices {
		slices.SortFunc(v.In, compareEdges)
		slices.SortFunc(v.Out, compareEdges)
	}
}

func compareEdges(a, b *Edge) int {
	if order := bySize(a.Weight.Sum, b.Weight.Sum); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Caller.Title, b.Caller.Title), cmp.Compare(a.Callee.Title, b.Callee.Title),
		cmp.Compare(a.Caller.id, b.Caller.id), cmp.Compare(a.Callee.id, b.Callee.id))
}

// dropLightEdges applies edgefraction to the calls of the vertices shown, and
// returns how many it removed.
func (g *Graph) dropLightEdges() (dropped int) {
	light := map[*Edge]bool{}
	for _, v := range g.Vertices {
		v.In = slices.DeleteFunc(v.In, func(e *Edge) bool {
			if abs(e.Weight.Sum) < g.edgeCutoff {
				light[e] = true
			}
			return light[e]
		})
	}
	for _, v := range g.Vertices {
		v.Out = slices.DeleteFunc(v.Out, func(e *Edge) bool { return light[e] })
	}
	return len(light)
}

// chooseUnit replaces the unit "minimum" with one in which the smallest vertex
// still shows: as 0.01 or more, or as 1 or more if decimals cannot be written.
func (g *Graph) chooseUnit(decimals bool) {
	if g.View.Options.Unit != unit.Minimum || len(g.Vertices) == 0 {
		return
	}
	var smallest int64
	for _, v := range g.Vertices {
		if size := abs(cmp.Or(v.Flat.Value(), v.Cum.Value())); size > 0 && (smallest == 0 || size < smallest) {
			smallest = size
		}
	}
	view := *g.View
	smallest, total := view.Divide(cmp.Or(smallest, view.Total)), view.Divide(view.Total)
	fitting := func(value int64) string {
		_, symbol := unit.Convert(value, view.Type().Unit, unit.Minimum)
		return symbol
	}
	chosen := fitting(smallest)
	if decimals && chosen != fitting(total) && smallest*100 < total {
		chosen = fitting(smallest * 100)
	}
	view.Options.Unit = cmp.Or(chosen, view.Type().Unit)
	g.View = &view
}
