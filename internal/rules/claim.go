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
	// InOwnCode says that the leaf is a line of the user's.
	InOwnCode bool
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
	Parts map[string]Cost
}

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

// ownObjects picks what the line itself puts on the heap. A heap profile lacks
// the runtime's frames, so it does not say which part of the line that was.
func ownObjects(s Sample) bool {
	return s.Kind == OnHeap && (len(s.Calls) == 0 || hasPrefix(s.Calls[0], "runtime.", "internal/runtime/"))
}

// allocating picks the line's own objects, and the time in these functions of the runtime.
func allocating(functions ...string) Test {
	prefixes := make([]string, len(functions))
	for i, name := range functions {
		prefixes[i] = "runtime." + name
	}
	return either(ownObjects, directly(prefixes...))
}

// making picks the allocation of a new object.
func making() Test { return allocating("newobject", "mallocgc", "makeslice", "newarray") }

// sized leaves out the objects that are not of a size, as rounded up by the allocator.
func (t Test) sized(bytes int64) Test {
	const tinyBlock = 16
	return t.and(func(s Sample) bool {
		return s.Kind != OnHeap || bytes == 0 || float64(bytes)*0.98 <= s.ObjectSize && s.ObjectSize <= float64(bytes)*1.25+tinyBlock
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
