package calltree

import (
	"iter"
	"slices"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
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
	sums := make([]Sum, s.nodes)
	for node, c := range s.cums() {
		sums[node] = Sum{Cum: c.Cost, Called: c.ways&1 != 0, Inlined: c.ways&2 != 0}
	}
	t := s.tree
	for rank, i := range s.kept.all() {
		leaf := t.leaf[i]
		frames := s.framesAt(leaf)
		for ; leaf != 0 && len(frames) == 0; frames = s.framesAt(leaf) {
			leaf = t.parent[leaf]
		}
		if leaf != 0 {
			sums[frames[0].Node()].Flat.Add(s.between(rank, rank+1))
		}
	}
	return sums
}

type cum struct {
	Cost
	counted uint32 // up to which branch the cost is complete
	ways    uint32 // 1 if it has been called, and 2 if inlined
}

// cums has no jump that depends on recursion, which cannot be predicted.
func (s *Stacks) cums() []cum {
	cums := make([]cum, s.nodes)
	for branch, cost := range s.live() {
		end := s.tree.end[branch]
		for _, frame := range s.framesAt(branch) {
			c := &cums[frame.Node()]
			isNew := ^((int64(branch) - int64(c.counted)) >> 63) // all ones, or none
			c.Add(Cost{cost.Value & isNew, cost.Before & isNew, cost.Size & isNew, cost.Spread & isNew})
			c.counted, c.ways = max(c.counted, end), c.ways|uint32(isNew)&(1+uint32(frame&1))
		}
	}
	return cums
}

// live yields the branches that have a size, depth first, with their costs.
func (s *Selection) live() iter.Seq2[uint32, Cost] {
	return func(yield func(uint32, Cost) bool) {
		for branch := uint32(1); branch < s.tree.end[0]; {
			if cost := s.cost(s.tree.below(branch)); cost.Size == 0 {
				branch = s.tree.end[branch]
			} else if yield(branch, cost) {
				branch++
			} else {
				return
			}
		}
	}
}

// Through returns the cost of the samples that have any of the chosen nodes.
func (s *Stacks) Through(chosen []bool) (cost Cost) {
	for _, c := range s.outermost(chosen) {
		cost.Add(s.costAt(c))
	}
	return cost
}

// outermost finds, for each sample that has a chosen node, the one nearest its root.
func (s *Stacks) outermost(chosen []bool) []cursor {
	isHit, hits := make([]bool, len(s.marks)), make([]int32, len(s.marks)) // by location
	for id := range isHit {
		for i, frame := range s.framesOf(profile.LocationID(id)) {
			if chosen[frame.Node()] {
				isHit[id], hits[id] = true, int32(i)
			}
		}
	}
	t, branches := s.tree, s.tree.topmost(isHit)
	found := make([]cursor, len(branches))
	for i, branch := range branches {
		samples := t.below(branch)
		found[i] = cursor{branch, hits[t.location[branch]], samples, s.size(samples)}
	}
	return slices.DeleteFunc(found, func(c cursor) bool { return c.size == 0 })
}

// A Call is the sum of the samples in which one node calls another.
type Call struct {
	Caller, Callee report.NodeID
	Cost
	Inlined  bool // in every sample
	Indirect bool // in some sample, absent nodes lie between the two

	counted uint32 // as in a cum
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
	for branch, cost := range s.live() {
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
					c.Add(cost)
					c.counted, c.Inlined, c.Indirect = at.end, c.Inlined && frame.Inlined(), c.Indirect || at.skipped
				}
			}
			at.caller, at.hasCaller, at.skipped = node, true, false
		}
		path = append(path, at)
	}
	return calls
}
