package layout

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

const (
	maxStarts     = 12         // fresh orders to try
	maxSweeps     = 24         // of one start
	patience      = 4          // sweeps without a gain that end a start
	retrySteps    = 1_500_000  // no fresh start after this much work
	maxOrderSteps = 20_000_000 // no further sweep after this much
)

// The sides of a row.
const (
	above = iota
	below
)

// An ordering is the state of the search for row orders with few crossings.
type ordering struct {
	rows       [][]int
	row        []int      // of each slot
	column     []int      // of each slot
	neighbours [2][][]int // of each slot, above and below
	steps      int        // work done so far

	// Scratch space.
	key     []float64
	movable []int
	counts  []int
}

// orderRows reorders the rows to have few crossings. Each start from a fresh
// order ends in a local optimum; the best of them wins.
func (g *grid) orderRows() {
	defer g.numberColumns()
	o := newOrdering(g)
	random := rand.New(rand.NewPCG(1, 2))
	roots := make([]int, len(g.Boxes))
	for i := range roots {
		roots[i] = i
	}
	fewest := -1
	for start := 0; start < maxStarts && fewest != 0 && o.steps < retrySteps; start++ {
		o.startFrom(roots, below-start%2)
		for sweep, stale, best := 0, 0, -1; sweep < maxSweeps && stale < patience && best != 0; sweep++ {
			o.sweep((start + sweep) % 2)
			o.swapNeighbours(sweep%4 >= 2)
			stale++
			crossings := o.crossings()
			if best < 0 || crossings < best {
				best, stale = crossings, 0
			}
			if fewest < 0 || crossings < fewest {
				fewest = crossings
				for r, row := range o.rows {
					copy(g.rows[r], row)
				}
			}
			if o.steps > maxOrderSteps {
				return
			}
		}
		random.Shuffle(len(roots), func(i, j int) { roots[i], roots[j] = roots[j], roots[i] })
	}
}

func newOrdering(g *grid) *ordering {
	n := len(g.slots)
	o := &ordering{
		rows:       make([][]int, len(g.rows)),
		row:        make([]int, n),
		column:     make([]int, n),
		neighbours: [2][][]int{make([][]int, n), make([][]int, n)},
		key:        make([]float64, n),
	}
	for i, s := range g.slots {
		o.row[i] = s.row
	}
	for _, c := range g.chains {
		for i := 1; i < len(c); i++ {
			upper, lower := c[i-1], c[i]
			o.neighbours[below][upper] = append(o.neighbours[below][upper], lower)
			o.neighbours[above][lower] = append(o.neighbours[above][lower], upper)
		}
	}
	return o
}

// startFrom fills the rows in depth-first order, going to the given side
// first. That draws a tree with no crossings, and keeps unconnected parts apart.
func (o *ordering) startFrom(roots []int, side int) {
	for r := range o.rows {
		o.rows[r] = o.rows[r][:0]
	}
	seen := make([]bool, len(o.row))
	var visit func(s int)
	visit = func(s int) {
		if seen[s] {
			return
		}
		seen[s] = true
		row := &o.rows[o.row[s]]
		o.column[s] = len(*row)
		*row = append(*row, s)
		for _, next := range o.neighbours[side][s] {
			visit(next)
		}
		for _, next := range o.neighbours[1-side][s] {
			visit(next)
		}
	}
	for _, root := range roots {
		visit(root)
	}
}

// sweep sorts each row in turn by where its neighbours on one side are.
func (o *ordering) sweep(side int) {
	for i := range o.rows {
		if side == below {
			i = len(o.rows) - 1 - i
		}
		o.sortRow(o.rows[i], o.neighbours[side])
	}
}

// sortRow sorts row by the mean column of each slot's neighbours. A slot that
// has none stays where it is.
func (o *ordering) sortRow(row []int, neighbours [][]int) {
	o.steps += 4 * len(row)
	o.movable = o.movable[:0]
	for _, s := range row {
		if len(neighbours[s]) == 0 {
			continue
		}
		sum := 0
		for _, n := range neighbours[s] {
			sum += o.column[n]
		}
		o.key[s] = float64(sum) / float64(len(neighbours[s]))
		o.movable = append(o.movable, s)
	}
	slices.SortFunc(o.movable, func(a, b int) int {
		return cmp.Or(cmp.Compare(o.key[a], o.key[b]), o.column[a]-o.column[b])
	})
	sorted := o.movable
	for column, s := range row {
		if len(neighbours[s]) > 0 {
			row[column], o.column[sorted[0]] = sorted[0], column
			sorted = sorted[1:]
		}
	}
}

// swapNeighbours exchanges adjacent slots while that removes crossings. With
// onTies it also makes exchanges that change nothing, which can move a
// crossing along two edges to where it can be undone.
func (o *ordering) swapNeighbours(onTies bool) {
	const maxRounds = 16
	settled := make([]bool, len(o.rows))
	for round := 0; round < maxRounds && o.steps < maxOrderSteps; round++ {
		for r, row := range o.rows {
			if settled[r] {
				continue
			}
			settled[r] = true
			for i := 1; i < len(row); i++ {
				left, right := row[i-1], row[i]
				now, swapped := o.pairCrossings(left, right)
				if swapped < now || onTies && swapped == now && now > 0 {
					row[i-1], row[i] = right, left
					o.column[right], o.column[left] = i-1, i
				}
				if swapped < now {
					clear(settled[max(r-1, 0):min(r+2, len(settled))])
				}
			}
		}
	}
}

// pairCrossings counts the crossings between the edges of two slots of a row,
// as they stand and with the two exchanged.
func (o *ordering) pairCrossings(left, right int) (now, swapped int) {
	for _, neighbours := range &o.neighbours {
		o.steps += len(neighbours[left]) * len(neighbours[right])
		for _, l := range neighbours[left] {
			for _, r := range neighbours[right] {
				if o.column[l] > o.column[r] {
					now++
				} else if l != r {
					swapped++
				}
			}
		}
	}
	return now, swapped
}

// crossings counts all crossings. Taking the edges below a row from left to
// right, each crosses the earlier ones that end further right; a Fenwick tree
// counts those.
func (o *ordering) crossings() int {
	total := 0
	for r, lower := range o.rows[1:] {
		width := len(lower)
		o.steps += 2 * width
		o.counts = append(o.counts[:0], make([]int, width+1)...)
		for _, s := range o.rows[r] {
			for _, n := range o.neighbours[below][s] {
				for i := width - 1 - o.column[n]; i > 0; i -= i & -i {
					total += o.counts[i]
				}
			}
			for _, n := range o.neighbours[below][s] {
				for i := width - o.column[n]; i <= width; i += i & -i {
					o.counts[i]++
				}
			}
		}
	}
	return total
}
