package rules

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/code"
)

func interfaceBoxing() Rule {
	return Rule{
		Name:    "interface-boxing",
		Summary: "A value is copied to the heap to be held in an interface",
		Doc: `An interface holds a pointer. A number, string, slice or struct that goes into one is allocated, unless the compiler
sees that it does not escape. container/heap, container/list, sync.Pool and []any all do this.

	type Stack[T any] struct{ items []T }

With sync.Pool, put in a pointer to the slice and not the slice.`,
		find: func(p *pass) {
			for e := range each[ast.Expr](p) {
				t := p.TypeOf(e)
				if code.Is[*ast.ParenExpr](e) || !p.Types[e].IsValue() || p.IsConstant(e) || !p.needsBox(t) || !code.IsInterface(p.Wanted(e)) || !p.OnHeap(p.Parent(e)) {
					continue
				}
				call, _ := p.Argument(e)
				if p.Calls(call, "fmt.*", "log*", "encoding/*", "reflect.*", "sort.*", "testing.*") || p.IsBuiltin(call, "panic") || code.TypeName(p.Wanted(e)) == "error" {
					continue
				}
				name := p.showType(t, e)
				advice := "Keep the concrete type " + name + p.since("go1.18", e, ", with a type parameter if several types share the code.", ".") +
					" Or put in a pointer to a value that already exists, which shares that value."
				if p.Calls(call, "sync.Pool.Put") {
					advice = "Keep a pointer to the " + name + " in the pool, and put the same pointer back."
				}
				p.report(Match{Node: e, Group: p.Func(e), Claims: []Claim{p.claim(e, allocating("convT").sized(p.Size(t)))},
					Judge: say(p.show(e)+" is copied to the heap, to be held as "+p.showType(p.Wanted(e), e)+".", advice)}, e)
			}
		},
	}
}

// needsBox reports whether a value is more than an interface can hold in its pointer.
func (p *pass) needsBox(t types.Type) bool {
	switch code.Core(t).(type) {
	case *types.Basic, *types.Struct, *types.Array, *types.Slice:
		return p.Size(t) > 1
	}
	return code.IsTypeParam(t)
}
