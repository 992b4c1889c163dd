package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// joinPieces accepts a local string whose declaration is followed by statements
// that only append to it, with parts that change nothing. They become one
// expression, which allocates once. If the string is only converted to bytes,
// the conversion joins it: from Go 1.24 that saves the string too.
func joinPieces(d *draft, n ast.Node) {
	text := n.(ast.Expr)
	v := d.Local(cmp.Or(d.Converted(text), text))
	definition, isShort := d.definition(v).(*ast.AssignStmt)
	d.require(isShort && isPlainString(v.Type()) && !d.IsCaptured(v), "the pieces are not added to one local string")

	list, start := d.Siblings(definition)
	lines, parts, last := []string{d.Text(definition.Rhs[0])}, code.Operands(definition.Rhs[0], token.ADD), ast.Stmt(definition)
	for _, s := range list[start+1:] {
		a, ok := d.addition(s, v)
		if !ok || a.atFront || slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return d.Mentions(part, v) }) {
			break
		}
		lines, parts, last = append(lines, d.joined(a.parts)), append(parts, a.parts...), s
	}
	whole := code.Stretch(definition.Pos(), last.End())
	d.require(len(lines) > 1, "the pieces are not added one right after another")
	d.require(d.Effects(nodes(parts)...).ChangesNothing(), "a piece has effects, and their order could change")
	d.require(len(d.commentsIn(whole)) == 0, "a comment would be parted from its line")
	d.requireOneWayToPanic(parts)
	d.Summary = "join the pieces in one expression"

	joined := strings.Join(lines, " +\n")
	later := slices.DeleteFunc(d.Refs(v), func(ref ast.Expr) bool { return code.Within(ref, whole) })
	if len(later) == 1 && d.isConvertedOnce(later[0], definition) && d.Allows(n, "go1.24") {
		joined = d.write(definition.Pos(), "[]byte(%s)", joined)
		d.replace(d.Parent(later[0]), v.Name())
	}
	d.replace(whole, v.Name()+" := "+joined)
}

// isConvertedOnce reports whether ref is in []byte(ref), and that runs at most once for each run of a statement.
func (d *draft) isConvertedOnce(ref ast.Expr, s ast.Stmt) bool {
	conversion := code.AsCall(d.Parent(ref))
	return d.Converted(conversion) == ref && types.Identical(d.TypeOf(conversion), types.NewSlice(types.Typ[types.Byte])) &&
		d.Loop(ref) == d.Loop(s) && !hasGoto(d.Func(s))
}
