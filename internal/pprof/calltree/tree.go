// Package calltree answers many questions about one profile quickly.
//
// A Tree merges the common roots of all stacks, once. A large profile has a
// tenth as many branches as frames, and with the samples in the tree's order,
// those below a branch are one range. A filter then costs a pass over the
// branches and a running sum, after which any branch's cost is a subtraction.
package calltree

import (
	"slices"
	"sync"

	"example.com/hotpath/internal/profile"
)

// A Tree has a branch for each distinct path of locations from a root. It never
// changes, and is safe for concurrent use.
type Tree struct {
	// These are indexed by branch, depth first. Branch 0 is the empty path.
	location []profile.LocationID // that of branch 0 is one past the profile's last
	parent   []uint32
	end      []uint32 // the first branch that is not at or below this one
	first    []uint32 // the first sample at or below it, and at last the number of samples

	// These are indexed by sample, in the order of their branches.
	leaf   []uint32
	labels []profile.LabelSetID
	values []func() []int64 // by sample type
}

// New builds the tree of p.
func New(p *profile.Profile) *Tree {
	samples := &p.Samples
	order, shared := sortByStack(p)
	count := 1
	for i, common := range shared {
		count += samples.Stored(i).Len() - int(common) // the two are in different orders, which a sum allows
	}
	t := &Tree{
		location: make([]profile.LocationID, 0, count), parent: make([]uint32, 0, count),
		end: make([]uint32, count), first: make([]uint32, 0, count+1),
		leaf: make([]uint32, 0, len(order)), labels: make([]profile.LabelSetID, len(order)),
	}
	path := []uint32{t.add(profile.LocationID(len(p.Locations)), 0)} // the branches of the last stack
	var stacks []profile.Stack
	for numbers := range slices.Chunk(order, profile.Gathered) {
		for i, sample := range numbers {
			t.labels[len(t.leaf)+i] = samples.Labels(int(sample))
		}
		stacks = samples.Gather(numbers, stacks)
		for _, stack := range stacks {
			path = path[:1+shared[len(t.leaf)]]
			path = extend(t, extend(t, path, stack.Narrow), stack.Wide)
			t.leaf = append(t.leaf, path[len(path)-1])
		}
	}
	t.first = append(t.first, uint32(len(order)))
	for branch, parent := range slices.Backward(t.parent) {
		t.end[branch] = max(t.end[branch], uint32(branch)+1)
		t.end[parent] = max(t.end[parent], t.end[branch])
	}

	for sampleType := range p.SampleTypes {
		t.values = append(t.values, sync.OnceValue(func() []int64 {
			values := make([]int64, len(order))
			for i, sample := range order {
				values[i] = samples.Value(int(sample), sampleType)
			}
			return values
		}))
	}
	return t
}

// extend adds the branches of the next sample's stack that are not yet on the path.
func extend[T profile.StackItem](t *Tree, path []uint32, stack []T) []uint32 {
	for len(path) <= len(stack) {
		path = append(path, t.add(profile.LocationID(stack[len(stack)-len(path)]), path[len(path)-1]))
	}
	return path
}

// add makes a branch that begins with the next sample.
func (t *Tree) add(location profile.LocationID, parent uint32) (branch uint32) {
	t.location, t.parent = append(t.location, location), append(t.parent, parent)
	t.first = append(t.first, uint32(len(t.leaf)))
	return uint32(len(t.parent) - 1)
}

// A span is a range of samples.
type span struct{ start, end uint32 }

// below returns the samples whose stacks pass through a branch.
func (t *Tree) below(branch uint32) span { return span{t.first[branch], t.first[t.end[branch]]} }

// at returns those that end there.
func (t *Tree) at(branch uint32) span { return span{t.first[branch], t.first[branch+1]} }

// topmost returns the branches that have one of some locations, and lie below no other that has.
func (t *Tree) topmost(locations []bool) (found []uint32) {
	if !slices.Contains(locations, true) {
		return nil
	}
	for branch := t.next(1, locations); branch < t.end[0]; branch = t.next(t.end[branch], locations) {
		found = append(found, branch)
	}
	return found
}

// next returns the first branch from this one on that has one of some locations, or the tree's end.
func (t *Tree) next(branch uint32, locations []bool) uint32 {
	for i, id := range t.location[branch:] {
		if locations[id] {
			return branch + uint32(i)
		}
	}
	return t.end[0]
}
