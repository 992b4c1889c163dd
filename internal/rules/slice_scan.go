package rules

import (
	"go/ast"
	"go/token"

	"example.com/hotpath/internal/code"
)

func sliceScan() Rule {
	return Rule{
		Name:    "slice-scan",
		Summary: "The same slice is searched from its start again and again",
		Doc: `A search from the start takes time in proportion to the slice, and inside another loop the two lengths multiply. The
rule knows loops, slices.Contains and slices.Index. It speaks from 5% of the CPU, as it cannot see the length.

	seen := make(map[string]bool, len(names))

Below about ten items the scan is faster than a map. A map must be kept in step with the slice, and has no order.`,
		find: func(p *pass) {
			judge := func(list ast.Expr, key string) func(Measured) (Words, bool) {
				return sayIf(func(m Measured) bool { return m.CPU >= 0.05 },
					"Each search goes through "+p.show(list)+" from its start, so its cost grows with the length.",
					"Keep a map by "+key+" beside the slice, or sort it and search by halves. Either must follow changes to the slice. "+
						"Below about ten items, the scan is faster.")
			}
			for s := range p.scans() {
				if p.Slice(s.collection) != nil && s.stops && !p.IsConstant(s.sought) && p.isSearchedOften(s.collection, s.loop) {
					p.reportScan(s, judge(s.collection, p.show(s.item)))
				}
			}
			for call := range p.calls("slices.Contains", "slices.Index", "slices.ContainsFunc", "slices.IndexFunc") {
				if len(call.Args) != 2 || !p.isSearchedOften(call.Args[0], call) || p.IsConstant(call.Args[1]) {
					continue
				}
				if test, isFunc := p.Resolve(call.Args[1]).(*ast.FuncLit); !isFunc || p.comparedSides(code.SoleResult(test), token.EQL) != nil {
					p.report(Match{Node: call, Claims: []Claim{p.claim(call, directly("slices.")).deep()}, Judge: judge(call.Args[0], "what is sought")}, call)
				}
			}
		},
	}
}

// isSearchedOften reports whether a slice outlives one search, so that an index could pay.
func (p *pass) isSearchedOften(list ast.Expr, search ast.Node) bool {
	if isText(code.Element(p.TypeOf(list))) || p.Var(list) == nil {
		return false
	}
	loop := p.loopAround(search, 2)
	return p.Local(list) == nil || loop != nil && !code.DeclaredIn(p.Local(list), loop)
}
