package layout

import (
	"cmp"
	"slices"
)

// A grid is a graph cut into rows. Each box has a slot in one row, and each
// edge has a slot of its own in every row between its ends.
type grid struct {
	Graph
	slots  []slot  // first those of the boxes, by the same index
	rows   [][]int // slots, from left to right
	chains []chain // one for each edge
	bands  []band  // one for each row
}

type slot struct {
	row, column int
	x           float64 // the middle of a box, or where an edge passes
	left, right float64 // how far its content reaches from x
	height      float64
}

// A chain is the slots that an edge passes, from its upper box to its lower
// box. That of a self loop is empty.
type chain []int

// labelSlot returns the slot, near the middle, that holds the edge's label.
// Every other slot is in a label row, once those have been added.
func (c chain) labelSlot() int { return c[(len(c)/2-1)|1] }

// A band is the vertical extent of a row.
type band struct{ top, bottom float64 }

func (b band) middle() float64 { return (b.top + b.bottom) / 2 }

func (g *grid) isBox(slot int) bool { return slot < len(g.Boxes) }

// newGrid puts the boxes in the rows that make the edges shortest.
func newGrid(graph Graph) *grid {
	order := flowOrder(graph)
	ends := func(e Edge) (upper, lower int) {
		if order[e.From] < order[e.To] {
			return e.From, e.To
		}
		return e.To, e.From
	}
	var springs []spring
	for _, e := range graph.Edges {
		if !e.isLoop() {
			upper, lower := ends(e)
			springs = append(springs, spring{upper, lower, e.minLength(), e.weight()})
		}
	}
	rows := newSimplex(len(graph.Boxes), springs)
	rows.relax() // if it stops short, some edges are longer than they need be

	g := &grid{Graph: graph, chains: make([]chain, len(graph.Edges))}
	for i, box := range graph.Boxes {
		g.addSlot(slot{row: rows.position(i), left: box.Width / 2, right: box.Width / 2, height: box.Height})
	}
	for i, e := range graph.Edges {
		if e.isLoop() {
			continue
		}
		upper, lower := ends(e)
		c := chain{upper}
		for row := g.slots[upper].row + 1; row < g.slots[lower].row; row++ {
			c = append(c, g.addSlot(slot{row: row}))
		}
		g.chains[i] = append(c, lower)
	}
	g.reserveLoops()
	return g
}

// addSlot puts s at the right end of its row and returns its index.
func (g *grid) addSlot(s slot) int {
	for len(g.rows) <= s.row {
		g.rows = append(g.rows, nil)
	}
	g.rows[s.row] = append(g.rows[s.row], len(g.slots))
	g.slots = append(g.slots, s)
	return len(g.slots) - 1
}

// addLabelRows puts a row for edge labels between each two placed rows. Its
// slots are ordered as straight edges would pass it, which adds no crossings.
func (g *grid) addLabelRows() {
	rows := make([][]int, 2*len(g.rows)-1)
	for r, row := range g.rows {
		rows[2*r] = row
		for _, s := range row {
			g.slots[s].row = 2 * r
		}
	}
	g.rows = rows
	g.slots = slices.Grow(g.slots, len(g.slots)+len(g.chains))

	for i, c := range g.chains {
		if len(c) == 0 {
			continue
		}
		longer := append(make(chain, 0, 2*len(c)-1), c[0])
		for j, lower := range c[1:] {
			upper := g.slots[c[j]]
			between := slot{row: upper.row + 1, x: (upper.x + g.slots[lower].x) / 2}
			longer = append(longer, g.addSlot(between), lower)
		}
		g.chains[i] = longer
		if label := g.Edges[i].Label; label != (Size{}) {
			s := &g.slots[longer.labelSlot()]
			s.right, s.height = labelGap+label.Width, label.Height
		}
	}
	for r := 1; r < len(rows); r += 2 {
		slices.SortFunc(rows[r], func(a, b int) int { return cmp.Or(cmp.Compare(g.slots[a].x, g.slots[b].x), a-b) })
	}
	g.numberColumns()
}

// numberColumns tells each slot its place in its row.
func (g *grid) numberColumns() {
	for _, row := range g.rows {
		for column, s := range row {
			g.slots[s].column = column
		}
	}
}
