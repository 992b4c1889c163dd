package lookup

import (
	"go/ast"
	"go/token"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// SliceScan returns the rule slice-scan.
func SliceScan() rule.Rule {
	return rule.Rule{
		Name:    "slice-scan",
		Family:  rule.Lookup,
		Fix:     rule.ConditionalFix,
		Summary: "The same slice is searched from its start again and again",
		Doc: `A search from the start takes time in proportion to the slice, and inside another loop the two lengths multiply. The
rule knows loops, slices.Contains and slices.Index. It speaks from 5% of the CPU, as it cannot see the length.

	seen := make(map[string]bool, len(names))

Below about ten items the scan is faster than a map. A map must be kept in step with the slice, and has no order.`,
		Find: func(p *rule.Pass) {
			judge := func(list ast.Expr, key string) func(rule.Measured) (rule.Words, bool) {
				advice := "Keep a map by " + key + " beside the slice, or sort it and search by halves. " +
					"Either must follow changes to the slice. Below about ten items, the scan is faster."
				if fixedList(p.Program, list) != nil {
					advice = "The list never changes, so make it a switch, or a map that is built once."
				}
				return rule.SayIf(func(m rule.Measured) bool { return m.CPU >= 0.05 },
					"Each search goes through "+p.Show(list)+" from its start, so its cost grows with the length.", advice)
			}
			for s := range scans(p) {
				isRepeated := s.stops || p.Loop(s.loop) != nil && !p.SeemsInvariant(s.sought, p.Loop(s.loop))
				if p.Slice(s.collection) != nil && isRepeated && !p.IsConstant(s.sought) &&
					isSearchedOften(p, s.collection, s.loop) {
					calls, _ := p.Callers(p.Func(s.loop))
					calls = slices.DeleteFunc(calls, func(call *ast.CallExpr) bool { return !p.IsHot(call) })
					reportScan(p, s, edit.With(indexScan, sliceScan{s, calls}), judge(s.collection, p.Show(s.item)))
				}
			}
			for call := range p.EachCall("slices.Contains", "slices.Index", "slices.ContainsFunc", "slices.IndexFunc") {
				if len(call.Args) != 2 || !isSearchedOften(p, call.Args[0], call) || p.IsConstant(call.Args[1]) {
					continue
				}
				if test, isFunc := p.Resolve(call.Args[1]).(*ast.FuncLit); !isFunc || comparedSides(p, facts.SoleResult(test), token.EQL) != nil {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(indexCall, call),
						Claims: []rule.Claim{p.Claim(call, rule.Directly("slices.")).WithCallees()},
						Judge:  judge(call.Args[0], "what is sought"),
					}, call)
				}
			}
		},
	}
}

// isSearchedOften reports whether a slice outlives one search, so that an index could pay.
func isSearchedOften(p *rule.Pass, list ast.Expr, search ast.Node) bool {
	if isText(facts.Element(p.TypeOf(list))) || p.Var(list) == nil {
		return false
	}
	loop := p.LoopAround(search, 2)
	return p.Local(list) == nil || loop != nil && !facts.DeclaredIn(p.Local(list), loop)
}
