package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// rangeByPointer accepts a loop over a slice, or over an array variable, whose
// element variable is only read. The body may call only code that is in sight, and
// none of that may write memory of a type that an element has or lies in.
func rangeByPointer(d *draft, n ast.Node) {
	loop := n.(*ast.RangeStmt)
	v := d.Local(loop.Value)
	isArray := code.Is[*types.Array](code.Core(d.TypeOf(loop.X))) && d.Variable(loop.X) != nil && d.Effects(loop.X).IsInert()
	d.require(loop.Tok == token.DEFINE && (d.Slice(loop.X) != nil || isArray), "only a slice or an array variable has elements to point at")
	d.requireNoRedeclaration(loop)
	d.require(len(d.Writes(v)) == 1 && !d.IsCaptured(v), "the loop changes its copy, or refers to it")
	effects := d.Effects(loop.Body)
	d.require(!effects.Opaque, "the loop calls code that might change the elements")
	for _, place := range effects.Stores {
		if !code.IsBlank(place) && d.mayOverlap(place, v.Type()) || isArray && d.Variable(place) == d.Variable(loop.X) {
			d.refuseAt(place, "an element might change")
		}
	}
	d.Summary = "point at each element, and do not copy it"

	list := d.operand(loop.X)
	if !isArray && (code.Has(loop.X, func(e ast.Expr) bool { return !code.Is[*ast.Ident](e) && !code.Is[*ast.SelectorExpr](e) }) || !d.leavesAlone(loop.Body, loop.X)) ||
		!d.meansTheSameAt(loop.X, loop.Body.Lbrace+1) {
		d.require(!isArray, "the loop's variable hides %s", loop.X)
		list = d.nameRanged(loop)
	}
	index := d.Text(loop.Key)
	if code.IsBlank(loop.Key) {
		index = d.localName(loop, "i", "j", "index")
	}
	d.replace(code.Stretch(loop.Key.Pos(), loop.Value.End()), index)
	d.insertAtTop(loop.Body, v.Name()+" := &"+list+"["+index+"]")
	for _, ref := range d.Refs(v) {
		if parent := d.Parent(ref); !code.Is[*ast.SelectorExpr](parent) && (!code.Is[*ast.IndexExpr](parent) || ast.Unparen(parent.(*ast.IndexExpr).X) != ref) {
			d.replace(ref, " *"+v.Name())
		}
	}
}

// mayOverlap reports whether writing a place could change a value of some type that lies elsewhere.
func (d *draft) mayOverlap(place ast.Expr, element types.Type) bool {
	place = ast.Unparen(place)
	if d.IsSheltered(d.Variable(place)) {
		return false
	}
	var written, whole types.Type // what is written, and the object that a pointer leads to
	if _, args := d.Builtin(place); args != nil {
		if d.Map(args[0]) != nil {
			return false
		}
		written = code.Element(d.TypeOf(args[0]))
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
				whole = code.Deref(d.TypeOf(e.X))
			}
			place = e.X
		case *ast.IndexExpr:
			if d.Map(e.X) != nil {
				return false
			} else if !code.Is[*types.Array](code.Core(d.TypeOf(e.X))) {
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
	for code.Is[*types.Array](inner.Underlying()) { // a slice converts to a pointer to an array of any length
		inner = code.Element(inner)
	}
	return code.Holds(outer, func(part types.Type) bool { return alike(part, inner) })
}

// alike errs towards true. Pointers convert between types with the same underlying
// one, and the test variants of a package each have their own types.
func alike(a, b types.Type) bool {
	return slices.ContainsFunc([]types.Type{a, b}, func(t types.Type) bool { return code.Holds(t, code.IsTypeParam) }) ||
		types.IdenticalIgnoreTags(a.Underlying(), b.Underlying()) || a.Underlying().String() == b.Underlying().String()
}
