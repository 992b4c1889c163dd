package alloc

import (
	"go/ast"
	"go/types"
	"iter"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// A newStruct is an expression that gives a pointer to a struct that it makes.
type newStruct struct {
	pointer ast.Expr
	made    ast.Node // where the compiler allocates it
	of      types.Type
}

func newStructs(p *rule.Pass) iter.Seq[newStruct] {
	return func(yield func(newStruct) bool) {
		for e := range rule.Each[ast.Expr](p) {
			s := newStruct{pointer: e}
			switch v := p.Local(facts.AddressOf(e)); {
			case v != nil && p.Name(v) != nil:
				s.made = p.Name(v)
			case facts.Is[*ast.CompositeLit](facts.AddressOf(e)), facts.Is[*ast.CallExpr](e) && p.IsBuiltin(e, "new"):
				s.made = e
			}
			if s.made == nil {
				continue
			}
			if s.of = facts.Deref(p.TypeOf(e)); facts.Is[*types.Struct](facts.Core(s.of)) && !p.RunsOnce(e) && !yield(s) {
				return
			}
		}
	}
}

// allocation claims the cost of making the struct, but not that of a slice in one of its fields.
func allocation(p *rule.Pass, s newStruct) rule.Claim {
	return p.Claim(s.made, rule.Making().Unless(rule.Directly("runtime.makeslice")).Sized(p.Size(s.of)))
}
