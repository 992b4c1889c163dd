package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// joinPieces accepts a local string whose declaration is followed by statements
// that only append to it, with parts that change nothing. They become one
// expression, which allocates once. If the string is only converted to bytes,
// the conversion joins it: from Go 1.24 that saves the string too.
func joinPieces(d *edit.Draft, text ast.Expr) {
	v := d.Local(cmp.Or(d.Converted(text), text))
	definition, isStatement := d.Definition(v).(ast.Stmt)
	d.Require(isStatement && facts.IsPlainString(v.Type()) && !d.IsCaptured(v),
		"the pieces are not added to one local string")
	initial, _ := d.Assigned(d.Name(v))

	list, start := d.Siblings(definition)
	var lines []string
	var parts []ast.Expr
	if initial != nil {
		lines, parts = []string{d.Text(initial)}, facts.Operands(initial, token.ADD)
	}
	last := definition
	for _, s := range list[start+1:] {
		a, ok := readAddition(d, s, v)
		if !ok || a.atFront || slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return d.Mentions(part, v) }) {
			break
		}
		lines, parts, last = append(lines, joined(d, a.parts)), append(parts, a.parts...), s
	}
	whole := facts.Stretch(definition.Pos(), last.End())
	d.Require(len(lines) > 1, "the pieces are not added one right after another")
	d.Require(d.Effects(facts.Nodes(parts)...).ChangesNothing(), "a piece has effects, and their order could change")
	d.Require(len(d.CommentsIn(whole)) == 0, "a comment would be parted from its line")
	d.RequireOneWayToPanic(parts)
	d.Summary = "join the pieces in one expression"

	joined := strings.Join(lines, " +\n")
	later := slices.DeleteFunc(d.Refs(v), func(ref ast.Expr) bool { return facts.Within(ref, whole) })
	if len(later) == 1 && isConvertedOnce(d, later[0], definition) && d.Allows(text, "go1.24") {
		joined = d.Code(definition.Pos(), "[]byte(%s)", joined)
		d.Replace(d.Parent(later[0]), v.Name())
	}
	d.Replace(whole, v.Name()+" := "+joined)
}

// isConvertedOnce reports whether ref is in []byte(ref), and that runs at most once for each run of a statement.
func isConvertedOnce(d *edit.Draft, ref ast.Expr, s ast.Stmt) bool {
	conversion := facts.AsCall(d.Parent(ref))
	return d.Converted(conversion) == ref &&
		types.Identical(d.TypeOf(conversion), types.NewSlice(types.Typ[types.Byte])) &&
		d.Loop(ref) == d.Loop(s) && !facts.HasGoto(d.Func(s))
}
