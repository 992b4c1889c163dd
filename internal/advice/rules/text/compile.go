package text

import (
	"cmp"
	"go/ast"
	"math/bits"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A compiler rewrites one whole text for its sink.
type compiler struct {
	speller
	text
	root ast.Expr
	sink sink
}

func textOf(d *edit.Draft, e ast.Expr) text { return parse(d.Program, d.IsInlinable, e) }

// rootOf returns the largest text of which e is a step.
func rootOf(d *edit.Draft, e ast.Expr) ast.Expr {
	root := ast.Unparen(e)
	for ancestor := range d.Ancestors(e) {
		outer, ok := ancestor.(ast.Expr)
		if !ok {
			break
		}
		isText := d.IsString(outer) && d.Converted(outer) == nil || d.Calls(outer, "fmt.Fprint*", "fmt.Append*")
		if isText && slices.Contains(textOf(d, outer).steps, root) {
			root = ast.Unparen(outer)
		}
	}
	return root
}

// compile rewrites the text that e is a part of, so that it is put together where it ends up.
func compile(d *edit.Draft, e ast.Expr) {
	root := rootOf(d, e)
	c := compiler{speller{d, root}, textOf(d, root), root, sinkOf(d.Program, root)}
	isPrinter := ast.Expr(c.sink.call) == root
	d.Require(c.dropsCall || !isPrinter && (!d.Calls(root, "fmt.*") || c.sink.kind != toString),
		"the format is not a constant of this package, or differs between builds")
	d.Require(!isPrinter || !d.IsDelayed(c.sink.call), "it is not a plain call")
	d.Require(len(c.pieces) > 0, "the text is empty")
	requireOrder(d, c.text)

	inOneString := func() { c.replace(root, c.inString()) }
	switch {
	case c.sink.kind == toBuffer:
		d.FirstOf(c.writeInPlace, c.writeOnce)
	case c.sink.kind == toWriter:
		d.FirstOf(c.writeAsItIs, c.writeOnce)
	case c.sink.kind == toSlice && isPrinter:
		c.appendInPlace()
	case c.sink.kind == toSlice:
		d.FirstOf(c.appendInPlace, inOneString)
	case c.sink.kind == toBytes:
		c.replace(c.sink.call, c.inBytes())
	default:
		inOneString()
	}
}

func (c compiler) replace(old ast.Expr, code string) {
	parent := c.Parent(old)
	isSubscripted := parent.Pos() == old.Pos() && (facts.Is[*ast.SliceExpr](parent) || facts.Is[*ast.IndexExpr](parent))
	if isSubscripted && strings.Contains(code, " +") {
		code = "(" + code + ")"
	}
	c.Replace(old, enclosed(old, code))
}

// inString spells the text as a string. Where + would first allocate several pieces, it takes a buffer on the stack.
func (c compiler) inString() (code string) {
	c.Require(facts.IsPlainString(c.TypeOf(c.root)), "the text has a type of its own")
	c.Require(!facts.Is[*ast.ExprStmt](c.Parent(c.root)), "the result is not used")
	c.FirstOf(func() {
		c.Require(c.isWorthABuffer(), "+ is as good")
		code = c.code("string(%s)", c.filled(c.root, c.onStack(c.pieces)))
	}, func() {
		requireCopy(c.Draft, c.text)
		code = c.added(c.root, c.dropsCall)
	})
	return code
}

// requireCopy refuses to drop a call whose purpose may be to copy. If all the other strings are
// empty, + gives the one that is left, and so keeps the larger text that this was cut from.
func requireCopy(d *edit.Draft, t text) {
	isFilled := func(p piece) bool {
		return p.width != 0 || !slices.Contains([]kind{asString, asBytes, asHex, asList}, p.kind)
	}
	d.Require(!t.dropsCall || !slices.ContainsFunc(t.pieces, piece.isBare) || slices.ContainsFunc(t.pieces, isFilled),
		"the call always copies its strings, which + does not, and that may be its purpose")
}

func (c compiler) isWorthABuffer() bool {
	isLaidOut := func(p piece) bool { return p.layout != layout{} }
	return c.temporaries() > 1 || len(c.pieces) > 1 && slices.ContainsFunc(c.pieces, isLaidOut)
}

// inBytes spells the text as a new slice of bytes, which the sink's call needs.
func (c compiler) inBytes() (code string) {
	c.FirstOf(func() {
		c.Require(c.temporaries() > 0, "+ is as good")
		code = c.filled(c.sink.call, c.onHeap())
	}, func() {
		code = c.code("[]byte(%s)", c.added(c.sink.call, c.dropsCall))
	})
	return code
}

// added spells the text with +, to stand within old.
func (c compiler) added(old ast.Expr, isGain bool) string {
	c.Require(isGain, "there is no faster way to put this text together here")
	isAlone := c.IsAlone(old)
	if s := c.Stmt(old); s != nil {
		isAlone = isAlone || c.Effects(facts.Nodes(c.EvaluatedBeside(s, old))...).ChangesNothing()
	}
	if !isAlone {
		requireOwnOrder(c.Draft, c.text)
	}
	c.Summary = "use strconv and + in place of fmt"
	return c.sum(c.pieces)
}

// filled declares a buffer before the statement of old, appends the text to it, and returns its name.
// The empty buffer may come from a lender.
func (c compiler) filled(old ast.Expr, empty string, lender ...ast.Expr) string {
	s := statementAround(c.Draft, old, append(unsteady(c.Draft, c.text), lender...)...)
	use := "text"
	if c.sink.to == nil {
		use = cmp.Or(c.NameFromUse(old), use)
	}
	name := c.LocalName(old, "buf", use+"Buf")
	c.MoveBefore(s, name+" := "+empty+"\n"+c.appends(name, c.pieces))
	c.Summary = "append the pieces to one buffer"
	return name
}

func (s speller) onStack(pieces []piece) string {
	return s.code("make([]byte, 0, %d)", max(32, 1<<bits.Len(uint(roomFor(pieces...)-1))))
}

// onHeap spells an empty buffer that is not much larger than the text.
func (c compiler) onHeap() string {
	room, lengths := 0, ""
	for _, p := range c.pieces {
		if p.isBare() && c.IsUnaliased(c.Local(p.value)) {
			lengths += c.code("+len(%s)", p.value)
		} else {
			room += roomFor(p)
		}
	}
	return c.code("make([]byte, 0, %d%s)", room, lengths)
}

// writeOnce makes the sink's call a single Write or WriteString, with the same results.
func (c compiler) writeOnce() {
	writer, call := c.sink.to, c.sink.call
	c.Require(!c.Types[writer].IsNil() && !facts.Is[*ast.CompositeLit](facts.AddressOf(writer)),
		"the writer has no name")
	c.Require(c.IsOwnAddress(writer) || c.Effects(facts.Nodes(append(c.operands(), writer))...).ChangesNothing(),
		"a call in the same statement might change %s", writer)
	requireOneWayToPanic(c.Draft, c.text, writer)
	var method string
	c.FirstOf(func() {
		c.Require(c.sink.kind == toBuffer && c.isWorthABuffer(), "+ is as good")
		method = ".Write(" + c.filled(call, c.onStack(c.pieces)) + ")"
	}, func() {
		c.requireSpareRoom()
		method = ".Write(" + c.filled(call, c.Operand(writer)+".AvailableBuffer()", writer) + ")"
	}, func() {
		if c.sink.kind == toWriter {
			method = ".Write(" + c.inBytes() + ")"
		} else {
			method = ".WriteString(" + c.added(call, c.dropsCall || c.isConverted()) + ")"
		}
	})
	c.Replace(call, c.Operand(cmp.Or(facts.AddressOf(writer), writer))+method)
}

// writeAsItIs accepts one string for a writer of unknown type. Bytes for its Write would have to be on the heap.
func (c compiler) writeAsItIs() {
	writer, first := c.sink.to, c.pieces[0]
	isString := first.kind == asString && first.layout == layout{}
	c.Require(len(c.pieces) == 1 && isString && facts.IsInterface(c.TypeOf(writer)), "it is more than one string")
	c.Require(c.Effects(writer, first.value).ChangesNothing(), "a call in the same statement might change %s", writer)
	requireOneWayToPanic(c.Draft, c.text, writer)
	writeString(c.Draft, c.sink.call, writer, c.stringOf(first))
}

// requireSpareRoom refuses unless the text can be put together in the unused part of a bufio.Writer.
func (c compiler) requireSpareRoom() {
	isBuffered := typeOrPointee(c.Program, c.sink.to) == "bufio.Writer" && isPath(c.Draft, c.sink.to)
	c.Require(isBuffered && c.Allows(c.root, "go1.18"), "the writer lends no buffer")
	requireUnseen(c.Draft, c.pieces, c.Calls(c.Resolve(c.sink.to), "bufio.NewWriter*"))
}

// isConverted reports whether the old code makes bytes of the text on the way to its sink.
func (c compiler) isConverted() bool {
	return c.root != ast.Expr(c.sink.call) && c.Slice(c.sink.call.Args[len(c.sink.call.Args)-1]) != nil
}
