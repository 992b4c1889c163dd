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

// buildString accepts a local string whose address is not taken:
//
//   - a loop that only adds the same text, a known number of times (see repeatText);
//   - a variable that is only ever appended to, which becomes a strings.Builder;
//   - a loop that only appends to it, which gets a Builder of its own;
//   - a loop that only adds at its front and does not read it.
//
// Any other string that a loop appends to gets a Builder beside it (see shadow).
func buildString(d *edit.Draft, assign *ast.AssignStmt) {
	d.Require(d.Allows(assign, "go1.10"), "strings.Builder needs Go 1.10")
	d.Require(!facts.IsTypeParam(d.TypeOf(assign.Lhs[0])), "the type of %s is a parameter", assign.Lhs[0])
	first, ok := readAddition(d, assign, assign.Lhs[0])
	d.Require(ok, "it is not a plain addition at one end of %s", assign.Lhs[0])
	if first.atFront {
		buildLocal(d, first)
		return
	}
	d.FirstOf(func() { buildLocal(d, first) }, func() { shadow(d, first) })
}

func buildLocal(d *edit.Draft, first addition) {
	v := d.Local(first.Lhs[0])
	d.Require(v != nil && d.Name(v) != nil, "%s is not a local variable, so other code may read it at any time",
		first.Lhs[0])
	d.Require(!d.IsAddressed(v), "the address of %s is taken", first.Lhs[0])
	isPlain := facts.IsPlainString(v.Type())
	switch {
	case isPlain && repeatText(d, first, v):
	case first.atFront:
		d.Require(isPlain, "%s has a type of its own", first.Lhs[0])
		joinInReverse(d, first, v)
	case isOnlyAppendedTo(d, v):
		declareBuilder(d, v)
	default:
		buildInLoop(d, first, v)
	}
}

// An addition is "s += a + b", "s = s + a + b", "s = a + b + s" or "s = fmt.Sprintf("%s…", s, …)".
type addition struct {
	*ast.AssignStmt
	parts   []ast.Expr // the operands of +; none for Sprintf
	text    text
	atFront bool
}

// mentions reports whether what is added refers to a variable.
func (a addition) mentions(d *edit.Draft, v *types.Var) bool {
	count := 0
	for name := range facts.All[*ast.Ident](a.Rhs[0]) {
		if d.Var(name) == v {
			count++
		}
	}
	return count > 1 || count == 1 && a.Tok == token.ADD_ASSIGN
}

func readAddition(d *edit.Draft, n ast.Node, target ast.Expr) (a addition, ok bool) {
	assign, ok := n.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !d.Same(assign.Lhs[0], target) || facts.Contains[*ast.FuncLit](assign.Rhs[0]) {
		return a, false
	}
	a = addition{AssignStmt: assign, parts: facts.Operands(assign.Rhs[0], token.ADD)}
	switch last := len(a.parts) - 1; {
	case assign.Tok == token.ADD_ASSIGN:
	case assign.Tok != token.ASSIGN:
		return a, false
	case last == 0:
		a.parts, a.text = nil, textOf(d, assign.Rhs[0])
		if len(a.text.pieces) < 2 {
			return a, false
		}
		first := a.text.pieces[0]
		a.text.pieces = a.text.pieces[1:]
		return a, first.isBare() && d.Same(first.value, target)
	case d.Same(a.parts[0], target):
		a.parts = a.parts[1:]
	case d.Same(a.parts[last], target):
		a.parts, a.atFront = a.parts[:last], true
	default:
		return a, false
	}
	for _, part := range a.parts {
		a.text = a.text.followedBy(textOf(d, part))
	}
	return a, true
}

func joined(d *edit.Draft, parts []ast.Expr) string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, d.Text(part))
	}
	return strings.Join(texts, " + ")
}

// loopOfAdditions returns the outermost loop around a in which v gets nothing but additions at the same end.
func loopOfAdditions(d *edit.Draft, a addition, v *types.Var) (found ast.Stmt) {
	d.Require(!d.IsCaptured(v), "a closure uses %s", a.Lhs[0])
	for loop := d.Loop(a.AssignStmt); loop != nil && !facts.DeclaredIn(v, loop); loop = d.Loop(loop) {
		if slices.ContainsFunc(d.Writes(v), func(w facts.Write) bool {
			other, ok := readAddition(d, d.Parent(w.At), w.At)
			return facts.Within(w.At, loop) && (!ok || other.atFront != a.atFront)
		}) {
			break
		}
		found = loop
	}
	d.Require(found != nil, "the loop also changes %s in another way", a.Lhs[0])
	d.RequirePlainExits(found, v)
	return found
}

// startsEmpty reports whether v is surely "" whenever a loop starts.
func startsEmpty(d *edit.Draft, v *types.Var, loop ast.Stmt) bool {
	initial, _ := d.Assigned(d.Name(v))
	outer := d.Loop(loop)
	isDeclaredEmpty := v.Kind() == types.ResultVar || d.Definition(v) != nil && isEmptyString(d, initial)
	isNewEachTime := outer == nil || facts.DeclaredIn(v, facts.Body(outer))
	isEarlier := func(w facts.Write) bool { return w.At != ast.Expr(d.Name(v)) && w.At.Pos() < loop.Pos() }
	return isDeclaredEmpty && isNewEachTime && !slices.ContainsFunc(d.Writes(v), isEarlier)
}

func joinInReverse(d *edit.Draft, first addition, v *types.Var) {
	d.Summary = "collect the parts, and join them once"
	loop := loopOfAdditions(d, first, v)
	parts := d.LocalName(loop, "parts", v.Name()+"Parts")
	for _, ref := range d.Refs(v) {
		if !facts.Within(ref, loop) {
			continue
		}
		a, ok := readAddition(d, d.Stmt(ref), ref)
		if !ok || a.mentions(d, v) {
			d.RefuseAt(ref, "the loop reads %s", ref)
		}
		if ast.Unparen(a.Lhs[0]) == ref {
			d.Replace(a.AssignStmt, d.Code(ref.Pos(), "%[1]s = append(%[1]s, %[2]s)", parts, joined(d, a.parts)))
		}
	}
	d.Require(d.CanFinish(loop), "the loop never ends")
	at := loop.Pos()
	var reverse string
	if d.Allows(loop, "go1.21") {
		reverse = d.Code(at, "slices.Reverse(%s)", parts)
	} else {
		reverse = d.Code(at,
			"for i, j := 0, len(%[1]s)-1; i < j; i, j = i+1, j-1 {\n%[1]s[i], %[1]s[j] = %[1]s[j], %[1]s[i]\n}", parts)
	}
	rest := " + " + v.Name()
	if startsEmpty(d, v, loop) {
		rest = ""
	}
	d.InsertBefore(loop, d.Code(at, "var %s []string", parts))
	d.InsertAfter(loop, d.Code(at, "%s\n%s = strings.Join(%s, \"\")%s", reverse, v.Name(), parts, rest))
}
