package input

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// For code that uses reflection, a type is input as much as a value is. This file makes types up.

// tagWords are the parts of the struct tags that a package and its tests have.
type tagWords struct{ keys, options []string }

func findTagWords(source *instrument.Package) (words tagWords) {
	tag := regexp.MustCompile(`(\w+):"[^",]*((?:,[^",]+)*)"`)
	for _, text := range slices.Concat(source.TestLiterals.Strings, source.Literals.Strings) {
		for _, match := range tag.FindAllStringSubmatch(text, -1) {
			words.keys, words.options = append(words.keys, match[1]), append(words.options, strings.Split(match[2], ",")[1:]...)
		}
	}
	words.options = slices.Compact(slices.Sorted(slices.Values(words.options)))
	return words
}

// AddType makes a type known that neither side declares, and returns its name.
func (m *Model) AddType(t *wire.Type) string {
	if m.Types[t.Name] == nil {
		m.Types[t.Name], m.isUndeclared[t.Name] = t, true
	}
	return t.Name
}

// Undeclared returns the types that the harness must be told of to run some cases.
func (m *Model) Undeclared(cases []wire.Case) map[string]*wire.Type {
	needed := map[string]*wire.Type{}
	var add func(name string)
	add = func(name string) {
		if t := m.Types[name]; m.isUndeclared[name] && needed[name] == nil {
			needed[name] = t
			add(t.Elem)
			add(t.Key)
			for _, f := range t.Fields {
				add(f.Type)
			}
		}
	}
	for i := 0; i < len(cases) && len(m.isUndeclared) > 0; i++ {
		cases[i].Walk(func(v *wire.Value) { add(v.Type) })
	}
	return needed
}

func (g *Generator) pointerTo(elem string) string {
	return g.AddType(&wire.Type{Name: "*" + elem, Kind: reflect.Pointer, Elem: elem})
}

func (g *Generator) structOf(fields []wire.Field) string {
	var texts []string
	for _, f := range fields {
		texts = append(texts, strings.TrimSuffix(fmt.Sprintf("%s %s %q", f.Name, f.Type, f.Tag), ` ""`))
	}
	return g.AddType(&wire.Type{Name: "struct { " + strings.Join(texts, "; ") + " }", Kind: reflect.Struct, Fields: fields})
}

// inventArgument returns a type such as an encoder or a decoder is given.
func (g *Generator) inventArgument() string {
	name := g.inventStruct(0)
	if g.chance(3) {
		name = g.invent(1)
	}
	if g.chance(3) {
		return name
	}
	return g.pointerTo(name)
}

func (g *Generator) invent(depth int) string {
	const deepest = 3
	choice := g.random.IntN(14)
	if choice > 6 || depth >= deepest {
		return pick(g, []string{
			"bool", "string", "string", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64",
			"float32", "float64", "time.Duration", "time.Time", "interface {}",
		})
	} else if choice == 0 {
		return g.inventStruct(depth)
	}
	switch elem := g.invent(depth + 1); choice {
	case 1, 2:
		return g.pointerTo(elem)
	case 3, 4:
		return g.AddType(&wire.Type{Name: "[]" + elem, Kind: reflect.Slice, Elem: elem})
	case 5:
		return g.AddType(&wire.Type{Name: "[2]" + elem, Kind: reflect.Array, Elem: elem, Len: 2})
	default:
		return g.AddType(&wire.Type{Name: "map[string]" + elem, Kind: reflect.Map, Key: "string", Elem: elem})
	}
}

// inventStruct gives its fields names that made-up keys often have.
func (g *Generator) inventStruct(depth int) string {
	var fields []wire.Field
	for _, name := range []string{"A", "B", "C"}[:1+g.random.IntN(3)] {
		fields = append(fields, wire.Field{Name: name, Type: g.invent(depth + 1), Tag: g.inventTag(name), Exported: true})
	}
	return g.structOf(fields)
}

func (g *Generator) inventTag(field string) string {
	if len(g.tags.keys) == 0 || g.chance(3) {
		return ""
	}
	parts := []string{pick(g, []string{field, strings.ToLower(field), strings.ToLower(field), "", "-", "a"})}
	for len(g.tags.options) > 0 && g.chance(2) {
		parts = append(parts, pick(g, g.tags.options))
	}
	return fmt.Sprintf("%s:%q", pick(g, g.tags.keys), strings.Join(parts, ","))
}

// retype changes a value that an empty interface holds: a field gets another type or tag, and the rest stays.
func (g *Generator) retype(v *wire.Value) {
	t := g.Types[v.Type]
	switch {
	case v.Form == wire.Pointer && t.Package == "":
		g.retype(&v.Elems[0])
		v.Type = g.pointerTo(v.Elems[0].Type)
	case t.Kind != reflect.Struct || t.Package != "" || len(t.Fields) == 0 || v.Form > wire.Struct || g.hasPrivate(t):
		name := g.invent(1)
		for name == "interface {}" { // the place of a value is known by its type
			name = g.invent(1)
		}
		*v = renamed(g.value(name), v.Field)
	default:
		fields := slices.Clone(t.Fields)
		f := &fields[g.random.IntN(len(fields))]
		i := slices.IndexFunc(v.Elems, func(e wire.Value) bool { return e.Field == f.Name })
		if i < 0 {
			i, v.Form, v.Elems = len(v.Elems), wire.Struct, append(v.Elems, wire.Value{Type: f.Type, Field: f.Name})
		}
		if g.chance(4) {
			f.Tag = g.inventTag(f.Name)
		} else {
			g.retype(&v.Elems[i])
			f.Type = v.Elems[i].Type
		}
		v.Type = g.structOf(fields)
	}
}
