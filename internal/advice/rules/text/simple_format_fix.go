package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// dropFmt accepts the calls that facts.Program.Format takes apart, with a constant
// format: Sprintf, Sprint and Sprintln anywhere, and Fprintf and its kin
// as a statement on a strings.Builder or a bytes.Buffer. Any other writer could
// tell one way of writing from another.
func dropFmt(d *edit.Draft, call *ast.CallExpr) {
	pieces, ok := d.Format(call)
	d.Require(ok && d.Callee(call) != nil && !d.IsDelayed(call), "it is not a plain call")
	function := d.Callee(call).Name()
	d.Require(!strings.HasPrefix(function, "Append"), "only Sprintf and Fprintf are rewritten")
	if toString := function[0] == 'S'; strings.HasSuffix(function, "f") {
		format := call.Args[0]
		if !toString {
			format = call.Args[1]
		}
		d.Require(d.IsInlinable(format), "the format is not a constant of this package, or differs between builds")
	}

	var texts []string
	var reads []ast.Expr
	for _, piece := range pieces {
		texts = append(texts, printed(d, piece))
		// A call keeps its place in the order, but what its result points to is read later.
		if piece.Arg != nil && (d.Callee(piece.Arg) == nil || d.Slice(piece.Arg) != nil) {
			reads = append(reads, piece.Arg)
		}
	}
	d.RequireSameReads(call, reads...)
	d.RequireOneWayToPanic(call.Args)
	d.Summary = "use strconv and + in place of fmt"
	if function[0] == 'F' {
		writeToBuffer(d, call, pieces, texts)
		return
	}
	d.Require(!facts.Is[*ast.ExprStmt](d.Parent(call)), "the result is not used")
	// If all the other strings are empty, + gives the one that is left, which would keep the text that it was cut from.
	surelyCopies := slices.ContainsFunc(pieces, func(piece facts.Piece) bool {
		return piece.Verb != 's' || d.Slice(piece.Arg) != nil
	})
	d.Require(surelyCopies, "the call always copies its strings, which + does not, and that may be its purpose")
	text := strings.Join(texts, " + ")
	parent := d.Parent(call)
	isSubscripted := len(texts) > 1 &&
		(facts.Is[*ast.SliceExpr](parent) || facts.Is[*ast.IndexExpr](parent) && parent.Pos() == call.Pos())
	// In the head of an if, a literal's brace would open the body.
	if isSubscripted || facts.Contains[*ast.CompositeLit](call) {
		text = "(" + text + ")"
	}
	d.Replace(call, text)
}

// printed spells a string with the text that fmt prints for a piece.
func printed(d *edit.Draft, piece facts.Piece) string {
	arg := piece.Arg
	if arg == nil {
		return strconv.Quote(piece.Text)
	}
	at, t := arg.Pos(), types.Default(d.TypeOf(arg))
	as := func(kind types.BasicKind, name string) string {
		if types.Identical(t, types.Typ[kind]) {
			return d.Text(arg)
		}
		return d.Code(at, name+"(%s)", arg)
	}
	base := map[byte]int{'d': 10, 'x': 16, 'o': 8, 'b': 2}[piece.Verb]
	switch {
	case piece.Verb == 's':
		return as(types.String, "string")
	case piece.Verb == 'q':
		return d.Code(at, "strconv.Quote(%s)", as(types.String, "string"))
	case piece.Verb == 't':
		return d.Code(at, "strconv.FormatBool(%s)", as(types.Bool, "bool"))
	case piece.Verb == 'c':
		return d.Code(at, "string(%s)", as(types.Rune, "rune"))
	case facts.IsBasic(t, types.IsFloat):
		return d.Code(at, "strconv.FormatFloat(%s, %q, %d, %d)", as(types.Float64, "float64"),
			piece.Verb, piece.Precision, 8*d.Size(t))
	case facts.IsInt(t) && base == 10:
		return d.Code(at, "strconv.Itoa(%s)", arg)
	case !d.IsConstant(arg) && facts.Has(arg, func(shift *ast.BinaryExpr) bool {
		return (shift.Op == token.SHL || shift.Op == token.SHR) && d.IsConstant(shift.X)
	}):
		d.Refuse("a conversion would change the type of the constant in %s", arg)
	case facts.IsBasic(t, types.IsUnsigned):
		return d.Code(at, "strconv.FormatUint(%s, %d)", as(types.Uint64, "uint64"), base)
	}
	return d.Code(at, "strconv.FormatInt(%s, %d)", as(types.Int64, "int64"), base)
}

func writeToBuffer(d *edit.Draft, call *ast.CallExpr, pieces []facts.Piece, texts []string) {
	writer := ast.Unparen(call.Args[0])
	name := facts.TypeName(facts.Deref(d.TypeOf(writer)))
	isBuffer := name == "strings.Builder" || name == "bytes.Buffer"
	d.Require(isBuffer && facts.Is[*types.Pointer](types.Unalias(d.TypeOf(writer))),
		"%s may tell one kind of write from another", writer)
	s, isStatement := d.Parent(call).(*ast.ExprStmt)
	d.Require(isStatement, "its results are used")
	if !isOwnAddress(d, writer) {
		d.RequireSameReads(call, writer)
	}
	writer = cmp.Or(facts.AddressOf(writer), writer)
	// In several writes, no argument may see the buffer half written, or leave it so by a panic.
	_, index := d.Siblings(s)
	maySeeBuffer := func(e ast.Expr) bool { return d.Slice(e) != nil || d.Callee(e) != nil }
	apart := index >= 0 && d.Effects(writer).IsPure() && !slices.ContainsFunc(pieces, func(piece facts.Piece) bool {
		return piece.Arg != nil && (!d.Effects(piece.Arg).IsInert() || facts.Has(piece.Arg, maySeeBuffer))
	})
	if !apart {
		texts = []string{strings.Join(texts, " + ")}
	}
	for i, text := range texts {
		texts[i] = d.Operand(writer) + ".WriteString(" + text + ")"
	}
	d.Replace(s, strings.Join(texts, "\n"))
}

// isOwnAddress reports whether e is &v or an unaliased pointer, which no call can turn elsewhere.
func isOwnAddress(d *edit.Draft, e ast.Expr) bool {
	return facts.Is[*ast.Ident](facts.AddressOf(e)) || d.IsUnaliased(d.Local(e))
}
