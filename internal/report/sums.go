package report

import (
	"example.com/hotpath/internal/intern"
	"example.com/hotpath/internal/query"
)

// A framer gives the stacks of a view in terms of nodes: Nodes for a call graph,
// and callTree where each path has nodes of its own.
type framer interface {
	Len() int
	Node(NodeID) Node
	Frames(sample int) []Frame
}

// A Cost is what a node weighs by itself, and with all that it calls.
type Cost struct {
	Flat, Cum query.Weight
}

// Shrank reports whether drop_negative leaves out a node with this cost.
func (c Cost) Shrank() bool { return c.Flat.Sum < 0 || c.Flat.Sum == 0 && c.Cum.Sum < 0 }

// Costs returns the cost of each node. A sample counts once for a node, however
// often the node recurs in its stack.
func (n *Nodes) Costs() []Cost { return sumCosts(n.view, n) }

func sumCosts(v *query.View, nodes framer) []Cost {
	costs := make([]Cost, nodes.Len())
	stamps := make([]uint32, nodes.Len()) // the last sample seen, plus one
	for i := range v.Samples.Len() {
		w := v.Weight(i)
		if w == (query.Weight{}) {
			continue
		}
		frames := nodes.Frames(i)
		if len(frames) == 0 {
			continue
		}
		costs[frames[0].Node()].Flat.Add(w)
		stamp := uint32(i) + 1
		for _, frame := range frames {
			if id := frame.Node(); stamps[id] != stamp {
				stamps[id] = stamp
				costs[id].Cum.Add(w)
			}
		}
	}
	return costs
}

// A call is the sum of the samples in which one node calls another.
type call struct {
	caller, callee NodeID
	weight         query.Weight
	inlined        bool // in every sample
	indirect       bool // in some sample, trimmed nodes lie between the two
	stamp          uint32
}

// A role says what part a node plays in sumCalls.
type role uint8

const (
	present     role = 1 << iota // calls lead to and from it, and not past it
	wantCallers                  // its callers are of interest
	wantCallees
)

// sumCalls returns the wanted calls between present nodes. As a graph has far
// more edges than nodes, it is only worth calling once trimming is done.
func sumCalls(v *query.View, nodes framer, roles []role) []call {
	var calls []call
	var index intern.Index
	var depths []int
	_, isTree := nodes.(*callTree)
	for i := range v.Samples.Len() {
		w := v.Weight(i)
		if w == (query.Weight{}) {
			continue
		}
		frames := nodes.Frames(i)
		if len(depths) < len(frames) {
			depths = make([]int, 2*len(frames))
		}
		// Gather the present frames without a branch, which would be a coin toss.
		count, seen := 0, role(0)
		for depth, frame := range frames {
			r := roles[frame.Node()]
			depths[count] = depth
			count += int(r & present)
			seen |= r
		}
		if seen <= present {
			continue
		}
		stamp := uint32(i) + 1
		for k := count - 1; k > 0; k-- {
			outer, inner := depths[k], depths[k-1]
			caller, callee := frames[outer].Node(), frames[inner].Node()
			if roles[callee]&wantCallers|roles[caller]&wantCallees == 0 || caller == callee {
				continue
			}
			id, added := index.Number(intern.Hash(caller).With(uint64(callee)<<32), func(id uint32) bool {
				return calls[id].caller == caller && calls[id].callee == callee
			})
			if added {
				calls = append(calls, call{caller: caller, callee: callee, inlined: true})
			}
			c := &calls[id]
			if c.stamp == stamp {
				continue
			}
			c.stamp = stamp
			c.weight.Add(w)
			c.indirect = c.indirect || outer > inner+1
			c.inlined = c.inlined && frames[inner].Inlined()
			for skipped := inner + 1; isTree && skipped < outer; skipped++ {
				c.inlined = c.inlined && frames[skipped].Inlined()
			}
		}
	}
	return calls
}
