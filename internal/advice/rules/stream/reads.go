package stream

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

// bufferReads accepts a local stream that one loop reads, and that no other code of its function uses but to close it.
func bufferReads(d *edit.Draft, read *ast.CallExpr) {
	stream, loop := sourceOf(d, read), d.OutermostLoop(read)
	v := d.Local(stream)
	d.Require(d.IsUnaliased(v) && !d.IsCaptured(v) && loop != nil && !d.WrittenIn(v, loop),
		"no one loop reads a stream of its own")
	d.Require(hasTransfer(v.Type(), "Read") && !strings.HasPrefix(facts.TypeName(facts.Deref(v.Type())), "bufio."),
		"%s is not an io.Reader without a buffer", stream)
	d.Require(!wrapsBuffer(d, v), "%s has a buffer already", stream)
	name, scans := d.LocalName(loop, "br", "buffered"), false
	for _, ref := range d.Refs(v) {
		call, _ := d.Argument(ref)
		switch call = cmp.Or(call, d.MethodCall(ref)); {
		case ref.Pos() < loop.Pos(), d.MethodCall(ref) != nil && d.Callee(call).Name() == "Close":
		case facts.Within(ref, loop) && sourceOf(d, call) == ref:
			d.Replace(ref, name)
			scans = scans || d.Calls(call, "fmt.Fscan*")
		default:
			d.RefuseAt(ref, "%s is used for more than reading in the loop", ref)
		}
	}
	if scans {
		d.InsertBefore(loop, readerForScans(d, name, stream, loop.Pos()))
	} else {
		d.InsertBefore(loop, d.Code(loop.Pos(), "%s := bufio.NewReader(%s)", name, stream))
	}
	d.Summary = "buffer the reads"
	d.Condition = "nothing else reads or seeks in " + v.Name() + " during the loop or after it"
}

// wrapsBuffer reports whether a variable is ever given a bufio.Reader, in whatever wrapping.
func wrapsBuffer(d *edit.Draft, v *types.Var) bool {
	isBuffer := func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		return ok && d.Calls(call, "bufio.NewReader*")
	}
	for assign := range facts.All[*ast.AssignStmt](d.File(d.Name(v)).Syntax) {
		if slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return d.Var(e) == v }) && facts.Has(assign, isBuffer) {
			return true
		}
	}
	return false
}

// readerForScans declares a buffered reader that package fmt treats as it did the stream. A scan
// drops the character after its last value, unless the reader has UnreadRune, as a bufio.Reader does.
func readerForScans(d *edit.Draft, name string, stream ast.Expr, at token.Pos) string {
	const hidden = "struct{ %[3]s.Reader }{bufio.NewReader(%[2]s)} // hides UnreadRune, which would change the scans"
	t, io := d.TypeOf(stream), d.ImportName(at, "io")
	d.Require(!facts.HasMethod(t, "UnreadRune"), "%s has a buffer already", stream)
	if !types.IsInterface(t) {
		return d.Code(at, "%[1]s := "+hidden, name, stream, io)
	}
	return d.Code(at, "%[1]s := %[3]s.Reader(%[2]s)\nif _, %[4]s := %[1]s.(%[3]s.RuneScanner); !%[4]s {\n%[1]s = "+hidden+"\n}",
		name, stream, io, d.LocalName(stream, "ok", "isBuffered"))
}

// sourceOf returns what a call reads from, or nil. A plain Read counts only
// for one byte, as a buffer would cut a longer one short at other places.
func sourceOf(d *edit.Draft, call *ast.CallExpr) ast.Expr {
	switch callee := d.Callee(call); {
	case callee == nil:
	case d.Calls(call, "fmt.Fscan*", "io.ReadFull", "encoding/binary.Read"):
		return ast.Unparen(call.Args[0])
	case callee.Name() == "Read" && len(call.Args) == 1:
		if name, args := d.Builtin(d.Resolve(call.Args[0])); name == "make" && d.Text(args[1]) == "1" {
			return d.Receiver(call)
		}
	}
	return nil
}
