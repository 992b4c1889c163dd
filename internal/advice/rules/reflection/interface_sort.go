package reflection

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/funcname"
)

// InterfaceSort returns the rule interface-sort.
func InterfaceSort() rule.Rule {
	return rule.Rule{
		Name:    "interface-sort",
		Family:  rule.Reflection,
		Fix:     rule.SafeFix,
		Summary: "Sorting goes through an interface or through reflection",
		Doc: `sort.Sort calls through an interface for each comparison and swap, and sort.Slice swaps by reflection. Package slices
(Go 1.21) is compiled for the element type.

	slices.SortFunc(users, func(a, b User) int { return cmp.Compare(a.Age, b.Age) })

Its function returns a number, not a boolean. Equal elements may come in another order, unless the sort is stable. For
large elements, which it passes by value, it may be no faster.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("sort.Sort", "sort.Stable", "sort.Slice", "sort.SliceStable") {
				function := "slices.SortFunc, or slices.Sort for plain values"
				if p.Calls(call, "sort.Stable", "sort.SliceStable") {
					function = "slices.SortStableFunc"
				}
				// What a comparison calls in turn is a matter of its own.
				sorting := rule.Directly("sort.").And(func(s rule.Sample) bool {
					return s.InOwnCode || funcname.HasPrefix(s.Calls[len(s.Calls)-1], "sort.", "internal/reflectlite.", "runtime.typedmemmove", "runtime.memmove", "cmpbody", "runtime.cmpstring")
				})
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(sortWithoutReflection, call),
					Claims: []rule.Claim{p.Claim(call, rule.Either(sorting, rule.Allocating("convT"))).WithCallees()},
					Judge: rule.Say(
						p.ShowCallee(call)+" makes an indirect call for every comparison and every swap.",
						p.Since("go1.21", call, "Use "+function+". Its function returns a number, and equal elements may change places.",
							"Sort less often, or sort plain keys with sort.Ints or sort.Strings. Go 1.21 has a faster sort in package slices.")),
				}, call)
			}
		},
	}
}
