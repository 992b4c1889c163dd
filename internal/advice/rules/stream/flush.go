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
	flushErr string // a free name
	writes   []*ast.CallExpr
	handlers []handler // of those whose error is not dropped
}

func (b buffering) flush() {
	b.requireOneHandling()
	for s := range facts.All[ast.Stmt](facts.Body(b.loop)) {
		switch {
		case b.Func(s) != b.Func(b.loop) || b.isInHandler(s):
		case isExit(b.Draft, s):
			b.requireNoCleanUp(s)
			b.InsertBefore(s, b.checkedFlush(s.Pos()))
		case slices.Contains(b.Jumps(b.loop), s) && b.Leaves(s, b.loop):
			b.requireNoCleanUp(s)
		}
	}
	b.InsertAfter(b.loop, b.checkedFlush(b.loop.Pos()))
	for _, h := range b.handlers { // last, so that no copy of a handler has this
		b.Require(!slices.ContainsFunc(b.writes, func(write *ast.CallExpr) bool { return facts.Within(write, h.Body) }),
			"the handler of an error writes to the stream")
		if h.hasOwnErrors { // those leave good output in the buffer
			b.InsertAtTop(h.Body, b.Code(h.Pos(), "if %[1]s := %[2]s.Flush(); %[1]s != nil {\n%[3]s = %[1]s\n}",
				b.flushErr, b.name, h.err.Name()))
		}
	}
}

func (b buffering) isInHandler(n ast.Node) bool {
	return slices.ContainsFunc(b.handlers, func(h handler) bool { return facts.Within(n, h.Body) })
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

// checkedFlush handles the error as the loop handles that of a write. If only the
// words around the error cannot stand at the flush, it goes without them.
func (b buffering) checkedFlush(at token.Pos) string {
	if len(b.handlers) == 0 {
		return "_ = " + b.name + ".Flush() // its error is dropped, as those of the writes are"
	}
	h := b.handlers[0]
	if b.canStandAt(h, h.Body, at) {
		return b.flushWith(h, at, strings.TrimSpace(b.Text(facts.Stretch(h.Body.Lbrace+1, h.Body.Rbrace))))
	}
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
		b.flushErr, b.name, h.err.Name(), body)
}
