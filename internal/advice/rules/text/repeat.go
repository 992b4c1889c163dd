package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// repeatText turns a loop whose one statement adds the same text into strings.Repeat.
// It reports false, and edits nothing, unless the loop has one of these heads,
// with a bound that only computes and does not depend on the string:
//
//	for i := from; i < to; i++
//	for range n
//	for len(s) < width
//	for utf8.RuneCountInString(s) < width
//
// The text is worked out only if the loop would have run, so it panics when it did before.
func repeatText(d *edit.Draft, a addition, v *types.Var) bool {
	loop := d.Loop(a.AssignStmt)
	if loop == nil || a.parts == nil || len(facts.Body(loop).List) != 1 ||
		facts.Body(loop).List[0] != ast.Stmt(a.AssignStmt) ||
		!d.IsUnaliased(v) || d.IsCaptured(v) {
		return false
	}
	isFixed := func(e ast.Expr) bool { return d.Effects(e).IsPure() && d.SeemsInvariant(e, loop) }
	if _, index := d.Siblings(loop); index < 0 ||
		slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return !isFixed(part) }) {
		return false
	}
	head, count := repetitions(d, loop, a, v, func(bound ast.Expr) bool {
		return isFixed(bound) && facts.IsInt(d.TypeOf(bound))
	})
	if head == "" {
		return false
	}
	d.Summary = "repeat the text with strings.Repeat"
	format := "%s += strings.Repeat(%s, %s)"
	if a.atFront {
		format = "%[1]s = strings.Repeat(%[2]s, %[3]s) + %[1]s"
	}
	text := d.Code(a.Pos(), format, v.Name(), joined(d, a.parts), count)
	if literal, err := strconv.Atoi(count); err == nil && literal > 0 {
		d.Replace(loop, text)
		return true
	}
	d.Replace(facts.Stretch(loop.Pos(), facts.Body(loop).Lbrace), head+" ")
	d.Replace(a.AssignStmt, text)
	return true
}

// repetitions returns a head that holds if the loop runs, and its number of passes. The head is "" for any other loop.
func repetitions(d *edit.Draft, loop ast.Stmt, a addition, v *types.Var, isBound func(ast.Expr) bool) (head,
	count string) {
	if c, ok := d.Counter(loop); ok && isBound(c.To) && facts.IsInt(c.Var.Type()) {
		if from, isConstant := d.PortableInt(c.From); isConstant &&
			(from == 0 && !c.Inclusive || from == 1 && c.Inclusive) {
			return "if " + d.Text(c.To) + " > 0", d.Text(c.To)
		}
		plain := loop.(*ast.ForStmt)
		count = d.Text(c.To) + " - " + c.Var.Name()
		if c.Inclusive {
			count += " + 1"
		}
		return "if " + d.Text(plain.Init) + "; " + d.Text(plain.Cond), count
	}
	if ranged, ok := loop.(*ast.RangeStmt); ok && ranged.Key == nil && isBound(ranged.X) {
		return "if " + d.Text(ranged.X) + " > 0", d.Text(ranged.X)
	}
	while, ok := loop.(*ast.ForStmt)
	if !ok || while.Init != nil || while.Post != nil {
		return "", ""
	}
	test, ok := facts.Compared(while.Cond, func(side ast.Expr) bool { return d.Mentions(side, v) })
	if !ok || test.Op != token.LSS || !isBound(test.Y) {
		return "", ""
	}
	lacking := d.Text(test.Y) + " - " + d.Text(test.X)
	switch step, canBeZero := growthOf(d, test.X, a, v); {
	case step == "":
		return "", ""
	case step == "1":
		return "if " + d.Text(while.Cond), lacking
	case canBeZero: // the loop then never ends, and must not end in a division by zero instead
		return "for " + d.Text(while.Cond), d.Code(a.Pos(), "(%s - 1) / max(%s, 1) + 1", lacking, step)
	default:
		return "if " + d.Text(while.Cond), "(" + lacking + " - 1) / " + step + " + 1"
	}
}

// growthOf spells how much one pass adds to a measure of the string, or returns "".
func growthOf(d *edit.Draft, measure ast.Expr, a addition, v *types.Var) (step string, canBeZero bool) {
	call := facts.AsCall(measure)
	if call == nil || len(call.Args) != 1 || len(a.parts) != 1 {
		return "", false
	}
	text, isConstant := d.String(a.parts[0])
	isRune := d.Converted(a.parts[0]) != nil && facts.IsBasic(d.TypeOf(d.Converted(a.parts[0])), types.IsInteger)
	isLen, runes := d.IsBuiltin(call, "len"), d.Converted(call.Args[0])
	switch {
	case isLen && d.Var(call.Args[0]) == v:
		if isConstant && len(text) == 1 && d.IsPortable(a.parts[0]) {
			return "1", false
		}
		if isFilled := isRune || d.IsPortable(a.parts[0]) && text != ""; isFilled || d.Allows(call, "go1.21") {
			return d.Code(a.Pos(), "len(%s)", a.parts[0]), !isFilled
		}
	case d.Calls(call, "unicode/utf8.RuneCountInString") && d.Callee(call) != nil && d.Var(call.Args[0]) == v,
		isLen && d.Var(runes) == v && d.Slice(call.Args[0]) != nil &&
			facts.IsKind(d.Slice(call.Args[0]).Elem(), types.Rune):
		// A whole character cannot merge with the bytes beside it, whatever those are.
		if isRune || d.IsPortable(a.parts[0]) && utf8.ValidString(text) && utf8.RuneCountInString(text) == 1 {
			return "1", false
		}
	}
	return "", false
}
