package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

func isOnlyAppendedTo(d *edit.Draft, v *types.Var) bool {
	initial, _ := d.Assigned(d.Name(v))
	if d.Definition(v) == nil || !isWorthCopying(d, initial) ||
		facts.Has(initial, func(name *ast.Ident) bool { return name.Name == v.Name() }) {
		return false
	}
	return !slices.ContainsFunc(d.Writes(v)[1:], func(w facts.Write) bool {
		a, ok := readAddition(d, d.Parent(w.At), w.At)
		return (!ok || a.atFront) && !isRestart(d, w, v)
	})
}

// isRestart reports whether a write is a statement that gives v a value which owes nothing to its last.
func isRestart(d *edit.Draft, w facts.Write, v *types.Var) bool {
	assign, ok := d.Parent(w.At).(*ast.AssignStmt)
	if !ok || w.Value == nil || len(assign.Lhs) > 1 || !isWorthCopying(d, w.Value) {
		return false
	}
	_, index := d.Siblings(assign)
	return isEmptyString(d, w.Value) || index >= 0 && !d.Mentions(w.Value, v) && !d.IsCaptured(v)
}

// isWorthCopying reports whether a Builder may start with a copy of e, which may be nil: it is a
// constant, has just been made, or is the item of a loop, which comes only once.
// Any other string may be large, and was only shared so far.
func isWorthCopying(d *edit.Draft, e ast.Expr) bool {
	if v := d.Local(e); v != nil && facts.Is[*ast.RangeStmt](d.Parent(d.Name(v))) {
		return d.Parent(d.Name(v)) == d.Loop(e)
	}
	return e == nil || d.IsConstant(e) || facts.Is[*ast.BinaryExpr](e) || d.Calls(e, "fmt.Sprint*", "strconv.*")
}

func declareBuilder(d *edit.Draft, v *types.Var) {
	d.Summary = "build the string in a strings.Builder"
	if d.IsCaptured(v) {
		for _, ref := range d.Refs(v) {
			d.Require(d.IsAlone(ref), "a call beside %s might change it", ref)
			d.Require(facts.Enclosing[*ast.GoStmt](d.Program, ref) == nil, "a goroutine uses %s", ref)
		}
	}
	s := d.Definition(v)
	declaration := d.Code(s.Pos(), "var %s strings.Builder", v.Name())
	if initial, _ := d.Assigned(d.Name(v)); !isEmptyString(d, initial) {
		declaration += "\n" + v.Name() + ".WriteString(" + plainText(d, initial) + ")"
	}
	d.Replace(s, declaration)
	building{Draft: d, v: v, builder: v.Name()}.use(d.TopLevel(s))
}

func isEmptyString(d *edit.Draft, e ast.Expr) bool {
	return e == nil || d.IsZero(e)
}

// building is a variable whose text is now in a Builder.
type building struct {
	*edit.Draft
	v         *types.Var
	builder   string
	hasPrefix bool // the variable keeps the start of the text
}

// use turns the uses of the variable within scope into calls on the Builder.
func (b building) use(scope ast.Node) {
	d, v, builder := b.Draft, b.v, b.builder
	var done []ast.Node
	for _, w := range d.Writes(v) {
		if w.At == ast.Expr(d.Name(v)) || !facts.Within(w.At, scope) {
			continue
		}
		if a, ok := readAddition(d, d.Parent(w.At), w.At); ok {
			done = append(done, writeParts(d, a, v, builder))
			continue
		}
		text := builder + ".Reset()"
		if !isEmptyString(d, w.Value) {
			text += "\n" + builder + ".WriteString(" + plainText(d, w.Value) + ")"
		}
		d.Replace(d.Parent(w.At), text)
		done = append(done, d.Parent(w.At))
	}
	for _, ref := range d.Refs(v) {
		if !facts.Within(ref, scope) || slices.ContainsFunc(done, func(n ast.Node) bool {
			return facts.Within(ref, n)
		}) {
			continue
		}
		length := builder + ".Len()"
		if b.hasPrefix {
			length = d.Code(ref.Pos(), "len(%s)+%s", v.Name(), length)
		}
		test, isTest := d.ComparedVar(d.Parent(ref), v)
		switch {
		case d.IsBuiltin(d.Parent(ref), "len") && b.hasPrefix:
			d.Replace(d.Parent(ref), "("+length+")")
		case d.IsBuiltin(d.Parent(ref), "len"):
			d.Replace(d.Parent(ref), length)
		case isTest && test.Op == token.EQL && isEmptyString(d, test.Y):
			d.Replace(d.Parent(ref), length+" == 0")
		case isTest && test.Op == token.NEQ && isEmptyString(d, test.Y):
			d.Replace(d.Parent(ref), length+" > 0")
		case b.hasPrefix:
			d.RefuseAt(ref, "%s starts with a text that may be large, and the loop reads it", ref)
		default:
			d.Replace(ref, typed(d, ref, builder+".String()"))
		}
	}
}

// plain converts code, which has the type of like, to string.
func plain(d *edit.Draft, like ast.Expr, code string) string {
	if facts.IsPlainString(d.TypeOf(like)) || facts.Is[*ast.BasicLit](like) {
		return code
	}
	return d.Code(like.Pos(), "string(%s)", code)
}

func plainText(d *edit.Draft, e ast.Expr) string {
	e = unconverted(d.Program, e)
	return plain(d, e, d.Text(e))
}

// typed is the reverse of plain.
func typed(d *edit.Draft, like ast.Expr, code string) string {
	if facts.IsPlainString(d.TypeOf(like)) {
		return code
	}
	return d.TypeText(d.TypeOf(like), like.Pos()) + "(" + code + ")"
}

// writeParts rewrites an addition, and returns the stretch of it that has no use of v left.
func writeParts(d *edit.Draft, a addition, v *types.Var, builder string) ast.Node {
	if a.mentions(d, v) {
		d.Require(a.parts != nil && facts.IsPlainString(v.Type()), "what is added depends on %s", a.Lhs[0])
		head := facts.Stretch(a.Pos(), a.parts[0].Pos())
		d.Require(!strings.Contains(d.Text(head), "(") && a.parts[len(a.parts)-1].End() == a.End(),
			"the addition has parentheses")
		d.Replace(head, builder+".WriteString(")
		d.Splice(a.End(), a.End(), ")")
		return head
	}
	d.Replace(a.AssignStmt, written(d, a, builder, !d.IsCaptured(v)))
	return a.AssignStmt
}

// written spells the statements that write an addition to a Builder. If nothing else can look at that, isHidden is set.
func written(d *edit.Draft, a addition, builder string, isHidden bool) (code string) {
	s := speller{d, a.AssignStmt}
	d.FirstOf(func() {
		d.Require(len(a.text.pieces) > 0, "nothing is added")
		d.RequireListed(a.AssignStmt)
		requireOrder(d, a.text)
		if !isHidden {
			requireUnseen(d, a.text.pieces, false)
		}
		code = s.writes(builder, "&"+builder, a.text.pieces)
	}, func() {
		if a.parts != nil {
			code = builder + ".WriteString(" + plain(d, a.Lhs[0], joined(d, a.parts)) + ")"
			return
		}
		requireOrder(d, a.text)
		code = builder + ".WriteString(" + s.sum(a.text.pieces) + ")"
	})
	return code
}

func buildInLoop(d *edit.Draft, a addition, v *types.Var) {
	d.Summary = "build the string in a strings.Builder"
	loop := loopOfAdditions(d, a, v)
	builder := d.LocalName(loop, "b", "sb", v.Name()+"Builder")
	d.InsertBefore(loop, d.Code(loop.Pos(), "var %s strings.Builder", builder))
	// The Builder takes only what is added, so a string that gets nothing is not copied.
	b, finish := building{Draft: d, v: v, builder: builder}, " = "
	if !startsEmpty(d, v, loop) {
		b.hasPrefix, finish = true, " += "
	}
	b.use(loop)
	if d.CanFinish(loop) {
		d.InsertAfter(loop, v.Name()+finish+typed(d, a.Lhs[0], builder+".String()"))
	}
}
