package facts

import (
	"go/ast"
	"go/types"
	"slices"
)

// Go runs the calls of a statement from left to right, but may read its variables
// before or after any of them. So a rewrite that turns a read into a call, or a
// call into a read, can change what is read. These functions rule that out.

// IsAlone reports whether nothing that has effects is evaluated beside e in its
// statement. The calls that e is an argument of come after it in any case.
func (p *Program) IsAlone(e ast.Expr) bool {
	var root ast.Node = e
	for ancestor := range p.Ancestors(e) {
		root = ancestor
		if Is[ast.Stmt](ancestor) || Is[ast.Spec](ancestor) {
			break
		}
	}
	alone := true
	ast.Inspect(root, func(n ast.Node) bool {
		switch {
		case n == nil, Is[*ast.FuncLit](n), n != root && Is[ast.Stmt](n):
			return false
		case !Is[*ast.CallExpr](n) && !IsReceive(n), n != e && Within(e, n):
			return true
		case n == e && Is[*ast.CallExpr](e): // the call that is being replaced
			return true
		}
		alone = alone && p.Effects(n).ChangesNothing()
		return false
	})
	return alone
}

// IsSteady reports whether e has the same value wherever in its statement it is evaluated, and cannot panic.
func (p *Program) IsSteady(e ast.Expr) bool { return p.Effects(e).IsInert() && p.IsOutOfReach(e) }

// IsOutOfReach reports whether no call can change the value of e.
func (p *Program) IsOutOfReach(e ast.Expr) bool {
	return p.Effects(e).IsPure() && !Has(e, func(part ast.Expr) bool {
		if call, ok := part.(*ast.CallExpr); ok && p.Target(call) != nil {
			return true // it may read anything
		}
		v := p.Var(part)
		if v == nil || v.IsField() {
			return false
		}
		isValue := !Holds(v.Type(), func(t types.Type) bool {
			return !Is[*types.Basic](t.Underlying()) && !Is[*types.Struct](t.Underlying())
		})
		return !p.IsUnaliased(v) || !isValue && !p.IsBuiltin(p.Parent(part), "len") || p.Map(part) != nil
	})
}

// LeavesAlone reports whether a piece of code surely does not change the value of e, which is pure.
func (p *Program) LeavesAlone(n ast.Node, e ast.Expr) bool {
	if !p.SeemsInvariant(e, n) {
		return false
	}
	if p.IsSteady(e) || p.IsUnaliased(p.Local(e)) {
		return true
	}
	effects, isShared := p.Effects(n), func(place ast.Expr) bool { return !p.IsUnaliased(p.Variable(place)) }
	return !effects.Opaque && !slices.ContainsFunc(effects.Stores, isShared)
}
