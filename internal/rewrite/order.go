package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// Go runs the calls of a statement from left to right, but may read its variables
// before or after any of them. So a rewrite that turns a read into a call, or a
// call into a read, can change what is read. These functions rule that out.

// isAlone reports whether nothing that has effects is evaluated beside e in its
// statement. The calls that e is an argument of come after it in any case.
func (d *draft) isAlone(e ast.Expr) bool {
	var root ast.Node = e
	for ancestor := range d.Ancestors(e) {
		if root = ancestor; code.Is[ast.Stmt](ancestor) || code.Is[ast.Spec](ancestor) {
			break
		}
	}
	alone := true
	ast.Inspect(root, func(n ast.Node) bool {
		switch {
		case n == nil || code.Is[*ast.FuncLit](n) || n != root && code.Is[ast.Stmt](n):
			return false
		case !code.Is[*ast.CallExpr](n) && !isReceive(n) || n != e && code.Within(e, n):
			return true
		case n == e && code.Is[*ast.CallExpr](e): // the call that is being replaced
			return true
		}
		alone = alone && d.Effects(n).ChangesNothing()
		return false
	})
	return alone
}

func isReceive(n ast.Node) bool {
	unary, ok := n.(*ast.UnaryExpr)
	return ok && unary.Op == token.ARROW
}

// isSteady reports whether e has the same value wherever in its statement it is evaluated, and cannot panic.
func (d *draft) isSteady(e ast.Expr) bool { return d.Effects(e).IsInert() && d.isOutOfReach(e) }

// isOutOfReach reports whether no call can change the value of e.
func (d *draft) isOutOfReach(e ast.Expr) bool {
	return d.Effects(e).IsPure() && !code.Has(e, func(part ast.Expr) bool {
		if call, ok := part.(*ast.CallExpr); ok && d.Target(call) != nil {
			return true // it may read anything
		}
		v := d.Var(part)
		if v == nil || v.IsField() {
			return false
		}
		isValue := !code.Holds(v.Type(), func(t types.Type) bool {
			return !code.Is[*types.Basic](t.Underlying()) && !code.Is[*types.Struct](t.Underlying())
		})
		return !d.IsSheltered(v) || !isValue && !d.IsBuiltin(d.Parent(part), "len") || d.Map(part) != nil
	})
}

// requireSameReads refuses if moving the evaluation of operands within the statement of e could change them.
func (d *draft) requireSameReads(e ast.Expr, operands ...ast.Expr) {
	d.require(d.isAlone(e) || !slices.ContainsFunc(operands, func(operand ast.Expr) bool { return !d.isSteady(operand) }),
		"a call in the same statement might change what %s reads", e)
}

// leavesAlone reports whether a piece of code surely does not change the value of e, which is pure.
func (d *draft) leavesAlone(n ast.Node, e ast.Expr) bool {
	if !d.SeemsInvariant(e, n) {
		return false
	}
	effects := d.Effects(n)
	return d.isSteady(e) || d.Local(e) != nil && d.IsSheltered(d.Local(e)) || !effects.Opaque &&
		!slices.ContainsFunc(effects.Stores, func(place ast.Expr) bool { return !d.IsSheltered(d.Variable(place)) })
}

func hasGoto(function ast.Node) bool {
	return code.Has(function, func(branch *ast.BranchStmt) bool { return branch.Tok == token.GOTO })
}

func isInt(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Int]) }

func isPlainString(t types.Type) bool {
	return types.Identical(types.Default(t), types.Typ[types.String])
}

// definition returns the statement that declares v and nothing else, or nil.
func (d *draft) definition(v *types.Var) ast.Stmt {
	if v == nil || d.Name(v) == nil || v.Kind() != types.LocalVar {
		return nil
	}
	switch parent := d.Parent(d.Name(v)).(type) {
	case *ast.AssignStmt:
		if _, index := d.Siblings(parent); len(parent.Lhs) == 1 && index >= 0 {
			return parent
		}
	case *ast.ValueSpec:
		if _, index := d.Siblings(d.Stmt(parent)); len(parent.Names) == 1 && len(d.Parent(parent).(*ast.GenDecl).Specs) == 1 && index >= 0 {
			return d.Stmt(parent)
		}
	}
	return nil
}

// hasDefer reports whether a function could go on to return its named results after a panic.
func hasDefer(function ast.Node) bool {
	return code.Has(function, func(*ast.DeferStmt) bool { return true })
}

// requirePlainExits refuses if a loop can end other than at its foot or by a
// return that names all it returns. Code after the loop can then finish off v.
func (d *draft) requirePlainExits(loop ast.Stmt, v *types.Var) {
	isResult := v != nil && v.Kind() == types.ResultVar
	d.require(!isResult || !hasDefer(d.Func(loop)), "a deferred call could let the function return its result half made")
	for _, jump := range d.Jumps(loop) {
		branch, isBranch := jump.(*ast.BranchStmt)
		if isBranch && (branch.Tok == token.GOTO || d.BranchTarget(branch) != loop) || !isBranch && isResult && len(jump.(*ast.ReturnStmt).Results) == 0 {
			d.refuseAt(jump, "the loop is left")
		}
	}
}

// canFinish reports whether the code after a loop can be reached.
func (d *draft) canFinish(loop ast.Stmt) bool {
	endless, ok := loop.(*ast.ForStmt)
	return !ok || endless.Cond != nil || slices.ContainsFunc(d.Jumps(loop), func(jump ast.Stmt) bool { return code.Is[*ast.BranchStmt](jump) && d.Leaves(jump, loop) })
}

func terminates(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	last := block.List[len(block.List)-1]
	return code.Is[*ast.ReturnStmt](last) || code.Is[*ast.BranchStmt](last) && last.(*ast.BranchStmt).Tok != token.GOTO
}
