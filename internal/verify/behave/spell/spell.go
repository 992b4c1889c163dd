// Package spell writes cases as Go source for the package under study.
package spell

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A Speller writes the cases of one package.
type Speller struct {
	schema     *wire.Schema
	path, name string
	qualifier  *regexp.Regexp // the package's own, and the import paths inside type arguments
}

// New returns a speller for the package of that import path and name.
func New(schema *wire.Schema, path, name string) *Speller {
	own := regexp.QuoteMeta(path) + `\.|` + regexp.QuoteMeta(name) + `\.`
	return &Speller{schema, path, name, regexp.MustCompile(`\b(` + own + `|([\w.-]+/)+)`)}
}

// Code is a case as statements.
type Code struct {
	Statements []string
	Root       string // the expression for the facet that was asked for, or ""
	// IsExact says that the statements compile, and do what the harness did.
	IsExact bool
}

// A draft is Code under way.
type draft struct {
	*Speller
	Code
	c        wire.Case
	position int
	names    map[[2]int]string // of the results that are used, by position and index
}

// Case spells a case, and gives a name to what one of its facets is about.
func (s *Speller) Case(c wire.Case, observed wire.Key) Code {
	d := &draft{Speller: s, Code: Code{IsExact: true}, c: c, names: map[[2]int]string{}}
	for position, step := range c {
		wire.Case{step}.Walk(func(v *wire.Value) {
			if v.Form == wire.Ref {
				d.names[[2]int{c.Source(v, position), v.Index}] = "used"
			}
		})
	}
	isResult := slices.Contains([]wire.Part{wire.Result, wire.Error, wire.Final, wire.Later}, observed.Part)
	count := 0
	for position, step := range c {
		d.position = position
		in, out := s.schema.Signature(step)
		args := make([]string, len(in))
		for i := range in {
			args[i] = d.value(&step.Args[i], in[i], step.Op == wire.Let)
			if position == observed.Step && i == observed.Index && (observed.Part == wire.Argument || observed.Part == wire.Spare) {
				args[i] = d.nameArgument(&step.Args[i], in[i])
			}
		}
		results := slices.Repeat([]string{"_"}, len(out))
		for i := range out {
			if key := [2]int{position, i}; isResult && key == [2]int{observed.Step, observed.Index} {
				d.Root, d.names[key], results[i] = "result", "result", "result"
			} else if d.names[key] != "" {
				count++
				results[i] = "v" + strconv.Itoa(count)
				d.names[key] = results[i]
			}
		}
		d.Statements = append(d.Statements, assignment(results, step)+d.expression(step, args))
	}
	if observed.Part == wire.Variable {
		d.Root = observed.Name
	}
	return d.Code
}

// Benchmark spells a case that ends in a call, with the arguments of that made beforehand.
// The last statement is the call, which assigns to the names that it returns.
func (s *Speller) Benchmark(c wire.Case) (code Code, results []string) {
	last := c[len(c)-1]
	c, last.Args = slices.Clone(c[:len(c)-1]), slices.Clone(last.Args)
	for i, arg := range last.Args {
		if arg.Form != wire.Ref && arg.Form != wire.Zero {
			id := 1<<30 + i
			c = append(c, wire.Step{ID: id, Op: wire.Let, Args: []wire.Value{arg}})
			last.Args[i] = wire.Value{Form: wire.Ref, Type: arg.Type, Bits: uint64(id)}
		}
	}
	code = s.Case(append(c, last), wire.Key{})
	for i := range s.schema.Callee(last).Out {
		results = append(results, "r"+strconv.Itoa(i))
	}
	call := &code.Statements[len(code.Statements)-1]
	*call = assignment(results, last) + *call
	return code, results
}

func assignment(results []string, step wire.Step) string {
	if slices.ContainsFunc(results, func(name string) bool { return name != "_" }) {
		return strings.Join(results, ", ") + " := "
	} else if step.Op == wire.Let || strings.HasPrefix(step.Name, wire.Library) {
		return strings.Join(results, ", ") + " = "
	}
	return ""
}

func (d *draft) nameArgument(v *wire.Value, place string) string {
	name := d.value(v, place, true)
	if d.Root = "(" + name + ")"; v.Form < wire.Ref {
		d.Statements = append(d.Statements, "var arg "+d.Type(place)+" = "+name)
		if v.Type == place {
			d.Statements[len(d.Statements)-1] = "arg := " + name
		}
		name, d.Root = "arg", "arg"
	} else if d.schema.Types[place].Kind == reflect.Interface {
		d.Root = "interface{}" + d.Root
	} else if !strings.HasPrefix(name, "*") {
		d.Root = strings.TrimPrefix(name, "&")
		if d.Root != name && d.schema.Base(place).Kind != reflect.Struct {
			d.Root = "(" + name + ")"
		}
	}
	return name
}

func (d *draft) expression(step wire.Step, args []string) string {
	switch step.Op {
	case wire.Let:
		return args[0]
	case wire.Set:
		return strings.TrimLeft(args[0], "&") + "." + step.Name + " = " + args[1]
	case wire.Clear:
		return "clearAll(" + args[0] + ")"
	}
	if template, ok := strings.CutPrefix(step.Name, wire.Library); ok {
		var pairs []string
		for i, arg := range args {
			pairs = append(pairs, "$"+strconv.Itoa(i), arg)
		}
		return strings.NewReplacer(pairs...).Replace(template)
	}
	callee := step.Name
	if step.Op != wire.Call || strings.HasPrefix(callee, "(") {
		callee, args = strings.TrimPrefix(args[0], "&"), args[1:]
		if step.Op != wire.Invoke {
			callee += "." + step.Name[strings.LastIndex(step.Name, ".")+1:]
		}
		callee = strings.TrimPrefix(callee, "*")
	}
	if last := len(args) - 1; d.schema.Callee(step).Variadic && args[last] == "nil" {
		args = args[:last]
	} else if d.schema.Callee(step).Variadic {
		args[last] += "..."
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

// Type spells the name of a type.
func (s *Speller) Type(name string) string {
	name = strings.NewReplacer("interface {}", "interface{}", "[]uint8", "[]byte").Replace(name)
	return s.qualifier.ReplaceAllString(name, "")
}

func (d *draft) typeName(t *wire.Type) string {
	if base := d.schema.Base(t.Name); base.Package != "" && base.Package != d.path && !token.IsExported(base.ShortName()) {
		d.IsExact = false
	}
	return d.Type(t.Name)
}

// value spells a value for a place of some type. It must bring its type along if it is typed, or if the place is an interface.
func (d *draft) value(v *wire.Value, place string, typed bool) string {
	t := d.schema.Types[v.Type]
	typed = typed || v.Type != place
	convert := func(text, natural string) string {
		if !typed || t.Name == natural {
			return text
		} else if t.Package == "" && (t.Kind == reflect.Pointer || t.Kind == reflect.Func || t.Kind == reflect.Chan) {
			return "(" + d.typeName(t) + ")(" + text + ")"
		}
		return d.typeName(t) + "(" + text + ")"
	}
	switch {
	case v.Form >= wire.Ref:
		return d.reference(v, t)
	case t.Kind == reflect.String:
		return convert(quote(v.Text), "string")
	case t.Kind == reflect.Bool:
		return convert(strconv.FormatBool(v.Bits != 0), "bool")
	case t.Kind >= reflect.Float32 && t.Bits > 0:
		text, isConstant := float(v, t)
		typed = typed || !isConstant
		return convert(text, map[bool]string{false: "float64"}[isConstant])
	case t.Bits > 0:
		return convert(integer(v.Bits, t), "int")
	case v.Form == wire.Zero && t.Kind != reflect.Struct && t.Kind != reflect.Array:
		return convert("nil", "")
	case v.Form == wire.Text && v.Index > 0:
		return fmt.Sprintf("append(make(%s, 0, %d), %s...)", d.typeName(t), len(v.Text)+v.Index, quote(v.Text))
	case v.Form == wire.Text:
		return d.typeName(t) + "(" + quote(v.Text) + ")"
	case v.Form == wire.Func:
		return convert(d.function(v, t), map[bool]string{true: t.Name}[t.Package == ""])
	case v.Form == wire.Pointer:
		elem := d.value(&v.Elems[0], t.Elem, false)
		if strings.HasPrefix(elem, d.Type(t.Elem)+"{") {
			return "&" + elem
		}
		return "&[]" + d.Type(t.Elem) + "{" + elem + "}[0]"
	}
	return d.composite(v, t)
}

func quote(text string) string {
	for size := 1; size <= 4 && len(text) > 40; size++ {
		if n := len(text) / size; strings.Repeat(text[:size], n) == text {
			return fmt.Sprintf("strings.Repeat(%q, %d)", text[:size], n)
		}
	}
	return strconv.Quote(text)
}

func integer(bits uint64, t *wire.Type) string {
	if t.Kind < reflect.Uint {
		return strconv.FormatInt(int64(bits)<<(64-t.Bits)>>(64-t.Bits), 10)
	}
	return strconv.FormatUint(bits<<(64-t.Bits)>>(64-t.Bits), 10)
}

func float(v *wire.Value, t *wire.Type) (text string, isConstant bool) {
	x := math.Float64frombits(v.Bits)
	if t.Kind == reflect.Float32 {
		x = float64(float32(x))
	}
	switch {
	case math.IsNaN(x):
		text = "math.NaN()"
	case math.IsInf(x, 0):
		text = fmt.Sprintf("math.Inf(%.0f)", math.Copysign(1, x))
	case x == 0 && math.Signbit(x):
		text = "math.Copysign(0, -1)"
	default:
		text, isConstant = strconv.FormatFloat(x, 'g', -1, min(t.Bits, 64)), true
	}
	if t.Kind >= reflect.Complex64 && v.Form == wire.Number {
		text = "complex(" + text + ", 1)"
	}
	return text, isConstant
}

func (d *draft) composite(v *wire.Value, t *wire.Type) string {
	var parts []string
	element := func(v *wire.Value, place string) string {
		text := d.value(v, place, false)
		if elided, ok := strings.CutPrefix(text, d.Type(place)+"{"); ok && v.Type == place && strings.HasSuffix(text, "}") {
			return "{" + elided
		}
		return text
	}
	keys := map[string]bool{}
	for i := 0; i < len(v.Elems); i++ {
		switch e := &v.Elems[i]; {
		case v.Form == wire.Struct:
			f := t.Field(e.Field)
			d.IsExact = d.IsExact && (f.Exported || t.Package == d.path || t.Package == "")
			parts = append(parts, e.Field+": "+d.value(e, f.Type, false))
		case v.Form == wire.Map:
			i++
			if key := element(e, t.Key); !keys[key] && !strings.Contains(key, "math.NaN()") {
				keys[key], parts = true, append(parts, key+": "+element(&v.Elems[i], t.Elem))
			}
		default:
			parts = append(parts, element(e, t.Elem))
		}
	}
	list := "{" + strings.Join(parts, ", ") + "}"
	switch {
	case t.Kind == reflect.Chan:
		d.IsExact = false
		return "channelOf([]" + d.Type(t.Elem) + list + ")"
	case t.Kind == reflect.Slice && v.Index > 0:
		return fmt.Sprintf("append(make(%s, 0, %d), %[1]s%[3]s...)", d.typeName(t), len(parts)+v.Index, list)
	}
	return d.typeName(t) + list
}

// reference spells a value that exists already, adapted as the harness does it.
func (d *draft) reference(v *wire.Value, want *wire.Type) string {
	var text, have string
	switch v.Form {
	case wire.Global:
		text, have = v.Text, d.schema.Vars[v.Text]
	case wire.Ref:
		source := d.c.Source(v, d.position)
		_, out := d.schema.Signature(d.c[source])
		text, have = d.names[[2]int{source, v.Index}], out[v.Index]
	default:
		whole := d.schema.Base(v.Elems[0].Type)
		if text = d.reference(&v.Elems[0], whole); v.Text != "" {
			text, have = strings.TrimPrefix(text, "*")+"."+v.Text, whole.Field(v.Text).Type
		} else {
			text, have = "("+text+")["+strconv.Itoa(v.Index)+"]", whole.Elem
		}
	}
	switch from := d.schema.Types[have]; {
	case from == want || slices.Contains(want.Holds, have):
		return text
	case from.Kind == reflect.Interface && want.Kind == reflect.Struct && !slices.Contains(from.Holds, want.Name):
		return "*" + text + ".(*" + d.typeName(want) + ")"
	case from.Kind == reflect.Interface:
		return text + ".(" + d.typeName(want) + ")"
	case from.Elem == want.Name:
		return "*" + text
	}
	return "&" + text
}

func (d *draft) function(v *wire.Value, t *wire.Type) string {
	var params, results, verbs, operands []string
	isPlain := true
	for i, in := range t.In {
		name, kind := string(rune('a'+i)), d.schema.Types[in].Kind
		params = append(params, name+" "+d.Type(in))
		if t.Variadic && i == len(t.In)-1 {
			params[i] = name + " ..." + d.Type(d.schema.Types[in].Elem)
		}
		verb := map[bool]string{true: "%q", false: "%v"}[kind == reflect.String]
		isPlain = isPlain && d.schema.Types[in].Package == "" && (kind <= reflect.Float64 || kind == reflect.String)
		verbs, operands = append(verbs, verb), append(operands, ", "+name)
	}
	for _, out := range t.Out {
		results = append(results, d.Type(out))
	}
	key := func(n, from, to int) string {
		d.IsExact = d.IsExact && isPlain
		return fmt.Sprintf("hashOf(%q%s)%%%d", strings.Join(verbs[from:to], ", "), strings.Join(operands[from:to], ""), n)
	}
	var body string
	if v.Index != wire.Pick {
		operator := map[int]string{wire.Less: " < ", wire.Equal: " == ", wire.Order: " - "}[v.Index]
		body = "return " + key(int(v.Bits), 0, 1) + operator + key(int(v.Bits), 1, 2)
	}
	for i, row := range v.Elems {
		var values []string
		for j := range row.Elems {
			values = append(values, d.value(&row.Elems[j], t.Out[j], false))
		}
		if returned := "return " + strings.Join(values, ", "); i == len(v.Elems)-1 {
			body += returned
		} else {
			body += fmt.Sprintf("if %s == %d { %s }; ", key(len(v.Elems), 0, len(t.In)), i, returned)
		}
	}
	signature := "func(" + strings.Join(params, ", ") + ") "
	switch len(results) {
	case 0:
		return signature + "{}"
	case 1:
		return signature + results[0] + " { " + body + " }"
	}
	return signature + "(" + strings.Join(results, ", ") + ") { " + body + " }"
}
