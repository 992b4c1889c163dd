package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// The old code evaluates all operands, then prints them, and then writes once. The new code takes each
// operand through all three before the next. These conditions see to it that nobody can tell.

// readsLate reports whether printing a piece reads memory that its value only points to.
func readsLate(d *edit.Draft, p piece) bool {
	if p.kind == literal {
		return false
	}
	t := d.TypeOf(p.value)
	return p.isStringer && !isOfTime(t) || d.Slice(p.value) != nil || facts.Is[*types.Array](facts.Core(t))
}

// isSteady reports whether a piece prints the same whenever in its statement it is evaluated, and cannot panic.
func isSteady(d *edit.Draft, p piece) bool {
	return p.kind == literal || !readsLate(d, p) && (d.IsSteady(p.value) || d.IsUnaliased(d.Local(p.value)))
}

// unsteady returns the operands of the other pieces.
func unsteady(d *edit.Draft, t text) (operands []ast.Expr) {
	for _, p := range t.pieces {
		if !isSteady(d, p) {
			operands = append(operands, p.value)
		}
	}
	return operands
}

// requireOwnOrder refuses a piece that a call beside it might change.
func requireOwnOrder(d *edit.Draft, t text) {
	for _, p := range t.pieces {
		d.Require(isSteady(d, p) || !readsLate(d, p) && d.IsCall(p.value),
			"a call in the same statement might change what %s prints", p.value)
	}
}

// requireOrder refuses if it matters whether an operand is printed before the next is evaluated.
func requireOrder(d *edit.Draft, t text) {
	switch operands := unsteady(d, t); {
	case len(operands) < 2:
	case d.Effects(facts.Nodes(operands)...).ChangesNothing():
		d.RequireOneWayToPanic(operands)
	default:
		requireOwnOrder(d, t)
	}
}

// requireOneWayToPanic is for the operands and the sink of a text. Calls come before the sink is evaluated,
// then as now.
func requireOneWayToPanic(d *edit.Draft, t text, to ast.Expr) {
	d.RequireOneWayToPanic(append(slices.DeleteFunc(t.operands(), func(e ast.Expr) bool { return d.IsCall(e) }), to))
}

// statementAround returns the statement of e, and refuses unless some operands in e may be evaluated just before that.
func statementAround(d *edit.Draft, e ast.Expr, operands ...ast.Expr) ast.Stmt {
	head := d.Stmt(e)
	s := head
	switch head := head.(type) {
	case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.SendStmt:
		if outer, ok := d.Parent(head).(*ast.IfStmt); ok {
			s = outer
		}
	case *ast.IfStmt:
		d.Require(head.Init == nil, "its statement has two parts")
	case *ast.DeclStmt:
		d.Require(len(head.Decl.(*ast.GenDecl).Specs) == 1, "it is in a group of declarations")
	default:
		d.Refuse("no statement can be put just before it")
	}
	d.Require(!facts.Has(head, func(test *ast.BinaryExpr) bool {
		return (test.Op == token.LAND || test.Op == token.LOR) && facts.Within(e, test.Y) && d.Stmt(test) == head
	}), "it is not always evaluated")
	if others := d.EvaluatedBeside(head, e); len(others) > 0 && len(operands) > 0 {
		all := slices.Concat(others, operands)
		d.Require(d.Effects(facts.Nodes(all)...).ChangesNothing(),
			"a call in the same statement might see the change of order")
		d.RequireOneWayToPanic(all)
	}
	return s
}
