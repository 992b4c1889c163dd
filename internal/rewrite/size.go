package rewrite

import (
	"cmp"
	"go/ast"
	"go/types"
	"math/bits"
	"slices"
	"strconv"
	"strings"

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
	count, test := d.passesOf(loop)
	made := d.write(loop.Pos(), "make(%s, 0, %s)", d.copyTo(spelled, loop.Pos()), count)
	always := d.Parent(d.Stmt(call)) == code.Body(loop) && !slices.ContainsFunc(d.Jumps(loop), func(jump ast.Stmt) bool {
		return jump.Pos() < call.Pos() && code.Is[*ast.BranchStmt](jump)
	})
	if isFilled := always && len(d.Jumps(loop)) == 0 && !d.Effects(call.Args[1]).MayPanic && len(code.Body(loop).List) == 1; !isFilled {
		if most := d.mostRoom(loop, d.Slice(list).Elem()); most != "" {
			test = cmp.Or(test, count+" > 0") + " && " + count + " <= " + most
		}
	}
	siblings, index := d.Siblings(loop)
	switch isNext := index > 0 && siblings[index-1] == d.definition(v) && len(d.edits) == earlier; {
	case isNil && always:
		test = cmp.Or(test, count+" > 0")
	case test == "" && isNext:
		d.replace(d.definition(v), v.Name()+" := "+made)
		made = ""
	}
	if test != "" {
		d.insertBefore(loop, "if "+test+" {\n"+v.Name()+" = "+made+"\n}")
	} else if made != "" {
		d.insertBefore(loop, v.Name()+" = "+made)
	}
	if isNil && !always {
		d.insertAfter(loop, d.write(loop.Pos(), "if len(%[1]s) == 0 {\n%[1]s = nil\n}", v.Name()))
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

// passesOf spells at most how often a loop runs, for use just before it; that is
// above 0 if the loop runs at all. The test, if not "", must hold before the count
// is used as a size.
func (d *draft) passesOf(loop ast.Stmt) (count, test string) {
	var bound ast.Expr
	var from int64
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		if bound = ranged.X; !code.IsBasic(d.TypeOf(bound), types.IsInteger) {
			return d.lengthOf(ranged), ""
		}
	} else if c, ok := d.Counter(loop); ok {
		first, known := d.portableInt(c.From)
		d.require(known && 0 <= first && first <= 1, "the loop does not count from 0 or 1")
		if bound, from = c.To, first; c.Inclusive {
			from--
		}
	}
	d.require(bound != nil && isInt(d.TypeOf(bound)) && d.Effects(bound).IsPure(), "the length of the loop is not known before it")
	count = d.copyTo(bound, loop.Pos())
	if value, ok := d.portableInt(bound); from == 0 && (d.IsBuiltin(bound, "len") || ok && value > 0) {
		return count, ""
	}
	return count + map[int64]string{-1: " + 1", 1: " - 1"}[from], count + " > " + strconv.FormatInt(from, 10)
}

// mostRoom spells how many elements may be set aside for a loop that may add far
// fewer. It is "" if they take little more than the collection that is there anyway.
func (d *draft) mostRoom(loop ast.Stmt, element types.Type) string {
	const mostBytes, fewTimes = 16 << 20, 4
	size := cmp.Or(d.Size(element), 64)
	bound := d.boundOf(loop)
	if name, args := d.Builtin(bound); name == "len" {
		bound = args[0]
	}
	if value, ok := d.Int(bound); ok && value <= mostBytes/size || size <= fewTimes*d.Size(code.Element(d.TypeOf(bound))) || d.Map(bound) != nil && size <= fewTimes*16 {
		return ""
	}
	return "1<<" + strconv.Itoa(max(bits.Len64(uint64(mostBytes/size))-1, 0))
}

func (d *draft) boundOf(loop ast.Stmt) ast.Expr {
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return ranged.X
	}
	c, _ := d.Counter(loop)
	return c.To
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

// lengthOf names what a loop ranges over first, if evaluating that twice would cost or change anything.
func (d *draft) lengthOf(loop *ast.RangeStmt) string {
	d.require(d.Slice(loop.X) != nil || d.Map(loop.X) != nil || d.IsString(loop.X) || code.Is[*types.Array](code.Core(d.TypeOf(loop.X))) && d.Var(loop.X) != nil,
		"the length of the loop is not known before it")
	if !code.Has(loop.X, func(e ast.Expr) bool {
		return code.Is[*ast.CallExpr](e) || code.Is[*ast.CompositeLit](e) || isReceive(e)
	}) {
		return d.write(loop.Pos(), "len(%s)", loop.X)
	}
	return d.write(loop.Pos(), "len(%s)", d.nameRanged(loop))
}

func (d *draft) nameRanged(loop *ast.RangeStmt) string {
	name := "items"
	if element, ok := loop.Value.(*ast.Ident); ok && len(element.Name) > 2 && !strings.HasSuffix(element.Name, "s") {
		name = element.Name + "s"
	}
	name = d.localName(loop, name, "items")
	d.insertBefore(loop, name+" := "+d.Text(loop.X))
	d.edit(loop.X.Pos(), loop.X.End(), name)
	return name
}
