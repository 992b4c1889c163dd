package stream

import (
	"cmp"
	"go/ast"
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
	name := d.LocalName(loop, "br", "buffered")
	for _, ref := range d.Refs(v) {
		call, _ := d.Argument(ref)
		switch call = cmp.Or(call, d.MethodCall(ref)); {
		case ref.Pos() < loop.Pos(), d.MethodCall(ref) != nil && d.Callee(call).Name() == "Close":
		case facts.Within(ref, loop) && sourceOf(d, call) == ref:
			d.Replace(ref, name)
		default:
			d.RefuseAt(ref, "%s is used for more than reading in the loop", ref)
		}
	}
	d.InsertBefore(loop, d.Code(loop.Pos(), "%s := bufio.NewReader(%s)", name, stream))
	d.Summary = "buffer the reads"
	d.Condition = "nothing else reads or seeks in " + v.Name() + " during the loop or after it"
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
