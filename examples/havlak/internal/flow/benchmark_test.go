package flow

import "testing"

func TestBenchmarkSize(t *testing.T) {
	if g := Benchmark(); g.Blocks != 252_013 || len(g.Edges) != 378_021 {
		t.Errorf("got %d blocks and %d edges", g.Blocks, len(g.Edges))
	}
}
