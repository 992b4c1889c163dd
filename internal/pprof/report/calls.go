package report

import (
	"slices"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/intern"
	"example.com/hotpath/internal/profile/query"
)

// A call is the sum of the samples in which one node calls another.
type call struct {
	caller, callee NodeID
	weight         query.Weight
	inlined        bool // in every sample
	indirect       bool // in some sample, trimmed nodes lie between the two
	stamp          uint32
}

// note records how the call is made in one sample.
func (c *call) note(callee Frame, skipped bool) {
	c.indirect, c.inlined = c.indirect || skipped, c.inlined && callee.Inlined()
}

// A callTable has one call for each caller and callee.
type callTable struct {
	list  []call
	index intern.Pairs
}

func (t *callTable) find(caller, callee NodeID) uint32 {
	id, added := t.index.Number(uint32(caller), uint32(callee))
	if added {
		t.list = append(t.list, call{caller: caller, callee: callee, inlined: true})
	}
	return id
}

// A role says what part a node plays when calls are summed.
type role uint8

const (
	present     role = 1 << iota // calls lead to and from it, and not past it
	wantCallers                  // its callers are of interest
	wantCallees
)

// A callSummer adds up the wanted calls.
type callSummer struct {
	*Nodes
	roles  []role  // a node's wants may be withdrawn between batches
	wanted []uint8 // by location: 1 if any of its frames wants calls
	hits   []int32 // scratch

	callTable
	weight query.Weight // of the current sample
	stamp  uint32
	height int // of the current location above the root

	// A caller depends only on the frames towards the root, which a callee does not.
	onlyCallers bool
	last        profile.Stack // the last that was added, if onlyCallers
	made        []madeCall    // its calls, from the root
}

type madeCall struct {
	id     uint32
	height int
}

// calls returns the calls between present nodes: those that are wanted or, if none
// is, all. As a graph has far more edges than nodes, trimming must come first.
func (n *Nodes) calls(roles []role) []call {
	if !slices.ContainsFunc(roles, func(r role) bool { return r > present }) {
		return n.allCalls(roles)
	}
	s := n.newCallSummer(roles)
	for batch := range n.view.Samples.Batches(n.view.SampleType) {
		s.addBatch(batch)
	}
	return s.list
}

func (n *Nodes) newCallSummer(roles []role) *callSummer {
	s := &callSummer{Nodes: n, roles: roles, wanted: make([]uint8, len(n.view.Locations))}
	s.onlyCallers = !slices.ContainsFunc(roles, func(r role) bool { return r&wantCallees != 0 })
	for id := range s.wanted {
		for _, frame := range n.At(profile.LocationID(id)) {
			if roles[frame.Node()] > present {
				s.wanted[id] = 1
			}
		}
	}
	return s
}

func (s *callSummer) addBatch(batch *profile.Batch) {
	for i, value := range batch.Values {
		s.weight.Sum = value
		if s.view.Options.Mean {
			s.weight = s.view.Weight(batch.First + i)
		}
		s.stamp++
		if s.weight == (query.Weight{}) {
			continue
		}
		if stack := batch.Stack(i); len(stack.Wide) > 0 {
			addCalls(s, stack.Wide, s.last.Wide)
		} else {
			addCalls(s, stack.Narrow, s.last.Narrow)
		}
		if s.onlyCallers {
			s.last = batch.Stack(i)
		}
	}
}

func addCalls[T profile.StackItem](s *callSummer, stack, last []T) {
	// In the part that it shares with the last stack, it has the same calls.
	shared, kept := sharedRoot(stack, last), 0
	for ; kept < len(s.made) && s.made[kept].height < shared; kept++ {
		c := &s.list[s.made[kept].id]
		c.stamp = s.stamp
		c.weight.Add(s.weight)
	}
	s.made = s.made[:kept]

	if len(s.hits) < len(stack) {
		s.hits = make([]int32, 2*len(stack))
	}
	// Gather the places of interest without a branch, which would be a coin toss.
	wanted, hits, found := s.wanted, s.hits, 0
	for depth, id := range stack[:len(stack)-shared] {
		hits[found] = int32(depth)
		found += int(wanted[id])
	}
	// Start at the root: of a call that recurs, the outermost says if it is inlined.
	for found--; found >= 0; found-- {
		s.height = len(stack) - 1 - int(hits[found])
		addCallsAt(s, stack, int(hits[found]))
	}
}

// sharedRoot returns how many locations two stacks have in common at their roots.
func sharedRoot[T profile.StackItem](a, b []T) (shared int) {
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return shared
}

func addCallsAt[T profile.StackItem](s *callSummer, stack []T, depth int) {
	frames := s.At(profile.LocationID(stack[depth]))
	stillWanted := false
	for i := len(frames); i > 0; i-- {
		frame := frames[i-1]
		role := s.roles[frame.Node()]
		if role <= present {
			continue
		}
		stillWanted = true
		if role&wantCallers != 0 {
			if caller, skipped, ok := callerOf(s, frames[i:], stack[depth+1:]); ok {
				s.add(caller, frame, skipped)
			}
		}
		if role&wantCallees != 0 {
			if callee, skipped, ok := calleeOf(s, frames[:i-1], stack[:depth]); ok && s.roles[callee.Node()]&wantCallers == 0 {
				s.add(frame, callee, skipped)
			}
		}
	}
	if !stillWanted {
		s.wanted[stack[depth]] = 0
	}
}

// callerOf returns the first present frame of frames and then of the locations.
func callerOf[T profile.StackItem](s *callSummer, frames []Frame, locations []T) (caller Frame, skipped, ok bool) {
	for {
		for _, frame := range frames {
			if s.roles[frame.Node()]&present != 0 {
				return frame, skipped, true
			}
			skipped = true
		}
		if len(locations) == 0 {
			return 0, false, false
		}
		frames, locations = s.At(profile.LocationID(locations[0])), locations[1:]
	}
}

// calleeOf is callerOf in the other direction.
func calleeOf[T profile.StackItem](s *callSummer, frames []Frame, locations []T) (callee Frame, skipped, ok bool) {
	for {
		for _, frame := range slices.Backward(frames) {
			if s.roles[frame.Node()]&present != 0 {
				return frame, skipped, true
			}
			skipped = true
		}
		last := len(locations) - 1
		if last < 0 {
			return 0, false, false
		}
		frames, locations = s.At(profile.LocationID(locations[last])), locations[:last]
	}
}

func (s *callSummer) add(caller, callee Frame, skipped bool) {
	if caller.Node() == callee.Node() {
		return
	}
	id := s.find(caller.Node(), callee.Node())
	if c := &s.list[id]; c.stamp != s.stamp {
		c.stamp = s.stamp
		c.weight.Add(s.weight)
		c.note(callee, skipped)
		s.made = append(s.made, madeCall{id, s.height})
	}
}
