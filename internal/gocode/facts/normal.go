package facts

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Go has several spellings for one thing, and a rule should know them all without listing them.
// These functions give the normal form. See also Definition, which takes "var" for ":=".

// Owner returns the x of x.f, and of (*x).f, which means the same.
func Owner(selector *ast.SelectorExpr) ast.Expr {
	if star, ok := ast.Unparen(selector.X).(*ast.StarExpr); ok {
		return ast.Unparen(star.X)
	}
	return ast.Unparen(selector.X)
}

// A Comparison is "X Op Y", whichever way round it was written.
type Comparison struct {
	X  ast.Expr
	Op token.Token
	Y  ast.Expr
}

// Compared reads a comparison, and puts on the left the side that isSubject accepts.
func Compared(n ast.Node, isSubject func(ast.Expr) bool) (Comparison, bool) {
	e, _ := n.(ast.Expr)
	test, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || test.Op.Precedence() != token.EQL.Precedence() {
		return Comparison{}, false
	}
	x, y := ast.Unparen(test.X), ast.Unparen(test.Y)
	if isSubject(x) {
		return Comparison{x, test.Op, test.Y}, true
	}
	mirrored := map[token.Token]token.Token{
		token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR,
		token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
	}
	return Comparison{y, mirrored[test.Op], test.X}, isSubject(y)
}

// ComparedVar is Compared for a variable.
func (p *names) ComparedVar(n ast.Node, v *types.Var) (Comparison, bool) {
	return Compared(n, func(side ast.Expr) bool { return v != nil && p.Var(side) == v })
}

// IsZero reports whether e is 0 or "" in every build, as a literal or by name.
func (p *values) IsZero(e ast.Expr) bool {
	number, isNumber := p.Int(e)
	text, isText := p.String(e)
	return (isNumber && number == 0 || isText && text == "") && p.IsInlinable(e)
}

// IsInlinable reports whether a constant's value may stand in its place. One from
// another package may not, as that could leave an import and its initialisation out.
func (p *values) IsInlinable(e ast.Expr) bool {
	return p.IsPortable(e) && !Has(e, func(name *ast.Ident) bool {
		return Is[*types.Const](p.Uses[name]) && p.Uses[name].Pkg() != nil && p.Uses[name].Pkg() != p.File(e).Package.Types
	})
}
