package allocator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// Identify returns, for each call in one compiled copy of a line, the allocators that it can be.
func Identify(allocators []*rule.Allocator, calls []rule.Call) [][]*rule.Allocator {
	found, favourites := make([][]*rule.Allocator, len(calls)), make([][]*rule.Allocator, len(calls))
	for i, call := range calls {
		found[i] = callersOf(allocators, call.Callee)
		if len(call.Sizes) > 0 {
			found[i] = narrow(found[i], func(a *rule.Allocator) bool { return a.Fit(call) >= rule.Possible })
			favourites[i] = slices.DeleteFunc(slices.Clone(found[i]), func(a *rule.Allocator) bool {
				return a.Fit(call) < rule.Likely
			})
		}
	}
	// isRival reports whether another call than i has only a in a list.
	isRival := func(lists [][]*rule.Allocator, i int, a *rule.Allocator) bool {
		for other, list := range lists {
			if other != i && len(list) == 1 && list[0] == a {
				return true
			}
		}
		return false
	}
	certain := slices.Clone(found)
	for i := range calls {
		found[i] = narrow(found[i], func(a *rule.Allocator) bool {
			return slices.Contains(favourites[i], a) && !isRival(favourites, i, a) && !isRival(certain, i, a)
		})
	}
	for range calls {
		for i := range calls {
			found[i] = narrow(found[i], func(a *rule.Allocator) bool { return !isRival(found, i, a) })
		}
	}
	return found
}

// narrow keeps those that are accepted, or all if none is.
func narrow(list []*rule.Allocator, accepted func(*rule.Allocator) bool) []*rule.Allocator {
	if !slices.ContainsFunc(list, accepted) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), func(a *rule.Allocator) bool { return !accepted(a) })
}

func callersOf(allocators []*rule.Allocator, callee string) []*rule.Allocator {
	name, known := strings.CutPrefix(callee, "runtime.")
	if !known {
		return allocators
	}
	callers := slices.DeleteFunc(slices.Clone(allocators), func(a *rule.Allocator) bool {
		return !funcname.HasPrefix(name, a.Entries...)
	})
	if len(callers) == 0 {
		return []*rule.Allocator{{What: callee, Grows: funcname.HasPrefix(name, "growslice"), Entries: []string{name}, Fit: ofAnySize}}
	}
	return callers
}

func ofAnySize(rule.Call) rule.Fit { return rule.Possible }

// ofSize is for objects that all have one size, which is 0 if it is not known.
func ofSize(bytes int64) func(rule.Call) rule.Fit {
	return func(c rule.Call) rule.Fit {
		switch {
		case bytes == 0 && len(c.Sizes) == 1:
			return rule.Possible
		case bytes > 0 && rule.IsRoundedUp(float64(c.Sizes[0]), bytes) &&
			rule.IsRoundedUp(float64(c.Sizes[len(c.Sizes)-1]), bytes):
			return rule.Likely
		}
		return rule.Impossible
	}
}

// ofSteps is for an append. A slice that starts empty and gets one item at a time goes through every
// step of growth: it doubles up to 256 items, and grows by at least a quarter from there.
func ofSteps(p *rule.Pass, call *ast.CallExpr) func(rule.Call) rule.Fit {
	const doublesUpTo, stackBuffer, telling = 256, 32, 3
	list, item := p.AppendsToItself(call), p.Size(facts.Element(p.TypeOf(call)))
	if item == 0 || len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return ofAnySize
	}
	startsEmpty := list != nil && p.MadeEmpty(list) != nil
	return func(c rule.Call) rule.Fit {
		var steps, longest int
		var isDense bool
		for i := 1; i < len(c.Sizes); i++ {
			ratio, least := float64(c.Sizes[i])/float64(c.Sizes[i-1]), 1.7
			if c.Sizes[i-1] >= doublesUpTo*item {
				least = 1.2
			}
			steps++
			if ratio < least || ratio > 2.4 {
				steps = 0
			}
			longest = max(longest, steps)
			isDense = isDense || i >= telling && float64(c.Sizes[i]) < 1.6*float64(c.Sizes[i-telling])
		}
		isFirst := c.Usual <= 3*max(item, stackBuffer)
		hasStepBefore := slices.ContainsFunc(c.Sizes, func(size int64) bool { return c.Usual/3 <= size && size < c.Usual })
		switch {
		case c.Sizes[len(c.Sizes)-1] < item, startsEmpty && (isDense || !isFirst && !hasStepBefore):
			return rule.Impossible
		case longest >= telling && !isDense:
			return rule.Likely
		}
		return rule.Possible
	}
}

// ofTables is for a store in a map, whose tables have a power of two of groups of eight slots.
func ofTables(p *rule.Pass, m *types.Map) func(rule.Call) rule.Fit {
	const control, slots, largestInSlot, header = 8, 8, 128, 64
	if facts.IsGeneric(m) {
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
	return func(c rule.Call) rule.Fit {
		if c.Usual <= header ||
			slices.ContainsFunc(sizes, func(bytes int64) bool { return rule.IsRoundedUp(float64(c.Usual), bytes) }) {
			return rule.Possible
		}
		return rule.Impossible
	}
}
