package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// buildString accepts a local variable of type string whose address is not taken:
//
//   - a loop that only adds the same text, a known number of times (see repeatText);
//   - a variable that is only ever appended to, which becomes a strings.Builder;
//   - a loop that only appends to it, which gets a Builder of its own;
//   - a loop that only adds at its front and does not read it.
func buildString(d *draft, n ast.Node) {
	assign := n.(*ast.AssignStmt)
	v := d.Local(assign.Lhs[0])
	d.require(v != nil && d.Name(v) != nil, "%s is not a local variable, so other code may read it at any time", assign.Lhs[0])
	d.require(isPlainString(v.Type()), "%s has a type of its own", assign.Lhs[0])
	d.require(!slices.ContainsFunc(d.Writes(v), func(w code.Write) bool { return w.Access == code.Address }), "the address of %s is taken", assign.Lhs[0])
	d.require(d.Allows(n, "go1.10"), "strings.Builder needs Go 1.10")
	first, ok := d.addition(assign, v)
	d.require(ok, "it is not a plain addition at one end of %s", assign.Lhs[0])

	switch {
	case repeatText(d, first, v):
	case first.atFront:
		joinInReverse(d, first, v)
	case d.isOnlyAppendedTo(v):
		declareBuilder(d, v)
	default:
		buildInLoop(d, first, v)
	}
}

// An addition is "s += a + b", "s = s + a + b" or "s = a + b + s".
type addition struct {
	*ast.AssignStmt
	parts   []ast.Expr
	atFront bool
}

func (d *draft) addition(n ast.Node, v *types.Var) (a addition, ok bool) {
	assign, ok := n.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || d.Var(assign.Lhs[0]) != v {
		return a, false
	}
	a = addition{AssignStmt: assign, parts: code.Operands(assign.Rhs[0], token.ADD)}
	switch last := len(a.parts) - 1; {
	case assign.Tok == token.ADD_ASSIGN:
	case assign.Tok != token.ASSIGN || last == 0:
		return a, false
	case d.Var(a.parts[0]) == v:
		a.parts = a.parts[1:]
	case d.Var(a.parts[last]) == v:
		a.parts, a.atFront = a.parts[:last], true
	default:
		return a, false
	}
	return a, !slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return code.Has(part, func(*ast.FuncLit) bool { return true }) })
}

func (d *draft) joined(parts []ast.Expr) string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, d.Text(part))
	}
	return strings.Join(texts, " + ")
}

func (d *draft) isOnlyAppendedTo(v *types.Var) bool {
	initial, _ := d.Assigned(d.Name(v))
	if d.definition(v) == nil || initial != nil && code.Has(initial, func(name *ast.Ident) bool { return name.Name == v.Name() }) {
		return false
	}
	return !slices.ContainsFunc(d.Writes(v)[1:], func(w code.Write) bool {
		a, ok := d.addition(d.Parent(w.At), v)
		return (!ok || a.atFront) && !d.isRestart(w, v)
	})
}

// isRestart reports whether a write is a statement that gives v a value which owes nothing to its last.
func (d *draft) isRestart(w code.Write, v *types.Var) bool {
	assign, ok := d.Parent(w.At).(*ast.AssignStmt)
	if !ok || w.Value == nil || len(assign.Lhs) > 1 {
		return false
	}
	_, index := d.Siblings(assign)
	return d.isEmptyString(w.Value) || index >= 0 && !d.Mentions(w.Value, v) && !d.IsCaptured(v)
}

func declareBuilder(d *draft, v *types.Var) {
	d.Summary = "build the string in a strings.Builder"
	if d.IsCaptured(v) {
		for _, ref := range d.Refs(v) {
			d.require(d.isAlone(ref), "a call beside %s might change it", ref)
			d.require(code.Enclosing[*ast.GoStmt](d.Program, ref) == nil, "a goroutine uses %s", ref)
		}
	}
	s := d.definition(v)
	declaration := d.write(s.Pos(), "var %s strings.Builder", v.Name())
	if initial, _ := d.Assigned(d.Name(v)); !d.isEmptyString(initial) {
		declaration += "\n" + v.Name() + ".WriteString(" + d.Text(initial) + ")"
	}
	d.replace(s, declaration)
	useBuilder(d, v, v.Name(), d.TopLevel(s))
}

func (d *draft) isEmptyString(e ast.Expr) bool {
	value, isConstant := d.String(e)
	return e == nil || isConstant && value == "" && code.Is[*ast.BasicLit](e)
}

// useBuilder turns the uses of v within scope into calls on a Builder.
func useBuilder(d *draft, v *types.Var, builder string, scope ast.Node) {
	var done []ast.Node
	for _, w := range d.Writes(v) {
		if w.At == ast.Expr(d.Name(v)) || !code.Within(w.At, scope) {
			continue
		}
		if a, ok := d.addition(d.Parent(w.At), v); ok {
			done = append(done, writeParts(d, a, v, builder))
			continue
		}
		text := builder + ".Reset()"
		if !d.isEmptyString(w.Value) {
			text += "\n" + builder + ".WriteString(" + d.Text(w.Value) + ")"
		}
		d.replace(d.Parent(w.At), text)
		done = append(done, d.Parent(w.At))
	}
	for _, ref := range d.Refs(v) {
		if !code.Within(ref, scope) || slices.ContainsFunc(done, func(n ast.Node) bool { return code.Within(ref, n) }) {
			continue
		}
		test, isTest := d.Parent(ref).(*ast.BinaryExpr)
		switch {
		case d.IsBuiltin(d.Parent(ref), "len"):
			d.replace(d.Parent(ref), builder+".Len()")
		case isTest && test.Op == token.EQL && d.isEmptyString(test.Y):
			d.replace(test, builder+".Len() == 0")
		case isTest && test.Op == token.NEQ && d.isEmptyString(test.Y):
			d.replace(test, builder+".Len() > 0")
		default:
			d.replace(ref, builder+".String()")
		}
	}
}

// writeParts rewrites an addition, and returns the stretch of it that has no use of v left.
func writeParts(d *draft, a addition, v *types.Var, builder string) ast.Node {
	if slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return d.Mentions(part, v) }) {
		head := code.Stretch(a.Pos(), a.parts[0].Pos())
		d.require(!strings.Contains(d.Text(head), "(") && a.parts[len(a.parts)-1].End() == a.End(), "the addition has parentheses")
		d.replace(head, builder+".WriteString(")
		d.edit(a.End(), a.End(), ")")
		return head
	}
	// One write for each part saves joining them. That reads each part before the
	// next is worked out, and leaves the first ones written if a later one panics.
	_, index := d.Siblings(a.AssignStmt)
	effects := d.Effects(a.Rhs[0])
	apart := index >= 0 && (!d.IsCaptured(v) || !effects.MayPanic) && (effects.IsPure() || !slices.ContainsFunc(a.parts, func(part ast.Expr) bool {
		return !d.isSteady(part) && d.Callee(part) == nil
	}))
	if !apart {
		d.replace(a.AssignStmt, builder+".WriteString("+d.joined(a.parts)+")")
		return a.AssignStmt
	}
	var writes []string
	for _, part := range a.parts {
		if r := d.Converted(part); r != nil && types.Identical(d.TypeOf(r), types.Typ[types.Rune]) {
			writes = append(writes, builder+".WriteRune("+d.Text(r)+")")
		} else {
			writes = append(writes, builder+".WriteString("+d.Text(part)+")")
		}
	}
	d.replace(a.AssignStmt, strings.Join(writes, "\n"))
	return a.AssignStmt
}

// loopOfAdditions returns the outermost loop around a in which v gets nothing but additions at the same end.
func (d *draft) loopOfAdditions(a addition, v *types.Var) (found ast.Stmt) {
	d.require(!d.IsCaptured(v), "a closure uses %s", a.Lhs[0])
	for loop := d.Loop(a.AssignStmt); loop != nil && !code.DeclaredIn(v, loop); loop = d.Loop(loop) {
		if slices.ContainsFunc(d.Writes(v), func(w code.Write) bool {
			other, ok := d.addition(d.Parent(w.At), v)
			return code.Within(w.At, loop) && (!ok || other.atFront != a.atFront)
		}) {
			break
		}
		found = loop
	}
	d.require(found != nil, "the loop also changes %s in another way", a.Lhs[0])
	d.requirePlainExits(found, v)
	return found
}

// startsEmpty reports whether v is surely "" whenever a loop starts.
func (d *draft) startsEmpty(v *types.Var, loop ast.Stmt) bool {
	initial, _ := d.Assigned(d.Name(v))
	outer := d.Loop(loop)
	return (v.Kind() == types.ResultVar || d.definition(v) != nil && d.isEmptyString(initial)) && (outer == nil || code.DeclaredIn(v, code.Body(outer))) &&
		!slices.ContainsFunc(d.Writes(v), func(w code.Write) bool { return w.At != ast.Expr(d.Name(v)) && w.At.Pos() < loop.Pos() })
}

func buildInLoop(d *draft, a addition, v *types.Var) {
	d.Summary = "build the string in a strings.Builder"
	loop := d.loopOfAdditions(a, v)
	builder := d.localName(loop, "b", "sb", v.Name()+"Builder")
	start := d.write(loop.Pos(), "var %s strings.Builder", builder)
	if !d.startsEmpty(v, loop) {
		start += "\n" + builder + ".WriteString(" + v.Name() + ")"
	}
	d.insertBefore(loop, start)
	useBuilder(d, v, builder, loop)
	if d.canFinish(loop) {
		d.insertAfter(loop, v.Name()+" = "+builder+".String()")
	}
}

func joinInReverse(d *draft, first addition, v *types.Var) {
	d.Summary = "collect the parts, and join them once"
	loop := d.loopOfAdditions(first, v)
	parts := d.localName(loop, "parts", v.Name()+"Parts")
	for _, ref := range d.Refs(v) {
		if !code.Within(ref, loop) {
			continue
		}
		a, ok := d.addition(d.Stmt(ref), v)
		if !ok || slices.ContainsFunc(a.parts, func(part ast.Expr) bool { return d.Mentions(part, v) }) {
			d.refuseAt(ref, "the loop reads %s", ref)
		}
		if ast.Unparen(a.Lhs[0]) == ref {
			d.replace(a.AssignStmt, d.write(ref.Pos(), "%[1]s = append(%[1]s, %[2]s)", parts, d.joined(a.parts)))
		}
	}
	d.require(d.canFinish(loop), "the loop never ends")
	at := loop.Pos()
	var reverse string
	if d.Allows(loop, "go1.21") {
		reverse = d.write(at, "slices.Reverse(%s)", parts)
	} else {
		reverse = d.write(at, "for i, j := 0, len(%[1]s)-1; i < j; i, j = i+1, j-1 {\n%[1]s[i], %[1]s[j] = %[1]s[j], %[1]s[i]\n}", parts)
	}
	rest := " + " + v.Name()
	if d.startsEmpty(v, loop) {
		rest = ""
	}
	d.insertBefore(loop, d.write(at, "var %s []string", parts))
	d.insertAfter(loop, d.write(at, "%s\n%s = strings.Join(%s, \"\")%s", reverse, v.Name(), parts, rest))
}
