package attribute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/allocator"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/profile"
)

// An instruction is a call of the allocator. A heap profile lacks the runtime's
// frames, but has the caller's address, and a CPU profile has both.
type instruction struct {
	line    *Site
	address uint64
	size    int64 // stands in for the address in a profile that has none
}

// instructionAt returns the instruction by which a sample's frame at depth called the runtime, if it did.
func (m Measurement) instructionAt(sample int, stack []*frame, depth, dropped int) (instruction, *profile.Location) {
	switch {
	case depth < 0, m.Resource == finding.Wait:
		return instruction{}, nil
	case depth > 0 && !IsRuntime(stack[depth-1].Name), depth == 0 && m.Resource == finding.CPU:
		return instruction{}, nil
	}
	location := m.locationOf(sample, dropped+depth)
	at := instruction{line: stack[depth].site, address: m.offsetOf(location)}
	if at.address == 0 && m.Resource != finding.CPU {
		at.size = m.objectSize(sample)
	}
	return at, location
}

// locationOf returns the location that has a sample's frame, counted from the leaf as it was recorded.
func (m Measurement) locationOf(sample, frame int) (location *profile.Location) {
	stack := m.Samples.Stored(sample)
	for depth := range stack.Len() {
		location = &m.Locations[stack.At(depth)]
		frame -= max(1, len(location.Lines))
		if frame < 0 {
			break
		}
	}
	return location
}

// offsetOf returns an address that is the same wherever the binary was loaded, or 0.
func (m Measurement) offsetOf(location *profile.Location) uint64 {
	if location.Mapping == profile.NoMapping || location.Address == 0 {
		return location.Address
	}
	mapping := m.Mappings[location.Mapping]
	return location.Address - mapping.Start + mapping.Offset
}

// objectSize returns the bytes of each object in a sample of the heap, or 0.
func (m Measurement) objectSize(sample int) int64 {
	for _, label := range m.LabelSets[m.Samples.Labels(sample)] {
		if label.Key == "bytes" && label.Numeric {
			return label.Number
		}
	}
	return 0
}

// An observation is what the samples of an instruction have in common.
type observation struct {
	copy   string // the calls that the line was inlined through
	callee string
	bytes  map[int64]float64 // by size
	// countsGarbage is false if only the live objects are known.
	countsGarbage bool
}

func (a *Charger) observations(isWanted func(*Site) bool) map[instruction]*observation {
	seen := map[instruction]*observation{}
	for _, r := range a.Runs {
		for _, m := range r.Measurements {
			if m.Resource != finding.CPU && m.Resource != finding.AllocBytes {
				continue
			}
			a.eachStack(m)(func(sample int, value float64, stack []*frame, _, dropped int) {
				depth := ownDepth(stack)
				if depth < 0 || !isWanted(stack[depth].site) {
					return
				}
				at, location := m.instructionAt(sample, stack, depth, dropped)
				if location == nil || m.Resource == finding.CPU && at.address == 0 {
					return
				}
				if seen[at] == nil {
					seen[at] = &observation{copy: m.copyOf(at, location), bytes: map[int64]float64{}}
				}
				s := seen[at]
				if depth > 0 {
					s.callee = stack[depth-1].Name
				}
				if m.Resource == finding.AllocBytes {
					s.countsGarbage = m.Noun() == "allocated bytes"
					s.bytes[m.objectSize(sample)] += value
				}
			})
		}
	}
	return seen
}

// copyOf names a compiled copy of a line. In each, a part of the line has one call.
func (m Measurement) copyOf(at instruction, location *profile.Location) string {
	name := fmt.Append(nil, at.size)
	for _, line := range location.Lines {
		name = fmt.Append(name, " ", m.Functions[line.Function].Name, ":", line.Line)
	}
	return string(name)
}

func (s *observation) call(at instruction) rule.Call {
	const samplingPeriod, enough = 512 << 10, 16
	delete(s.bytes, 0)
	call := rule.Call{Callee: s.callee, Sizes: slices.Sorted(maps.Keys(s.bytes))}
	if len(s.bytes) > 0 && s.countsGarbage && at.address != 0 {
		if usual := Heaviest(s.bytes, cmp.Compare)[0]; s.bytes[usual] >= enough*float64(max(usual, samplingPeriod)) {
			call.Usual = usual
		}
	}
	return call
}

// Identify works out which parts of its line each instruction can be.
func (a *Charger) Identify(byLine map[rule.Span][]*rule.Allocator) {
	on := func(s *Site) []*rule.Allocator {
		return byLine[rule.Span{File: a.Paths[s.File], First: int(s.Line), Last: int(s.Line)}]
	}
	seen := a.observations(func(s *Site) bool { return len(on(s)) > 0 })
	copies := map[string][]instruction{}
	for at, s := range seen {
		copies[s.copy] = append(copies[s.copy], at)
	}
	a.Allocators = map[instruction]makers{}
	for _, list := range copies {
		slices.SortFunc(list, func(a, b instruction) int { return cmp.Compare(a.address, b.address) })
		var calls []rule.Call
		for _, at := range list {
			calls = append(calls, seen[at].call(at))
		}
		all := on(list[0].line)
		for i, candidates := range allocator.Identify(all, calls) {
			a.Allocators[list[i]] = newMakers(candidates, len(all) > 1)
		}
	}
}

// makers are the parts of a line that some objects can come from.
type makers struct {
	candidates []*rule.Allocator
	Maker
}

// A Maker is the part of a line that some objects come from, as a finding names it.
type Maker struct {
	What                     string
	grows, IsUnsure, IsAlone bool
}

func newMakers(candidates []*rule.Allocator, hasOthers bool) makers {
	var names []string
	grows := true
	for _, c := range candidates {
		if !slices.Contains(names, c.What) {
			names = append(names, c.What)
		}
		grows = grows && c.Grows
	}
	return makers{candidates, Maker{strings.Join(names, " or "), grows, len(names) > 1, !hasOthers}}
}

// Memory returns the resource by which a tally's allocations count.
func (t *Tally) Memory() finding.Resource {
	if t.Leading() == finding.AllocObjects {
		return finding.AllocObjects
	}
	return finding.AllocBytes
}

// Grows reports whether most of what a line allocates is for append. Without its source,
// that goes by the time in the allocator.
func (t *Tally) Grows() bool {
	var growing float64
	for _, resource := range []finding.Resource{t.Memory(), finding.CPU} {
		account := &t.Accounts[resource]
		for m, amount := range account.Makers {
			if m.grows {
				growing += amount
			}
		}
		if len(account.Makers) > 0 {
			return growing > (account.Amount-account.Collection)/2
		}
	}
	for c, amount := range t.CPU().Callees {
		if funcname.HasPrefix(c.Name, "runtime.growslice") {
			growing += amount
		}
	}
	return growing > t.CPU().Allocating.Sum()/2
}

// AllocatesElsewhere reports whether a tally has objects from another part of its line than other.
func (t *Tally) AllocatesElsewhere(other *Tally) bool {
	for _, resource := range []finding.Resource{finding.CPU, finding.AllocBytes} {
		for m := range t.Accounts[resource].Makers {
			if !m.IsAlone && other.Accounts[resource].Makers[m] == 0 {
				return true
			}
		}
	}
	return false
}

// IsAppend reports whether a function is one of the standard library's that add text or bytes to a slice.
func IsAppend(function string) bool {
	_, name := funcname.Split(function)
	return strings.HasPrefix(name[strings.LastIndex(name, ".")+1:], "Append") &&
		funcname.HasPrefix(function, "strconv.", "fmt.", "time.", "unicode/", "encoding/", "math/big.", "net/netip.")
}

// growsArgument reports whether the frames below a line are of an Append function that
// grows the line's slice. That is the line's own allocation, and no cost of formatting.
func growsArgument(below []*frame, resource finding.Resource) bool {
	callee := len(below) - 1
	if callee < 0 || below[callee].role != appends {
		return false
	}
	last := slices.IndexFunc(below, func(f *frame) bool { return !IsRuntime(f.Name) })
	inGrowslice := last > 0 && strings.HasPrefix(below[last-1].Name, "runtime.growslice")
	if !inGrowslice && !resource.IsMemory() { // a heap profile lacks the runtime's frames
		return false
	}
	// The other packages also make buffers for themselves, further down.
	hasNoBuffers := funcname.HasPrefix(below[callee].Name, "strconv.", "time.", "unicode/")
	return hasNoBuffers || last == callee || strings.HasPrefix(below[last].Name, "slices.Grow")
}
