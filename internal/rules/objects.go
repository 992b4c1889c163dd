package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"example.com/hotpath/internal/code"
)

// A newStruct is an expression that gives a pointer to a struct that it makes.
type newStruct struct {
	pointer ast.Expr
	made    ast.Node // where the compiler allocates it
	of      types.Type
}

func (p *pass) newStructs() iter.Seq[newStruct] {
	return func(yield func(newStruct) bool) {
		for e := range each[ast.Expr](p) {
			s := newStruct{pointer: e}
			if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.AND {
				if v := p.Local(unary.X); v != nil && p.Name(v) != nil {
					s.made = p.Name(v)
				} else if code.Is[*ast.CompositeLit](unary.X) {
					s.made = e
				}
			} else if code.Is[*ast.CallExpr](e) && p.IsBuiltin(e, "new") {
				s.made = e
			}
			if s.made == nil {
				continue
			}
			if s.of = code.Deref(p.TypeOf(e)); code.Is[*types.Struct](code.Core(s.of)) && !p.runsOnce(e) && !yield(s) {
				return
			}
		}
	}
}

// allocation claims the cost of making the struct.
func (p *pass) allocation(s newStruct) Claim { return p.claim(s.made, making().sized(p.Size(s.of))) }
