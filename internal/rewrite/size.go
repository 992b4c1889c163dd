package rewrite

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"example.com/hotpath/internal/code"
)

// sizeSlice accepts a local slice that starts empty, and that the next loop
// appends to, an element at a time.
//
// A nil stays nil if nothing is added. No other slice or pointer may refer to its
// elements while it grows, as growth used to part them and no longer would.
func sizeSlice(d *draft, n ast.Node) {
	call := n.(*ast.CallExpr)
	list, loop := call.Args[0], d.Loop(call)
	v := d.Local(list)
	d.require(v != nil && d.Name(v) != nil && loop != nil, "%s is not a local variable of the loop's function", list)
	d.require(!slices.ContainsFunc(d.Writes(v), func(w code.Write) bool { return w.Access == code.Address }), "a pointer refers to %s", list)
	d.require(len(call.Args) == 2 && !call.Ellipsis.IsValid(), "the number of elements is not known")
	spelled, isNil := d.emptyAt(v, loop)
	d.requireUnshared(v)
	d.requirePlainExits(loop, v)
	d.Summary = "give the slice its size before the loop"

	earlier := len(d.edits)
	p := d.passesOf(loop)
	isExact := d.isExact(p, d.Stmt(call), loop)
	prelude, room, test := "", p.count(), ""
	if p.mayBeNegative() {
		test = p.runs()
	}
	if !isExact {
		switch most := d.mostElements(mostGuessed, d.Slice(list).Elem()); {
		case p.most >= 0:
			d.require(p.most <= most, "the loop may add far fewer than %d elements", p.most)
		case p.isLength:
			prelude, room = d.atMost(loop, room, most)
		default: // a larger number is often a limit that is never reached
			test += " && " + p.bound + " <= " + strconv.FormatInt(most, 10)
		}
	}
	made := d.write(loop.Pos(), "make(%s, 0, %s)", d.copyTo(spelled, loop.Pos()), room)
	always := d.Parent(d.Stmt(call)) == code.Body(loop) && !slices.ContainsFunc(d.Jumps(loop), func(jump ast.Stmt) bool {
		return jump.Pos() < call.Pos() && code.Is[*ast.BranchStmt](jump)
	})
	if isNil && always {
		test = cmp.Or(test, p.runs())
	}
	siblings, index := d.Siblings(loop)
	isNext := index > 0 && siblings[index-1] == d.definition(v) && len(d.edits) == earlier
	switch {
	case test != "":
		d.insertBefore(loop, "if "+test+" {\n"+prelude+v.Name()+" = "+made+"\n}")
	case isNext:
		d.replace(d.definition(v), prelude+v.Name()+" := "+made)
	default:
		d.insertBefore(loop, prelude+v.Name()+" = "+made)
	}
	if isNil && !always {
		d.insertAfter(loop, d.write(loop.Pos(), "if len(%[1]s) == 0 {\n%[1]s = nil\n}", v.Name()))
	}
	if !isExact && d.canFinish(loop) && len(d.TraceVar(v, nil).Exits) > 0 && !d.WrittenIn(v, code.Stretch(loop.End(), d.Func(loop).End())) {
		// Two appends to the result would otherwise share the room that is left.
		d.insertAfter(loop, d.write(loop.Pos(), "%[1]s = %[1]s[:len(%[1]s):len(%[1]s)]", v.Name()))
	}
}

// emptyAt returns how the type of v is spelled, and whether it is nil, given that it is empty when a loop starts.
func (d *draft) emptyAt(v *types.Var, loop ast.Stmt) (spelled ast.Expr, isNil bool) {
	name := d.Name(v)
	initial, _ := d.Assigned(name)
	switch parent := d.Parent(name).(type) {
	case *ast.Field:
		d.require(v.Kind() == types.ResultVar, "%s may not be empty", name)
		spelled, isNil = parent.Type, true
	case *ast.ValueSpec:
		spelled, isNil = parent.Type, initial == nil
	}
	if function, args := d.Builtin(initial); function == "make" && !slices.ContainsFunc(args[1:], func(e ast.Expr) bool { return d.Text(e) != "0" }) {
		spelled = cmp.Or(spelled, args[0])
	} else if literal, ok := initial.(*ast.CompositeLit); ok && len(literal.Elts) == 0 {
		spelled = cmp.Or(spelled, literal.Type)
	} else {
		d.require(isNil, "%s may not be empty", name)
	}
	d.require(d.Func(loop) == d.Func(name) && (d.Loop(loop) == nil || code.DeclaredIn(v, code.Body(d.Loop(loop)))) && !slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool { return ref.Pos() < code.Body(loop).Pos() }) &&
		!code.Has(d.Func(loop), func(*ast.LabeledStmt) bool { return true }), "%s is used before the loop, or the loop is inside another", name)
	return spelled, isNil
}

// requireUnshared refuses if anything could tell when a slice moves, or how much room it has.
func (d *draft) requireUnshared(v *types.Var) {
	var growing ast.Node = d.Name(v) // up to the end of the last append's outermost loop
	for _, w := range d.Writes(v) {
		if d.IsBuiltin(w.Value, "append") {
			var last ast.Node = d.Stmt(w.At)
			for loop := d.Loop(last); loop != nil && !code.DeclaredIn(v, loop); loop = d.Loop(loop) {
				last = loop
			}
			growing = code.Stretch(v.Pos(), max(growing.End(), last.End()))
		}
	}
	if ref := d.sharingOf(v, growing); ref != nil {
		d.refuseAt(ref, "%s is shared while it grows", ref)
	}
	for _, use := range d.TraceVar(v, nil).Uses {
		call, position := d.Argument(use)
		if d.IsBuiltin(call, "cap") || d.IsBuiltin(call, "append") && position == 0 && (d.Var(use) != v || d.Var(d.Destination(call, 0)) != v) {
			d.refuseAt(use, "the spare room of %s matters", d.Name(v))
		}
	}
}

// sharingOf returns a reference in scope through which other code could get at the elements of a slice, or nil.
func (d *draft) sharingOf(v *types.Var, scope ast.Node) ast.Expr {
	for _, ref := range d.Refs(v) {
		call, position := d.Argument(ref)
		index, isIndex := d.Parent(ref).(*ast.IndexExpr)
		switch assign, isAssign := d.Parent(ref).(*ast.AssignStmt); {
		case !code.Within(ref, scope):
		case !code.DeclaredIn(v, d.Func(ref)):
			return ref
		case d.IsBuiltin(call, "len"), isIndex && d.Access(index) != code.Address:
		case d.IsBuiltin(call, "append") && position == 0 && d.Var(d.Destination(call, 0)) == v:
		case isAssign && len(assign.Lhs) == 1 && d.IsBuiltin(assign.Rhs[0], "append") && d.Var(code.AsCall(assign.Rhs[0]).Args[0]) == v:
		default:
			return ref
		}
	}
	return nil
}
