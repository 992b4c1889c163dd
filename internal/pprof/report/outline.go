package report

import (
	"example.com/hotpath/internal/profile/query"
)

// A Call is the calls from one node to another, as a caller of NewOutline sums them.
type Call struct {
	Caller, Callee    NodeID
	Weight            int64
	Inlined, Indirect bool
}

// NewOutline is NewDiagram for a caller that sums the samples itself: it gives
// the cost of each node, and the calls among any set of them. It has no tags.
// Of the options, only those that trim count.
func NewOutline(nodes *Nodes, options query.Options, costs []Cost, calls func(present []bool) []Call) *Graph {
	view := *nodes.view
	view.Options = options
	g := newGraph(&view, summedElsewhere{nodes, calls}, costs)
	g.connect(nil)
	g.sortByInterest()
	if limit := g.View.Options.NodeCount; 0 < limit && limit < len(g.Vertices) {
		g.Vertices = g.Vertices[:limit]
		g.connect(nil)
		g.sortByInterest()
	}
	g.dropLightEdges()
	g.dropRedundantEdges()
	return g
}

// ID returns the vertex's node.
func (v *Vertex) ID() NodeID { return v.id }

type summedElsewhere struct {
	*Nodes
	sum func(present []bool) []Call
}

func (s summedElsewhere) calls(roles []role) (calls []call) {
	isPresent := make([]bool, len(roles))
	for id, role := range roles {
		isPresent[id] = role&present != 0
	}
	for _, c := range s.sum(isPresent) {
		calls = append(calls, call{
			caller: c.Caller, callee: c.Callee, weight: query.Weight{Sum: c.Weight}, inlined: c.Inlined, indirect: c.Indirect,
		})
	}
	return calls
}
