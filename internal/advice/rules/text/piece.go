package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// A kind is the way in which a piece is printed. Those with a capital follow "strconv.Append".
type kind string

const (
	literal  kind = ""
	asString kind = "string"
	asBytes  kind = "bytes"
	asRune   kind = "rune"
	asHex    kind = "hex"
	asTime   kind = "time"
	asList   kind = "list" // the strings of a slice, with the text between them
	byFmt    kind = "fmt"  // a call of Sprintf or its kin that only fmt can carry out

	asInt        kind = "Int"
	asUint       kind = "Uint"
	asFloat      kind = "Float"
	asBool       kind = "Bool"
	asQuote      kind = "Quote"
	asQuoteASCII kind = "QuoteToASCII"
	asQuoteRune  kind = "QuoteRune"
)

// A piece is a literal, or a value and the way to print it.
type piece struct {
	kind  kind
	text  string
	value ast.Expr // a literal has one only if it is all of a literal in the source
	name  string   // a new variable that stands for the value
	rest  string   // the arguments after the value, such as ", 10"

	isStringer bool // the text is that of the value's String method
	layout
}

// A layout is what the flags and the width of a verb do to the printed value.
type layout struct {
	width             int // negative pads on the right
	zeros, sign, caps bool
}

// isBare reports whether the piece is a string as it stands.
func (p piece) isBare() bool { return p == piece{kind: asString, value: p.value} }

// isTemporary reports whether the piece has to be allocated before + can join it.
func (p piece) isTemporary() bool {
	return p.layout != layout{} || !slices.Contains([]kind{literal, asString, asBytes, asRune, asBool}, p.kind)
}

// A text is a string expression, taken apart.
type text struct {
	pieces    []piece
	steps     []ast.Expr // the operations that the pieces do away with
	dropsCall bool       // one of them is a call that even + is faster than
}

func (t text) temporaries() (count int) {
	for _, p := range t.pieces {
		if p.isTemporary() {
			count++
		}
	}
	return count
}

func (t text) operands() (operands []ast.Expr) {
	for _, p := range t.pieces {
		if p.kind != literal {
			operands = append(operands, p.value)
		}
	}
	return operands
}

// followedBy returns the text of both.
func (t text) followedBy(more text) text {
	t.pieces, t.steps = slices.Clone(t.pieces), slices.Concat(t.steps, more.steps)
	t.dropsCall = t.dropsCall || more.dropsCall
	for _, p := range more.pieces {
		t.push(p)
	}
	return t
}

// push joins neighbouring literals, unless the first ends a line.
func (t *text) push(p piece) {
	last := len(t.pieces) - 1
	switch {
	case p.kind == literal && p.text == "":
	case p.kind == literal && last >= 0 && t.pieces[last].kind == literal &&
		!strings.HasSuffix(t.pieces[last].text, "\n"):
		t.pieces[last] = piece{text: t.pieces[last].text + p.text}
	default:
		t.pieces = append(t.pieces, p)
	}
}

// A parser takes apart any mix of +, conversions, Sprintf and its kin, strconv, Time.Format and Join.
// What it does not know is a string like any other.
type parser struct {
	*facts.Program
	isFixed func(ast.Expr) bool // whether the value of a constant can be relied on
	text
}

// parse reads a string, or a call of Fprintf, Appendf or their kin.
func parse(program *facts.Program, isFixed func(ast.Expr) bool, e ast.Expr) text {
	p := parser{Program: program, isFixed: isFixed}
	p.add(e)
	return p.text
}

func (p *parser) add(e ast.Expr) {
	e = ast.Unparen(e)
	sum, isSum := e.(*ast.BinaryExpr)
	switch from := p.Converted(e); {
	case facts.Is[*ast.BasicLit](e):
		value, _ := p.String(e)
		p.push(piece{text: value, value: e})
	case p.IsConstant(e):
		p.push(piece{kind: asString, value: e})
	case isSum && sum.Op == token.ADD:
		p.steps = append(p.steps, e)
		p.add(sum.X)
		p.add(sum.Y)
	case from != nil && p.IsString(from):
		p.add(from)
	case from != nil && isBytes(p.TypeOf(from)):
		p.steps = append(p.steps, e)
		p.push(piece{kind: asBytes, value: from})
	case from != nil && isCharacter(p.TypeOf(from)):
		p.push(piece{kind: asRune, value: from})
	case p.Callee(e) != nil && p.addCall(facts.AsCall(e)):
		p.steps = append(p.steps, e)
	default:
		p.push(piece{kind: asString, value: e})
	}
}

// addCall reports false, and adds nothing, for a call that it does not know.
func (p *parser) addCall(call *ast.CallExpr) bool {
	if len(call.Args) == 0 || facts.Is[*types.Tuple](p.TypeOf(call.Args[0])) || !facts.Is[*ast.SelectorExpr](call.Fun) {
		return false
	}
	found := piece{value: ast.Unparen(call.Args[0])}
	switch name := p.CalleeName(call); name {
	case "strconv.Itoa":
		found.kind, found.rest = asInt, ", 10"
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat", "strconv.FormatBool",
		"strconv.Quote", "strconv.QuoteToASCII", "strconv.QuoteRune":
		found.kind = kind(strings.TrimPrefix(strings.TrimPrefix(name, "strconv."), "Format"))
		for _, arg := range call.Args[1:] {
			found.rest += ", " + p.Text(arg)
		}
		if !p.isValid(found.kind, call.Args[1:]) {
			return false
		}
	case "encoding/hex.EncodeToString":
		found.kind = asHex
		if !p.Allows(call, "go1.22") || !isBytes(p.TypeOf(found.value)) {
			return false
		}
	case "time.Time.Format":
		found = piece{kind: asTime, value: p.Receiver(call), rest: ", " + p.Text(call.Args[0])}
		if facts.TypeName(p.TypeOf(found.value)) != "time.Time" || !p.IsSteady(call.Args[0]) {
			return false
		}
	case "strings.Join":
		return p.addJoined(found.value, call.Args[1])
	default:
		if p.Calls(call, "fmt.Sprint*", "fmt.Fprint*", "fmt.Append*") && p.addPrinted(call) {
			return true
		}
		found = piece{kind: byFmt, value: call}
		if !p.Calls(call, "fmt.Sprint*") || !p.Allows(call, "go1.19") {
			return false
		}
	}
	p.push(found)
	return true
}

// isValid reports whether the arguments after a number are constants on which strconv does not panic.
func (p *parser) isValid(k kind, args []ast.Expr) bool {
	if len(args) == 0 {
		return true
	}
	last, _ := p.Int(args[len(args)-1])
	if slices.ContainsFunc(args, func(arg ast.Expr) bool { return !p.isFixed(arg) }) {
		return false
	}
	if k == asFloat {
		return last == 32 || last == 64
	}
	return 2 <= last && last <= 36
}

func (p *parser) addJoined(list, separator ast.Expr) bool {
	between, _ := p.String(separator)
	if !p.isFixed(separator) || p.Slice(list) == nil {
		return false
	}
	written, ok := list.(*ast.CompositeLit)
	if !ok || len(written.Elts) < 2 || facts.Contains[*ast.KeyValueExpr](written) {
		p.push(piece{kind: asList, value: list, text: between})
		return true
	}
	for i, element := range written.Elts {
		if i > 0 {
			p.push(piece{text: between})
		}
		p.add(element)
	}
	p.dropsCall = true
	return true
}

func isBytes(t types.Type) bool { return types.Identical(t.Underlying(), byteSlice()) }

func byteSlice() types.Type { return types.NewSlice(types.Typ[types.Byte]) }

func isCharacter(t types.Type) bool {
	return !facts.IsTypeParam(t) && (facts.IsKind(t, types.Rune) || facts.IsKind(t, types.Byte))
}

// quoted spells a string as a person would.
func quoted(s string) string {
	if strings.Contains(s, `"`) && strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}
