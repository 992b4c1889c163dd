package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// copied returns the x of append([]T(nil), x...) and of slices.Clone(x), or nil.
func copied(p *facts.Program, e ast.Expr) ast.Expr {
	call := facts.AsCall(e)
	if p.Callee(e) != nil && p.Calls(e, "slices.Clone", "bytes.Clone") {
		return call.Args[0]
	}
	if !p.IsBuiltin(e, "append") || !call.Ellipsis.IsValid() {
		return nil
	}
	literal, isLiteral := call.Args[0].(*ast.CompositeLit)
	if from := p.Converted(call.Args[0]); isLiteral && len(literal.Elts) == 0 || from != nil && p.Types[from].IsNil() {
		return call.Args[1]
	}
	return nil
}

// startsWithoutRoom reports whether a slice is made empty or as a copy, and not with a size.
func startsWithoutRoom(d *edit.Draft, made ast.Expr) bool {
	_, args := d.Builtin(made)
	isSized := func(size ast.Expr) bool { return !d.IsZero(size) }
	return d.Slice(made) != nil && (!d.IsBuiltin(made, "make") || !slices.ContainsFunc(args[1:], isSized))
}

// filled spells a slice that starts as made did, in some room that is empty.
func filled(d *edit.Draft, made ast.Expr, room string) string {
	if from := copied(d.Program, made); from != nil {
		return d.Code(made.Pos(), "append(%s, %s...)", room, from)
	}
	return room
}

// reuseAcrossPasses declares a slice before its loop, and empties it in each pass.
func reuseAcrossPasses(d *edit.Draft, made ast.Expr, v *types.Var) {
	loop := d.Loop(made)
	requireOnlyGrown(d, made, v)
	d.Require(hasEnd(d, loop), "the loop may never end, and would hold the largest slice for ever")
	d.Require(facts.Is[ast.Stmt](d.Definition(v)), "it is declared in a group")
	isNamesake := func(name *ast.Ident) bool {
		other := d.Var(name)
		return name.Name == v.Name() && other != v && (other == nil || !other.IsField())
	}
	d.Require(!facts.Has(d.TopLevel(made), isNamesake), "the name %s is used for something else too", v.Name())

	d.Summary = "use one slice for all passes of the loop"
	d.InsertBefore(loop, "var "+v.Name()+" "+d.TypeText(v.Type(), loop.Pos()))
	d.Replace(d.Definition(v), v.Name()+" = "+filled(d, made, v.Name()+"[:0]"))
}

func hasEnd(d *edit.Draft, loop ast.Stmt) bool {
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return !facts.Is[*types.Chan](facts.Core(d.TypeOf(ranged.X))) &&
			!facts.Is[*types.Signature](facts.Core(d.TypeOf(ranged.X)))
	}
	return loop.(*ast.ForStmt).Cond != nil
}

// requireOnlyGrown refuses a slice if any code could tell that it has spare capacity, or is not nil,
// or could hold on to it. It returns its uses.
func requireOnlyGrown(d *edit.Draft, made ast.Expr, v *types.Var) []ast.Expr {
	d.Require(!d.IsCaptured(v), "a closure uses %s", d.Name(v))
	life := newLifetime(d, v, made)
	for _, ref := range d.Refs(v) {
		loop, isRanged := d.Parent(ref).(*ast.RangeStmt)
		switch {
		case isRanged && d.WrittenIn(v, loop):
			d.RefuseAt(ref, "%s grows while a loop reads it", ref)
		case !isResized(d, ref) && !isLookedAt(life, ref):
			d.RefuseAt(ref, "%s is not just appended to and read", ref)
		}
	}
	return d.Refs(v)
}

// isResized reports whether ref is either v of "v = append(v, ...)", "v = v[1:]", "v = v[:len(v)-1]" or their kin.
func isResized(d *edit.Draft, ref ast.Expr) bool {
	assign, ok := d.Stmt(ref).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) > 1 || assign.Tok != token.ASSIGN || d.Var(assign.Lhs[0]) != d.Var(ref) {
		return false
	}
	var operand ast.Expr
	switch value := ast.Unparen(assign.Rhs[0]).(type) {
	case *ast.CallExpr:
		isNested := func(inner *ast.CallExpr) bool {
			return inner != value && !d.IsBuiltin(inner, "len") && d.Mentions(inner, d.Var(ref))
		}
		extends := d.IsBuiltin(value, "append") || len(value.Args) > 0 && extended(d, value.Args[0]) != nil
		if extends && !facts.Has(value, isNested) {
			operand = value.Args[0]
		}
	case *ast.SliceExpr:
		if !value.Slice3 && isWithinLength(d, value.High, value.X) {
			operand = value.X
		}
	}
	return operand != nil && d.Var(operand) == d.Var(ref) && (ref == operand || ref == assign.Lhs[0])
}

// isWithinLength reports whether the end of a cut, which may be nil, is surely not in the spare capacity.
func isWithinLength(d *edit.Draft, end, list ast.Expr) bool {
	if end == nil || d.IsZero(end) {
		return true
	}
	difference, ok := end.(*ast.BinaryExpr)
	if !ok || difference.Op != token.SUB || !d.IsBuiltin(difference.X, "len") {
		return false
	}
	less, isConstant := d.PortableInt(difference.Y)
	return isConstant && less >= 0 && d.Same(facts.AsCall(difference.X).Args[0], list)
}

// isLookedAt reports whether a use takes only the length or the elements, itself or in a function of the program.
func isLookedAt(life lifetime, use ast.Expr) bool {
	if index, ok := life.Parent(use).(*ast.IndexExpr); ok {
		return life.Access(index) != facts.Address
	}
	call, position := life.Argument(use)
	if call == nil || life.Target(call) == nil {
		extends := position == 0 && life.IsBuiltin(call, "append")
		return !extends && !life.IsBuiltin(call, "cap") && life.onlyTouches(use)
	}
	parameter := life.Parameter(call, position)
	if parameter == nil || life.IsDelayed(call) || life.IsCaptured(parameter) || life.MayRecurse(facts.Body(life.Target(call))) {
		return false
	}
	isSlice := facts.Is[*types.Slice](facts.Core(parameter.Type()))
	return isSlice && !slices.ContainsFunc(life.Refs(parameter), func(ref ast.Expr) bool { return !isLookedAt(life, ref) })
}
