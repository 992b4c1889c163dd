package once

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// hoistReplacer accepts NewReplacer with an even number of constants, given as
// arguments or in a slice that nothing changes. With other strings that a loop
// leaves alone, it moves the call before the loop. No method changes a Replacer,
// so it may go anywhere.
func hoistReplacer(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && !d.IsDelayed(call), "it is not a plain call")
	requireNeverOverwritten(d, "strings.Replacer")
	d.Summary = "make the Replacer once"

	at, pairs := d.FileScope(call), call.Args
	if call.Ellipsis.IsValid() {
		pairs = fixedElements(d, call.Args[0])
	}
	d.Require(len(pairs)%2 == 0 && !slices.ContainsFunc(pairs, func(e ast.Expr) bool { return !d.IsString(e) }),
		"the strings do not come in pairs")
	var texts []string
	for _, e := range pairs {
		text, _, ok := constantText(d, e)
		if !ok {
			hoistFromLoop(d, call)
			return
		}
		texts = append(texts, text)
	}
	made := d.Code(at, "strings.NewReplacer(%s)", strings.Join(texts, ", "))
	if d.MeansTheSameAt(call, at) {
		made = d.Text(call)
	} else if list, ok := d.Resolve(call.Args[0]).(*ast.CompositeLit); ok && d.MeansTheSameAt(list, at) && len(list.Elts) > 0 {
		made = d.Code(at, "strings.NewReplacer(%s)", facts.Stretch(list.Lbrace+1, list.Rbrace)) // with its layout and comments
	}
	hoist(d, call, "Replacer", made)
}

// fixedElements returns the elements of a slice that is a literal, and is only ever read.
func fixedElements(d *edit.Draft, slice ast.Expr) []ast.Expr {
	literal, ok := d.Resolve(slice).(*ast.CompositeLit)
	d.Require(ok, "%s is not a constant list", slice)
	trail := d.Trace(literal, nil)
	d.Require(len(trail.Exits) == 0, "%s could be changed elsewhere", slice)
	for _, use := range trail.Uses {
		call, _ := d.Argument(use)
		index, isIndex := d.Parent(use).(*ast.IndexExpr)
		if !d.Calls(call, "strings.NewReplacer") && !d.IsBuiltin(call, "len") &&
			!facts.Is[*ast.RangeStmt](d.Parent(use)) && (!isIndex || d.Access(index) != facts.Read) {
			d.RefuseAt(use, "%s may be changed", slice)
		}
	}
	d.Require(!slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return !d.IsConstant(e) }),
		"%s is not a constant list", slice)
	return literal.Elts
}

func hoistFromLoop(d *edit.Draft, call *ast.CallExpr) {
	loop := d.Loop(call)
	varies := func(e ast.Expr) bool { return !d.IsSteady(e) || !d.SeemsInvariant(e, loop) }
	d.Require(loop != nil && !call.Ellipsis.IsValid() && !slices.ContainsFunc(call.Args, varies),
		"its strings may differ from one time to the next")
	made := d.CopyTo(call, loop.Pos())
	v := d.AssignedTo(call, 0)
	if s := d.Definition(v); s != nil && d.Value(v) == call && !d.HasComment(s) && types.Identical(v.Type(), d.TypeOf(call)) &&
		!facts.Has(d.TopLevel(call), func(name *ast.Ident) bool { return name.Name == v.Name() && d.Object(name) != v }) {
		d.InsertBefore(loop, v.Name()+" := "+made)
		d.Remove(s)
		return
	}
	name := d.LocalName(call, "replacer")
	d.InsertBefore(loop, name+" := "+made)
	d.Replace(call, name)
}
