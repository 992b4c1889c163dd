package layout

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func randomSize(r *rand.Rand, width, height float64) Size {
	if r.IntN(10) == 0 {
		return Size{}
	}
	if r.IntN(20) == 0 {
		width, height = 5*width, 5*height
	}
	return Size{r.Float64() * width, r.Float64() * height}
}

// randomGraph has cycles, self loops, parallel edges and unconnected parts.
func randomGraph(r *rand.Rand, boxes, edges int) Graph {
	var g Graph
	for range boxes {
		g.Boxes = append(g.Boxes, randomSize(r, 200, 100))
	}
	for range edges {
		g.Edges = append(g.Edges, Edge{
			From: r.IntN(boxes), To: r.IntN(boxes),
			Weight: r.IntN(1 + r.IntN(100)), MinLength: r.IntN(1 + r.IntN(4)),
			Label: randomSize(r, 60, 30),
		})
	}
	return g
}

// randomTree has edges from each box's parent, which comes before it.
func randomTree(r *rand.Rand, boxes int) Graph {
	g := randomGraph(r, boxes, boxes-1)
	for i := range g.Edges {
		g.Edges[i].From, g.Edges[i].To = r.IntN(i+1), i+1
	}
	return g
}

func arrange(t testing.TB, g Graph) *Drawing {
	t.Helper()
	d, err := Arrange(g)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestRandomGraphs(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		boxes := 1 + r.IntN(1+r.IntN(40))
		g := randomGraph(r, boxes, r.IntN(3*boxes+1))
		d := arrange(t, g)
		if err := checkDrawing(g, d); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !reflect.DeepEqual(d, arrange(t, g)) {
			t.Fatalf("seed %d: two runs gave different drawings", seed)
		}
	}
}

func TestGraphTooBigToPlaceExactly(t *testing.T) {
	g := randomGraph(rand.New(rand.NewPCG(1, 3)), 220, 500)
	if slots := 2 * len(newGrid(g).slots); slots <= maxExactSlots {
		t.Fatalf("the graph has only about %d slots", slots)
	}
	if err := checkDrawing(g, arrange(t, g)); err != nil {
		t.Error(err)
	}
}

func TestTreesHaveNoCrossings(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		g := randomTree(r, 2+r.IntN(60))
		g.Boxes = squares(len(g.Boxes))
		d := arrange(t, g)
		for i, a := range g.Edges {
			for j, b := range g.Edges[:i] {
				// Edges that fan out flat from one box may brush each other.
				if a.From != b.From && countCrossings(&Drawing{Routes: []Route{d.Routes[i], d.Routes[j]}}) > 0 {
					t.Errorf("seed %d: edges %d and %d cross", seed, j, i)
				}
			}
		}
	}
}

func TestOnlyEdgesOnCyclesPointUp(t *testing.T) {
	for seed := range uint64(100) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 2)), 20, 28)
		d := arrange(t, g)
		for i, e := range g.Edges {
			if d.Boxes[e.From].Max.Y >= d.Boxes[e.To].Min.Y && !reaches(g, e.To, e.From, map[int]bool{}) {
				t.Fatalf("seed %d: edge %d is on no cycle, but does not point down", seed, i)
			}
		}
	}
}

func reaches(g Graph, from, to int, seen map[int]bool) bool {
	seen[from] = true
	for _, e := range g.Edges {
		if e.From == from && !seen[e.To] && reaches(g, e.To, to, seen) {
			return true
		}
	}
	return from == to
}

func squares(n int) []Size {
	boxes := make([]Size, n)
	for i := range boxes {
		boxes[i] = Size{50, 50}
	}
	return boxes
}

func TestHeavyEdgeIsUpright(t *testing.T) {
	for heavy := range 3 {
		g := Graph{squares(4), []Edge{{From: 3, To: 0}, {From: 3, To: 1}, {From: 3, To: 2}}}
		g.Edges[heavy].Weight = 50
		d := arrange(t, g)
		if caller, callee := d.Boxes[3].Center().X, d.Boxes[heavy].Center().X; caller != callee {
			t.Errorf("heavy edge %d runs from x = %g to %g", heavy, caller, callee)
		}
	}
}

func TestCallerIsCenteredOverEqualCallees(t *testing.T) {
	d := arrange(t, Graph{squares(3), []Edge{{From: 0, To: 1}, {From: 0, To: 2}}})
	if got, want := d.Boxes[0].Center().X, d.Size.Width/2; math.Abs(got-want) > 1 {
		t.Errorf("caller is at x = %g, want %g", got, want)
	}
}

func TestMinLength(t *testing.T) {
	d := arrange(t, Graph{squares(3), []Edge{{From: 0, To: 1, MinLength: 2}, {From: 0, To: 2}}})
	if far, near := d.Boxes[1], d.Boxes[2]; far.Min.Y <= near.Max.Y {
		t.Errorf("box at %v is not in a row below %v", far, near)
	}
}

func TestEmptyGraph(t *testing.T) {
	if d := arrange(t, Graph{}); !reflect.DeepEqual(d, &Drawing{}) {
		t.Errorf("got %+v", d)
	}
}

func TestExtremeWeightAndLength(t *testing.T) {
	g := Graph{squares(2), []Edge{
		{From: 0, To: 1, Weight: math.MaxInt, MinLength: math.MaxInt},
		{From: 1, To: 0, Weight: math.MinInt, MinLength: math.MinInt},
	}}
	if err := checkDrawing(g, arrange(t, g)); err != nil {
		t.Error(err)
	}
}

func TestBadInput(t *testing.T) {
	for want, g := range map[string]Graph{
		"box 0 has the impossible size NaN": {Boxes: []Size{{math.NaN(), 1}}},
		"box 1 has the impossible size 1":   {Boxes: []Size{{}, {1, -1}}},
		"joins boxes 0 and 1":               {squares(1), []Edge{{To: 1}}},
		"joins boxes -1 and 0":              {squares(1), []Edge{{From: -1}}},
		"label of edge 0":                   {squares(1), []Edge{{Label: Size{math.Inf(1), 1}}}},
	} {
		if _, err := Arrange(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func BenchmarkTree2000(b *testing.B) {
	benchmarkArrange(b, randomTree(rand.New(rand.NewPCG(1, 1)), 2000))
}

// A tangle with no structure at all is far harder than a call graph.
func BenchmarkTangle2000(b *testing.B) {
	benchmarkArrange(b, randomGraph(rand.New(rand.NewPCG(1, 1)), 2000, 5000))
}

func benchmarkArrange(b *testing.B, g Graph) {
	b.ReportAllocs()
	for b.Loop() {
		arrange(b, g)
	}
}
