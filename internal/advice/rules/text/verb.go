package text

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// A verb is what follows a percent sign.
type verb struct {
	flags            string
	width, precision int // 0 and -1 if there is none
	letter           byte
}

func (v verb) has(flags string) bool { return strings.ContainsAny(v.flags, flags) }

// addPrinted adds what a call of package fmt prints, or nothing if any of it could come out otherwise.
func (p *parser) addPrinted(call *ast.CallExpr) bool {
	name, args := p.Callee(call).Name(), call.Args
	if name[0] != 'S' {
		args = args[1:]
	}
	format := p.impliedFormat(args, strings.HasSuffix(name, "ln"))
	if strings.HasSuffix(name, "f") {
		if !p.isFixed(args[0]) {
			return false
		}
		format, _ = p.String(args[0])
		args = args[1:]
	}
	pieces, ok := p.format(format, args)
	if !ok || call.Ellipsis.IsValid() {
		return false
	}
	for _, found := range pieces {
		if found.isBare() {
			p.add(found.value)
		} else {
			p.push(found)
		}
	}
	p.dropsCall = true
	return true
}

// impliedFormat returns the format that Sprint or Sprintln follows.
func (p *parser) impliedFormat(args []ast.Expr, isLine bool) string {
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

func (p *parser) format(format string, args []ast.Expr) (pieces []piece, ok bool) {
	for {
		before, rest, found := strings.Cut(format, "%")
		pieces = append(pieces, piece{text: before})
		if !found {
			return pieces, len(args) == 0
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			pieces = append(pieces, piece{text: "%"})
			continue
		}
		var v verb
		if v, format, ok = cutVerb(rest); !ok || len(args) == 0 {
			return nil, false
		}
		printed := p.printed(v, ast.Unparen(args[0]))
		if printed == nil {
			return nil, false
		}
		pieces, args = append(pieces, printed...), args[1:]
	}
}

func cutVerb(format string) (v verb, rest string, ok bool) {
	cutAny := func(characters string) string {
		before := format
		format = strings.TrimLeft(format, characters)
		return before[:len(before)-len(format)]
	}
	const digits, longest = "0123456789", 2 // padding shifts the text once for each character
	v = verb{flags: cutAny("+-# 0"), precision: -1}
	width, precision := cutAny(digits), ""
	v.width, _ = strconv.Atoi(width)
	if format, ok = strings.CutPrefix(format, "."); ok {
		precision = cutAny(digits)
		v.precision, _ = strconv.Atoi(precision)
	}
	if format == "" || len(width) > longest || len(precision) > longest {
		return v, "", false
	}
	v.letter = format[0]
	if v.letter == 'v' { // there it asks for the names of fields
		v.flags = strings.ReplaceAll(v.flags, "+", "")
	}
	return v, format[1:], true
}

// printed returns the pieces that a verb makes of an argument, or nil.
func (p *parser) printed(v verb, arg ast.Expr) []piece {
	t := types.Default(p.TypeOf(arg))
	if facts.IsTypeParam(t) || facts.HasMethod(t, "Format") && facts.TypeName(t) != "time.Time" {
		return nil
	}
	found := piece{value: arg}
	if strings.IndexByte("vsqxX", v.letter) >= 0 && facts.HasMethod(t, "Error", "String") {
		if !p.hasInertString(t) {
			return nil
		}
		found.isStringer, t = true, types.Typ[types.String]
	}
	found.kind, found.rest = p.kindOf(v, t)
	if found.kind == literal {
		return p.misused(v, arg)
	}

	found.layout = layout{width: v.width, zeros: v.has("0") && !v.has("-") && v.width > 0, caps: v.letter == 'X'}
	if v.has("-") {
		found.width = -v.width
	}
	isWhole := found.kind == asInt || found.kind == asUint
	switch {
	case v.has(" "), found.zeros && !isWhole, v.precision >= 0 && found.kind != asFloat:
		return nil
	case v.flags == "#" && found.kind == asUint && v.width == 0 && strings.IndexByte("xXb", v.letter) >= 0:
		return []piece{{text: "0" + string(v.letter)}, found}
	case v.has("#"):
		return nil
	case v.has("+") && found.kind == asQuote:
		found.kind = asQuoteASCII
	case v.has("+") && !isWhole && found.kind != asFloat:
		return nil
	default:
		found.sign = v.has("+")
	}
	return []piece{found}
}

// kindOf returns the way to print a t, or literal if it knows none.
func (p *parser) kindOf(v verb, t types.Type) (k kind, rest string) {
	is := func(letters string) bool { return strings.IndexByte(letters, v.letter) >= 0 }
	array, isArray := t.Underlying().(*types.Array)
	isString := facts.IsBasic(t, types.IsString)
	switch {
	case is("xX") && (isString || isBytes(t) || isArray && types.Identical(array.Elem(), types.Typ[types.Byte])):
		return asHex, ""
	case is("q") && (isString || isBytes(t)):
		return asQuote, ""
	case is("sv") && isString:
		return asString, ""
	case is("s") && isBytes(t):
		return asBytes, ""
	case is("tv") && facts.IsBasic(t, types.IsBoolean):
		return asBool, ""
	case is("c") && isCharacter(t):
		return asRune, ""
	case is("q") && isCharacter(t):
		return asQuoteRune, ""
	case is("dvxXob") && facts.IsBasic(t, types.IsInteger):
		rest = ", " + map[byte]string{'d': "10", 'v': "10", 'x': "16", 'X': "16", 'o': "8", 'b': "2"}[v.letter]
		if facts.IsBasic(t, types.IsUnsigned) {
			return asUint, rest
		}
		return asInt, rest
	case is("vgGeEfF") && facts.IsBasic(t, types.IsFloat):
		if v.precision < 0 && is("eEfF") {
			v.precision = 6
		}
		letter := strings.NewReplacer("v", "g", "F", "f").Replace(string(v.letter))
		return asFloat, fmt.Sprintf(", '%s', %d, %d", letter, v.precision, 8*p.Size(t))
	}
	return literal, ""
}

// misused returns what fmt prints for a verb that does not suit a basic type, as in "%!s(int=7)", or nil.
func (p *parser) misused(v verb, arg ast.Expr) []piece {
	basic, ok := types.Unalias(types.Default(p.TypeOf(arg))).(*types.Basic)
	if !ok || v != (verb{precision: -1, letter: v.letter}) || strings.IndexByte("sdft", v.letter) < 0 {
		return nil
	}
	value := p.printed(verb{precision: -1, letter: 'v'}, arg)
	if value == nil {
		return nil
	}
	return []piece{{text: fmt.Sprintf("%%!%c(%s=", v.letter, types.Typ[basic.Kind()])}, value[0], {text: ")"}}
}

// hasInertString reports whether fmt would call a String method of t that surely
// changes nothing, and does not panic: fmt would print the panic.
func (p *parser) hasInertString(t types.Type) bool {
	if isOfTime(t) {
		return true
	}
	found := types.NewMethodSet(t).Lookup(nil, "String")
	if found == nil || found.Indirect() || facts.HasMethod(t, "Error") || p.Name(found.Obj()) == nil {
		return false
	}
	decl, isDeclared := p.Parent(p.Name(found.Obj())).(*ast.FuncDecl)
	signature := found.Type().(*types.Signature)
	return isDeclared && decl.Body != nil && p.File(decl).IsAlwaysBuilt() && p.BuildSpecific(decl) == nil &&
		signature.Params().Len() == 0 && signature.Results().Len() == 1 &&
		facts.IsPlainString(signature.Results().At(0).Type()) && p.Effects(decl).IsInert()
}

func isOfTime(t types.Type) bool {
	return slices.Contains([]string{"time.Duration", "time.Month", "time.Weekday", "time.Time"}, facts.TypeName(t))
}
