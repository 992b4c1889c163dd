package alloc

import (
	"go/ast"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// InterfaceBoxing returns the rule interface-boxing.
func InterfaceBoxing() rule.Rule {
	return rule.Rule{
		Name:    "interface-boxing",
		Family:  rule.Alloc,
		Summary: "A value is copied to the heap to be held in an interface",
		Doc: `An interface holds a pointer. A number, string, slice or struct that goes into one is allocated, unless the compiler
sees that it does not escape. container/heap, container/list, sync.Pool and []any all do this.

	type Stack[T any] struct{ items []T }

With sync.Pool, put in a pointer to the slice and not the slice.`,
		Find: func(p *rule.Pass) {
			for e := range rule.Each[ast.Expr](p) {
				t := p.TypeOf(e)
				if facts.Is[*ast.ParenExpr](e) || !p.Types[e].IsValue() || p.IsConstant(e) || !p.NeedsBox(t) ||
					!facts.IsInterface(p.Wanted(e)) || !p.OnHeap(e) || p.FitsByte(e) {
					continue
				}
				call, _ := p.Argument(e)
				if p.Calls(call, "fmt.*", "log*", "encoding/*", "reflect.*", "sort.*", "testing.*", "text/template.*", "html/template.*") ||
					p.IsBuiltin(call, "panic") || facts.TypeName(p.Wanted(e)) == "error" {
					continue
				}
				name := p.ShowType(t, e)
				advice := "Keep the concrete type " + name +
					p.Since("go1.18", e, ", with a type parameter if several types share the code.", ".") +
					" Or put in a pointer to a value that already exists, which shares that value."
				if p.Calls(call, "sync.Pool.Put") {
					advice = "Keep a pointer to the " + name + " in the pool, and put the same pointer back."
				} else if p.Callee(call) != nil && p.Name(p.Callee(call)) == nil {
					advice = p.ShowCallee(call) + " takes only interfaces. Use a container of your own for " + name +
						", or pass a pointer to a value that already exists, which shares that value."
				}
				p.Report(rule.Match{
					Node: e, Group: p.Func(e), Claims: []rule.Claim{p.Claim(e, rule.Allocating("convT").Sized(p.Size(t)))},
					Judge: rule.Say(p.Show(e)+" is copied to the heap, to be held as "+p.ShowType(p.Wanted(e), e)+".", advice),
				}, e)
			}
		},
	}
}
