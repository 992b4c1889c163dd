package watch

import (
	"cmp"
	"math"
	"slices"

	"example.com/hotpath/internal/profile"
)

// A string or a slice grows by being copied into a larger block. That allocation
// is often what starts a collection, which finds the old copy still in use, and
// keeps every further one that is made while it runs. This file discounts them.

// A blockCount counts the large objects of one size.
type blockCount struct {
	size            float64
	allocated, live int64
	liveBytes       float64
}

// measureBlocks returns the count of a sample of a heap profile, if its objects are large.
func measureBlocks(p *profile.Profile) func(sample int) []blockCount {
	const large = 1 << 20 // nearly each of these is sampled

	allocated, live, liveBytes := p.TypeIndex("alloc_objects"), p.TypeIndex("inuse_objects"), p.TypeIndex("inuse_space")
	return func(i int) []blockCount {
		for _, label := range p.LabelSets[p.Samples.Labels(i)] {
			if label.Key == "bytes" && label.Number >= large && min(allocated, live) >= 0 {
				value := func(column int) int64 { return max(0, p.Samples.Value(i, column)) }
				return []blockCount{{float64(label.Number), value(allocated), value(live), float64(value(liveBytes))}}
			}
		}
		return nil
	}
}

// copies is what the readings so far have shown of a line's largest blocks.
type copies struct {
	level, allocated float64 // of the line
	old              float64 // the part of level that is old copies
	largest          float64 // the size of a block in use
	counts           []copyCount
}

// A copyCount is how many of the largest blocks were in use at a collection, and
// the chance that one of them had started it.
type copyCount struct{ blocks, chance float64 }

// outgrown returns the bytes of a that are old copies. Each byte that was allocated
// since the last reading has the given chance of having started the collection.
func (c *copies) outgrown(a amount, chance float64) float64 {
	if allocated := a.level + a.freed; allocated != c.allocated || a.level != c.level {
		c.old = c.findOld(a.blocks, min(1, chance*(allocated-c.allocated)))
		c.level, c.allocated = a.level, allocated
	}
	return c.old
}

func (c *copies) findOld(blocks []blockCount, chance float64) (bytes float64) {
	const mostUnsure = 3 // copies that the sizes do not prove

	below, run := largestRun(blocks)
	if len(run) == 0 {
		return 0
	}
	before := c.largest
	c.largest = run[len(run)-1].size

	// Each value has passed through a size once, so those that did are as many as
	// the values. But one that grows by less than a page stays in a size.
	var live, values int64
	var freedBelow float64
	for _, b := range below {
		freedBelow, values = freedBelow+b.size*float64(b.allocated-b.live), b.allocated
	}
	for _, b := range run {
		live, values = live+b.live, max(values, b.allocated)
	}
	if estimate := c.estimateValues(live, chance); values > live {
		values = max(estimate, live-mostUnsure)
	}

	for _, b := range run {
		// An old copy does not outlive the next collection. And a line that has freed
		// next to nothing has many blocks because it keeps them.
		old := min(b.live, live-values)
		if size := b.liveBytes / float64(b.live); old > 0 && b.size >= before && bytes+float64(old)*size <= 2*freedBelow {
			bytes += float64(old) * size
		}
		live -= b.live
	}
	return bytes
}

// estimateValues returns how many values the line is growing. That is the fewest
// blocks that were lately seen, or one less if the line starts the collections.
func (c *copies) estimateValues(blocks int64, chance float64) int64 {
	const recent, alwaysSampled = 8, 2 << 20

	if c.largest < alwaysSampled {
		c.counts = nil
	}
	c.counts = append(c.counts[max(0, len(c.counts)-recent+1):], copyCount{float64(blocks), chance})
	fewest, mean := math.Inf(1), 0.0
	for _, n := range c.counts {
		fewest, mean = min(fewest, n.blocks), mean+(n.blocks-n.chance)/float64(len(c.counts))
	}
	isAlwaysLine := !slices.ContainsFunc(c.counts, func(n copyCount) bool { return n.chance < 0.98 })
	if isAlwaysLine || mean < fewest-0.4 {
		fewest--
	}
	return max(1, int64(fewest))
}

// largestRun returns the largest size that is in use and those just below it, in
// rising order, and all smaller sizes.
func largestRun(blocks []blockCount) (below, run []blockCount) {
	const mostFactor = 2.1 // by which anything grows

	slices.SortFunc(blocks, func(a, b blockCount) int { return cmp.Compare(a.size, b.size) })
	var sizes []blockCount
	for _, b := range blocks { // each stack has its own
		if n := len(sizes) - 1; n >= 0 && sizes[n].size == b.size {
			sizes[n] = blockCount{
				b.size, sizes[n].allocated + b.allocated, sizes[n].live + b.live, sizes[n].liveBytes + b.liveBytes,
			}
		} else {
			sizes = append(sizes, b)
		}
	}
	end := len(sizes)
	for end > 0 && sizes[end-1].live == 0 {
		end--
	}
	start := max(0, end-1)
	for start > 0 && sizes[start-1].live > 0 && sizes[start].size <= mostFactor*sizes[start-1].size {
		start--
	}
	return sizes[:start], sizes[start:end]
}
