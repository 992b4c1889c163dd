package layout

import (
	"cmp"
	"math"
	"slices"
)

const (
	boxGap    = 16 // between a box and whatever is beside it
	edgeGap   = 12 // between two edges, or a label and the next edge
	labelGap  = 4  // between an edge and its label
	minRowGap = 20
	maxRowGap = 200

	// maxExactSlots is about as many as the simplex can place within its steps.
	maxExactSlots = 10_000
)

// A tie joins a slot to the next one along an edge.
type tie struct{ slot, force int }

// placeAcross gives each slot an x, so that the edges, by weight, run as
// little sideways as the order of the rows allows.
func (g *grid) placeAcross() {
	ties := g.ties()
	if len(g.slots) <= maxExactSlots && g.placeExactly(ties) {
		g.center(ties)
	} else {
		g.placeRoughly(ties)
	}
}

// ties returns the ties of each slot.
func (g *grid) ties() [][]tie {
	ties := make([][]tie, len(g.slots))
	for i, c := range g.chains {
		for j := 1; j < len(c); j++ {
			upper, lower, force := c[j-1], c[j], g.Edges[i].weight()
			if !g.isBox(upper) && !g.isBox(lower) {
				force *= 2 // a long edge had better bend at its ends
			}
			ties[upper] = append(ties[upper], tie{lower, force})
			ties[lower] = append(ties[lower], tie{upper, force})
		}
	}
	return ties
}

// distance returns how far apart two neighbours in a row must be.
func (g *grid) distance(left, right int) float64 {
	gap := float64(edgeGap)
	if g.isBox(left) || g.isBox(right) {
		gap = boxGap
	}
	return math.Ceil(g.slots[left].right + gap + g.slots[right].left)
}

// placeExactly finds the best places, and reports false if that takes too long.
func (g *grid) placeExactly(ties [][]tie) bool {
	var springs []spring
	for _, row := range g.rows {
		for i := 1; i < len(row); i++ {
			springs = append(springs, spring{tail: row[i-1], head: row[i], length: int(g.distance(row[i-1], row[i]))})
		}
	}
	points := len(g.slots)
	for s := range ties {
		for _, t := range ties[s] {
			if s < t.slot {
				// A spring pulls only one way. Two that share a free tail cost
				// the distance between their heads, whichever is to the left.
				springs = append(springs, spring{points, s, 0, t.force}, spring{points, t.slot, 0, t.force})
				points++
			}
		}
	}
	solver := newSimplex(points, springs)
	if !solver.relax() {
		return false
	}
	for i := range g.slots {
		g.slots[i].x = float64(solver.position(i))
	}
	return true
}

// center moves each slot that can move at no cost to the middle of its play,
// which puts a caller midway between two equal callees.
func (g *grid) center(ties [][]tie) {
	const rounds = 8
	for range rounds {
		for s, own := range ties {
			// A slot is free between two of its ties if the pull to the left
			// there equals the pull to the right.
			slices.SortFunc(own, func(a, b tie) int { return cmp.Compare(g.slots[a.slot].x, g.slots[b.slot].x) })
			pull := 0
			for _, t := range own {
				pull += t.force
			}
			for i, t := range own {
				pull -= 2 * t.force
				if pull == 0 {
					g.moveToward(s, (g.slots[t.slot].x+g.slots[own[i+1].slot].x)/2)
				}
			}
		}
	}
}

// moveToward puts a slot as near to x as its neighbours allow.
func (g *grid) moveToward(index int, x float64) {
	s := &g.slots[index]
	row := g.rows[s.row]
	if s.column > 0 {
		left := row[s.column-1]
		x = max(x, g.slots[left].x+g.distance(left, index))
	}
	if s.column < len(row)-1 {
		right := row[s.column+1]
		x = min(x, g.slots[right].x-g.distance(index, right))
	}
	s.x = x
}

// placeRoughly finds good places in linear time, by settling one row at a time,
// down and up again.
func (g *grid) placeRoughly(ties [][]tie) {
	const maxSweeps, minSweeps, slotVisits = 40, 2, 2_000_000
	for i := range g.slots {
		g.slots[i].x = 0
	}
	var clumps []clump
	for range min(max(slotVisits/len(g.slots), minSweeps), maxSweeps) {
		for _, row := range g.rows {
			clumps = g.settle(row, ties, clumps[:0])
		}
		for _, row := range slices.Backward(g.rows) {
			clumps = g.settle(row, ties, clumps[:0])
		}
	}
}

// A clump is a run of slots that press against each other and move as one.
type clump struct {
	start          int     // column
	weight, moment float64 // of the shifts that its slots' ties ask for
}

func (c clump) shift() float64 { return c.moment / c.weight }

// settle moves the slots of a row as near to their ties as they can get. With
// the row packed tight, each slot wants some shift, and shifts may not fall
// from left to right: an isotonic regression, solved by pooling violators.
// The clumps are scratch space, which it returns.
func (g *grid) settle(row []int, ties [][]tie, clumps []clump) []clump {
	const inertia, nearby = 1e-6, 40
	packed := 0.0
	for column, index := range row {
		if column > 0 {
			packed += g.distance(row[column-1], index)
		}
		s := &g.slots[index]
		c := clump{column, inertia, inertia * (s.x - packed)}
		for _, t := range ties[index] {
			// Dividing by the distance makes a far tie pull no harder than a near one.
			x := g.slots[t.slot].x
			weight := float64(t.force) / (nearby + math.Abs(x-s.x))
			c.weight, c.moment = c.weight+weight, c.moment+weight*(x-packed)
		}
		for len(clumps) > 0 && clumps[len(clumps)-1].shift() > c.shift() {
			left := clumps[len(clumps)-1]
			c, clumps = clump{left.start, left.weight + c.weight, left.moment + c.moment}, clumps[:len(clumps)-1]
		}
		clumps, s.x = append(clumps, c), packed
	}
	for _, c := range slices.Backward(clumps) {
		for _, index := range row[c.start:] {
			g.slots[index].x += c.shift()
		}
		row = row[:c.start]
	}
	return clumps
}

// placeDown gives each row its band. The gap below a row grows with how far
// edges run sideways in it, or they would merge into one line.
func (g *grid) placeDown() {
	const sidewaysPerPoint = 200
	sideways := make([]float64, len(g.rows))
	for _, c := range g.chains {
		for i := 1; i < len(c); i++ {
			upper, lower := &g.slots[c[i-1]], &g.slots[c[i]]
			sideways[upper.row] += math.Abs(upper.x - lower.x)
		}
	}
	g.bands = make([]band, len(g.rows))
	y := 0.0
	for r, row := range g.rows {
		height := 0.0
		for _, s := range row {
			height = max(height, g.slots[s].height)
		}
		g.bands[r] = band{y, y + height}
		y += height + min(minRowGap+sideways[r]/sidewaysPerPoint, maxRowGap)
	}
}
