package watch

import (
	"slices"

	"example.com/hotpath/internal/profile"
)

// withoutUncounted leaves out the stacks that no collection has counted yet. The runtime lists
// them without their size label, so the store would miss them in the next profile, and
// take that for another process's.
func withoutUncounted(heap *profile.Profile) *profile.Profile {
	var values []int64
	counted := *heap
	counted.Samples = heap.Samples.Filter(func(i int) bool {
		values = heap.Samples.Values(i, values)
		return slices.ContainsFunc(values, func(value int64) bool { return value != 0 })
	})
	return &counted
}
