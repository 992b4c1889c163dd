package layout

import (
	"cmp"
	"math"
	"slices"
)

const (
	// clearance is how far the taut path of an edge keeps from other boxes.
	// Rounding its corners may use up most of that.
	clearance = 7

	arrowLength = 9
	neckLength  = 12 // the stretch next to a box in which an edge must be steep
	portGap     = 10 // between the ends of edges on one side of a box
)

// A port is where an edge meets the top or the bottom of a box.
type port struct {
	x           float64
	left, right float64 // the room that the edge has until it leaves the box's row
}

// draw returns the boxes and the routes of a placed grid.
func (g *grid) draw() *Drawing {
	d := &Drawing{Boxes: make([]Rect, len(g.Boxes)), Routes: make([]Route, len(g.Edges))}
	for i, size := range g.Boxes {
		s := g.slots[i]
		d.Boxes[i] = size.at(s.x-size.Width/2, g.bands[s.row].middle()-size.Height/2)
	}
	exits := g.ports(func(c chain) (int, int) { return c[0], c[1] })
	entries := g.ports(func(c chain) (int, int) { return c[len(c)-1], c[len(c)-2] })
	var gates []gate
	for i, c := range g.chains {
		if len(c) == 0 {
			continue
		}
		upper, lower := c[0], c[len(c)-1]
		gates = append(gates[:0], exits[i].gates(d.Boxes[upper].Max.Y, g.bands[g.slots[upper].row].bottom, 1)...)
		for _, s := range c[1 : len(c)-1] {
			left, right := g.room(s)
			right -= g.slots[s].right // leave room for the label
			b := g.bands[g.slots[s].row]
			gates = append(gates, gate{left, right, b.top - clearance}, gate{left, right, b.bottom + clearance})
		}
		arrival := entries[i].gates(d.Boxes[lower].Min.Y, g.bands[g.slots[lower].row].top, -1)
		slices.Reverse(arrival)
		d.Routes[i] = g.route(i, tautPath(append(gates, arrival...)))
	}
	g.drawLoops(d)
	return d
}

// route dresses the downward path of an edge with its label and its arrowhead.
func (g *grid) route(edge int, path []Point) Route {
	e, c := g.Edges[edge], g.chains[edge]
	top := g.bands[g.slots[c.labelSlot()].row].middle() - e.Label.Height/2
	label := e.Label.at(rightmostBetween(path, top-labelGap, top+e.Label.Height+labelGap)+labelGap, top)

	if c[0] != e.From {
		slices.Reverse(path)
	}
	last := len(path) - 1
	tip := path[last]
	path[last] = tip.toward(path[last-1], arrowLength)
	return Route{Curve: rounded(path, clearance-1), Tip: tip, Label: label}
}

// room returns the stretch of its row that a slot has to itself: its own
// extent, and nearly half of the space to each neighbour. Edges that stay in
// their rooms meet no box and no label, and cross only where the order says.
func (g *grid) room(index int) (left, right float64) {
	s := &g.slots[index]
	row := g.rows[s.row]
	left, right = math.Inf(-1), math.Inf(1)
	if s.column > 0 {
		n := &g.slots[row[s.column-1]]
		left = s.x - s.left
		left -= spare(left - (n.x + n.right))
	}
	if s.column < len(row)-1 {
		n := &g.slots[row[s.column+1]]
		right = s.x + s.right
		right += spare(n.x - n.left - right)
	}
	return left, right
}

// spare returns how much of the space between two slots each of them may use.
func spare(space float64) float64 { return (space - edgeGap) / 2 }

// ports returns a port for one end of each edge. The function end picks from a
// chain the box at that end, and the slot next to it.
func (g *grid) ports(end func(chain) (box, next int)) []port {
	type lead struct {
		edge   int
		toward float64
	}
	leads := make([][]lead, len(g.Boxes))
	for i, c := range g.chains {
		if len(c) > 0 {
			box, next := end(c)
			leads[box] = append(leads[box], lead{i, g.slots[next].x})
		}
	}
	ports := make([]port, len(g.Edges))
	var xs []float64
	for box, fan := range leads {
		slices.SortFunc(fan, func(a, b lead) int { return cmp.Compare(a.toward, b.toward) })
		s, width := &g.slots[box], g.Boxes[box].Width
		xs = xs[:0]
		for _, l := range fan {
			xs = append(xs, s.x+(l.toward-s.x)/3) // lean the way that the edge goes
		}
		spread(xs, s.x-0.45*width, s.x+0.45*width)

		left, right := g.room(box)
		if s.right > s.left {
			right = s.x + width/2 // self loops are there
		}
		// Edges that turn the same corner do so side by side.
		for i, l := range fan {
			ports[l.edge] = port{xs[i], min(left+xs[i]-xs[0], xs[i]), max(right+xs[i]-xs[len(xs)-1], xs[i])}
		}
	}
	return ports
}

// spread moves sorted xs into a range and, as far as that allows, portGap apart.
func spread(xs []float64, low, high float64) {
	gap := min(portGap, (high-low)/float64(len(xs)))
	for i := range xs {
		xs[i] = max(xs[i], low)
		low = xs[i] + gap
	}
	for i := range slices.Backward(xs) {
		xs[i] = min(xs[i], high)
		high = xs[i] - gap
	}
}

// gates leads an edge from its port, at the height of the box's side, out past
// the edge of the row. The direction is 1 for down and -1 for up.
func (p port) gates(side, rowEdge, direction float64) []gate {
	const sway = 1.5 * neckLength
	neck := gate{max(p.left, p.x-sway), min(p.right, p.x+sway), side + direction*neckLength}
	gates := []gate{gateAt(Point{p.x, side}), neck}
	if outside := rowEdge + direction*clearance; (outside-neck.y)*direction > 0 {
		gates = append(gates, gate{p.left, p.right, outside})
	}
	return gates
}
