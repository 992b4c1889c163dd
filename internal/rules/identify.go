package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// A Call is what the profiles say of one instruction that calls the allocator.
type Call struct {
	// Callee is the runtime's function. Only a CPU profile has it.
	Callee string
	// Sizes are those of its objects in a heap profile, in rising order.
	Sizes []int64
	// Usual is the size with the most bytes, if it has so many samples that an
	// earlier step of growth would have some too. It is 0 if garbage is not counted.
	Usual int64
}

// A fit is how well an allocator agrees with the sizes of a call.
type fit int

const (
	impossible fit = iota
	possible
	likely // another would hardly make just these sizes
)

// Identify returns, for each call in one compiled copy of a line, the allocators that it can be.
func Identify(allocators []*Allocator, calls []Call) [][]*Allocator {
	found, favourites := make([][]*Allocator, len(calls)), make([][]*Allocator, len(calls))
	for i, call := range calls {
		found[i] = callersOf(allocators, call.Callee)
		if len(call.Sizes) > 0 {
			found[i] = narrow(found[i], func(a *Allocator) bool { return a.fit(call) >= possible })
			favourites[i] = slices.DeleteFunc(slices.Clone(found[i]), func(a *Allocator) bool { return a.fit(call) < likely })
		}
	}
	// isRival reports whether another call than i has only a in a list.
	isRival := func(lists [][]*Allocator, i int, a *Allocator) bool {
		for other, list := range lists {
			if other != i && len(list) == 1 && list[0] == a {
				return true
			}
		}
		return false
	}
	certain := slices.Clone(found)
	for i := range calls {
		found[i] = narrow(found[i], func(a *Allocator) bool {
			return slices.Contains(favourites[i], a) && !isRival(favourites, i, a) && !isRival(certain, i, a)
		})
	}
	for range calls {
		for i := range calls {
			found[i] = narrow(found[i], func(a *Allocator) bool { return !isRival(found, i, a) })
		}
	}
	return found
}

// narrow keeps those that are accepted, or all if none is.
func narrow(list []*Allocator, accepted func(*Allocator) bool) []*Allocator {
	if !slices.ContainsFunc(list, accepted) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), func(a *Allocator) bool { return !accepted(a) })
}

func callersOf(allocators []*Allocator, callee string) []*Allocator {
	name, known := strings.CutPrefix(callee, "runtime.")
	if !known {
		return allocators
	}
	callers := slices.DeleteFunc(slices.Clone(allocators), func(a *Allocator) bool { return !hasPrefix(name, a.entries...) })
	if len(callers) == 0 {
		return []*Allocator{{What: callee, Grows: hasPrefix(name, "growslice"), entries: []string{name}, fit: ofAnySize}}
	}
	return callers
}

func ofAnySize(Call) fit { return possible }

// isRoundedUp reports whether the allocator may hand out size when asked for bytes.
func isRoundedUp(size float64, bytes int64) bool {
	const tinyBlock = 16
	return float64(bytes)*0.98 <= size && size <= float64(bytes)*1.25+tinyBlock
}

// ofSize is for objects that all have one size, which is 0 if it is not known.
func ofSize(bytes int64) func(Call) fit {
	return func(c Call) fit {
		switch {
		case bytes == 0 && len(c.Sizes) == 1:
			return possible
		case bytes > 0 && isRoundedUp(float64(c.Sizes[0]), bytes) && isRoundedUp(float64(c.Sizes[len(c.Sizes)-1]), bytes):
			return likely
		}
		return impossible
	}
}

// ofSteps is for an append. A slice that starts empty and gets one item at a time goes through every
// step of growth: it doubles up to 256 items, and grows by at least a quarter from there.
func (p *pass) ofSteps(call *ast.CallExpr) func(Call) fit {
	const doublesUpTo, stackBuffer, telling = 256, 32, 3
	list, item := p.appendsToItself(call), p.Size(code.Element(p.TypeOf(call)))
	if item == 0 || len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return ofAnySize
	}
	startsEmpty := list != nil && p.madeEmpty(list) != nil
	return func(c Call) fit {
		var steps, longest int
		var isDense bool
		for i := 1; i < len(c.Sizes); i++ {
			ratio, least := float64(c.Sizes[i])/float64(c.Sizes[i-1]), 1.7
			if c.Sizes[i-1] >= doublesUpTo*item {
				least = 1.2
			}
			if steps++; ratio < least || ratio > 2.4 {
				steps = 0
			}
			longest = max(longest, steps)
			isDense = isDense || i >= telling && float64(c.Sizes[i]) < 1.6*float64(c.Sizes[i-telling])
		}
		isFirst := c.Usual <= 3*max(item, stackBuffer)
		hasStepBefore := slices.ContainsFunc(c.Sizes, func(size int64) bool { return c.Usual/3 <= size && size < c.Usual })
		switch {
		case c.Sizes[len(c.Sizes)-1] < item, startsEmpty && (isDense || !isFirst && !hasStepBefore):
			return impossible
		case longest >= telling && !isDense:
			return likely
		}
		return possible
	}
}

// ofTables is for a store in a map, whose tables have a power of two of groups of eight slots.
func (p *pass) ofTables(m *types.Map) func(Call) fit {
	const control, slots, largestInSlot, header = 8, 8, 128, 64
	if code.IsGeneric(m) {
		return ofAnySize
	}
	var fields []*types.Var
	var sizes []int64 // that a store can ask for
	for _, t := range []types.Type{m.Key(), m.Elem()} {
		if p.Size(t) > largestInSlot {
			sizes, t = append(sizes, p.Size(t)), types.NewPointer(t)
		}
		fields = append(fields, types.NewField(token.NoPos, nil, "_", t, false))
	}
	// Releases differ in whether a key lies beside its value, with padding.
	for _, slot := range []int64{p.Size(types.NewStruct(fields, nil)), p.Size(fields[0].Type()) + p.Size(fields[1].Type())} {
		for doublings := range 24 {
			sizes = append(sizes, (control+slots*slot)<<doublings)
		}
	}
	return func(c Call) fit {
		if c.Usual <= header || slices.ContainsFunc(sizes, func(bytes int64) bool { return isRoundedUp(float64(c.Usual), bytes) }) {
			return possible
		}
		return impossible
	}
}
