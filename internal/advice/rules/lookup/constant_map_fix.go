package lookup

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// mapToSwitch accepts a map of constants that is only indexed. It becomes a function of the same name,
// so its comment stays true.
func mapToSwitch(d *edit.Draft, literal *ast.CompositeLit) {
	v := d.AssignedTo(literal, 0)
	spec, isDeclared := d.Parent(literal).(*ast.ValueSpec)
	spelled, isPlain := literal.Type.(*ast.MapType)
	d.Require(isDeclared && len(spec.Names) == 1 && spec.Type == nil && isPlain, "the map is not declared by itself")
	d.Require(d.IsPrivate(v) && d.Value(v) != nil, "other code may use the map")
	uses := sortMapUses(d, d.Reads(v))
	d.Require(len(uses.reads)+len(uses.lookups) == len(d.Reads(v)), "the map itself is needed")
	d.Require(len(uses.reads) == 0 || len(uses.lookups) == 0, "only some of its lookups ask whether the key is there")
	for _, index := range slices.Concat(uses.reads, uses.lookups) {
		d.RequireNoInitialiserWaits(index)
		d.RequireCallable(index, index.Index)
		if results, ok := d.TypeOf(index).(*types.Tuple); ok {
			d.Require(facts.IsPlainBool(results.At(1).Type()), "a lookup's second result has a type of its own")
		}
		d.Splice(index.Lbrack, index.Lbrack+1, "(")
		d.Splice(index.Rbrack, index.Rbrack+1, ")")
	}

	at, key := d.FileScope(literal), "key"
	if facts.Has(literal, func(name *ast.Ident) bool { return name.Name == key }) {
		key = d.LocalName(literal, "sought")
	}
	results, found, missing := d.Text(spelled.Value), "%s", d.Zero(d.Map(literal).Elem(), spelled.Value, at)
	switch {
	case len(uses.reads) > 0:
	case slices.ContainsFunc(uses.lookups, func(index *ast.IndexExpr) bool { return !dropsValue(d, index) }):
		results = d.Code(at, "(%s, bool)", results)
		found, missing = "%s"+d.Code(at, ", true"), missing+d.Code(at, ", false")
	default:
		results, found, missing = d.Code(at, "bool"), d.Code(at, "true"), d.Code(at, "false")
		for _, index := range uses.lookups {
			targets := d.Parent(index).(*ast.AssignStmt).Lhs
			d.Replace(facts.Stretch(targets[0].Pos(), targets[1].Pos()), "")
		}
	}
	function := d.Code(at, "func %[1]s(%[2]s %[3]s) %[4]s {\nswitch %[2]s {%[5]s\n}\nreturn %[6]s\n}",
		v.Name(), key, spelled.Key, results, cases(d, literal, found), missing)

	d.Summary = "look the key up with a switch"
	decl := d.Parent(spec).(*ast.GenDecl)
	if len(decl.Specs) == 1 && !decl.Lparen.IsValid() {
		d.Replace(decl, function)
		return
	}
	whole := d.WithComments(spec)
	d.Remove(whole)
	for _, comment := range slices.Backward(d.CommentsIn(whole)) {
		if !facts.Within(comment, literal) {
			function = comment.Text + "\n" + function
		}
	}
	d.InsertBelow(decl, function)
}

// dropsValue reports whether a lookup is in "_, ok := m[k]".
func dropsValue(d *edit.Draft, index *ast.IndexExpr) bool {
	assign, ok := d.Parent(index).(*ast.AssignStmt)
	return ok && facts.IsBlank(assign.Lhs[0]) && !facts.IsBlank(assign.Lhs[1])
}

// cases spells the entries as the cases of a switch, with their comments. Each returns found, in which %s stands
// for its value. Neighbours that return the same share a case.
func cases(d *edit.Draft, literal *ast.CompositeLit, found string) string {
	result := func(i int) string { return strings.Replace(found, "%s", valueOf(d, literal, i), 1) }
	var text strings.Builder
	gap, isOpen := d.Text(facts.Stretch(literal.Lbrace+1, literal.Elts[0].Pos())), false
	for i, element := range literal.Elts {
		entry := element.(*ast.KeyValueExpr)
		d.Require(len(d.CommentsIn(entry)) == 0, "a comment would be lost")
		if isOpen {
			text.WriteString("," + gap + d.Text(entry.Key))
		} else {
			text.WriteString(strings.TrimRight(gap, " \t\r\n") + "\ncase " + d.Text(entry.Key))
		}

		end := literal.Rbrace
		if i+1 < len(literal.Elts) {
			end = literal.Elts[i+1].Pos()
		}
		rest, hasComma := strings.CutPrefix(d.Text(facts.Stretch(entry.End(), end)), ",")
		d.Require(hasComma || end == entry.End(), "a comment would be lost")
		gap, isOpen = rest, end != literal.Rbrace && result(i+1) == result(i)
		if !isOpen {
			text.WriteString(":\nreturn " + result(i))
		}
	}
	return text.String() + strings.TrimRight(gap, " \t\r\n")
}

// valueOf spells the value of an entry, which must be a constant or an empty struct.
func valueOf(d *edit.Draft, literal *ast.CompositeLit, i int) string {
	value := literal.Elts[i].(*ast.KeyValueExpr).Value
	if fields, ok := d.Map(literal).Elem().Underlying().(*types.Struct); ok && fields.NumFields() == 0 {
		d.Require(d.Effects(value).IsInert(), "its values are not all constants")
		return d.Text(literal.Type.(*ast.MapType).Value) + "{}"
	}
	d.Require(d.IsConstant(value), "its values are not all constants")
	return d.Text(value)
}
