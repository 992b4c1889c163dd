package report

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A framer gives the stacks of a view in terms of nodes: Nodes for a call graph,
// and callTree where each path has nodes of its own.
type framer interface {
	Len() int
	Node(NodeID) Node
	Frames(sample int) []Frame
	Costs() []Cost
	calls(roles []role) []call
}

// A Cost is what a node weighs by itself, and with all that it calls.
type Cost struct {
	Flat, Cum query.Weight
}

// Shrank reports whether drop_negative leaves out a node with this cost.
func (c Cost) Shrank() bool { return c.Flat.Sum < 0 || c.Flat.Sum == 0 && c.Cum.Sum < 0 }

// Costs returns the cost of each node. A sample counts once for a node, however
// often the node recurs in its stack.
func (n *Nodes) Costs() []Cost {
	costs := make([]Cost, n.Len())
	sums := n.sum(n.view.SampleType)
	for id := range costs {
		costs[id].Flat.Sum, costs[id].Cum.Sum = sums.flat[id], sums.cum[id].sum
	}
	if n.view.Options.Mean {
		counts := n.sum(0)
		for id := range costs {
			costs[id].Flat.Count, costs[id].Cum.Count = counts.flat[id], counts.cum[id].sum
		}
	}
	return costs
}

// A stampedSum takes each sample once.
type stampedSum struct {
	sum   int64
	stamp int64 // the last sample that was added, plus one
}

// add has no branch, as recursion cannot be predicted.
func (s *stampedSum) add(value, stamp int64) {
	s.sum += value & ((s.stamp - stamp) >> 63)
	s.stamp = stamp
}

// A summer adds up one sample type.
type summer struct {
	*Nodes
	flat      []int64
	cum       []stampedSum
	innermost []Frame              // by location
	inlining  []profile.LocationID // scratch
}

func (n *Nodes) sum(sampleType int) *summer {
	s := &summer{Nodes: n, flat: make([]int64, n.Len()), cum: make([]stampedSum, n.Len()), innermost: make([]Frame, len(n.view.Locations))}
	for id := range s.innermost {
		s.innermost[id] = n.frames[n.starts[id]]
	}
	for batch := range n.view.Samples.Batches(sampleType) {
		for i, value := range batch.Values {
			if value == 0 {
				continue
			}
			if stack := batch.Stack(i); len(stack.Narrow) > 0 {
				addStack(s, stack.Narrow, value, int64(batch.First+i+1))
			} else if len(stack.Wide) > 0 {
				addStack(s, stack.Wide, value, int64(batch.First+i+1))
			}
		}
	}
	return s
}

func addStack[T profile.StackItem](s *summer, stack []T, value, stamp int64) {
	if len(s.inlining) < len(stack) {
		s.inlining = make([]profile.LocationID, 2*len(stack))
	}
	s.flat[s.innermost[stack[0]].Node()] += value
	found := addInnermost(stack, s.innermost, s.cum, s.inlining, value, stamp)
	frames, starts, cum := s.frames, s.starts, s.cum
	for _, id := range s.inlining[:found] {
		for i := starts[id] + 1; ; i++ {
			frame := frames[i]
			cum[frame.Node()].add(value, stamp)
			if !frame.Inlined() {
				break
			}
		}
	}
}

// addInnermost is the hottest loop of most reports. Inlining cannot be predicted
// either, so it sets the locations with further frames aside without a branch.
// Inlined into its caller, it would run out of registers.
//
//go:noinline
func addInnermost[T profile.StackItem](stack []T, innermost []Frame, cum []stampedSum, inlining []profile.LocationID, value, stamp int64) (found int) {
	for _, id := range stack {
		frame := innermost[id]
		inlining[found] = profile.LocationID(id)
		found += int(frame & 1)
		cum[frame.Node()].add(value, stamp)
	}
	return found
}
