package input

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	mostForced = 1<<13 + 1
	deepest    = 7
	mostValues = 2700 // in what is added to a case at once
)

// value makes up a value. It may first add steps that make parts of it.
func (g *Generator) value(name string) wire.Value {
	t := g.Types[name]
	g.budget--
	// Ties and repeated keys come from using a value again.
	earlier := g.recent[name]
	if g.alphabet > 0 && len(earlier) >= g.alphabet && len(earlier[0].Elems) == 0 {
		return pick(g, earlier).Clone()
	} else if len(earlier) > 0 && g.alphabet == 0 && g.chance(4) {
		v := pick(g, earlier).Clone()
		g.spend(&v)
		if g.budget > 0 {
			if v.Form == wire.Text && g.chance(3) {
				v.Text = pick(g, []func(string) string{g.mutateText, g.mutateText, strings.ToUpper, strings.ToLower})(v.Text)
			}
			return v
		}
	}
	var v wire.Value
	isDonated := false
	if g.chance(6) {
		v, isDonated = g.donated(place{name, -1})
	}
	if !isDonated {
		v = g.newValue(t)
	}
	g.recent[name] = append(g.recent[name], v)
	return v.Clone()
}

// spend charges a copy of a value to the case's size.
func (g *Generator) spend(v *wire.Value) {
	v.Walk(func(v *wire.Value) { g.budget -= 1 + len(v.Text)/32 })
}

func (g *Generator) newValue(t *wire.Type) wire.Value {
	if base := g.Base(t.Name); g.isGuarded(base) || len(g.globals[base.Name])+len(g.makers[base.Name]) > 0 && g.chance(3) {
		if v, ok := g.obtain(base); ok {
			v.Type = t.Name
			return v
		}
	}
	return g.literal(t)
}

// literal makes a value without the help of its type's functions.
func (g *Generator) literal(t *wire.Type) wire.Value {
	v := wire.Value{Type: t.Name}
	switch {
	case g.Opaque[t.Name], t.Kind == reflect.UnsafePointer:
	case t.Kind == reflect.String:
		v.Form, v.Text = wire.Text, g.text(t)
		g.budget -= len(v.Text) / 32
	case t.Kind == reflect.Bool, t.Bits > 0:
		v.Form, v.Bits = wire.Number, g.number(t)
	case t.Kind == reflect.Slice && t.Elem == "uint8":
		if !g.chance(20) {
			v.Form, v.Text, v.Index = wire.Text, g.text(t), g.spare()
		}
	case g.depth < deepest && g.budget > 0:
		g.depth++
		v = g.composite(t)
		g.depth--
	}
	return v
}

func (g *Generator) spare() int { return pick(g, []int{0, 0, 0, 0, 1, 64}) }

// count chooses a length: the deeper in a value, the smaller.
func (g *Generator) count() int {
	if g.forced > 0 && g.depth == 1 && g.forced <= mostForced {
		g.budget += 4 * g.forced
		return g.forced
	}
	if g.depth > 1 && !g.chance(4*g.depth) {
		return min(g.length(8), 1+g.random.IntN(4))
	} else if g.chance(1 << min(g.Tameness, 6)) {
		return g.length(mostValues / 2)
	}
	return g.length(20)
}

func (g *Generator) composite(t *wire.Type) wire.Value {
	v := wire.Value{Type: t.Name}
	switch t.Kind {
	case reflect.Slice, reflect.Map:
		if !g.chance(20) {
			g.fill(&v, t, g.count())
		}
	case reflect.Array:
		g.fill(&v, t, min(t.Len, pick(g, []int{4, 4, 32, 32, 1024})))
	case reflect.Chan:
		v.Form = wire.List
		if t.Receives {
			g.fill(&v, t, g.count())
		}
	case reflect.Pointer:
		if !g.chance(max(24>>g.depth, 2)) {
			v.Form, v.Elems = wire.Pointer, []wire.Value{g.value(t.Elem)}
		}
	case reflect.Struct:
		v.Form = wire.Struct
		for _, f := range t.Fields {
			// Most fields of a wide struct are options, which are mostly left out.
			isNeeded := f.Type != "" && (t.IsStandIn() || g.isGuarded(g.Types[f.Type]))
			if g.maySet(t, f) && (isNeeded || g.random.IntN(len(t.Fields)) < 7) {
				v.Elems = append(v.Elems, g.field(f))
			}
		}
	case reflect.Interface:
		return g.held(t)
	case reflect.Func:
		return g.function(t, "")
	}
	return v
}

func (g *Generator) maySet(t *wire.Type, f wire.Field) bool {
	isOwn := t.Package == g.Package || t.Package == ""
	if f.Type == "" || f.Name == "_" || g.Types[f.Type].Package == "sync" {
		return false
	}
	return f.Exported || isOwn && (g.isForging || !g.isGuarded(t))
}

func (g *Generator) field(f wire.Field) wire.Value {
	v := g.value(f.Type)
	v.Field = f.Name
	return v
}

func (g *Generator) fill(v *wire.Value, t *wire.Type, n int) {
	v.Form = wire.List
	for ; n > 0 && g.budget > 0; n-- {
		if t.Kind == reflect.Map {
			v.Elems = append(v.Elems, g.key(t.Key))
		}
		v.Elems = append(v.Elems, g.value(t.Elem))
	}
	switch t.Kind {
	case reflect.Map:
		v.Form = wire.Map
	case reflect.Slice:
		v.Index = g.spare()
		if g.chance(6) {
			g.sort(v.Elems)
		}
	}
}

func (g *Generator) key(name string) wire.Value {
	if name == "interface {}" {
		name = pick(g, []string{"string", "string", "int"})
	}
	return g.value(name)
}

func (g *Generator) sort(values []wire.Value) {
	slices.SortStableFunc(values, func(a, b wire.Value) int {
		for len(a.Elems) > 0 && len(b.Elems) > 0 {
			a, b = a.Elems[0], b.Elems[0]
		}
		if strings.HasPrefix(a.Type, "float") {
			return cmp.Compare(math.Float64frombits(a.Bits), math.Float64frombits(b.Bits))
		}
		return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(int64(a.Bits), int64(b.Bits)))
	})
}

// held makes what an interface holds. It is nil only where nil is a common value, as no caller passes a nil Writer.
func (g *Generator) held(face *wire.Type) wire.Value {
	if g.holdables[face.Name] == nil {
		g.holdables[face.Name] = g.holdable(face)
	}
	options := g.holdables[face.Name]
	switch {
	case face.Package == "" && g.chance(10):
		return wire.Value{Type: face.Name}
	case face.Name == "interface {}" && g.depth == 0 && g.source.Reflects && g.chance(2):
		return g.literal(g.Types[g.inventArgument()])
	case face.Name == "interface {}" && g.chance(2):
		return g.value(pick(g, []string{"string", "int", "float64", "bool", "[]interface {}", "map[string]interface {}"}))
	case g.chance(len(options) + 1):
		if v, ok := g.obtain(face); ok {
			v.Type = face.Name
			return v
		}
	}
	if len(options) == 0 {
		return wire.Value{Type: face.Name}
	}
	t := g.Types[pick(g, options)]
	if t.Kind == reflect.Interface {
		v, _ := g.obtain(t)
		v.Type = face.Name
		return v
	}
	v := g.newValue(t)
	if v.Form == wire.Zero && t.Kind == reflect.Pointer && face.Package != "" {
		v.Form, v.Elems = wire.Pointer, []wire.Value{{Type: t.Elem}}
	}
	return v
}

// function makes a stand-in. One that compares is a true ordering, or else sorts could rightly disagree.
func (g *Generator) function(t *wire.Type, param string) wire.Value {
	v := wire.Value{Type: t.Name, Form: wire.Func}
	if len(t.In) == 2 && t.In[0] == t.In[1] && len(t.Out) == 1 {
		name := strings.ToLower(param + t.Name)
		v.Bits = pick(g, []uint64{2, 5, 1000})
		switch isTest := t.Out[0] == "bool"; {
		case isTest && (strings.Contains(name, "eq") || strings.Contains(name, "same")):
			v.Index = wire.Equal
		case isTest:
			v.Index = wire.Less
		case t.Out[0] == "int" && (t.In[0] != "int" || strings.Contains(name, "cmp") || strings.Contains(name, "comp")):
			v.Index = wire.Order
		}
	}
	// The answer of a visitor only says whether to go on, while a predicate may be asked more or less often.
	switch strings.TrimSuffix(strings.TrimSuffix(param, "Fn"), "Func") {
	case "visit", "visitor", "yield", "walk", "each", "callback", "emit":
		v.Index = wire.Visit
	}
	for n := pick(g, []int{1, 2, 3, 7}); n > 0 && v.Picks(); n-- {
		row := wire.Value{Form: wire.List, Type: "[]interface {}"}
		for _, out := range t.Out {
			if out == "error" && !g.chance(4) {
				row.Elems = append(row.Elems, wire.Value{Type: out})
			} else {
				row.Elems = append(row.Elems, g.value(out))
			}
		}
		v.Elems = append(v.Elems, row)
	}
	return v
}
