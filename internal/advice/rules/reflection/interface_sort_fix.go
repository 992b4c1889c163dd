package reflection

import (
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// sortWithoutReflection accepts sort.Slice and SliceStable with a function that only compares two elements.
//
// Package slices has the same algorithms, and asks only whether a comparison is negative. That is
// so just where the old function was true, so equal elements too end up in the order that they did.
func sortWithoutReflection(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Allows(call, "go1.21"), "package slices is of Go 1.21")
	d.Require(d.Callee(call) != nil && d.Calls(call, "sort.Slice*") && len(call.Args) == 2 && !d.IsDelayed(call),
		"it is not a plain call of sort.Slice")
	list := ast.Unparen(call.Args[0])
	less, ok := call.Args[1].(*ast.FuncLit)
	d.Require(ok && d.Slice(list) != nil && d.Var(list) != nil && d.Effects(list, less.Body).IsPure(),
		"the comparison may have effects")
	d.Require(d.Signature(less).Results().At(0).Name() == "", "the comparison names its result")
	d.Require(!d.MayChange(facts.Effects{Stores: elementsOf(d, less, 0, list)}, list), "sorting might move %s itself",
		list)
	d.Summary = "sort with package slices"

	if test, ok := facts.SoleResult(less).(*ast.BinaryExpr); ok && test.Op == token.LSS && isOrdered(d, test) {
		left, right := elementsOf(d, less, 0, list), elementsOf(d, less, 1, list)
		if len(left) == 1 && len(right) == 1 && left[0] == test.X && right[0] == test.Y {
			d.Replace(call, d.Code(call.Pos(), "slices.Sort(%s)", list))
			return
		}
	}
	names := []string{d.LocalName(less, "a", "x", "left"), d.LocalName(less, "b", "y", "right")}
	for i, name := range names {
		for _, element := range elementsOf(d, less, i, list) {
			d.Replace(element, name)
		}
	}
	function := "slices.SortFunc"
	if d.Calls(call, "sort.SliceStable") {
		function = "slices.SortStableFunc"
	}
	d.Replace(call.Fun, d.Code(call.Pos(), function))
	d.Replace(less.Type, d.Code(less.Pos(), "func(%s, %s %s) int", names[0], names[1],
		d.TypeText(d.Slice(list).Elem(), less.Pos())))
	for _, r := range d.Returns(less) {
		compareInPlace(d, ast.Unparen(r.Results[0]))
	}
}

// elementsOf returns the list[i] for one parameter, and refuses if that is used in any other way.
func elementsOf(d *edit.Draft, less *ast.FuncLit, parameter int, list ast.Expr) (elements []ast.Expr) {
	for _, ref := range d.Refs(d.Signature(less).Params().At(parameter)) {
		element, ok := d.Parent(ref).(*ast.IndexExpr)
		d.Require(ok && d.Same(element.X, list) && d.Access(element) == facts.Read,
			"the comparison needs more of %s than a copy of the element", ref)
		elements = append(elements, element)
	}
	d.Require(len(elements) > 0, "the comparison leaves out an element")
	return elements
}

// isOrdered leaves out floats, as cmp.Compare puts NaN first.
func isOrdered(d *edit.Draft, test *ast.BinaryExpr) bool {
	return facts.IsBasic(d.TypeOf(test.X), types.IsInteger|types.IsString) && !d.IsConstant(test)
}

// compareInPlace turns a result into a number that is negative where it was true. It leaves the
// operands to their own edits.
func compareInPlace(d *edit.Draft, result ast.Expr) {
	if call := facts.AsCall(result); d.Callee(call) != nil && d.Calls(call, "time.Time.Before", "time.Time.After") {
		method := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		d.Require(facts.TypeName(d.TypeOf(method.X)) == "time.Time", "%s may have a Compare of its own", method.X)
		if method.Sel.Name == "After" {
			d.Splice(call.Pos(), call.Pos(), "-")
		}
		d.Replace(method.Sel, "Compare")
		return
	}
	test, ok := result.(*ast.BinaryExpr)
	d.Require(ok && (test.Op == token.LSS || test.Op == token.GTR) && isOrdered(d, test),
		"%s is not a strict comparison of integers, strings or times", result)
	compare := d.ImportName(test.Pos(), "cmp") + ".Compare("
	// Only a nil pointer can panic, so they may change places.
	if test.Op == token.GTR && isField(d, test.X) && isField(d, test.Y) {
		d.Replace(test, compare+d.Text(test.Y)+", "+d.Text(test.X)+")")
		return
	}
	if test.Op == token.GTR {
		compare = "-" + compare
	}
	d.Splice(test.Pos(), test.Pos(), compare)
	d.Replace(facts.Stretch(test.X.End(), test.Y.Pos()), ", ")
	d.Splice(test.End(), test.End(), ")")
}

// isField reports whether e is x[i].a.b, for a parameter i of the comparison.
func isField(d *edit.Draft, e ast.Expr) bool {
	field, ok := e.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	if element, ok := field.X.(*ast.IndexExpr); ok {
		return d.Var(element.Index) != nil && facts.DeclaredIn(d.Var(element.Index), d.Func(e).(*ast.FuncLit).Type)
	}
	return isField(d, field.X)
}
