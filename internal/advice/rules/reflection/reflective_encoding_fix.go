package reflection

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// appendNumber accepts binary.Write of one number to a bytes.Buffer, in the order that the source names.
func appendNumber(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && d.Calls(call, "encoding/binary.Write") && len(call.Args) == 3,
		"only binary.Write of a number is rewritten")
	buffer, order, value := call.Args[0], call.Args[1], call.Args[2]
	d.Require(d.Allows(call, "go1.19"), "appending a number needs Go 1.19")
	d.Require(facts.TypeName(facts.Deref(d.TypeOf(buffer))) == "bytes.Buffer", "%s is no bytes.Buffer", buffer)
	d.Require(!facts.Contains[*ast.CompositeLit](buffer), "the buffer has no name")
	kind := facts.TypeName(d.TypeOf(order))
	d.Require(kind == "encoding/binary.littleEndian" || kind == "encoding/binary.bigEndian", "the order is not known")
	d.Require(d.Effects(buffer, order, value).ChangesNothing(), "a call could change an operand before it is read")
	d.RequireOneWayToPanic(call.Args)
	d.Require(!d.IsDelayed(call), "it is not a plain call")

	bits, unsigned := asUnsigned(d, value)
	code := d.Code(call.Pos(), "%s.Write(%s.AppendUint%d(make([]byte, 0, %d), %s))",
		d.Operand(cmp.Or(facts.AddressOf(buffer), buffer)), d.Operand(order), bits, bits/8, unsigned)
	d.Summary = "append the number to the buffer"
	if assign, ok := d.Parent(call).(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
		d.Splice(assign.Pos(), assign.Pos(), "_, ")
	} else {
		d.Require(facts.Is[*ast.ExprStmt](d.Parent(call)), "its error is a part of an expression")
	}
	d.Replace(call, code)
}

// asUnsigned spells the bits of a number that has two bytes or more on every platform.
func asUnsigned(d *edit.Draft, e ast.Expr) (bits int64, code string) {
	t := d.TypeOf(e)
	basic, ok := t.Underlying().(*types.Basic)
	d.Require(ok, "%s is no number", e)
	isShiftedConstant := func(shift *ast.BinaryExpr) bool {
		return (shift.Op == token.SHL || shift.Op == token.SHR) && d.IsConstant(shift.X) && !d.IsConstant(shift)
	}
	d.Require(!facts.Has(e, isShiftedConstant), "a shifted constant would take its type from the conversion")
	bits = 8 * d.Size(t)
	switch kind := basic.Kind(); {
	case kind == types.Uint16, kind == types.Uint32, kind == types.Uint64:
		if t == basic {
			return bits, d.Text(e)
		}
	case kind == types.Int16, kind == types.Int32, kind == types.Int64:
		d.Require(!d.IsConstant(e), "a constant may be negative")
	case t == basic && basic.Info()&types.IsFloat != 0:
		return bits, d.Code(e.Pos(), fmt.Sprintf("math.Float%dbits(%%s)", bits), e)
	default:
		d.Refuse("%s is no number of two bytes or more", e)
	}
	return bits, d.Code(e.Pos(), fmt.Sprintf("uint%d(%%s)", bits), e)
}
