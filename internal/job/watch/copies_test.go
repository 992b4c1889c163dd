package watch

import (
	"math/rand/v2"
	"testing"
)

// Some values grow in step by a chunk, and a collection finds some old copies beside them.
func TestOldCopiesAreDiscounted(t *testing.T) {
	const page, start, roundsPerReading = 8 << 10, 3 << 20, 100

	for name, c := range map[string]struct {
		values, chunk int
		chance        float64 // that the line starts a collection
		mostLate      int     // copies that are made while it runs
	}{
		"one string":                 {1, 100 << 10, 1, 0},
		"long collections":           {1, 16 << 10, 1, 9},
		"four strings":               {4, 32 << 10, 1, 2},
		"other garbage":              {2, 32 << 10, 0.5, 0},
		"less than a page":           {1, 1 << 10, 1, 0},
		"that, with other garbage":   {1, 1 << 10, 0.7, 0},
		"that, twice":                {2, 1 << 10, 1, 0},
		"that, twice, when asked to": {2, 1 << 10, 0, 0},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		var line copies
		var sizes []float64 // of each block so far
		var allocated float64
		for reading := range 20 {
			before := allocated
			for range roundsPerReading * c.values {
				size := float64((start + len(sizes)/c.values*c.chunk + page - 1) / page * page)
				sizes, allocated = append(sizes, size), allocated+size
			}
			live := c.values + r.IntN(c.mostLate+1)
			if r.Float64() < c.chance {
				live++
			}
			var a amount
			for i, size := range sizes {
				b := blockCount{size: size, allocated: 1}
				if i >= len(sizes)-live {
					b.live, b.liveBytes = 1, size
				}
				a.blocks, a.level = append(a.blocks, b), a.level+b.liveBytes
			}
			a.freed = allocated - a.level
			got, want := a.level-line.outgrown(a, c.chance/(allocated-before)), float64(c.values)*sizes[len(sizes)-1]
			if got < 0.99*want || got > 1.01*want {
				t.Errorf("%s, reading %d: %.0f bytes are left of %.0f, want %.0f", name, reading, got, a.level, want)
				break
			}
		}
	}
}

func TestBlocksThatAreKeptAllCount(t *testing.T) {
	var line copies
	a := amount{freed: 1 << 20, blocks: []blockCount{{size: 1 << 20, allocated: 1}}}
	for i := range 30 {
		size := float64(4<<20 + i<<16)
		a.blocks, a.level = append(a.blocks, blockCount{size, 1, 1, size}), a.level+size
		if old := line.outgrown(a, 1); old > 0 {
			t.Fatalf("%.0f bytes of %d blocks are discounted", old, i+1)
		}
	}
}
