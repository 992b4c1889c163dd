package growth

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// sizeField accepts a field to which each pass of a loop adds one element. That is safe in a struct
// which no other code has seen yet. In any other, a second slice may notice that the elements move earlier.
func sizeField(d *edit.Draft, call *ast.CallExpr, loop ast.Stmt) {
	list, s, at := call.Args[0], d.Stmt(call), loop.Pos()
	field, ok := ast.Unparen(list).(*ast.SelectorExpr)
	d.Require(ok && d.Var(list).IsField(), "%s is neither a local variable nor a field", list)
	d.Require(len(call.Args) == 2 && !call.Ellipsis.IsValid(), "the number of elements is not known")
	d.Require(!hasCallOrReceive(list) && isOneStruct(d, field.X, loop), "each pass may add to another slice")
	for _, w := range d.Writes(d.Var(list)) {
		if facts.Within(w.At, loop) && !facts.Within(w.At, s) {
			d.RefuseAt(w.At, "the loop also sets %s", w.At)
		}
	}
	p := passesOf(d, loop)
	d.Require(isExact(d, p, s, loop, d.Size(d.Slice(list).Elem())), "the loop may add fewer elements than it has passes")

	target := d.CopyTo(list, at)
	room := d.Code(at, "make(%s, 0, %s)", d.TypeText(d.TypeOf(list), at), p.count())
	if !isNewAndUnseen(d, field, loop) {
		d.Require(d.Allows(loop, "go1.21"), "slices.Grow needs Go 1.21")
		d.Require(p.isLength, "the count may come from outside")
		requireUnusedBefore(d, call, field)
		d.Provided("no other slice or pointer refers to the elements of %s, and %s is not nil",
			types.ExprString(list), types.ExprString(field.X))
		room = d.Code(at, "slices.Grow(%s, %s)", target, p.count())
	}
	d.InsertBefore(loop, "if "+p.runs()+" {\n"+target+" = "+room+"\n}")
}

// isOneStruct reports whether e is the same struct, or points to it, in all passes of a loop.
func isOneStruct(d *edit.Draft, e ast.Expr, loop ast.Stmt) bool {
	v := d.Local(e)
	if v == nil || !facts.Is[*types.Struct](v.Type().Underlying()) {
		return d.SeemsInvariant(e, loop)
	}
	isReplaced := func(w facts.Write) bool { return w.Access != facts.Update && facts.Within(w.At, loop) }
	return !slices.ContainsFunc(d.Writes(v), isReplaced)
}

// requireUnusedBefore refuses if what a pass runs before its append could see that the field has room
// and is not nil, or is needed to reach the field: it may take a lock, or make the struct.
func requireUnusedBefore(d *edit.Draft, call *ast.CallExpr, field *ast.SelectorExpr) {
	before := facts.Nodes(call.Args[1:])
	statements, index := d.Siblings(d.Stmt(call))
	for _, s := range statements[:index] {
		d.Require(!d.Effects(s).Opaque, "the loop may take a lock before it adds to %s", ast.Expr(field))
		before = append(before, s)
	}
	effects := d.Effects(before...)
	effects.Opaque = false // a value that comes from a call is the usual case, and the condition covers it
	d.Require(!d.MayChange(effects, field), "the loop may change %s before it adds to it", ast.Expr(field))
	reached := d.Reachable(before...)
	for _, ref := range d.Refs(d.Var(field)) {
		isReached := slices.ContainsFunc(reached, func(n ast.Node) bool { return facts.Within(ref, n) })
		if isReached && !d.IsBuiltin(d.Parent(ref), "len") && !facts.Is[*ast.IndexExpr](d.Parent(ref)) {
			d.RefuseAt(ref, "%s is looked at before it is added to", ref)
		}
	}
}

// isNewAndUnseen reports whether x.f is empty when a loop starts, and nothing can look at it before that ends.
func isNewAndUnseen(d *edit.Draft, field *ast.SelectorExpr, loop ast.Stmt) bool {
	owner := d.Local(field.X)
	if owner == nil || d.Definition(owner) == nil || len(d.Selections[field].Index()) > 1 {
		return false
	}
	isOwnPass := d.Loop(d.Definition(owner)) == d.Loop(loop) && d.Func(d.Name(owner)) == d.Func(loop)
	if !isOwnPass || d.IsCaptured(owner) || !startsWithout(d, owner, d.Var(field)) {
		return false
	}
	return !slices.ContainsFunc(d.Refs(owner), func(ref ast.Expr) bool {
		selector, ok := d.Parent(ref).(*ast.SelectorExpr)
		switch {
		case ref.Pos() > loop.End(): // whether a later append moves the elements rests on the room that is left
			return ok && d.Var(selector) == d.Var(field) && d.IsBuiltin(d.Parent(selector), "append", "cap")
		case !ok || d.Var(selector) == nil || len(d.Selections[selector].Index()) > 1:
			return true // a method, or all of the struct
		case d.Var(selector) != d.Var(field):
			return false
		}
		isGrown := d.Stmt(selector) == d.Stmt(field) && (selector == field || d.Access(selector) == facts.Set)
		return !isGrown && !d.IsBuiltin(d.Parent(selector), "len")
	})
}

// startsWithout reports whether a variable is declared with a new struct, in which a field has no elements.
func startsWithout(d *edit.Draft, owner, field *types.Var) bool {
	initial, _ := d.Assigned(d.Name(owner))
	if initial == nil {
		return facts.Is[*types.Struct](owner.Type().Underlying())
	} else if name, args := d.Builtin(initial); name == "new" {
		return d.Types[args[0]].IsType()
	} else if made := facts.AddressOf(initial); made != nil {
		initial = made
	}
	literal, ok := initial.(*ast.CompositeLit)
	return ok && !slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			return true
		}
		value, isLiteral := pair.Value.(*ast.CompositeLit)
		return d.Text(pair.Key) == field.Name() && (!isLiteral || len(value.Elts) > 0)
	})
}
