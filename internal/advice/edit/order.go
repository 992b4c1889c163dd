package edit

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/facts"
)

// RequireCallable refuses unless a call may take the place of an index expression. The compiler
// evaluates a call, and so its arguments, before the operands beside it. Of the index, read is the part that may change.
func (d *Draft) RequireCallable(index *ast.IndexExpr, read ast.Expr) {
	d.RequireSameReads(index, read)
	if s := d.Stmt(index); s != nil && d.Effects(index.Index).MayPanic {
		d.RequireSameFirstPanic(append(d.EvaluatedBeside(s, index), index.Index)...)
	}
}

// IsCall reports whether e is a call, perhaps with its result converted. Go keeps those in their order.
func (d *Draft) IsCall(e ast.Expr) bool {
	if from := d.Converted(e); from != nil {
		return d.Slice(from) == nil && d.IsCall(from)
	}
	name, _ := d.Builtin(e)
	return facts.AsCall(e) != nil && name == ""
}

// RequireSameFirstPanic is for dropping or adding a conversion, which the compiler may make before it reads
// the operands beside it. Calls keep their order. An operand may be nil.
func (d *Draft) RequireSameFirstPanic(operands ...ast.Expr) {
	d.RequireOneWayToPanic(slices.DeleteFunc(operands, func(e ast.Expr) bool { return e == nil || d.IsCall(e) }))
}

// EvaluatedBeside returns the parts of a statement, other than e and what is around it, that could tell when
// e is evaluated.
func (d *Draft) EvaluatedBeside(s ast.Stmt, e ast.Expr) (others []ast.Expr) {
	ast.Inspect(s, func(n ast.Node) bool {
		part, isExpr := n.(ast.Expr)
		switch {
		case n == e, n != s && facts.Is[ast.Stmt](n), facts.Is[*ast.FuncLit](n):
			return false
		case !isExpr, facts.Within(e, n), facts.Is[*ast.KeyValueExpr](n):
			return true
		case facts.Is[*ast.Ident](n):
			if v := d.Var(part); v != nil && !v.IsField() && !d.IsUnaliased(v) && d.Access(part) != facts.Set &&
				!d.IsOwnAddress(part) {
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

// IsOwnAddress reports whether e stands for memory that no call can turn elsewhere: it is an
// unaliased pointer, or the address of a variable or of a field that such a pointer leads to.
func (d *Draft) IsOwnAddress(e ast.Expr) bool {
	place := ast.Unparen(cmp.Or(facts.AddressOf(e), e))
	if place == e && (d.Access(e) != facts.Address || !facts.Is[*types.Struct](facts.Core(d.TypeOf(e)))) {
		return d.IsUnaliased(d.Local(e))
	}
	field, ok := place.(*ast.SelectorExpr)
	isOwnField := ok && d.Selections[field] != nil && len(d.Selections[field].Index()) == 1 &&
		d.IsUnaliased(d.Local(field.X))
	return facts.Is[*ast.Ident](place) || isOwnField
}
