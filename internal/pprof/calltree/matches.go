package calltree

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/pprof/report"
)

// These bound what a search adds to a picture.
const mostPaths, mostFrames = 50, 1500

// having returns the samples that have any of the chosen nodes. It knows only their sizes.
func (s *Stacks) having(chosen []bool) *Selection {
	part := &Selection{tree: s.tree, kept: newSampleSet(len(s.tree.leaf))}
	for _, c := range s.outermost(chosen) {
		part.kept.put(c.samples, true)
	}
	part.sizes = make([]int64, part.kept.number()+1)
	for rank, i := range part.kept.all() {
		part.sizes[rank+1] = part.sizes[rank] + s.size(span{uint32(i), uint32(i) + 1})
	}
	return part
}

func (g *grower) isMatch(node report.NodeID) bool { return g.Matches != nil && g.Matches[node] }

// leadsToMatch reports whether b is the first match on its path, or has one beyond it.
func (g *grower) leadsToMatch(b *bud) bool { return b.Matched > 0 && !b.isPastMatch }

// addMatches adds the paths from some of the buds to a match. It follows each to
// its end before it starts on another: matches may be spread so thinly that going
// by width would add a million frames before the first.
func (g *grower) addMatches(buds []*bud) {
	byMatched := func(a, b *bud) int { return cmp.Or(cmp.Compare(b.Matched, a.Matched), byWidth(a, b)) }
	buds = slices.DeleteFunc(buds, func(b *bud) bool { return !g.leadsToMatch(b) })
	limit := len(g.flame.Frames) + mostFrames
	for paths := mostPaths; paths > 0 && len(buds) > 0; paths-- {
		slices.SortFunc(buds, byMatched)
		path := buds[:1]
		buds = buds[1:min(len(buds), paths)]
		for len(path) > 0 && len(g.flame.Frames) < limit {
			path = g.add(path[0], g.leadsToMatch)
			slices.SortFunc(path, byMatched)
			buds = append(buds, path[min(1, len(path)):]...)
		}
	}
}
