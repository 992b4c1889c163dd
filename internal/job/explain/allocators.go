package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/allocator"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/profile"
)

// An instruction is a call of the allocator. A heap profile lacks the runtime's
// frames, but has the caller's address, and a CPU profile has both.
type instruction struct {
	line    *site
	address uint64
	size    int64 // stands in for the address in a profile that has none
}

// instructionAt returns the instruction by which a sample's frame at depth called the runtime, if it did.
func (m measurement) instructionAt(sample int, stack []*frame, depth int) (instruction, *profile.Location) {
	switch {
	case depth < 0 || depth > 0 && !isRuntime(stack[depth-1].Name):
		return instruction{}, nil
	case m.resource == wait, m.resource == cpu && depth == 0:
		return instruction{}, nil
	}
	location := m.locationOf(sample, len(stack)-1-depth)
	at := instruction{line: stack[depth].site, address: m.offsetOf(location)}
	if at.address == 0 && m.resource != cpu {
		at.size = m.objectSize(sample)
	}
	return at, location
}

// locationOf returns the location that has a sample's frame, counted from the root.
func (m measurement) locationOf(sample, frame int) (location *profile.Location) {
	for _, id := range slices.Backward(m.Samples.Stack(sample, nil)) {
		location = &m.Locations[id]
		if frame -= max(1, len(location.Lines)); frame < 0 {
			break
		}
	}
	return location
}

// offsetOf returns an address that is the same wherever the binary was loaded, or 0.
func (m measurement) offsetOf(location *profile.Location) uint64 {
	if location.Mapping == profile.NoMapping || location.Address == 0 {
		return location.Address
	}
	mapping := m.Mappings[location.Mapping]
	return location.Address - mapping.Start + mapping.Offset
}

// objectSize returns the bytes of each object in a sample of the heap, or 0.
func (m measurement) objectSize(sample int) int64 {
	for _, label := range m.LabelSets[m.Samples.Labels(sample)] {
		if label.Key == "bytes" && label.Numeric {
			return label.Number
		}
	}
	return 0
}

// A sighting is what the samples of an instruction have in common.
type sighting struct {
	copy   string // the calls that the line was inlined through
	callee string
	bytes  map[int64]float64 // by size
	// countsGarbage is false if only the live objects are known.
	countsGarbage bool
}

func (a *analysis) sightings(isWanted func(*site) bool) map[instruction]*sighting {
	seen := map[instruction]*sighting{}
	for _, r := range a.runs {
		for _, m := range r.measurements {
			if m.resource != cpu && m.resource != allocBytes {
				continue
			}
			a.eachStack(m)(func(sample int, value float64, stack []*frame, _ int) {
				depth := ownDepth(stack)
				if depth < 0 || !isWanted(stack[depth].site) {
					return
				}
				at, location := m.instructionAt(sample, stack, depth)
				if location == nil || m.resource == cpu && at.address == 0 {
					return
				}
				if seen[at] == nil {
					seen[at] = &sighting{copy: m.copyOf(at, location), bytes: map[int64]float64{}}
				}
				s := seen[at]
				if depth > 0 {
					s.callee = stack[depth-1].Name
				}
				if m.resource == allocBytes {
					s.countsGarbage = m.noun() == "allocated bytes"
					s.bytes[m.objectSize(sample)] += value
				}
			})
		}
	}
	return seen
}

// copyOf names a compiled copy of a line. In each, a part of the line has one call.
func (m measurement) copyOf(at instruction, location *profile.Location) string {
	name := fmt.Append(nil, at.size)
	for _, line := range location.Lines {
		name = fmt.Append(name, " ", m.Functions[line.Function].Name, ":", line.Line)
	}
	return string(name)
}

func (s *sighting) call(at instruction) rule.Call {
	const samplingPeriod, enough = 512 << 10, 16
	delete(s.bytes, 0)
	call := rule.Call{Callee: s.callee, Sizes: slices.Sorted(maps.Keys(s.bytes))}
	if len(s.bytes) > 0 && s.countsGarbage && at.address != 0 {
		if usual := heaviest(s.bytes, cmp.Compare)[0]; s.bytes[usual] >= enough*float64(max(usual, samplingPeriod)) {
			call.Usual = usual
		}
	}
	return call
}

// identify works out which parts of its line each instruction can be.
func (a *analysis) identify(byLine map[rule.Span][]*rule.Allocator) {
	on := func(s *site) []*rule.Allocator {
		return byLine[rule.Span{File: a.paths[s.File], First: int(s.Line), Last: int(s.Line)}]
	}
	seen := a.sightings(func(s *site) bool { return len(on(s)) > 0 })
	copies := map[string][]instruction{}
	for at, s := range seen {
		copies[s.copy] = append(copies[s.copy], at)
	}
	a.allocators = map[instruction]origin{}
	for _, list := range copies {
		slices.SortFunc(list, func(a, b instruction) int { return cmp.Compare(a.address, b.address) })
		var calls []rule.Call
		for _, at := range list {
			calls = append(calls, seen[at].call(at))
		}
		all := on(list[0].line)
		for i, candidates := range allocator.Identify(all, calls) {
			a.allocators[list[i]] = newOrigin(candidates, len(all) > 1)
		}
	}
}

// An origin is the parts of a line that some objects can come from.
type origin struct {
	candidates []*rule.Allocator
	maker
}

// A maker is an origin as a finding names it.
type maker struct {
	what                     string
	grows, isUnsure, isAlone bool
}

func newOrigin(candidates []*rule.Allocator, hasOthers bool) origin {
	var names []string
	grows := true
	for _, c := range candidates {
		if !slices.Contains(names, c.What) {
			names = append(names, c.What)
		}
		grows = grows && c.Grows
	}
	return origin{candidates, maker{strings.Join(names, " or "), grows, len(names) > 1, !hasOthers}}
}

// whatAllocates divides the cost of lines that allocate in several places.
func whatAllocates(s *subject, nouns [resourceCount]string) string {
	const named, realPart = 3, 0.05
	resource := s.memory()
	heap := &s.accounts[resource]
	var parts []string
	var isUnsure, isShared bool
	for _, m := range heaviest(heap.makers, func(a, b maker) int { return strings.Compare(a.what, b.what) }) {
		if share := heap.makers[m] / heap.amount; share >= realPart && len(parts) < named {
			parts = append(parts, percent(share)+" come from "+m.what)
			isUnsure, isShared = isUnsure || m.isUnsure, isShared || !m.isAlone
		}
	}
	if !isShared || heap.amount < worthShowing {
		return ""
	}
	sentence := "Of its " + nouns[resource] + ", " + strings.Join(parts, ", and ") + "."
	if isUnsure {
		sentence += " The profile cannot tell which: put each on a line of its own to find out."
	}
	return sentence
}

// memory returns the resource by which a tally's allocations count.
func (t *tally) memory() resource {
	if t.leading() == allocObjects {
		return allocObjects
	}
	return allocBytes
}

// grows reports whether most of what a line allocates is for append. Without its source,
// that goes by the time in the allocator.
func (t *tally) grows() bool {
	var growing float64
	for _, resource := range []resource{t.memory(), cpu} {
		account := &t.accounts[resource]
		for m, amount := range account.makers {
			if m.grows {
				growing += amount
			}
		}
		if len(account.makers) > 0 {
			return growing > (account.amount-account.collection)/2
		}
	}
	for c, amount := range t.accounts[cpu].callees {
		if hasAnyPrefix(c.name, "runtime.growslice") {
			growing += amount
		}
	}
	return growing > t.accounts[cpu].allocating.sum()/2
}

// allocatesElsewhere reports whether a tally has objects from another part of its line than other.
func (t *tally) allocatesElsewhere(other *tally) bool {
	for _, resource := range []resource{cpu, allocBytes} {
		for m := range t.accounts[resource].makers {
			if !m.isAlone && other.accounts[resource].makers[m] == 0 {
				return true
			}
		}
	}
	return false
}
