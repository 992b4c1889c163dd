package alloc

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ObjectPerElement returns the rule object-per-element.
func ObjectPerElement() rule.Rule {
	return rule.Rule{
		Name:    "object-per-element",
		Family:  rule.Alloc,
		Fix:     rule.ConditionalFix,
		Summary: "Each element of a collection is a heap object of its own",
		Doc: `A slice of pointers costs an allocation for each element, and the collector must follow every one. A slice of values is
one allocation, and can be reused for the next call. The rule also knows maps, lists and trees.

	nodes := make([]node, n)
	nodes[i] = node{number: i}

A pointer into a slice goes stale when append moves it, so link elements by index or size the slice first. One element
that is kept holds the whole slice in memory.`,
		Find: func(p *rule.Pass) {
			for s := range newStructs(p) {
				trail := p.Trace(s.pointer, nil)
				i := slices.IndexFunc(trail.Stores, func(store ast.Expr) bool {
					return isElement(p, store, s) && !p.File(store).IsTest()
				})
				if i < 0 ||
					p.LoopAround(s.pointer, 3) == nil && p.LoopAround(trail.Stores[i], 3) == nil && !isRecursive(p, s.pointer) {
					continue
				}
				name := p.ShowType(s.of, s.pointer)
				rewrite, claims := edit.With(takeFromBlocks, s), []rule.Claim{allocation(p, s)}
				p.Report(rule.Match{Node: s.pointer, Rewrite: rewrite, Claims: claims, Judge: rule.Say(
					"Each "+name+" is a heap object of its own, and the collector must follow a pointer to every one.",
					"Keep them by value in one []"+name+", or hand out pointers into blocks of them, and reuse that from call to call. "+
						"A pointer goes stale if append moves the slice, and reuse overwrites the last result.")}, s.made, s.pointer)
			}
		},
	}
}

// isElement reports whether a store puts a pointer in a collection, or in a struct of its own type.
func isElement(p *rule.Pass, store ast.Expr, s newStruct) bool {
	if wanted := p.Wanted(store); wanted == nil || facts.IsInterface(wanted) || facts.Is[*ast.SendStmt](p.Parent(store)) {
		return false
	}
	v := p.AssignedTo(store, 0)
	if v == nil {
		return true
	}
	for field := range facts.Core(s.of).(*types.Struct).Fields() {
		if field.Pos() == v.Pos() {
			return true
		}
	}
	return false
}

func isRecursive(p *rule.Pass, n ast.Node) bool {
	calls, _ := p.Callers(p.Func(n))
	return slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return facts.Within(call, p.Func(n)) })
}
