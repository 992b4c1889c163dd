package escape

import (
	"slices"
	"strings"
)

// reasons has a clause for each value of the line.
func (f Finding) reasons() (reasons []string) {
	for _, v := range f.Values {
		reasons = append(reasons, v.String())
	}
	if f.weight() > 0 && !slices.ContainsFunc(f.Values, func(v Value) bool { return v.OnHeap }) {
		reasons = append(reasons,
			"it allocates without escaping: a map, slice or string grows, or a size is known only at run time")
	}
	return reasons
}

func (f Finding) why() string { return strings.Join(f.reasons(), "; ") + "." }

// advice goes by the last step of the first value on the heap.
func (f Finding) advice() string {
	i := slices.IndexFunc(f.Values, func(v Value) bool { return v.OnHeap && len(v.Chain) > 0 })
	if i < 0 {
		if f.weight() > 0 {
			return "Give it its full size at once, or reuse it."
		}
		return ""
	}
	switch last := f.Values[i].Chain[len(f.Values[i].Chain)-1]; {
	case last == "returned":
		return "Return a value instead of a pointer, or let the caller pass in the memory to fill."
	case strings.HasPrefix(last, "too large"), strings.HasPrefix(last, "of a size"):
		return "Reuse the memory between calls."
	case strings.HasPrefix(last, "passed to") && (strings.Contains(last, " as ") || strings.Contains(last, ", a ")):
		return "Call a function that takes the concrete type, or reuse the memory between calls."
	case strings.HasPrefix(last, "passed to"):
		return "See what that function does with it, and pass a copy if it keeps it only rarely."
	}
	return "It outlives the call. Store it by value, or allocate many at once."
}
