// Package layout arranges a directed graph in layers, with its arrows pointing
// down wherever cycles allow. It is pure geometry: sizes in, positions out.
// Lengths are in points and y grows downwards.
//
// The method is Sugiyama's, one file for each step:
//
//	cycles.go  choose the edges that will point up
//	grid.go    put boxes in rows, and give an edge a slot in each row it passes
//	order.go   order each row, for few crossings
//	place.go   find coordinates, for short and upright edges
//	route.go   pull each edge taut through its slots and round its corners
//
// Effort is bounded by counting steps and never by the clock, so a graph
// always gives the same drawing.
package layout

import (
	"fmt"
	"math"
)

// A Graph is what to arrange. It may have cycles, self loops, parallel edges
// and unconnected parts.
type Graph struct {
	Boxes []Size
	Edges []Edge
}

// An Edge is an arrow between two boxes.
type Edge struct {
	From, To  int  // indexes into Boxes
	Weight    int  // a heavier edge is kept shorter and straighter; clamped to 1 to 10,000
	MinLength int  // the least number of rows between its ends; clamped to 1 to 16
	Label     Size // zero for no label
}

// A Drawing is an arranged Graph. No two of its boxes and labels overlap, no
// edge passes through a box, and all of it lies between the origin and Size.
type Drawing struct {
	Size   Size
	Boxes  []Rect  // one for each of Graph.Boxes
	Routes []Route // one for each of Graph.Edges
}

// A Route is the way that an edge takes.
type Route struct {
	// Curve is a start, on the border of the From box, and then three points
	// for each cubic Bézier segment. It ends at the base of the arrowhead.
	Curve []Point
	Tip   Point // of the arrowhead, on the border of the To box
	Label Rect
}

const (
	maxWeight    = 10_000
	maxMinLength = 16
	maxSide      = 1e6
)

func (e Edge) weight() int    { return min(max(e.Weight, 1), maxWeight) }
func (e Edge) minLength() int { return min(max(e.MinLength, 1), maxMinLength) }
func (e Edge) isLoop() bool   { return e.From == e.To }

// Arrange lays g out. It fails only if a size or an index in g is out of range.
func Arrange(g Graph) (*Drawing, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	if len(g.Boxes) == 0 {
		return &Drawing{}, nil
	}
	grid := newGrid(g)
	grid.orderRows()
	grid.placeAcross() // a draft, which tells where edges will pass between the rows
	grid.addLabelRows()
	grid.placeAcross()
	grid.placeDown()
	drawing := grid.draw()
	drawing.crop()
	return drawing, nil
}

func (g Graph) check() error {
	for i, box := range g.Boxes {
		if !box.inRange() {
			return fmt.Errorf("layout: box %d has the impossible size %g by %g", i, box.Width, box.Height)
		}
	}
	for i, e := range g.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(g.Boxes) {
			return fmt.Errorf("layout: edge %d joins boxes %d and %d, but there are %d boxes", i, e.From, e.To, len(g.Boxes))
		}
		if !e.Label.inRange() {
			return fmt.Errorf("layout: the label of edge %d has the impossible size %g by %g", i, e.Label.Width, e.Label.Height)
		}
	}
	return nil
}

// inRange is false for NaN too.
func (s Size) inRange() bool {
	return min(s.Width, s.Height) >= 0 && max(s.Width, s.Height) <= maxSide
}

// crop moves the drawing to the origin and sets its size.
func (d *Drawing) crop() {
	low, high := Point{math.Inf(1), math.Inf(1)}, Point{math.Inf(-1), math.Inf(-1)}
	d.eachPoint(func(p *Point) {
		low = Point{min(low.X, p.X), min(low.Y, p.Y)}
		high = Point{max(high.X, p.X), max(high.Y, p.Y)}
	})
	d.eachPoint(func(p *Point) { *p = p.minus(low) })
	d.Size = Size{high.X - low.X, high.Y - low.Y}
}

func (d *Drawing) eachPoint(visit func(*Point)) {
	for i := range d.Boxes {
		visit(&d.Boxes[i].Min)
		visit(&d.Boxes[i].Max)
	}
	for i := range d.Routes {
		r := &d.Routes[i]
		for j := range r.Curve {
			visit(&r.Curve[j])
		}
		visit(&r.Tip)
		visit(&r.Label.Min)
		visit(&r.Label.Max)
	}
}
