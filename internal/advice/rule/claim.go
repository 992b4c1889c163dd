package rule

import (
	"fmt"
	"slices"

	"example.com/hotpath/internal/gocode/funcname"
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
	// BulkSize is the mean by bytes: many small objects do not hide the few that have the memory.
	BulkSize float64
}

// Measured is the cost of a match's claims, in the benchmark where that is largest.
type Measured struct {
	Cost
	Parts  map[string]Cost
	HasCPU bool // if not, there is no profile of the CPU to go by
}

// Takes reports whether a cost is that share of the CPU or more, or might be.
func (m Measured) Takes(share float64) bool { return m.CPU >= share || !m.HasCPU }

// Largest returns the share of the resource of which it takes most.
func (c Cost) Largest() float64 { return max(c.CPU, c.Bytes, c.Objects, c.Wait) }

// WithCallees returns the claim made Deep.
func (c Claim) WithCallees() Claim { c.Deep = true; return c }

// As returns the claim as a Part.
func (c Claim) As(part string) Claim { c.Part = part; return c }

// Anything picks every sample.
func Anything(Sample) bool { return true }

// Either picks what any of the tests does.
func Either(tests ...Test) Test {
	return func(s Sample) bool { return slices.ContainsFunc(tests, func(t Test) bool { return t(s) }) }
}

// And picks what both tests do.
func (t Test) And(other Test) Test { return func(s Sample) bool { return t(s) && other(s) } }

// Unless leaves out what another test picks.
func (t Test) Unless(other Test) Test { return func(s Sample) bool { return t(s) && !other(s) } }

// OfKind picks the samples of one profile.
func OfKind(kind Kind) Test { return func(s Sample) bool { return s.Kind == kind } }

// Under picks the samples with a frame whose name starts in one of these ways.
func Under(prefixes ...string) Test {
	return func(s Sample) bool {
		return slices.ContainsFunc(s.Calls, func(name string) bool { return funcname.HasPrefix(name, prefixes...) })
	}
}

// Directly is under for the function that the line itself calls.
func Directly(prefixes ...string) Test {
	return func(s Sample) bool { return len(s.Calls) > 0 && funcname.HasPrefix(s.Calls[0], prefixes...) }
}

// ownInstructions picks the time of the line itself.
func ownInstructions(s Sample) bool { return s.Kind == OnCPU && len(s.Calls) == 0 }

// ObjectsOf picks what the claimed code itself puts on the heap by these functions of the runtime.
func ObjectsOf(functions ...string) Test {
	return func(s Sample) bool {
		isOwn := s.Kind == OnHeap && (len(s.Calls) == 0 || funcname.HasPrefix(s.Calls[0], "runtime.", "internal/runtime/"))
		return isOwn && !s.isForeign && (s.Allocator == nil || funcname.HasPrefix(s.Allocator.Entries[0], functions...))
	}
}

// Allocating is objectsOf, with the time in those functions.
func Allocating(functions ...string) Test {
	prefixes := make([]string, len(functions))
	for i, name := range functions {
		prefixes[i] = "runtime." + name
	}
	return Either(ObjectsOf(functions...), Directly(prefixes...).Unless(func(s Sample) bool { return s.isForeign }))
}

// AllocatingIn picks what these functions themselves allocate, and their time in making and copying that.
func AllocatingIn(prefixes ...string) Test {
	return func(s Sample) bool {
		caller := len(s.Calls) - 1
		for caller >= 0 && funcname.HasPrefix(s.Calls[caller], "runtime.", "internal/runtime/") {
			caller--
		}
		allocates := s.Kind == OnHeap || caller >= 0 && caller+1 < len(s.Calls) &&
			funcname.HasPrefix(s.Calls[caller+1], "runtime.makeslice", "runtime.growslice", "runtime.newobject", "runtime.mem")
		return allocates && caller >= 0 && funcname.HasPrefix(s.Calls[caller], prefixes...)
	}
}

// Making picks the allocation of a new object.
func Making() Test {
	return Either(Allocating("newobject", "mallocgc", "makeslice", "newarray"), ObjectsOf("makemap"))
}

// Sized leaves out the objects that are not of a size, as rounded up by the allocator.
func (t Test) Sized(bytes int64) Test {
	return t.And(func(s Sample) bool {
		return s.Kind != OnHeap || bytes == 0 || IsRoundedUp(s.ObjectSize, bytes)
	})
}

// InMap picks the time in the operations of a map.
func InMap() Test {
	return Directly("runtime.map", "runtime.makemap", "internal/runtime/maps.",
		"runtime.rand", "runtime.memhash", "runtime.strhash", "aeshash")
}

// MapGrowing picks the rebuilding of a map that is full.
func MapGrowing() Test {
	return Under("internal/runtime/maps.(*table).rehash", "internal/runtime/maps.(*Map).growToTable",
		"runtime.hashGrow", "runtime.growWork")
}

// Copying picks the line's own time, and that in the runtime's copying.
func Copying() Test {
	return Either(ownInstructions,
		Directly("runtime.memmove", "runtime.duffcopy", "runtime.typedmemmove", "runtime.wbMove"))
}

// InSystemCall picks the time in the kernel, and on the way there.
func InSystemCall() Test {
	return Under("syscall.", "internal/poll.", "internal/runtime/syscall", "internal/syscall/")
}

// Say is the Judge of a rule that any cost bears out.
func Say(why, advice string) func(Measured) (Words, bool) {
	return SayIf(func(Measured) bool { return true }, why, advice)
}

// SayIf is Say for a rule that only some costs bear out.
func SayIf(holds func(Measured) bool, why, advice string) func(Measured) (Words, bool) {
	return func(m Measured) (Words, bool) { return Words{why, advice}, holds(m) }
}

// Percent spells a share for a sentence.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", share*100) }
