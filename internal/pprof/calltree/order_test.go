package calltree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hotpath/internal/profile"
)

// There are enough samples for several goroutines, and some have no stack, the same stack or a wide one.
func TestSortByStackAgreesWithComparing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples"}}})
	const wide = 1 << 16
	for address := range uint64(wide + 1) {
		b.Location(profile.Location{Address: address + 1, Mapping: profile.NoMapping})
	}
	paths := make([][]profile.LocationID, 6*worthSharing) // root first
	for i := range paths {
		old := paths[r.IntN(i+1)]
		paths[i] = slices.Clone(old[:len(old)-r.IntN(1+min(len(old), 3))])
		for range r.IntN(6) {
			paths[i] = append(paths[i], []profile.LocationID{0, 1, 2, 2, 2, wide}[r.IntN(6)])
		}
		stack := slices.Clone(paths[i])
		slices.Reverse(stack)
		b.AppendSample(stack, []int64{1}, profile.NoLabels)
	}
	want := make([]uint32, len(paths))
	for i := range want {
		want[i] = uint32(i)
	}
	slices.SortStableFunc(want, func(a, b uint32) int { return slices.Compare(paths[a], paths[b]) })

	order, shared := sortByStack(b.Profile())
	if !slices.Equal(order, want) {
		t.Fatal("the order differs from that of a stable sort")
	}
	var last []profile.LocationID
	for i, sample := range order {
		path, common := paths[sample], 0
		for common < min(len(last), len(path)) && last[common] == path[common] {
			common++
		}
		if int(shared[i]) != common {
			t.Fatalf("%v after %v is said to share %d locations", path, last, shared[i])
		}
		last = path
	}
}
