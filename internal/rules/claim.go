package rules

import (
	"fmt"
	"slices"
	"strings"
)

// A Claim says which samples on some lines a match explains.
type Claim struct {
	Span
	Test Test
	// Deep also takes the samples of the user's functions that the lines call.
	Deep bool
	// Shared counts the samples, and leaves them to other findings too.
	Shared bool
	// Part names a share of the cost that Judge asks for.
	Part string
}

// A Test picks samples.
type Test func(Sample) bool

// A Sample is what a profile says of the work below a line.
type Sample struct {
	Calls []string // from the function that the line calls, down to the leaf
	Kind  Kind
	// ObjectSize is the bytes of each allocation in a sample of the heap.
	ObjectSize float64
	// Allocator is the part of the line that called the runtime, if that is known.
	Allocator *Allocator
	// InOwnCode says that the leaf is a line of the user's.
	InOwnCode bool

	isForeign bool // the Allocator is not in the code that is claimed
}

// A Kind is the profile that a sample is from.
type Kind int

// The kinds of sample.
const (
	OnCPU Kind = iota
	OnHeap
	Waiting
)

// A Cost has shares, from 0 to 1, of each resource.
type Cost struct {
	CPU, Bytes, Objects, Wait float64
	ObjectSize                float64 // the mean; 0 without samples of the heap
}

// Measured is the cost of a match's claims, in the benchmark where that is largest.
type Measured struct {
	Cost
	Parts  map[string]Cost
	HasCPU bool // if not, there is no profile of the CPU to go by
}

// takes reports whether a cost is that share of the CPU or more, or might be.
func (m Measured) takes(share float64) bool { return m.CPU >= share || !m.HasCPU }

func (c Cost) largest() float64 { return max(c.CPU, c.Bytes, c.Objects, c.Wait) }

func (c Claim) deep() Claim { c.Deep = true; return c }

func (c Claim) as(part string) Claim { c.Part = part; return c }

func anything(Sample) bool { return true }

func either(tests ...Test) Test {
	return func(s Sample) bool { return slices.ContainsFunc(tests, func(t Test) bool { return t(s) }) }
}

func (t Test) and(other Test) Test { return func(s Sample) bool { return t(s) && other(s) } }

func (t Test) unless(other Test) Test { return func(s Sample) bool { return t(s) && !other(s) } }

func ofKind(kind Kind) Test { return func(s Sample) bool { return s.Kind == kind } }

// under picks the samples with a frame whose name starts in one of these ways.
func under(prefixes ...string) Test {
	return func(s Sample) bool {
		return slices.ContainsFunc(s.Calls, func(name string) bool { return hasPrefix(name, prefixes...) })
	}
}

// directly is under for the function that the line itself calls.
func directly(prefixes ...string) Test {
	return func(s Sample) bool { return len(s.Calls) > 0 && hasPrefix(s.Calls[0], prefixes...) }
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ownInstructions picks the time of the line itself.
func ownInstructions(s Sample) bool { return s.Kind == OnCPU && len(s.Calls) == 0 }

// objectsOf picks what the claimed code itself puts on the heap by these functions of the runtime.
func objectsOf(functions ...string) Test {
	return func(s Sample) bool {
		isOwn := s.Kind == OnHeap && (len(s.Calls) == 0 || hasPrefix(s.Calls[0], "runtime.", "internal/runtime/"))
		return isOwn && !s.isForeign && (s.Allocator == nil || hasPrefix(s.Allocator.entries[0], functions...))
	}
}

// allocating is objectsOf, with the time in those functions.
func allocating(functions ...string) Test {
	prefixes := make([]string, len(functions))
	for i, name := range functions {
		prefixes[i] = "runtime." + name
	}
	return either(objectsOf(functions...), directly(prefixes...).unless(func(s Sample) bool { return s.isForeign }))
}

// making picks the allocation of a new object.
func making() Test {
	return either(allocating("newobject", "mallocgc", "makeslice", "newarray"), objectsOf("makemap"))
}

// sized leaves out the objects that are not of a size, as rounded up by the allocator.
func (t Test) sized(bytes int64) Test {
	return t.and(func(s Sample) bool {
		return s.Kind != OnHeap || bytes == 0 || isRoundedUp(s.ObjectSize, bytes)
	})
}

func inMap() Test {
	return directly("runtime.map", "runtime.makemap", "internal/runtime/maps.", "runtime.rand", "runtime.memhash", "runtime.strhash", "aeshash")
}

func mapGrowing() Test {
	return under("internal/runtime/maps.(*table).rehash", "internal/runtime/maps.(*Map).growToTable", "runtime.hashGrow", "runtime.growWork")
}

func copying() Test {
	return either(ownInstructions, directly("runtime.memmove", "runtime.duffcopy", "runtime.typedmemmove", "runtime.wbMove"))
}

func inSystemCall() Test {
	return under("syscall.", "internal/poll.", "internal/runtime/syscall", "internal/syscall/")
}

// say is the Judge of a rule that any cost bears out.
func say(why, advice string) func(Measured) (Words, bool) {
	return sayIf(func(Measured) bool { return true }, why, advice)
}

func sayIf(holds func(Measured) bool, why, advice string) func(Measured) (Words, bool) {
	return func(m Measured) (Words, bool) { return Words{why, advice}, holds(m) }
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", share*100) }
