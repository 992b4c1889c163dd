package rules

func interfaceSort() Rule {
	return Rule{
		Name:    "interface-sort",
		Summary: "Sorting goes through an interface or through reflection",
		Doc: `sort.Sort calls through an interface for each comparison and swap, and sort.Slice swaps by reflection. Package slices
(Go 1.21) is compiled for the element type.

	slices.SortFunc(users, func(a, b User) int { return cmp.Compare(a.Age, b.Age) })

Its function returns a number, not a boolean. Equal elements may come in another order, unless the sort is stable. For
large elements, which it passes by value, it may be no faster.`,
		find: func(p *pass) {
			for call := range p.calls("sort.Sort", "sort.Stable", "sort.Slice", "sort.SliceStable") {
				function := "slices.SortFunc, or slices.Sort for plain values"
				if p.Calls(call, "sort.Stable", "sort.SliceStable") {
					function = "slices.SortStableFunc"
				}
				// What a comparison calls in turn is a matter of its own.
				sorting := directly("sort.").and(func(s Sample) bool {
					return s.InOwnCode || hasPrefix(s.Calls[len(s.Calls)-1], "sort.", "internal/reflectlite.", "runtime.typedmemmove", "runtime.memmove", "cmpbody", "runtime.cmpstring")
				})
				p.report(Match{Node: call, Claims: []Claim{p.claim(call, either(sorting, allocating("convT"))).deep()}, Judge: say(
					p.calleeName(call)+" makes an indirect call for every comparison and every swap.",
					p.since("go1.21", call, "Use "+function+". Its function returns a number, and equal elements may change places.",
						"Sort less often, or sort plain keys with sort.Ints or sort.Strings. Go 1.21 has a faster sort in package slices."))}, call)
			}
		},
	}
}
