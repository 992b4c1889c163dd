package text

import (
	"cmp"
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

// isCall reports whether e is a call, perhaps with its result converted. Go keeps those in their order.
func isCall(d *edit.Draft, e ast.Expr) bool {
	if from := d.Converted(e); from != nil {
		return d.Slice(from) == nil && isCall(d, from)
	}
	name, _ := d.Builtin(e)
	return facts.AsCall(e) != nil && name == ""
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
		d.Require(isSteady(d, p) || !readsLate(d, p) && isCall(d, p.value),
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
	d.RequireOneWayToPanic(append(slices.DeleteFunc(t.operands(), func(e ast.Expr) bool { return isCall(d, e) }), to))
}

// requireSameFirstPanic is for dropping or adding a conversion, which the compiler may make before it reads
// the operands beside it. Calls keep their order. An operand may be nil.
func requireSameFirstPanic(d *edit.Draft, operands ...ast.Expr) {
	d.RequireOneWayToPanic(slices.DeleteFunc(operands, func(e ast.Expr) bool { return e == nil || isCall(d, e) }))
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
	if others := evaluatedBeside(d, head, e); len(others) > 0 && len(operands) > 0 {
		all := slices.Concat(others, operands)
		d.Require(d.Effects(facts.Nodes(all)...).ChangesNothing(),
			"a call in the same statement might see the change of order")
		d.RequireOneWayToPanic(all)
	}
	return s
}

// evaluatedBeside returns the parts of a statement, other than e and what is around it, that could tell when
// e is evaluated.
func evaluatedBeside(d *edit.Draft, s ast.Stmt, e ast.Expr) (others []ast.Expr) {
	ast.Inspect(s, func(n ast.Node) bool {
		part, isExpr := n.(ast.Expr)
		switch {
		case n == e, n != s && facts.Is[ast.Stmt](n), facts.Is[*ast.FuncLit](n):
			return false
		case !isExpr, facts.Within(e, n), facts.Is[*ast.KeyValueExpr](n):
			return true
		case facts.Is[*ast.Ident](n):
			if v := d.Var(part); v != nil && !v.IsField() && !d.IsUnaliased(v) && d.Access(part) != facts.Set &&
				!isOwnAddress(d, part) {
				others = append(others, part)
			}
			return false
		case d.Access(part) != facts.Read, facts.Is[*types.Func](d.Object(part)), facts.AddressOf(part) != nil:
			return true // the store or the call comes after e in any case
		case !d.Types[part].IsType() && !d.IsSteady(part):
			others = append(others, part)
		}
		return false
	})
	return others
}

// isOwnAddress reports whether e stands for memory that no call can turn elsewhere: it is an
// unaliased pointer, or the address of a variable or of a field that such a pointer leads to.
func isOwnAddress(d *edit.Draft, e ast.Expr) bool {
	place := ast.Unparen(cmp.Or(facts.AddressOf(e), e))
	if place == e && (d.Access(e) != facts.Address || !facts.Is[*types.Struct](facts.Core(d.TypeOf(e)))) {
		return d.IsUnaliased(d.Local(e))
	}
	field, ok := place.(*ast.SelectorExpr)
	isOwnField := ok && d.Selections[field] != nil && len(d.Selections[field].Index()) == 1 &&
		d.IsUnaliased(d.Local(field.X))
	return facts.Is[*ast.Ident](place) || isOwnField
}
