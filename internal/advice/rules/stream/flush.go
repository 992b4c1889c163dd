package stream

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

const unhandled = "the error of the flush cannot be handled as that of a write is"

// A buffering is a loop whose writes now go to a buffer, which each way out of it must flush.
type buffering struct {
	*edit.Draft
	loop     ast.Stmt
	name     string
	writes   []*ast.CallExpr
	handlers []handler // of those whose error is not dropped
}

func (b buffering) flush() {
	var failures []ast.Stmt
	for s := range facts.All[ast.Stmt](facts.Body(b.loop)) {
		if b.Func(s) != b.Func(b.loop) {
			continue
		}
		i := slices.IndexFunc(b.handlers, func(h handler) bool { return facts.Within(s, h.Body) })
		switch {
		case facts.Is[*ast.BranchStmt](s) && slices.Contains(b.Jumps(b.loop), s) && b.Leaves(s, b.loop):
			b.requireNoCleanUp(s)
		case !isExit(b.Draft, s), i >= 0 && b.failsOnlyWithStream(b.handlers[i].write):
		case i >= 0 || b.fails(s):
			failures = append(failures, s)
		default:
			b.requireNoCleanUp(s)
			b.InsertBefore(s, b.checkedFlush(s.Pos()))
		}
	}
	b.InsertAfter(b.loop, b.checkedFlush(b.loop.Pos()))
	for _, s := range failures { // last, so that no copy of a handler has it
		b.requireNoCleanUp(s)
		b.InsertBefore(s, "_ = "+b.name+".Flush() // the failure below comes first")
	}
}

// failsOnlyWithStream is false for a helper or an encoder, whose own error leaves good output in the buffer.
func (b buffering) failsOnlyWithStream(write *ast.CallExpr) bool {
	return streamOf(b.Draft, write) != nil && !b.Calls(write, "encoding/binary.Write")
}

// requireNoCleanUp refuses if the branch that leaves the loop may first give up a lock, or close the stream.
func (b buffering) requireNoCleanUp(exit ast.Stmt) {
	for n := ast.Node(exit); b.Parent(n) != facts.Body(b.loop); n = b.Parent(n) {
		s, ok := n.(ast.Stmt)
		if !ok || facts.Is[*ast.CaseClause](s) {
			continue
		}
		list, index := b.Siblings(s)
		for _, earlier := range list[:max(index, 0)] {
			writes := slices.ContainsFunc(b.writes, func(call *ast.CallExpr) bool { return facts.Within(call, earlier) })
			if !writes && b.Effects(earlier).Opaque {
				b.RefuseAt(earlier, "the flush would come after the call")
			}
		}
	}
}

// fails reports whether an exit surely reports a failure.
func (b buffering) fails(exit ast.Stmt) bool {
	r, ok := exit.(*ast.ReturnStmt)
	if !ok {
		call := facts.AsCall(exit.(*ast.ExprStmt).X)
		return !b.Calls(call, "os.Exit") || b.IsConstant(call.Args[0]) && !b.IsZero(call.Args[0])
	} else if len(r.Results) == 0 || !returnsError(b.Draft, b.Func(b.loop)) {
		return false
	}
	err := r.Results[len(r.Results)-1]
	check, ok := b.Parent(b.Parent(r)).(*ast.IfStmt)
	isTested := ok && len(check.Body.List) == 1 && check.Body.List[0] == r && b.IsErrorTest(check.Cond, b.Var(err))
	return isTested || b.Calls(err, "errors.New", "fmt.Errorf")
}

// checkedFlush handles the error as the loop handles that of a write. If only the
// words around the error cannot stand at the flush, it goes without them.
func (b buffering) checkedFlush(at token.Pos) string {
	if len(b.handlers) == 0 {
		return "_ = " + b.name + ".Flush() // its error is dropped, as those of the writes are"
	}
	for _, h := range b.handlers {
		if b.canStandAt(h, h.Body, at) {
			return b.flushWith(h, at, strings.TrimSpace(b.Text(facts.Stretch(h.Body.Lbrace+1, h.Body.Rbrace))))
		}
	}
	h := b.handlers[0]
	r, ok := h.Body.List[0].(*ast.ReturnStmt)
	b.Require(ok && len(r.Results) > 0 && returns(b.Draft, r, h.err), unhandled)
	var results []string
	for _, result := range r.Results[:len(r.Results)-1] {
		b.Require(b.canStandAt(h, result, at), unhandled)
		results = append(results, b.Text(result))
	}
	b.Require(b.canStandAt(h, b.Name(h.err), at), unhandled)
	return b.flushWith(h, at, "return "+strings.Join(append(results, h.err.Name()), ", "))
}

func (b buffering) flushWith(h handler, at token.Pos, body string) string {
	if b.LookUp(at, h.err.Name()) != h.err {
		return b.Code(at, "if %[1]s := %[2]s.Flush(); %[1]s != nil {\n%[3]s\n}", h.err.Name(), b.name, body)
	}
	// A bare return may need the variable, and a flush that succeeds must leave an earlier error in it.
	return b.Code(at, "if %[1]s := %[2]s.Flush(); %[1]s != nil {\n%[3]s = %[1]s\n%[4]s\n}",
		b.LocalName(h.IfStmt, "flushErr"), b.name, h.err.Name(), body)
}
