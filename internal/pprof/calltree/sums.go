package calltree

import (
	"slices"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile/intern"
)

// A Sum is what a node costs by itself, and with all that it calls.
type Sum struct {
	Flat, Cum       Cost
	Inlined, Called bool // the ways in which it was entered
}

// Sums returns the sum of each node. A sample counts once for a node, however
// often the node recurs in its stack.
func (s *Stacks) Sums() []Sum {
	t := s.tree
	sums := make([]Sum, s.nodes)
	counted := make([]uint32, s.nodes) // up to which branch each node's cum is complete
	for branch := s.nextLive(1); branch < t.end[0]; branch = s.nextLive(branch + 1) {
		for _, frame := range s.framesAt(branch) {
			if node := frame.Node(); counted[node] <= branch {
				counted[node] = t.end[branch]
				sum := &sums[node]
				sum.Cum.Add(s.cost(t.below(branch)))
				sum.Inlined, sum.Called = sum.Inlined || frame.Inlined(), sum.Called || !frame.Inlined()
			}
		}
		if own := t.at(branch); own.start < own.end && s.size(own) != 0 {
			leaf := branch
			for leaf != 0 && len(s.framesAt(leaf)) == 0 {
				leaf = t.parent[leaf]
			}
			if leaf != 0 {
				sums[s.framesAt(leaf)[0].Node()].Flat.Add(s.cost(own))
			}
		}
	}
	return sums
}

// nextLive returns the first branch from this one on that has a size, or the tree's end.
func (s *Selection) nextLive(branch uint32) uint32 {
	for branch < s.tree.end[0] && s.size(s.tree.below(branch)) == 0 {
		branch = s.tree.end[branch]
	}
	return branch
}

// Through returns the cost of the samples that have any of the chosen nodes.
func (s *Stacks) Through(chosen []bool) (cost Cost) {
	for _, c := range s.outermost(chosen) {
		cost.Add(s.cost(c.samples))
	}
	return cost
}

// outermost finds, for each sample that has a chosen node, the one nearest its root.
func (s *Stacks) outermost(chosen []bool) (found []cursor) {
	const none = -1
	hits := make([]int32, len(s.frames)) // by location
	for id, frames := range s.frames {
		hits[id] = none
		for i, frame := range frames {
			if chosen[frame.Node()] {
				hits[id] = int32(i)
			}
		}
	}
	t := s.tree
	for branch := uint32(1); branch < t.end[0]; {
		hit := hits[t.location[branch]]
		if hit == none {
			branch++
			continue
		}
		if samples := t.below(branch); s.size(samples) != 0 {
			found = append(found, cursor{branch, hit, samples})
		}
		branch = t.end[branch]
	}
	return found
}

// A Call is the sum of the samples in which one node calls another.
type Call struct {
	Caller, Callee report.NodeID
	Cost
	Inlined  bool // in every sample
	Indirect bool // in some sample, absent nodes lie between the two

	counted uint32 // as in Sums
}

// Calls returns the calls between the nodes that are present, passing over the others.
func (s *Stacks) Calls(present []bool) []Call {
	type step struct {
		end                uint32 // of the branch
		caller             report.NodeID
		hasCaller, skipped bool
	}
	var calls []Call
	var index intern.Pairs
	t := s.tree
	path := []step{{end: t.end[0]}}
	for branch := s.nextLive(1); branch < t.end[0]; branch = s.nextLive(branch + 1) {
		for path[len(path)-1].end <= branch {
			path = path[:len(path)-1]
		}
		at := path[len(path)-1]
		at.end = t.end[branch]
		for _, frame := range slices.Backward(s.framesAt(branch)) {
			node := frame.Node()
			if !present[node] {
				at.skipped = true
				continue
			}
			if at.hasCaller && at.caller != node {
				id, added := index.Number(uint32(at.caller), uint32(node))
				if added {
					calls = append(calls, Call{Caller: at.caller, Callee: node, Inlined: true})
				}
				if c := &calls[id]; c.counted <= branch {
					c.Add(s.cost(t.below(branch)))
					c.counted, c.Inlined, c.Indirect = at.end, c.Inlined && frame.Inlined(), c.Indirect || at.skipped
				}
			}
			at.caller, at.hasCaller, at.skipped = node, true, false
		}
		path = append(path, at)
	}
	return calls
}
