package rules

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestACallThatFitsSeveralAllocatorsStaysUnsure(t *testing.T) {
	growth := &Allocator{What: "growth", entries: []string{"growslice"}, fit: ofAnySize}
	text := &Allocator{What: "text", entries: []string{"concatstring"}, fit: ofAnySize}
	page := &Allocator{What: "page", entries: []string{"newobject"}, fit: ofSize(4000)}
	all := []*Allocator{growth, text, page}
	calls := []Call{{Sizes: []int64{64, 128}}, {Sizes: []int64{4096}}, {Sizes: []int64{512}, Callee: "runtime.concatstring2"}}
	if found := Identify(all, calls[:1]); !slices.Equal(found[0], []*Allocator{growth, text}) {
		t.Errorf("by itself, the first call is %v", found[0])
	}
	// Together they leave one way, in whatever order they come.
	r := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		order := r.Perm(len(calls))
		for i, found := range Identify(all, []Call{calls[order[0]], calls[order[1]], calls[order[2]]}) {
			if want := []*Allocator{growth, page, text}[order[i]]; !slices.Equal(found, []*Allocator{want}) {
				t.Fatalf("in the order %v, %s is %v", order, want.What, found)
			}
		}
	}
}
