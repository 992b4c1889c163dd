package edit

import (
	"cmp"
	"go/ast"
	"go/parser"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// Text returns the source of n. If a later edit of this rewrite carries it over, the edits within n go with it.
func (d *Draft) Text(n ast.Node) string {
	d.copied = append(d.copied, n)
	return d.Program.Text(n)
}

// IsRemoved reports whether an edit so far has replaced n, without carrying it over.
func (d *Draft) IsRemoved(n ast.Node) bool {
	return slices.ContainsFunc(d.edits, func(e splice) bool {
		isKept := func(copied ast.Node) bool { return facts.Within(n, copied) }
		return facts.Within(n, facts.Stretch(e.start, e.end)) && !slices.ContainsFunc(e.copied, isKept)
	})
}

// flatten returns the edits in order, with those that lie within another applied to its text. It fails
// if they overlap in any other way. Insertions at one place stay in the order in which they were made.
func (d *Draft) flatten(edits []splice) (flat []splice, ok bool) {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b splice) int {
		if a.start == b.start && a.start != a.end && b.start != b.end {
			return cmp.Compare(b.end, a.end) // the outer one first
		}
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	for len(edits) > 0 {
		outer, next := edits[0], 1
		for ; next < len(edits) && edits[next].start < outer.end; next++ {
			if e := edits[next]; e.end > outer.end || e.end-e.start == outer.end-outer.start {
				return nil, false
			}
		}
		inner, ok := d.flatten(edits[1:next])
		if ok {
			outer.text, ok = d.nest(outer, inner)
		}
		if !ok {
			return nil, false
		}
		flat, edits = append(flat, outer), edits[next:]
	}
	return flat, true
}

// nest returns the text of outer, with the inner edits made in its copies of the old code.
func (d *Draft) nest(outer splice, inner []splice) (text string, ok bool) {
	text = outer.text
	for len(inner) > 0 {
		i := slices.IndexFunc(outer.copied, func(n ast.Node) bool {
			// Of several like pieces, it is not known which is the copy.
			return inner[0].isWithin(n) && outer.start <= n.Pos() && n.End() <= outer.end &&
				strings.Count(text, d.Program.Text(n)) == 1
		})
		if i < 0 {
			return "", false
		}
		n := outer.copied[i]
		edited, done := "", n.Pos()
		for ; len(inner) > 0 && inner[0].isWithin(n); inner = inner[1:] {
			edited, done = edited+d.Program.Text(facts.Stretch(done, inner[0].start))+inner[0].text, inner[0].end
		}
		edited += d.Program.Text(facts.Stretch(done, n.End()))
		before, after, _ := strings.Cut(text, d.Program.Text(n))
		if needsParentheses(before, edited, after) {
			edited = "(" + edited + ")"
		}
		text = before + edited + after
	}
	return text, true
}

// isWithin leaves out an insertion at either end of n, which may belong to the code around it.
func (e splice) isWithin(n ast.Node) bool {
	return n.Pos() <= e.start && e.end <= n.End() && e.start < n.End() && n.Pos() < e.end
}

// needsParentheses reports whether code has an operator that its new neighbours might take an operand from.
func needsParentheses(before, code, after string) bool {
	e, _ := parser.ParseExpr(code)
	opens := strings.HasSuffix(before, "(") || strings.HasSuffix(before, "[") || strings.HasSuffix(before, ", ")
	return hasOperator(e) && (!opens || strings.IndexAny(after, ")],") != 0)
}

func hasOperator(e ast.Expr) bool {
	return facts.Is[*ast.BinaryExpr](e) || facts.Is[*ast.UnaryExpr](e) || facts.Is[*ast.StarExpr](e)
}
