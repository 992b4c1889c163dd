package facts

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"
)

// A Piece is a part of what a call of package fmt prints: some text, or an argument.
type Piece struct {
	Text      string
	Arg       ast.Expr
	Verb      byte // with v replaced by what it means for the argument
	Precision int  // or -1
}

// Format takes apart a call of fmt's Sprintf, Fprintf, Appendf, or their kin
// without a format. It accepts only what package strconv prints in the same way:
// strings, numbers and booleans without methods, and verbs without flags or width.
func (p *callGraph) Format(call *ast.CallExpr) (pieces []Piece, ok bool) {
	name, args := p.CalleeName(call), call.Args
	if !matchesName(name, "fmt.Sprint*", "fmt.Fprint*", "fmt.Append*") || call.Ellipsis.IsValid() ||
		len(args) == 0 || Is[*types.Tuple](p.TypeOf(args[0])) {
		return nil, false
	}
	if !strings.HasPrefix(name, "fmt.S") {
		args = args[1:]
	}
	format := p.impliedFormat(args, strings.HasSuffix(name, "ln"))
	if strings.HasSuffix(name, "f") {
		if format, ok = p.String(p.Resolve(args[0])); !ok {
			return nil, false
		}
		args = args[1:]
	}

	text := ""
	for format != "" {
		before, rest, found := strings.Cut(format, "%")
		text, format = text+before, rest
		if !found {
			break
		}
		if format, found = strings.CutPrefix(format, "%"); found {
			text += "%"
			continue
		}
		if len(args) == 0 {
			return nil, false
		}
		var piece Piece
		if piece, format, ok = p.cutVerb(format, args[0]); !ok {
			return nil, false
		}
		if text != "" {
			pieces = append(pieces, Piece{Text: text})
		}
		pieces, text, args = append(pieces, piece), "", args[1:]
	}
	if text != "" {
		pieces = append(pieces, Piece{Text: text})
	}
	return pieces, len(args) == 0 && len(pieces) > 0
}

// impliedFormat returns the format that Sprint or Sprintln follows.
func (p *callGraph) impliedFormat(args []ast.Expr, isLine bool) string {
	var format strings.Builder
	for i, arg := range args {
		if i > 0 && (isLine || !p.IsString(arg) && !p.IsString(args[i-1])) {
			format.WriteByte(' ')
		}
		format.WriteString("%v")
	}
	if isLine {
		format.WriteByte('\n')
	}
	return format.String()
}

// cutVerb reads what follows a percent sign.
func (p *callGraph) cutVerb(format string, arg ast.Expr) (piece Piece, rest string, ok bool) {
	piece = Piece{Arg: arg, Precision: -1}
	t := types.Default(p.TypeOf(arg))
	if digits, isPrecise := strings.CutPrefix(format, "."); isPrecise {
		format = strings.TrimLeft(digits, "0123456789")
		precision, err := strconv.ParseInt(digits[:len(digits)-len(format)], 10, 8)
		piece.Precision = int(precision)
		if err != nil || !IsBasic(t, types.IsFloat) {
			return piece, "", false
		}
	}
	var verbs string // the first is what v means
	switch {
	case format == "" || IsTypeParam(t) || HasMethod(t, "Format"):
		return piece, "", false
	case IsBasic(t, types.IsString):
		verbs = "sq"
	case IsBasic(t, types.IsBoolean):
		verbs = "t"
	case IsBasic(t, types.IsFloat):
		verbs = "gfe"
	case IsKind(t, types.Rune), IsKind(t, types.Byte):
		verbs = "dxobc"
	case IsBasic(t, types.IsInteger):
		verbs = "dxob"
	case types.Identical(t, types.NewSlice(types.Typ[types.Byte])) && format[0] == 's':
		verbs = "s"
	default:
		return piece, "", false
	}
	piece.Verb = format[0]
	if strings.IndexByte("vsqx", piece.Verb) >= 0 && HasMethod(t, "Error", "String") {
		return piece, "", false
	}
	if piece.Verb == 'v' {
		piece.Verb = verbs[0]
	}
	if piece.Precision < 0 && (piece.Verb == 'f' || piece.Verb == 'e') {
		piece.Precision = 6
	}
	return piece, format[1:], strings.IndexByte(verbs, piece.Verb) >= 0
}
