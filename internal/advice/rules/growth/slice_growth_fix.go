package growth

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// sizeSlice gives room to the slice that a loop appends to.
func sizeSlice(d *edit.Draft, call *ast.CallExpr) {
	list, loop := call.Args[0], d.Loop(call)
	d.Require(loop != nil, "the loop is in another function")
	d.Summary = "give the slice its size before the loop"
	switch v, outer := d.Local(list), d.Loop(loop); {
	case v == nil:
		sizeField(d, call, loop)
	case outer != nil && !facts.DeclaredIn(v, facts.Body(outer)):
		countFirst(d, v, outer)
	case len(call.Args) != 2 || call.Ellipsis.IsValid():
		countFirst(d, v, loop)
	case len(appendsIn(d.Program, loop, call)) > 1:
		d.FirstOf(func() { countFirst(d, v, loop) }, func() { sizeLocal(d, call, v, loop) })
	default:
		sizeLocal(d, call, v, loop)
	}
}

// sizeLocal accepts a local slice that starts empty, and that the next loop
// appends to, an element at a time.
//
// A nil stays nil if nothing is added. No other slice or pointer may refer to its
// elements while it grows, as growth used to part them and no longer would.
func sizeLocal(d *edit.Draft, call *ast.CallExpr, v *types.Var, loop ast.Stmt) {
	list := call.Args[0]
	spelled, isNil := requireResizable(d, v, loop)
	p := passesOf(d, loop)
	isExact := isExact(d, p, d.Stmt(call), loop, d.Size(d.Slice(list).Elem()))
	prelude, room, test := "", p.count(), ""
	if p.mayBeNegative() {
		test = p.runs()
	}
	if !isExact {
		requireNoRecursion(d, loop)
		switch most := d.MostElements(mostGuessed, d.Slice(list).Elem()); {
		case p.most >= 0:
			d.Require(p.most <= most, "the loop may add far fewer than %d elements", p.most)
		case p.isLength:
			prelude, room = atMost(d, loop, room, most)
		default: // a larger number is often a limit that is never reached
			test += " && " + p.bound + " <= " + strconv.FormatInt(most, 10)
		}
	}
	made := d.Code(loop.Pos(), "make(%s, 0, %s)", d.CopyTo(spelled, loop.Pos()), room)
	always := d.Parent(d.Stmt(call)) == facts.Body(loop) && !slices.ContainsFunc(d.Jumps(loop), func(jump ast.Stmt) bool {
		return jump.Pos() < call.Pos() && facts.Is[*ast.BranchStmt](jump)
	})
	if isNil && always {
		test = cmp.Or(test, p.runs())
	}
	siblings, index := d.Siblings(loop)
	isNext := index > 0 && siblings[index-1] == d.Definition(v) && !p.isNamed
	switch {
	case test != "":
		d.InsertBefore(loop, "if "+test+" {\n"+prelude+v.Name()+" = "+made+"\n}")
	case isNext:
		d.Replace(d.Definition(v), prelude+v.Name()+" := "+made)
	default:
		d.InsertBefore(loop, prelude+v.Name()+" = "+made)
	}
	if isNil && !always {
		d.InsertAfter(loop, d.Code(loop.Pos(), "if len(%[1]s) == 0 {\n%[1]s = nil\n}", v.Name()))
	}
	if !isExact && d.CanFinish(loop) && mayLast(d, v, loop) {
		// Without the last line, two appends to the result could share the room that is left.
		d.InsertAfter(loop, d.Code(loop.Pos(), `if len(%[1]s) < cap(%[1]s)/2 { // give back what was not needed
			%[1]s = append(make(%[2]s, 0, len(%[1]s)), %[1]s...)
		}
		%[1]s = %[1]s[:len(%[1]s):len(%[1]s)]`, v.Name(), d.CopyTo(spelled, loop.Pos())))
	}
}

// requireResizable refuses unless nothing can tell what room a local slice has in a loop.
// Its results are those of emptyAt.
func requireResizable(d *edit.Draft, v *types.Var, loop ast.Stmt) (spelled ast.Expr, isNil bool) {
	d.Require(d.Name(v) != nil && !d.IsAddressed(v), "a pointer refers to %s", v.Name())
	spelled, isNil = emptyAt(d, v, loop)
	requireUnshared(d, v)
	d.RequirePlainExits(loop, v)
	return spelled, isNil
}

// mayLast reports whether a slice is handed on or kept after its loop.
func mayLast(d *edit.Draft, v *types.Var, loop ast.Stmt) bool {
	return v.Kind() == types.ResultVar || slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		isRead := isOnlyLookedAt(d, ref, loop) || facts.Is[*ast.RangeStmt](d.Parent(ref)) ||
			d.Calls(d.Parent(ref), "strings.Join", "sort.*", "slices.Sort*")
		return ref.Pos() > loop.End() && !isRead
	})
}

// emptyAt returns how the type of v is spelled, and whether it is nil, given that it is empty when a loop starts.
func emptyAt(d *edit.Draft, v *types.Var, loop ast.Stmt) (spelled ast.Expr, isNil bool) {
	name := d.Name(v)
	initial, _ := d.Assigned(name)
	switch parent := d.Parent(name).(type) {
	case *ast.Field:
		d.Require(v.Kind() == types.ResultVar, "%s may not be empty", name)
		spelled, isNil = parent.Type, true
	case *ast.ValueSpec:
		spelled, isNil = parent.Type, initial == nil
	}
	if function, args := d.Builtin(initial); function == "make" && !slices.ContainsFunc(args[1:], func(e ast.Expr) bool { return !d.IsZero(e) }) {
		spelled = cmp.Or(spelled, args[0])
	} else if literal, ok := initial.(*ast.CompositeLit); ok && len(literal.Elts) == 0 {
		spelled = cmp.Or(spelled, literal.Type)
	} else {
		d.Require(isNil, "%s may not be empty", name)
	}
	outer := d.Loop(loop)
	d.Require(d.Func(loop) == d.Func(name), "the loop is in a closure")
	d.Require(outer == nil || facts.DeclaredIn(v, facts.Body(outer)), "the loop is inside another")
	d.Require(!d.Mentions(facts.Stretch(v.Pos(), facts.Body(loop).Pos()), v), "%s is used before the loop", name)
	d.Require(!facts.HasGoto(d.Func(loop)), "a goto might run the loop again")
	return spelled, isNil
}

// requireUnshared refuses if anything could tell when a slice moves, or how much room it has.
func requireUnshared(d *edit.Draft, v *types.Var) {
	var growing ast.Node = d.Name(v) // up to the end of the last append's outermost loop
	for _, w := range d.Writes(v) {
		if d.IsBuiltin(w.Value, "append") {
			var last ast.Node = d.Stmt(w.At)
			for loop := d.Loop(last); loop != nil && !facts.DeclaredIn(v, loop); loop = d.Loop(loop) {
				last = loop
			}
			growing = facts.Stretch(v.Pos(), max(growing.End(), last.End()))
		}
	}
	if ref := d.SharingOf(v, growing); ref != nil {
		d.RefuseAt(ref, "%s is shared while it grows", ref)
	}
	for _, use := range d.TraceVar(v, nil).Uses {
		call, position := d.Argument(use)
		extends := d.IsBuiltin(call, "append") && position == 0
		forks := extends && (d.Var(use) != v || d.Var(d.Destination(call, 0)) != v)
		if forks || d.IsBuiltin(call, "cap") {
			d.RefuseAt(use, "the spare room of %s matters", d.Name(v))
		}
	}
	// A cut such as best[:10] that minds no length may owe its success to the spare room.
	isMeasured := func(ref ast.Expr) bool { return d.IsBuiltin(d.Parent(ref), "len") }
	for _, ref := range d.Refs(v) {
		cut, ok := d.Parent(ref).(*ast.SliceExpr)
		if ok && cut.High != nil && !d.IsZero(cut.High) && !slices.ContainsFunc(d.Refs(v), isMeasured) {
			d.RefuseAt(ref, "%s may be cut beyond its length", ref)
		}
	}
}
