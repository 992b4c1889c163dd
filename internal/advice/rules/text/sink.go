package text

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/facts"
)

// A sink is where a text ends up.
type sink struct {
	kind sinkKind
	call *ast.CallExpr // that takes the text there
	to   ast.Expr      // the slice or the writer
}

type sinkKind int

const (
	toString sinkKind = iota
	toBytes           // []byte(text)
	toSlice           // append(to, text...)
	toBuffer          // a strings.Builder or a bytes.Buffer, which cannot tell one write from several
	toWriter          // any other writer of Fprintf, which must get one Write
)

// sinkOf returns the sink of a string, or of a call that prints.
func sinkOf(p *facts.Program, e ast.Expr) sink {
	switch call := facts.AsCall(e); {
	case p.Calls(e, "fmt.Append*"):
		return sink{toSlice, call, ast.Unparen(call.Args[0])}
	case p.Calls(e, "fmt.Fprint*") && isBuffer(p, call.Args[0]):
		return sink{toBuffer, call, ast.Unparen(call.Args[0])}
	case p.Calls(e, "fmt.Fprint*"):
		return sink{toWriter, call, ast.Unparen(call.Args[0])}
	}
	call, position := p.Argument(e)
	switch {
	case call == nil || p.IsDelayed(call):
	case p.IsBuiltin(call, "append") && position == 1 && call.Ellipsis.IsValid() && isBytes(p.TypeOf(call)):
		return sink{toSlice, call, ast.Unparen(call.Args[0])}
	case p.Calls(call, "io.WriteString") && p.Callee(call) != nil && position == 1 && isBuffer(p, call.Args[0]):
		return sink{toBuffer, call, ast.Unparen(call.Args[0])}
	case textWritten(p, call) != nil && p.Receiver(call) != nil && isBuffer(p, p.Receiver(call)):
		return sink{toBuffer, call, p.Receiver(call)}
	case p.Converted(call) != nil && p.IsString(e) && types.Identical(p.TypeOf(call), byteSlice()):
		if next := sinkOf(p, call); next.kind != toString {
			return next
		}
		return sink{kind: toBytes, call: call}
	case p.Converted(call) != nil && p.IsString(e) && p.IsString(call):
		if next := sinkOf(p, call); next.kind != toString {
			return next
		}
	}
	return sink{}
}

func isBuffer(p *facts.Program, e ast.Expr) bool {
	return slices.Contains([]string{"strings.Builder", "bytes.Buffer"}, typeOrPointee(p, e))
}

func typeOrPointee(p *facts.Program, e ast.Expr) string {
	return facts.TypeName(facts.Deref(p.TypeOf(e)))
}

// textWritten returns what a call of Write or WriteString is given, or nil.
func textWritten(p *facts.Program, call *ast.CallExpr) ast.Expr {
	callee := p.Callee(call)
	if callee != nil && len(call.Args) > 0 && (callee.Name() == "Write" || callee.Name() == "WriteString") &&
		(p.Receiver(call) != nil || p.Calls(call, "io.*")) {
		return call.Args[len(call.Args)-1]
	}
	return nil
}
