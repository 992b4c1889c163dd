package copies

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// rangeByPointer accepts a loop over a slice, or over an array variable, whose
// element variable is only read. The body may call only code that is in sight, and
// none of that may write memory of a type that an element has or lies in.
func rangeByPointer(d *edit.Draft, loop *ast.RangeStmt) {
	v := d.Local(loop.Value)
	isArray := facts.Is[*types.Array](facts.Core(d.TypeOf(loop.X))) &&
		d.Variable(loop.X) != nil && d.Effects(loop.X).IsInert()
	d.Require(loop.Tok == token.DEFINE && (d.Slice(loop.X) != nil || isArray),
		"only a slice or an array variable has elements to point at")
	d.RequireNoRedeclaration(loop)
	changesCopy := slices.ContainsFunc(d.Writes(v)[1:], func(w facts.Write) bool {
		return !isOnlyReadBy(d, d.MethodCall(w.At))
	})
	d.Require(!changesCopy && !d.IsCaptured(v), "the loop changes its copy, or refers to it")
	effects := d.Effects(loop.Body)
	d.Require(!effects.Opaque, "the loop calls code that might change the elements")
	for _, place := range effects.Stores {
		mayBeElement := !facts.IsBlank(place) && !isInOwnSlice(d, place, loop) && mayOverlap(d, place, v.Type())
		isInArray := isArray && d.Variable(place) == d.Variable(loop.X)
		if mayBeElement || isInArray {
			d.RefuseAt(place, "an element might change")
		}
	}
	d.Summary = "point at each element, and do not copy it"

	list := d.Operand(loop.X)
	// A range evaluates its slice once, and the new code would do so in each pass.
	isComputed := facts.Has(loop.X, func(e ast.Expr) bool {
		return !facts.Is[*ast.Ident](e) && !facts.Is[*ast.SelectorExpr](e)
	})
	isRepeatable := isArray || !isComputed && d.LeavesAlone(loop.Body, loop.X)
	if !isRepeatable || !d.MeansTheSameAt(loop.X, loop.Body.Lbrace+1) {
		d.Require(!isArray, "the loop's variable hides %s", loop.X)
		list = d.NameRanged(loop)
	}
	index := d.Text(loop.Key)
	if facts.IsBlank(loop.Key) {
		index = d.LocalName(loop, "i", "j", "index")
	}
	d.Replace(facts.Stretch(loop.Key.Pos(), loop.Value.End()), index)
	d.InsertAtTop(loop.Body, v.Name()+" := &"+list+"["+index+"]")
	for _, ref := range d.Refs(v) {
		element, isIndex := d.Parent(ref).(*ast.IndexExpr)
		isIndexed := isIndex && ast.Unparen(element.X) == ref
		if !isIndexed && !facts.Is[*ast.SelectorExpr](d.Parent(ref)) { // those two follow a pointer by themselves
			d.Replace(ref, " *"+v.Name())
		}
	}
}

// isOnlyReadBy reports whether a call, which may be nil, is of a method that only reads the fields of its pointer receiver.
func isOnlyReadBy(d *edit.Draft, call *ast.CallExpr) bool {
	if call == nil || d.Target(call) == nil || !d.Effects(d.Target(call)).ChangesNothing() {
		return false
	}
	receiver := d.Signature(d.Target(call)).Recv()
	// A closure would read the element later, when it may have changed.
	return !d.IsCaptured(receiver) && !slices.ContainsFunc(d.Refs(receiver), func(ref ast.Expr) bool {
		field, ok := d.Parent(ref).(*ast.SelectorExpr)
		return !ok || d.Var(field) == nil || d.Access(field) != facts.Read
	})
}

// isInOwnSlice reports whether a place is among the elements of a slice that the
// loop's function has made, and has shown to no one before the loop ends.
func isInOwnSlice(d *edit.Draft, place ast.Expr, loop ast.Stmt) bool {
	var v *types.Var
	if index, ok := ast.Unparen(place).(*ast.IndexExpr); ok && d.Slice(index.X) != nil {
		v = d.Local(index.X)
	} else if name, args := d.Builtin(place); name == "append" {
		v = d.Local(args[0])
	}
	if v == nil || d.Name(v) == nil || d.Func(d.Name(v)) != d.Func(loop) || facts.HasGoto(d.Func(loop)) {
		return false
	}
	if d.Definition(v) == nil && v.Kind() != types.ResultVar { // such as a parameter, which the caller has too
		return false
	}
	initial, _ := d.Assigned(d.Name(v))
	isNew := initial == nil || d.IsBuiltin(initial, "make") || facts.Is[*ast.CompositeLit](initial)
	return isNew && d.SharingOf(v, facts.Stretch(v.Pos(), cmp.Or(d.OutermostLoop(loop), loop).End())) == nil
}

// mayOverlap reports whether writing a place could change a value of some type that lies elsewhere.
func mayOverlap(d *edit.Draft, place ast.Expr, element types.Type) bool {
	place = ast.Unparen(place)
	if d.IsUnaliased(d.Variable(place)) {
		return false
	}
	var written, whole types.Type // what is written, and the object that a pointer leads to
	if _, args := d.Builtin(place); args != nil {
		if d.Map(args[0]) != nil {
			return false
		}
		written = facts.Element(d.TypeOf(args[0]))
		return written == nil || contains(written, element) || contains(element, written)
	}
	for written = d.TypeOf(place); whole == nil; place = ast.Unparen(place) {
		if alike(d.TypeOf(place), element) {
			return true
		}
		switch e := place.(type) {
		case *ast.SelectorExpr:
			selection := d.Selections[e]
			switch {
			case selection == nil:
				return contains(written, element)
			case len(selection.Index()) > 1: // by way of embedded fields
				return contains(written, element) || contains(element, written)
			case selection.Indirect():
				whole = facts.Deref(d.TypeOf(e.X))
			}
			place = e.X
		case *ast.IndexExpr:
			if d.Map(e.X) != nil {
				return false
			} else if !facts.Is[*types.Array](facts.Core(d.TypeOf(e.X))) {
				whole = d.TypeOf(e)
			}
			place = e.X
		case *ast.StarExpr:
			whole = d.TypeOf(e)
		default:
			return contains(written, element)
		}
	}
	return contains(written, element) || contains(element, whole)
}

// contains reports whether a pointer to an inner could point into an outer.
func contains(outer, inner types.Type) bool {
	for facts.Is[*types.Array](inner.Underlying()) { // a slice converts to a pointer to an array of any length
		inner = facts.Element(inner)
	}
	return facts.Holds(outer, func(part types.Type) bool { return alike(part, inner) })
}

// alike errs towards true. Pointers convert between types with the same underlying
// one, and the test variants of a package each have their own types.
func alike(a, b types.Type) bool {
	return facts.IsGeneric(a) || facts.IsGeneric(b) || types.IdenticalIgnoreTags(a.Underlying(), b.Underlying()) ||
		a.Underlying().String() == b.Underlying().String()
}
