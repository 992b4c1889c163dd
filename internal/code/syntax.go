package code

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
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

// Parent returns the node around n, looking past parentheses.
func (p *Program) Parent(n ast.Node) ast.Node {
	for n = p.parents[n]; Is[*ast.ParenExpr](n); {
		n = p.parents[n]
	}
	return n
}

// Ancestors yields the nodes around n, from the inside out.
func (p *Program) Ancestors(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n := p.parents[n]; n != nil && yield(n); {
			n = p.parents[n]
		}
	}
}

// Enclosing returns the innermost N around n, or nil.
func Enclosing[N ast.Node](p *Program, n ast.Node) (none N) {
	for ancestor := range p.Ancestors(n) {
		if found, ok := ancestor.(N); ok {
			return found
		}
	}
	return none
}

// TopLevel returns the package-level declaration that n is or is in.
func (p *Program) TopLevel(n ast.Node) ast.Node {
	for ancestor := range p.Ancestors(n) {
		if !Is[*ast.File](ancestor) {
			n = ancestor
		}
	}
	return n
}

// Func returns the declaration or literal of the function that n is in, or nil.
func (p *Program) Func(n ast.Node) ast.Node {
	for ancestor := range p.Ancestors(n) {
		if Is[*ast.FuncDecl](ancestor) || Is[*ast.FuncLit](ancestor) {
			return ancestor
		}
	}
	return nil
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

// Signature returns the signature of a function's declaration or literal.
func (p *Program) Signature(function ast.Node) *types.Signature {
	if decl, ok := function.(*ast.FuncDecl); ok {
		return p.Defs[decl.Name].Type().(*types.Signature)
	}
	return p.TypeOf(function.(*ast.FuncLit)).(*types.Signature)
}

// Loop returns the innermost loop of n's function that repeats n, or nil.
func (p *Program) Loop(n ast.Node) ast.Stmt {
	for ancestor := range p.Ancestors(n) {
		switch a := ancestor.(type) {
		case *ast.FuncLit:
			return nil
		case *ast.ForStmt:
			if !Within(n, a.Init) {
				return a
			}
		case *ast.RangeStmt:
			if Within(n, a.Body) {
				return a
			}
		}
	}
	return nil
}

// Stmt returns n if it is a statement, or else the innermost one around it, or nil.
func (p *Program) Stmt(n ast.Node) ast.Stmt {
	if s, ok := n.(ast.Stmt); ok {
		return s
	}
	return Enclosing[ast.Stmt](p, n)
}

// Siblings returns the list of statements that s is in, and its index there, or -1.
func (p *Program) Siblings(s ast.Stmt) (list []ast.Stmt, index int) {
	switch parent := p.parents[s].(type) {
	case *ast.BlockStmt:
		list = parent.List
	case *ast.CaseClause:
		list = parent.Body
	case *ast.CommClause:
		list = parent.Body
	}
	for i := range list {
		if list[i] == s {
			return list, i
		}
	}
	return nil, -1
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

// IsConstant reports whether e is a constant.
func (p *Program) IsConstant(e ast.Expr) bool { return p.Types[e].Value != nil }

// Int returns the value of an integer constant.
func (p *Program) Int(e ast.Expr) (int64, bool) {
	if value := p.Types[e].Value; value != nil && constant.ToInt(value).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}

// String returns the value of a string constant.
func (p *Program) String(e ast.Expr) (string, bool) {
	if value := p.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// Same reports whether two expressions are written alike and name the same things.
func (p *Program) Same(a, b ast.Expr) bool {
	a, b = ast.Unparen(a), ast.Unparen(b)
	if types.ExprString(a) != types.ExprString(b) {
		return false
	}
	next, stop := iter.Pull(All[*ast.Ident](b))
	defer stop()
	return !Has(a, func(name *ast.Ident) bool {
		other, ok := next()
		return !ok || p.Object(name) != p.Object(other)
	}) && !Has(a, func(e ast.Expr) bool { return Is[*ast.CompositeLit](e) || Is[*ast.FuncLit](e) }) // ExprString abridges those
}
