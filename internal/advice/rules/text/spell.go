package text

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A speller writes the code for pieces, to stand at a node or just before its statement.
type speller struct {
	*edit.Draft
	at ast.Node
}

func (s speller) code(format string, args ...any) string { return s.Code(s.at.Pos(), format, args...) }

// sum spells a string that joins the pieces with +.
func (s speller) sum(pieces []piece) string {
	const longestLine = 72
	var sum strings.Builder
	column := 0
	for i, p := range pieces {
		term := s.stringOf(p)
		switch {
		case i == 0:
		case column+len(term) > longestLine, pieces[i-1].kind == literal && strings.HasSuffix(pieces[i-1].text, "\n"):
			sum.WriteString(" +\n")
			column = 0
		default:
			sum.WriteString(" + ")
		}
		sum.WriteString(term)
		column += len(term) + len(" + ")
	}
	return sum.String()
}

// stringOf spells a piece as a string.
func (s speller) stringOf(p piece) string {
	switch {
	case p.layout != layout{}:
		return s.code("string(%s)", s.bytesOf(p))
	case p.kind == literal && p.value != nil:
		return p.value.(*ast.BasicLit).Value
	case p.kind == literal:
		return quoted(p.text)
	case p.kind == asString, p.kind == asBytes, p.kind == byFmt:
		return s.as(p, types.String)
	case p.kind == asRune:
		return s.code("string(%s)", s.argument(p))
	case p.kind == asHex:
		return s.code("hex.EncodeToString(%s)", s.argument(p))
	case p.kind == asTime:
		return s.Operand(p.value) + ".Format(" + strings.TrimPrefix(p.rest, ", ") + ")"
	case p.kind == asList:
		return s.code("strings.Join(%s, %s)", p.value, quoted(p.text))
	case p.kind == asInt && p.rest == ", 10" && facts.IsInt(s.TypeOf(p.value)):
		return s.code("strconv.Itoa(%s)", p.value)
	case strings.HasPrefix(string(p.kind), "Quote"):
		return s.code("strconv.%s(%s)", p.kind, s.argument(p))
	}
	return s.code("strconv.Format%s(%s%s)", p.kind, s.argument(p), p.rest)
}

// bytesOf spells a piece in a slice of its own, which stays on the stack.
func (s speller) bytesOf(p piece) string {
	return s.appended(s.code("make([]byte, 0, %d)", roomFor(p)), "0", p)
}

// appended spells buf, of that length, with a piece at its end.
func (s speller) appended(buf, length string, p piece) string {
	var code string
	switch {
	case isOneByte(p):
		code = s.code("append(%s, %s)", buf, strconv.QuoteRune(rune(p.text[0])))
	case p.kind == asString, p.kind == asBytes:
		code = s.code("append(%s, %s...)", buf, s.valueOf(p))
	case p.kind == literal, p.kind == asRune, p.kind == asHex && !s.Allows(s.at, "go1.22"):
		plain := p
		plain.layout = layout{}
		code = s.code("append(%s, %s...)", buf, s.stringOf(plain))
	case p.kind == asHex:
		code = s.code("hex.AppendEncode(%s, %s)", buf, s.argument(p))
	case p.kind == asTime:
		code = s.Operand(p.value) + ".AppendFormat(" + buf + p.rest + ")"
	case p.kind == byFmt:
		code = s.redirected(p, "Append", buf)
	default:
		code = s.code("strconv.Append%s(%s, %s%s)", p.kind, buf, s.argument(p), p.rest)
	}
	return s.laidOut(code, length, p.layout)
}

// appends spells the statements that append the pieces to a variable.
func (s speller) appends(buf string, pieces []piece) string {
	return s.statements(pieces, func(p piece) string {
		return buf + " = " + s.appended(buf, s.code("len(%s)", buf), p)
	})
}

// writes spells the statements that write the pieces to a Builder or a Buffer, which has that address.
func (s speller) writes(buffer, address string, pieces []piece) string {
	return s.statements(pieces, func(p piece) string {
		switch {
		case isOneByte(p):
			return buffer + ".WriteByte(" + strconv.QuoteRune(rune(p.text[0])) + ")"
		case p.kind == byFmt:
			return s.redirected(p, "Fprint", address)
		case p.isTemporary():
			return buffer + ".Write(" + s.bytesOf(p) + ")"
		case p.kind == asBytes:
			return buffer + ".Write(" + s.valueOf(p) + ")"
		case p.kind == asRune:
			return buffer + ".WriteRune(" + s.argument(p) + ")"
		}
		return buffer + ".WriteString(" + s.stringOf(p) + ")"
	})
}

func (s speller) statements(pieces []piece, write func(piece) string) string {
	var lines []string
	for _, p := range pieces {
		if p.kind != asList {
			lines = append(lines, write(p))
			continue
		}
		index, separator := "_", ""
		if p.text != "" {
			index = s.LocalName(s.at, "i", "j", "index")
			separator = fmt.Sprintf("if %s > 0 {\n%s\n}\n", index, write(piece{text: p.text}))
		}
		item := piece{kind: asString, name: s.LocalName(s.at, "item", "part")}
		lines = append(lines, fmt.Sprintf("for %s, %s := range %s {\n%s%s\n}",
			index, item.name, enclosed(p.value, s.Text(p.value)), separator, write(item)))
	}
	return strings.Join(lines, "\n")
}

// enclosed puts code in parentheses if it has a literal from old, whose brace could open the body of an if or a for.
func enclosed(old ast.Expr, code string) string {
	if strings.Contains(code, "{") && facts.Contains[*ast.CompositeLit](old) {
		return "(" + code + ")"
	}
	return code
}

func isOneByte(p piece) bool {
	return p.kind == literal && len(p.text) == 1 && p.text[0] < utf8.RuneSelf
}

// redirected spells a call of Sprintf or its kin as one of another family, which takes a destination.
func (s speller) redirected(p piece, family, destination string) string {
	call := p.value.(*ast.CallExpr)
	function := call.Fun.(*ast.SelectorExpr)
	return fmt.Sprintf("%s.%s(%s, %s)", s.Text(function.X), strings.Replace(function.Sel.Name, "Sprint", family, 1),
		destination, s.Text(facts.Stretch(call.Lparen+1, call.Rparen)))
}

func (s speller) valueOf(p piece) string {
	switch {
	case p.name != "":
		return p.name
	case p.isStringer:
		if !isOfTime(s.TypeOf(p.value)) { // naming the method makes its variables a dependency
			s.RequireNoInitialiserWaits(s.at)
		}
		return s.Operand(p.value) + ".String()"
	}
	return s.Text(p.value)
}

// argument spells the value of a piece in the type that its printer takes.
func (s speller) argument(p piece) string {
	if p.kind != asHex {
		return s.as(p, map[kind]types.BasicKind{
			asInt: types.Int64, asUint: types.Uint64, asFloat: types.Float64, asBool: types.Bool,
			asRune: types.Rune, asQuoteRune: types.Rune, asQuote: types.String, asQuoteASCII: types.String,
		}[p.kind])
	}
	switch {
	case p.isStringer || s.IsString(p.value):
		return s.code("[]byte(%s)", s.valueOf(p))
	case isBytes(s.TypeOf(p.value)):
		return s.Text(p.value)
	case s.Types[p.value].Addressable():
		return s.Operand(p.value) + "[:]"
	}
	name := s.LocalName(s.at, "sum", "digest") // only a variable can be sliced
	s.MoveBefore(statementAround(s.Draft, p.value, p.value), name+" := "+s.Text(p.value))
	return name + "[:]"
}

func (s speller) as(p piece, basic types.BasicKind) string {
	if p.name != "" || p.isStringer || types.Identical(types.Default(s.TypeOf(p.value)), types.Typ[basic]) {
		return s.valueOf(p)
	}
	s.Require(s.IsConstant(p.value) || !facts.Has(p.value, func(shift *ast.BinaryExpr) bool {
		return (shift.Op == token.SHL || shift.Op == token.SHR) && s.IsConstant(shift.X)
	}), "a conversion would change the type of the constant in %s", p.value)
	if basic == types.Rune {
		return s.code("rune(%s)", p.value)
	}
	return s.code(types.Typ[basic].Name()+"(%s)", p.value)
}

// roomFor returns the bytes that some pieces usually fit in.
func roomFor(pieces ...piece) (bytes int) {
	for _, p := range pieces {
		room := 24
		switch {
		case p.kind == literal:
			room = len(p.text)
		case p.kind == asString, p.kind == asBytes:
			room = 16
		case p.kind == asRune, p.kind == asBool:
			room = 5
		case slices.Contains([]kind{asHex, asTime, asList, byFmt, asQuote, asQuoteASCII}, p.kind):
			room = 64
		}
		bytes += max(room, p.width, -p.width)
	}
	return bytes
}
