package report

import (
	"math"
	"slices"

	"example.com/hotpath/internal/profile/query"
)

// A Diagram is a call graph that is cut down to be drawn.
type Diagram struct {
	*Graph
	tags map[*Vertex]*vertexTags
}

// NewDiagram picks the nodes and edges of v that say the most.
func NewDiagram(v *query.View) Diagram {
	nodes := newFramer(v, 0)
	g := newGraph(v, nodes, nodes.Costs())
	g.connect(nil)
	g.sortByInterest()

	limit := v.Options.NodeCount
	candidates := g.Vertices
	if limit > 0 {
		candidates = candidates[:min(limit, len(candidates))]
	}
	d := Diagram{g, sumTags(g, candidates)}

	// pprof reports the light edges only of a graph that it has just rebuilt.
	reportEdges := limit <= 0
	if kept := d.fitting(candidates, limit); kept < len(g.Vertices) {
		g.Vertices = g.Vertices[:kept]
		g.connect(nil)
		if v.Options.CallTree {
			g.dropLightEdges()
		}
		g.sortByInterest()
		reportEdges = true
	}
	if dropped := g.dropLightEdges(); reportEdges {
		g.droppedEdges = dropped
	}
	g.dropRedundantEdges()
	g.chooseUnit(true)
	return d
}

// fitting returns how many vertices it takes to fill limit boxes, their tags included.
func (d Diagram) fitting(vertices []*Vertex, limit int) int {
	boxes := 0
	for i, v := range vertices {
		boxes += 1 + min(d.tags[v].flatCount(), maxTags)
		if limit > 0 && boxes >= limit {
			return i + 1
		}
	}
	return len(vertices)
}

// sortByInterest puts first the heavy nodes where paths begin, end, join or part.
// A node that merely passes its caller's cost on to one callee tells little.
func (g *Graph) sortByInterest() {
	scores := make(map[*Vertex]int64, len(g.Vertices))
	for _, v := range g.Vertices {
		// In a comparison the spread can be undefined. pprof converts the NaN, which
		// on amd64 gives the lowest integer and so the highest rank.
		scores[v] = math.MinInt64
		if bits := spread(v.In, 0) + spread(v.Out, v.Flat.Sum); !math.IsNaN(bits) {
			scores[v] = int64(bits * float64(v.Cum.Sum))
		}
		scores[v] += v.Flat.Sum
	}
	g.sort(func(v *Vertex) int64 { return scores[v] })
}

// spread is the entropy, in bits, of how a cost divides among edges and the
// node itself. Having no edge at all counts as one bit.
func spread(edges []*Edge, own int64) float64 {
	if len(edges) == 0 {
		return 1
	}
	whole := own
	for _, e := range edges {
		whole += max(0, e.Weight.Sum)
	}
	if whole == 0 {
		return 0
	}
	term := func(part int64) float64 {
		share := float64(abs(part)) / float64(whole)
		return -share * math.Log2(share)
	}
	var bits float64
	if own > 0 {
		bits = term(own)
	}
	for _, e := range edges {
		bits += term(e.Weight.Sum)
	}
	return bits
}

// dropRedundantEdges removes indirect edges between vertices that another path
// joins, lightest first. It spares one that outweighs a direct edge.
func (g *Graph) dropRedundantEdges() {
	for _, v := range slices.Backward(g.Vertices) {
		for i := len(v.In) - 1; i >= 0 && v.In[i].Indirect; i-- {
			if e := v.In[i]; hasDetour(e) {
				v.In = slices.Delete(v.In, i, i+1)
				e.Caller.Out = slices.DeleteFunc(e.Caller.Out, func(other *Edge) bool { return other == e })
			}
		}
	}
}

func hasDetour(edge *Edge) bool {
	reached := map[*Vertex]bool{edge.Callee: true}
	var climb func(*Vertex) bool
	climb = func(v *Vertex) bool {
		return slices.ContainsFunc(v.In, func(e *Edge) bool {
			if e == edge || reached[e.Caller] {
				return false
			}
			reached[e.Caller] = true
			return e.Caller == edge.Caller || climb(e.Caller)
		})
	}
	return climb(edge.Callee)
}
