package heap

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// TestDominators goes by the definition: without a dominator, a vertex cannot be reached.
func TestDominators(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 2000 {
		n := 1 + random.IntN(24)
		var edges [][2]uint32
		g := &graph{vertices: make([]vertex, n), edges: make([][]edge, 1)}
		for v := 1; v < n; v++ {
			edges = append(edges, [2]uint32{uint32(v - 1 - random.IntN(min(v, 1+trial%5))), uint32(v)})
			g.vertices[v].parent = edges[v-1][0]
		}
		for range random.IntN(n + 1) {
			e := edge{from: uint32(random.IntN(n)), to: uint32(random.IntN(n))}
			edges, g.edges[0] = append(edges, [2]uint32{e.from, e.to}), append(g.edges[0], e)
		}
		got, want := g.dominators(), make([]uint32, n)
		for without := uint32(1); int(without) < n; without++ { // a nearer dominator has a higher number
			reached := make([]bool, n)
			reached[0] = true
			for range n {
				for _, e := range edges {
					reached[e[1]] = reached[e[1]] || reached[e[0]] && e[1] != without
				}
			}
			for v := range want {
				if !reached[v] && uint32(v) != without {
					want[v] = without
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the dominators of %v are %v, want %v", edges, got, want)
		}
	}
}

func TestOnlyStudiedReleasesAreRead(t *testing.T) {
	for release, isKnown := range map[string]bool{
		"go1.26.0": true, "go1.27rc1": true, "go1.26.8 X:nogreenteagc": true, "go1.27.3-X:nodwarf5": true,
		"go1.25.9": false, "go1.28.0": false, "devel +abc": false,
	} {
		err := checkRelease(release)
		if (err == nil) != isKnown || err != nil && !strings.Contains(err.Error(), "build it with") {
			t.Errorf("%s: %v", release, err)
		}
	}
}
