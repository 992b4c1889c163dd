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
	count := p.Samples.Len()
	b := builder{
		Tree: &Tree{leaf: make([]uint32, count), labels: make([]profile.LabelSetID, count)}, samples: &p.Samples,
		entries: make([]entry, count), scratch: make([]entry, count), counts: make([]uint32, len(p.Locations)+1),
	}
	for i := range b.entries {
		b.entries[i].sample = uint32(i)
	}
	// The builder keeps its own stack, as a profile's may be very deep.
	b.pending = []group{{end: uint32(count), location: profile.LocationID(len(p.Locations))}}
	for len(b.pending) > 0 {
		next := b.pending[len(b.pending)-1]
		b.pending = b.pending[:len(b.pending)-1]
		b.grow(next)
	}
	b.finish(len(p.SampleTypes))
	return b.Tree
}

// A builder sorts the samples by their stacks, a location at a time from the root.
type builder struct {
	*Tree
	samples          *profile.Samples
	entries, scratch []entry
	pending          []group

	counts []uint32 // by turn; all zero between groups
	turns  []turn   // those of the current group
	stack  []profile.LocationID
}

// An entry is a sample with its next few turns. Fetching a stack mostly waits
// for memory, so it is done once for several levels.
type entry struct {
	sample uint32
	ahead  [lookAhead]turn
}

const lookAhead = 7

// A turn is where a stack goes on to: a location plus one, or nowhere.
type turn uint32

const nowhere turn = 0

// A group is the entries whose stacks agree up to a branch that is yet to be added.
type group struct {
	start, end    uint32
	depth, parent uint32
	location      profile.LocationID
}

func (b *builder) add(location profile.LocationID, parent, first uint32) (branch uint32) {
	if len(b.parent) == cap(b.parent) { // append would copy a large tree a dozen times
		more := max(len(b.parent), len(b.entries))
		b.location, b.parent, b.first = slices.Grow(b.location, more), slices.Grow(b.parent, more), slices.Grow(b.first, more)
	}
	b.location, b.parent, b.first = append(b.location, location), append(b.parent, parent), append(b.first, first)
	return uint32(len(b.parent) - 1)
}

func (b *builder) grow(g group) {
	branch := b.add(g.location, g.parent, g.start)
	entries := b.entries[g.start:g.end]
	if len(entries) == 1 {
		b.stack = b.samples.Stack(int(entries[0].sample), b.stack)
		for _, location := range slices.Backward(b.stack[:len(b.stack)-int(g.depth)]) {
			branch = b.add(location, branch, g.start)
		}
		b.leaf[g.start] = branch
		return
	}

	level := g.depth % lookAhead
	if level == 0 {
		b.fetch(entries, int(g.depth))
	}
	b.sort(entries, level)
	for _, t := range slices.Backward(b.turns) {
		start := g.start + b.counts[t]
		b.counts[t] = 0
		if t != nowhere {
			b.pending = append(b.pending, group{start, g.end, g.depth + 1, branch, profile.LocationID(t - 1)})
			g.end = start
		}
	}
	for i := g.start; i < g.end; i++ {
		b.leaf[i] = branch
	}
}

func (b *builder) fetch(entries []entry, depth int) {
	for i := range entries {
		if stack := b.samples.Stored(int(entries[i].sample)); len(stack.Wide) > 0 {
			fill(&entries[i], stack.Wide[:len(stack.Wide)-depth])
		} else {
			fill(&entries[i], stack.Narrow[:len(stack.Narrow)-depth])
		}
	}
}

func fill[T profile.StackItem](e *entry, rest []T) {
	e.ahead = [lookAhead]turn{}
	for level := range min(lookAhead, len(rest)) {
		e.ahead[level] = turn(rest[len(rest)-1-level]) + 1
	}
}

// sort orders entries by their turn. It lists the turns, with the start of each in counts.
func (b *builder) sort(entries []entry, level uint32) {
	b.turns = b.turns[:0]
	for i := range entries {
		t := entries[i].ahead[level]
		b.counts[t]++
		if b.counts[t] == 1 {
			b.turns = append(b.turns, t)
		}
	}
	if len(b.turns) == 1 {
		b.counts[b.turns[0]] = 0
		return
	}
	slices.Sort(b.turns)
	var end uint32
	for _, t := range b.turns {
		end += b.counts[t]
		b.counts[t] = end
	}
	for i := range slices.Backward(entries) {
		t := entries[i].ahead[level]
		b.counts[t]--
		b.scratch[b.counts[t]] = entries[i]
	}
	copy(entries, b.scratch)
}

func (b *builder) finish(sampleTypes int) {
	b.first = append(b.first, uint32(len(b.entries)))
	b.end = make([]uint32, len(b.parent))
	for branch, parent := range slices.Backward(b.parent) {
		b.end[branch] = max(b.end[branch], uint32(branch)+1)
		b.end[parent] = max(b.end[parent], b.end[branch])
	}

	samples, order := b.samples, make([]uint32, len(b.entries))
	for i, e := range b.entries {
		order[i], b.labels[i] = e.sample, samples.Labels(int(e.sample))
	}
	for sampleType := range sampleTypes {
		b.values = append(b.values, sync.OnceValue(func() []int64 {
			values := make([]int64, len(order))
			for i, sample := range order {
				values[i] = samples.Value(int(sample), sampleType)
			}
			return values
		}))
	}
}
