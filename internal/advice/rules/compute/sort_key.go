package compute

import (
	"go/ast"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// SortKey returns the rule sort-key.
func SortKey() rule.Rule {
	return rule.Rule{
		Name:    "sort-key",
		Family:  rule.Compute,
		Summary: "A sort works out the key of an element again for each comparison",
		Doc: `A sort of a thousand elements compares each about twenty times. The rule knows a comparison that makes
the same call for both of its elements.

	keyed[i] = entry{key: strings.ToLower(u.Name), user: u}

The keys take memory while the sort runs.`,
		Find: func(p *rule.Pass) {
			for call := range sorts(p) {
				if less, ok := call.Args[len(call.Args)-1].(*ast.FuncLit); ok {
					reportKeys(p, less)
				}
			}
			for method := range rule.Each[*ast.FuncDecl](p) {
				isLess := method.Recv != nil && method.Name.Name == "Less" && method.Body != nil
				if isLess && facts.HasMethod(p.Signature(method).Recv().Type(), "Swap") {
					reportKeys(p, method)
				}
			}
		},
	}
}

func reportKeys(p *rule.Pass, less ast.Node) {
	parameters := p.Signature(less).Params()
	if parameters.Len() != 2 {
		return
	}
	isOf := func(call *ast.CallExpr, side int) bool {
		return p.Mentions(call, parameters.At(side)) && !p.Mentions(call, parameters.At(1-side))
	}
	for first := range facts.All[*ast.CallExpr](facts.Body(less)) {
		isGetter := facts.SoleResult(p.Target(first)) != nil && !facts.Contains[*ast.CallExpr](p.Target(first))
		if p.Callee(first) == nil || !isOf(first, 0) || isGetter {
			continue
		}
		for second := range facts.All[*ast.CallExpr](facts.Body(less)) {
			if p.Callee(second) != p.Callee(first) || !isOf(second, 1) {
				continue
			}
			p.Report(rule.Match{
				Node: first, Group: less,
				Claims: []rule.Claim{
					p.Claim(first, p.Into(first)).WithCallees(), p.Claim(second, p.Into(second)).WithCallees(),
				},
				Judge: rule.Say("The sort calls "+p.ShowCallee(first)+" for both elements in every comparison, "+
					"so many times for each.",
					"Work out the key of each element once, before the sort, and compare the keys."),
			}, first, second)
		}
	}
}
