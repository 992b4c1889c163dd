package calltree

import (
	"runtime"
	"slices"
	"sync"

	"example.com/hotpath/internal/profile"
)

// sortByStack orders samples by their locations from the root; a stack comes before those that it
// begins. It also returns how many locations each has in common with the one before it.
func sortByStack(p *profile.Profile) (order, shared []uint32) {
	count := p.Samples.Len()
	all := &sorting{
		samples: &p.Samples, entries: make([]entry, count), scratch: make([]entry, count), shared: make([]uint32, count),
		idle: make(chan *sorter, runtime.GOMAXPROCS(0)),
	}
	for i := range all.entries {
		all.entries[i].sample = uint32(i)
	}
	for range min(cap(all.idle), 1+count/worthSharing) {
		all.idle <- &sorter{sorting: all, counts: make([]uint32, len(p.Locations)+1)}
	}
	all.handOver(group{end: uint32(count)})
	all.busy.Wait()

	order = make([]uint32, count)
	for i := range order {
		order[i] = all.entries[i].sample
	}
	return order, all.shared
}

// A sorting is a radix sort, a location at a time. Groups do not overlap, so they are sorted side by side.
type sorting struct {
	samples          *profile.Samples
	entries, scratch []entry
	shared           []uint32

	idle chan *sorter
	busy sync.WaitGroup
}

// A group is the entries whose stacks agree to a depth.
type group struct{ start, end, depth uint32 }

// worthSharing is the size from which a group is worth a goroutine.
const worthSharing = 4096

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

// handOver gives g to an idle sorter, if there is one.
func (all *sorting) handOver(g group) bool {
	select {
	case s := <-all.idle:
		all.busy.Go(func() {
			s.sort(g)
			all.idle <- s
		})
		return true
	default:
		return false
	}
}

// A sorter is the part of a sorting that is for one goroutine.
type sorter struct {
	*sorting
	pending []group  // in place of recursion, as a stack may be very deep
	counts  []uint32 // by turn; all zero between groups
	turns   []turn   // those of the current group
	stacks  []profile.Stack
}

func (s *sorter) sort(g group) {
	s.split(g)
	for len(s.pending) > 0 {
		last := len(s.pending) - 1
		if oldest := s.pending[0]; last > 0 && oldest.end-oldest.start >= worthSharing && s.handOver(oldest) {
			s.pending = s.pending[1:]
			continue
		}
		g, s.pending = s.pending[last], s.pending[:last]
		s.split(g)
	}
}

// split divides a group by the next location.
func (s *sorter) split(g group) {
	level := g.depth % lookAhead
	if level == 0 {
		s.fetch(s.entries[g.start:g.end], int(g.depth))
	}
	s.distribute(g, level)
	for _, t := range slices.Backward(s.turns) {
		start := g.start + s.counts[t]
		s.counts[t] = 0
		if start > g.start {
			s.shared[start] = g.depth
		}
		if t == nowhere {
			for i := start + 1; i < g.end; i++ {
				s.shared[i] = g.depth
			}
		} else if g.end-start > 1 {
			s.pending = append(s.pending, group{start, g.end, g.depth + 1})
		}
		g.end = start
	}
}

func (s *sorter) fetch(entries []entry, depth int) {
	var numbers [profile.Gathered]uint32
	for entries := range slices.Chunk(entries, len(numbers)) {
		for i := range entries {
			numbers[i] = entries[i].sample
		}
		s.stacks = s.samples.Gather(numbers[:len(entries)], s.stacks)
		for i, stack := range s.stacks {
			if len(stack.Wide) > 0 {
				fill(&entries[i], stack.Wide[:len(stack.Wide)-depth])
			} else {
				fill(&entries[i], stack.Narrow[:len(stack.Narrow)-depth])
			}
		}
	}
}

func fill[T profile.StackItem](e *entry, rest []T) {
	e.ahead = [lookAhead]turn{}
	for level := range min(lookAhead, len(rest)) {
		e.ahead[level] = turn(rest[len(rest)-1-level]) + 1
	}
}

// distribute orders a group by its turns. It lists those, with the start of each in counts.
func (s *sorter) distribute(g group, level uint32) {
	entries, scratch, counts := s.entries[g.start:g.end], s.scratch[g.start:g.end], s.counts
	s.turns = s.turns[:0]
	for i := range entries {
		t := entries[i].ahead[level]
		counts[t]++
		if counts[t] == 1 {
			s.turns = append(s.turns, t)
		}
	}
	if len(s.turns) == 1 {
		counts[s.turns[0]] = 0
		return
	}
	slices.Sort(s.turns)
	var end uint32
	for _, t := range s.turns {
		end += counts[t]
		counts[t] = end
	}
	for i := range slices.Backward(entries) {
		t := entries[i].ahead[level]
		counts[t]--
		scratch[counts[t]] = entries[i]
	}
	copy(entries, scratch)
}
