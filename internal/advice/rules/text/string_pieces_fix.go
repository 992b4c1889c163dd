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

// buildOnce rewrites the text that e is a part of. It first tries to do away with a variable
// that the text goes to or comes from, as that saves the most.
func buildOnce(d *edit.Draft, e ast.Expr) {
	root := rootOf(d, e)
	candidates := textOf(d, root).operands()
	if assign, ok := d.Parent(root).(*ast.AssignStmt); ok {
		candidates = slices.Insert(candidates, 0, assign.Lhs[0])
	}
	var ways []func()
	for _, candidate := range candidates {
		if v := d.Local(candidate); v != nil && facts.IsPlainString(v.Type()) && d.Definition(v) != nil {
			ways = append(ways, func() { joinAdditions(d, v) }, func() { accumulate(d, v) })
		}
	}
	if d.Local(root) == nil || ways == nil || sinkOf(d.Program, root).kind == toBuffer {
		ways = append(ways, func() { compile(d, root) })
	}
	d.FirstOf(ways...)
}

// addLengths rewrites len(a + b).
func addLengths(d *edit.Draft, sum *ast.BinaryExpr) {
	call, lengths := d.Parent(sum).(ast.Expr), []string{}
	parts := facts.Operands(sum, token.ADD)
	d.Require(d.Effects(sum).ChangesNothing() && d.IsAlone(call), "a call could change a part before it is read")
	d.RequireOneWayToPanic(parts)
	for _, part := range parts {
		lengths = append(lengths, d.Code(call.Pos(), "len(%s)", part))
	}
	code := strings.Join(lengths, " + ")
	if parent, ok := d.Parent(call).(*ast.BinaryExpr); ok && parent.Op.Precedence() >= token.ADD.Precedence() ||
		facts.Is[*ast.UnaryExpr](d.Parent(call)) {
		code = "(" + code + ")"
	}
	d.Summary = "add the lengths, without joining the strings"
	d.Replace(call, code)
}

// initialText returns what a variable is declared with.
func initialText(d *edit.Draft, v *types.Var) text {
	if initial, _ := d.Assigned(d.Name(v)); initial != nil {
		return textOf(d, initial)
	}
	return text{}
}

// joinAdditions accepts a local string whose declaration is followed by all the statements
// that append to it, with parts that change nothing. They become one
// expression, which allocates once. If the string is only converted to bytes,
// the conversion joins it: from Go 1.24 that saves the string too.
func joinAdditions(d *edit.Draft, v *types.Var) {
	definition, isStatement := d.Definition(v).(ast.Stmt)
	d.Require(isStatement && !d.IsCaptured(v), "the pieces are not added to one local string")
	list, start := d.Siblings(definition)
	t, additions := initialText(d, v), 0
	for _, s := range list[start+1:] {
		a, ok := readAddition(d, s, d.Name(v))
		if !ok || a.atFront || a.mentions(d, v) {
			break
		}
		t, additions = t.followedBy(a.text), additions+1
	}
	whole := facts.Stretch(definition.Pos(), list[start+additions].End())
	d.Require(additions > 0 && len(t.pieces) > 1, "the pieces are not added one right after another")
	d.Require(t.temporaries() < 2, "a buffer is better")
	d.Require(d.Effects(facts.Nodes(t.operands())...).ChangesNothing(),
		"a piece has effects, and their order could change")
	d.Require(len(d.CommentsIn(whole)) == 0, "a comment would be parted from its line")
	d.RequireOneWayToPanic(t.operands())
	requireCopy(d, t)
	d.Summary = "join the pieces in one expression"

	joined := speller{d, definition}.sum(t.pieces)
	later := slices.DeleteFunc(d.Refs(v), func(ref ast.Expr) bool { return facts.Within(ref, whole) })
	if len(later) == 1 && isConvertedOnce(d, later[0], definition) && d.Allows(definition, "go1.24") {
		joined = d.Code(definition.Pos(), "[]byte(%s)", joined)
		d.Replace(d.Parent(later[0]), v.Name())
	}
	d.Replace(whole, v.Name()+" := "+joined)
}

// isConvertedOnce reports whether ref is in []byte(ref), and that runs at most once for each run of a statement.
func isConvertedOnce(d *edit.Draft, ref ast.Expr, s ast.Node) bool {
	conversion := facts.AsCall(d.Parent(ref))
	return d.Converted(conversion) == ref && types.Identical(d.TypeOf(conversion), byteSlice()) &&
		d.Loop(ref) == d.Loop(s) && !facts.HasGoto(d.Func(s))
}

// accumulate turns a local string into a slice of bytes, if no loop adds to it, and it is read once when it is whole.
func accumulate(d *edit.Draft, v *types.Var) {
	definition, name := d.Definition(v), d.Name(v)
	initial, _ := d.Assigned(name)
	d.Require(!d.IsCaptured(v) && !d.IsAddressed(v) &&
		!facts.HasGoto(d.Func(name)), "other code may read %s at any time", name)
	d.Require(isWorthCopying(d, initial) &&
		!facts.Has(initial, func(other *ast.Ident) bool { return other.Name == name.Name }),
		"%s starts with a text that may be large", name)
	start := initialText(d, v)
	requireOrder(d, start)

	all, reads, end := start, d.Refs(v), definition.End()
	for _, w := range d.Writes(v)[1:] {
		a, ok := readAddition(d, d.Parent(w.At), name)
		if !ok || a.atFront || a.mentions(d, v) || len(a.text.pieces) == 0 || d.Loop(w.At) != d.Loop(definition) {
			d.RefuseAt(w.At, "%s is not just added to", name)
		}
		d.RequireListed(a.AssignStmt)
		requireOrder(d, a.text)
		d.Replace(a.AssignStmt, speller{d, a.AssignStmt}.appends(name.Name, a.text.pieces))
		all, end = all.followedBy(a.text), a.End()
		reads = slices.DeleteFunc(reads, func(ref ast.Expr) bool { return facts.Within(ref, a) })
	}
	saved, isFree := len(d.Writes(v))-1, false
	reads = slices.DeleteFunc(reads, func(ref ast.Expr) bool { return d.IsBuiltin(d.Parent(ref), "len") })
	for i, ref := range reads {
		isLast := i == len(reads)-1 && ref.Pos() > end
		_, isReturned := d.Stmt(ref).(*ast.ReturnStmt)
		if d.Loop(ref) != d.Loop(definition) || !isLast && !isReturned {
			d.RefuseAt(ref, "%s is read before it is whole, or more than once", ref)
		}
		isOnly := !slices.ContainsFunc(reads, func(other ast.Expr) bool {
			return other != ref && d.Stmt(other) == d.Stmt(ref)
		})
		isFree = readAsBytes(d, ref, isOnly) || isFree
	}
	s := speller{d, definition}
	empty := s.onStack(all.pieces)
	if isFree { // and so it may well be on the heap
		saved, empty = saved+1, s.code("make([]byte, 0, %d)", roomFor(all.pieces...))
	}
	d.Require(saved > 0 && saved+all.temporaries() > 1, "there is no faster way to put %s together", name)

	declaration := name.Name + " := " + empty
	if len(start.pieces) > 0 {
		declaration += "\n" + s.appends(name.Name, start.pieces)
	}
	d.Summary = "append the pieces to one buffer"
	d.Replace(definition, declaration)
}

// readAsBytes mends a read of a string that is now a slice, and reports whether it needs no copy.
func readAsBytes(d *edit.Draft, ref ast.Expr, isOnly bool) (isFree bool) {
	call, _ := d.Argument(ref)
	switch s := sinkOf(d.Program, ref); {
	case s.kind == toSlice && s.call == call:
	case s.kind == toBuffer && s.call == call && d.Receiver(call) != nil:
		d.Replace(call.Fun.(*ast.SelectorExpr).Sel, "Write")
	case isOnly && d.Converted(call) != nil && types.Identical(d.TypeOf(call), byteSlice()):
		d.Replace(call, d.Text(ref))
	default:
		d.Replace(ref, d.Code(ref.Pos(), "string(%s)", ref))
		return false
	}
	return true
}
