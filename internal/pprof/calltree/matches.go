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

func (g *flameBuilder) isMatch(node report.NodeID) bool { return g.Matches != nil && g.Matches[node] }

// leadsToMatch reports whether b is the first match on its path, or has one beyond it.
func (g *flameBuilder) leadsToMatch(b *candidate) bool { return b.Matched > 0 && !b.isPastMatch }

// addMatches adds the paths from some of the candidates to a match. It follows each to
// its end before it starts on another: matches may be spread so thinly that going
// by width would add a million frames before the first.
func (g *flameBuilder) addMatches(candidates []*candidate) {
	byMatched := func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.Matched, a.Matched), byWidth(a, b)) }
	candidates = slices.DeleteFunc(candidates, func(b *candidate) bool { return !g.leadsToMatch(b) })
	limit := len(g.flame.Frames) + mostFrames
	for paths := mostPaths; paths > 0 && len(candidates) > 0; paths-- {
		slices.SortFunc(candidates, byMatched)
		path := candidates[:1]
		candidates = candidates[1:min(len(candidates), paths)]
		for len(path) > 0 && len(g.flame.Frames) < limit {
			path = g.add(path[0], g.leadsToMatch)
			slices.SortFunc(path, byMatched)
			candidates = append(candidates, path[min(1, len(path)):]...)
		}
	}
}
