package report

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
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
	for id, sum := range n.sum(n.view.SampleType) {
		costs[id].Flat.Sum, costs[id].Cum.Sum = sum.flat, sum.cum
	}
	if n.view.Options.Mean {
		for id, sum := range n.sum(0) {
			costs[id].Flat.Count, costs[id].Cum.Count = sum.flat, sum.cum
		}
	}
	return costs
}

type nodeSum struct {
	flat, cum int64
	stamp     int // the last sample that was counted, plus one
}

// A summer adds up one sample type.
type summer struct {
	*Nodes
	sums []nodeSum
	// outermost has for each location its last frame, marked as inlined if other
	// frames were inlined into it.
	outermost []Frame
	inlining  []profile.LocationID // scratch
}

func (n *Nodes) sum(sampleType int) []nodeSum {
	s := summer{Nodes: n, sums: make([]nodeSum, n.Len()), outermost: make([]Frame, len(n.view.Locations))}
	for id := range s.outermost {
		frames := n.At(profile.LocationID(id))
		s.outermost[id] = newFrame(frames[len(frames)-1].Node(), len(frames) > 1)
	}
	for batch := range n.view.Samples.Batches(sampleType) {
		for i, value := range batch.Values {
			if value == 0 {
				continue
			}
			if stack := batch.Stack(i); len(stack.Narrow) > 0 {
				addStack(&s, stack.Narrow, value, batch.First+i+1)
			} else if len(stack.Wide) > 0 {
				addStack(&s, stack.Wide, value, batch.First+i+1)
			}
		}
	}
	return s.sums
}

// addStack is the hottest loop of most reports. Neither recursion nor inlining
// can be predicted, so it deals with both without a branch.
func addStack[T profile.StackItem](s *summer, stack []T, value int64, stamp int) {
	sums, outermost := s.sums, s.outermost
	count := func(f Frame) {
		sum := &sums[f.Node()]
		sum.cum += value & int64((sum.stamp-stamp)>>63) // all ones unless this sample has been counted
		sum.stamp = stamp
	}
	if len(s.inlining) < len(stack) {
		s.inlining = make([]profile.LocationID, 2*len(stack))
	}
	inlining, found := s.inlining, 0
	for _, id := range stack {
		frame := outermost[id]
		count(frame)
		inlining[found] = profile.LocationID(id)
		found += int(frame & 1)
	}
	for _, id := range inlining[:found] {
		frames := s.At(id)
		for _, frame := range frames[:len(frames)-1] {
			count(frame)
		}
	}
	sums[s.frames[s.starts[stack[0]]].Node()].flat += value
}
