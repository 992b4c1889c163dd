package trend

import (
	"math"
	"math/rand/v2"
	"testing"
)

// splittingMap is a Go map, whose capacity is given in bytes. It doubles table by table, each
// when chance has filled it, so a doubling takes about a seventh of the map's age.
func splittingMap(r *rand.Rand, count func(part float64) float64) shape {
	const spread = 0.033 // of the elements in a table: 896 ± 30

	smallest := 1024 * between(r, 1, 2)
	return func(part float64) (allocated, freed float64) {
		for capacity := smallest; capacity < 2*count(part); capacity *= 2 {
			split := (1 + math.Erf((count(part)/capacity-1)/spread/math.Sqrt2)) / 2
			allocated, freed = allocated+2*capacity*split, freed+capacity*split
		}
		return allocated, freed
	}
}

func TestMapsThatDoubleTableByTable(t *testing.T) {
	grows := func(r *rand.Rand, _ int) shape {
		gain, age := megabyte*between(r, 20, 100), between(r, 0, 0.2)
		return splittingMap(r, func(t float64) float64 { return gain * (age + t) })
	}
	fills := func(r *rand.Rand, _ int) shape {
		full, at := megabyte*between(r, 20, 100), between(r, 0.1, 0.4)
		return splittingMap(r, func(t float64) float64 { return full * min(1, t/at) })
	}
	for _, readings := range []int{12, 20, 40, 100} {
		found, accused := accusedShare(grows, readings, grain), accusedShare(fills, readings, grain)
		if t.Logf("%d readings: %.1f%% are found, and %.1f%% of full ones accused", readings, 100*found, 100*accused); found < 0.95 || accused > 0.03 {
			t.Fail()
		}
	}
}
