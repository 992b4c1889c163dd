package allocator

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hotpath/internal/advice/rule"
)

func TestACallThatFitsSeveralAllocatorsStaysUnsure(t *testing.T) {
	growth := &rule.Allocator{What: "growth", Entries: []string{"growslice"}, Fit: ofAnySize}
	text := &rule.Allocator{What: "text", Entries: []string{"concatstring"}, Fit: ofAnySize}
	page := &rule.Allocator{What: "page", Entries: []string{"newobject"}, Fit: ofSize(4000)}
	all := []*rule.Allocator{growth, text, page}
	calls := []rule.Call{{Sizes: []int64{64, 128}}, {Sizes: []int64{4096}}, {Sizes: []int64{512}, Callee: "runtime.concatstring2"}}
	if found := Identify(all, calls[:1]); !slices.Equal(found[0], []*rule.Allocator{growth, text}) {
		t.Errorf("by itself, the first call is %v", found[0])
	}
	// Together they leave one way, in whatever order they come.
	r := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		order := r.Perm(len(calls))
		for i, found := range Identify(all, []rule.Call{calls[order[0]], calls[order[1]], calls[order[2]]}) {
			if want := []*rule.Allocator{growth, page, text}[order[i]]; !slices.Equal(found, []*rule.Allocator{want}) {
				t.Fatalf("in the order %v, %s is %v", order, want.What, found)
			}
		}
	}
}
