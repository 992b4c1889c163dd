package layout

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// energy is MaxInt if a spring is too short.
func energy(springs []spring, positions []int) int {
	total := 0
	for _, sp := range springs {
		length := positions[sp.head] - positions[sp.tail]
		if length < sp.length {
			return math.MaxInt
		}
		total += sp.force * length
	}
	return total
}

// leastEnergy tries every position up to limit for the points from next on.
func leastEnergy(springs []spring, positions []int, next, limit int) int {
	if next == len(positions) {
		return energy(springs, positions)
	}
	least := math.MaxInt
	for positions[next] = 0; positions[next] <= limit; positions[next]++ {
		least = min(least, leastEnergy(springs, positions, next+1, limit))
	}
	return least
}

func TestSimplexMatchesExhaustiveSearch(t *testing.T) {
	const points, maxLength = 5, 2
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 4))
		springs := make([]spring, r.IntN(10))
		for i := range springs {
			head := 1 + r.IntN(points-1)
			springs[i] = spring{r.IntN(head), head, r.IntN(maxLength + 1), r.IntN(9)}
		}
		s := newSimplex(points, slices.Clone(springs))
		if !s.relax() {
			t.Fatalf("seed %d: stopped short", seed)
		}
		positions := make([]int, points)
		for p := range positions {
			positions[p] = s.position(p)
		}
		if got, want := energy(springs, positions), leastEnergy(springs, make([]int, points), 0, (points-1)*maxLength); got != want {
			t.Errorf("seed %d: energy %d, want %d", seed, got, want)
		}
	}
}
