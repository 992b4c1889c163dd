package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
)

// Is reports whether x holds a T.
func Is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

// All yields the nodes of one kind in the trees, in the order of the source.
func All[N ast.Node](roots ...ast.Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, root := range roots {
			if root == nil {
				continue
			}
			for n := range ast.Preorder(root) {
				if n, ok := n.(N); ok && !yield(n) {
					return
				}
			}
		}
	}
}

// Has reports whether a tree has a node of one kind that is accepted.
func Has[N ast.Node](root ast.Node, accepted func(N) bool) bool {
	for n := range All[N](root) {
		if accepted(n) {
			return true
		}
	}
	return false
}

// Contains reports whether a tree has any node of one kind.
func Contains[N ast.Node](root ast.Node) bool { return Has(root, func(N) bool { return true }) }

// AddressOf returns the x of "&x", or nil.
func AddressOf(n ast.Node) ast.Expr {
	if unary, ok := n.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return unary.X
	}
	return nil
}

// Within reports whether inner is outer or a part of it.
func Within(inner, outer ast.Node) bool {
	return outer != nil && outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// Stretch returns a stand-in for the source between two positions, to test with Within and its kin.
func Stretch(start, end token.Pos) ast.Node { return &ast.BadStmt{From: start, To: end} }

// DeclaredIn reports whether the declaration of an object is a part of n.
func DeclaredIn(object types.Object, n ast.Node) bool {
	return n != nil && n.Pos() <= object.Pos() && object.Pos() < n.End()
}

// Body returns the body of a function or a loop, or nil.
func Body(n ast.Node) *ast.BlockStmt {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Body
	case *ast.FuncLit:
		return n.Body
	case *ast.ForStmt:
		return n.Body
	case *ast.RangeStmt:
		return n.Body
	}
	return nil
}

// Operands returns a, b and c for "a op b op c", and e alone for anything else.
func Operands(e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && binary.Op == op {
		return append(Operands(binary.X, op), Operands(binary.Y, op)...)
	}
	return []ast.Expr{ast.Unparen(e)}
}

// IsBlank reports whether e is missing or "_".
func IsBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

// AsCall returns n without its parentheses if it is a call, or nil.
func AsCall(n ast.Node) *ast.CallExpr {
	e, _ := n.(ast.Expr)
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	return call
}

func indexOf(list []ast.Expr, e ast.Expr) int {
	return slices.IndexFunc(list, func(other ast.Expr) bool { return ast.Unparen(other) == ast.Unparen(e) })
}

// SoleResult returns the x of a function whose body is "return x", or nil.
func SoleResult(function ast.Node) ast.Expr {
	if body := Body(function); body != nil && len(body.List) == 1 {
		if r, ok := body.List[0].(*ast.ReturnStmt); ok && len(r.Results) == 1 {
			return ast.Unparen(r.Results[0])
		}
	}
	return nil
}

// HasGoto reports whether a function has a goto.
func HasGoto(function ast.Node) bool {
	return Has(function, func(branch *ast.BranchStmt) bool { return branch.Tok == token.GOTO })
}

// Terminates reports whether a block ends in a return, a break or a continue.
func Terminates(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	last := block.List[len(block.List)-1]
	if branch, ok := last.(*ast.BranchStmt); ok {
		return branch.Tok != token.GOTO
	}
	return Is[*ast.ReturnStmt](last)
}

// Nodes converts a list of expressions.
func Nodes(list []ast.Expr) (all []ast.Node) {
	for _, e := range list {
		all = append(all, e)
	}
	return all
}

// IsReceive reports whether n is "<-c".
func IsReceive(n ast.Node) bool {
	unary, ok := n.(*ast.UnaryExpr)
	return ok && unary.Op == token.ARROW
}

// IsVariables reports whether a declaration is of variables.
func IsVariables(decl ast.Node) bool {
	group, ok := decl.(*ast.GenDecl)
	return ok && group.Tok == token.VAR
}
