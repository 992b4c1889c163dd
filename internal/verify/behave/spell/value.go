package spell

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

func (d *draft) typeName(t *wire.Type) string {
	if base := d.schema.Base(t.Name); base.Package != "" && base.Package != d.path && !token.IsExported(base.ShortName()) {
		d.IsExact = false
	}
	return d.Type(t.Name)
}

// value spells a value for a place of some type.
// It must bring its type along if it is typed, or if the place is an interface.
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
		return d.reference(v, t, d.schema.Types[place])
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
		switch e := &v.Elems[i]; v.Form {
		case wire.Struct:
			f := t.Field(e.Field)
			d.IsExact = d.IsExact && (f.Exported || t.Package == d.path || t.Package == "")
			parts = append(parts, e.Field+": "+d.value(e, f.Type, false))
		case wire.Map:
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
	case t.Kind == reflect.Slice && len(parts) > 8 && v.Index == 0 && !slices.ContainsFunc(v.Elems, isNotZero):
		return fmt.Sprintf("make(%s, %d)", d.typeName(t), len(parts))
	case t.Kind == reflect.Slice && v.Index > 0:
		return fmt.Sprintf("append(make(%s, 0, %d), %[1]s%[3]s...)", d.typeName(t), len(parts)+v.Index, list)
	}
	return d.typeName(t) + list
}

func isNotZero(v wire.Value) bool { return v.Form != wire.Zero }

// reference spells a value that exists already, adapted as the harness does it.
func (d *draft) reference(v *wire.Value, want, place *wire.Type) string {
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
		text = d.reference(&v.Elems[0], whole, whole)
		if v.Text != "" {
			text, have = strings.TrimPrefix(text, "*")+"."+v.Text, whole.Field(v.Text).Type
		} else {
			text, have = "("+text+")["+strconv.Itoa(v.Index)+"]", whole.Elem
		}
	}
	from := d.schema.Types[have]
	if from.Kind == reflect.Interface || slices.Contains(place.Holds, have) {
		want = place // an interface takes the value as it is, whatever type it was meant to have
	}
	switch {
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

// signature spells the parameters of a func, which it calls a, b and so on, and its results.
func (s *Speller) signature(t *wire.Type) string {
	var params, results []string
	for i, in := range t.In {
		name := string(rune('a' + i))
		params = append(params, name+" "+s.Type(in))
		if t.Variadic && i == len(t.In)-1 {
			params[i] = name + " ..." + s.Type(s.schema.Types[in].Elem)
		}
	}
	for _, out := range t.Out {
		results = append(results, s.Type(out))
	}
	text := "(" + strings.Join(params, ", ") + ") "
	if len(results) > 1 {
		return text + "(" + strings.Join(results, ", ") + ")"
	}
	return strings.TrimSpace(text + strings.Join(results, ""))
}

func (d *draft) function(v *wire.Value, t *wire.Type) string {
	var verbs, operands []string
	isPlain := true
	for i, in := range t.In {
		kind := d.schema.Types[in].Kind
		verb := map[bool]string{true: "%q", false: "%v"}[kind == reflect.String]
		isPlain = isPlain && d.schema.Types[in].Package == "" && (kind <= reflect.Float64 || kind == reflect.String)
		verbs, operands = append(verbs, verb), append(operands, ", "+string(rune('a'+i)))
	}
	key := func(n, from, to int) string {
		d.IsExact = d.IsExact && isPlain
		return fmt.Sprintf("hashOf(%q%s)%%%d", strings.Join(verbs[from:to], ", "), strings.Join(operands[from:to], ""), n)
	}
	var body string
	if !v.Picks() {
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
	if len(t.Out) == 0 {
		return "func" + d.signature(t) + " {}"
	}
	return "func" + d.signature(t) + " { " + body + " }"
}
