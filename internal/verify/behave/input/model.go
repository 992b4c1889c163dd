// Package input makes up, mutates and shrinks cases. It knows which values a
// caller could come by, and which are forged: made with no regard for an invariant.
package input

import (
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A Model is what both sides of a package share.
type Model struct {
	wire.Schema
	Package string
	// Reshaped has the structs whose fields differ between the sides, and Opaque the types of another kind altogether.
	Reshaped, Opaque map[string]bool

	lastID       int // of the steps that were made up
	source       *instrument.Package
	callable     map[string]*Func
	all          []*Func           // the same, in order
	makers       map[string][]port // by base type
	users        map[string][]port
	globals      map[string][]string // exported variables, by base type
	constructed  map[string]bool     // the types that have a constructor, harmless or not
	isUndeclared map[string]bool
	tags         tagWords
	hasHazards   map[string]bool // the types that a function takes which is not harmless
}

// A Func is a function that both sides have, and that may be given made-up input.
type Func struct {
	Name string
	Decl *instrument.Decl // nil in the library
	Type *wire.Type
	record
}

// A port is a parameter or result of a function.
type port struct {
	*Func
	index int
}

// IsExported reports whether other packages can call the function.
func (f *Func) IsExported() bool { return f.Decl == nil || IsExported(f.Decl.Name) }

// IsExported takes "F" or "T.M".
func IsExported(name string) bool { return token.IsExported(name[strings.LastIndex(name, ".")+1:]) }

func (f *Func) isMethod() bool { return strings.HasPrefix(f.Name, "(") }

// NewModel finds what two schemas share. The source is the old side's.
func NewModel(path string, before, after wire.Schema, source *instrument.Package, isHarmless func(string) bool) *Model {
	m := &Model{
		Schema: wire.Schema{
			Funcs: shared(before.Funcs, after.Funcs), Vars: shared(before.Vars, after.Vars), Types: before.Types,
		},
		lastID:  1 << 29, // beyond those of captured steps
		Package: path, Reshaped: map[string]bool{}, Opaque: map[string]bool{}, source: source, callable: map[string]*Func{},
		makers: map[string][]port{}, users: map[string][]port{}, globals: map[string][]string{},
		constructed: map[string]bool{}, hasHazards: map[string]bool{},
		isUndeclared: map[string]bool{}, tags: findTagWords(source),
	}
	for name, t := range m.Types {
		other := after.Types[name]
		switch {
		case other == nil:
		case t.Kind != other.Kind && (t.Bits == 0 || other.Bits == 0), t.Elem != other.Elem, t.Key != other.Key:
			m.Opaque[name] = true
		default:
			count := len(t.Fields)
			t.Fields = slices.DeleteFunc(t.Fields, func(f wire.Field) bool { return f.Type != other.Field(f.Name).Type })
			m.Reshaped[name] = len(t.Fields) != count || len(t.Fields) != len(other.Fields)
			t.Holds = slices.DeleteFunc(t.Holds, func(held string) bool { return after.Types[held] == nil })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Funcs)) {
		f := &Func{Name: name, Decl: source.Funcs[name], Type: m.Types[m.Funcs[name]]}
		m.addFunc(f, f.Decl == nil || isHarmless(f.Decl.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Vars)) {
		if base := m.Base(m.Vars[name]); token.IsExported(name) && base.Package == path {
			m.globals[base.Name] = append(m.globals[base.Name], name)
		}
	}
	return m
}

func shared(before, after map[string]string) map[string]string {
	maps.DeleteFunc(before, func(name, t string) bool { return after[name] != t })
	return before
}

func (m *Model) addFunc(f *Func, isHarmless bool) {
	takes := map[*wire.Type]bool{}
	for i, in := range f.Type.In {
		base := m.Base(in)
		takes[base] = true
		if !isHarmless {
			m.hasHazards[base.Name] = true
		} else if base.Package == m.Package && f.Decl != nil {
			m.users[base.Name] = append(m.users[base.Name], port{f, i})
		}
	}
	for i, out := range f.Type.Out {
		base := m.Base(out)
		if base.Package == "" && (f.Decl != nil || out != "error" || len(f.Type.Out) > 1) {
			continue
		}
		// Of the standard types, the package may hand out one that is not harmless, such as os.Stderr.
		if isHarmless && (f.Decl == nil || !m.isStandard(base)) {
			m.makers[base.Name] = append(m.makers[base.Name], port{f, i})
		}
		if f.Decl != nil && !takes[base] && m.isConstructor(f, base) {
			m.constructed[base.Name] = true
		}
	}
	if isHarmless {
		m.callable[f.Name], m.all = f, append(m.all, f)
	}
}

// Constructs reports whether a function gives a value of the package that has private fields.
func (m *Model) Constructs(function string) bool {
	t := m.Types[m.Funcs[function]]
	isGuarded := func(name string) bool { return m.Base(name).Package == m.Package && m.hasPrivate(m.Base(name)) }
	return t != nil && !strings.HasPrefix(function, "(") && slices.ContainsFunc(t.Out, isGuarded)
}

// Pin adds a function with no parameters that stands for one call of another.
func (m *Model) Pin(name, function string, isUseful bool) {
	t := &wire.Type{Name: name, Kind: reflect.Func, Out: m.Types[m.Funcs[function]].Out}
	f := &Func{Name: name, Decl: m.source.Funcs[function], Type: t}
	m.Types[name], m.Funcs[name], m.callable[name] = t, name, f
	for i, out := range t.Out {
		if base := m.Base(out); base.Package == m.Package && isUseful {
			m.makers[base.Name] = append(m.makers[base.Name], port{f, i})
		}
	}
}

// isConstructor tells a function that a type's values must come from, from one that happens to return some.
func (m *Model) isConstructor(f *Func, t *wire.Type) bool {
	name := strings.ToLower(f.Name)
	if token.IsExported(t.ShortName()) && m.hasPrivate(t) {
		return f.IsExported()
	}
	return strings.HasPrefix(name, "new") || strings.HasPrefix(name, "make") || strings.HasPrefix(name, "build")
}

// Func returns the callable function of that name, or nil.
func (m *Model) Func(name string) *Func { return m.callable[name] }

// All returns the callable functions.
func (m *Model) All() []*Func { return m.all }

// Instances returns the callable functions of a declaration: several, if it is generic or promoted.
func (m *Model) Instances(decl string) (funcs []*Func) {
	for _, f := range m.all {
		if f.Decl != nil && f.Decl.Name == decl {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

func (m *Model) hasPrivate(t *wire.Type) bool {
	isPrivate := func(f wire.Field) bool { return !f.Exported }
	return m.Reshaped[t.Name] || m.Opaque[t.Name] || slices.ContainsFunc(t.Fields, isPrivate)
}

// hasStructure reports whether a type has parts that must fit each other, as a slice and its count must.
func (m *Model) hasStructure(t *wire.Type) bool {
	switch t.Kind {
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Array:
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f wire.Field) bool {
		return f.Type != "" && m.hasStructure(m.Types[f.Type])
	})
}

// isGuarded reports whether a type may have an invariant, so that its values should come from its own functions.
func (m *Model) isGuarded(t *wire.Type) bool {
	switch hasMethods := m.source.HasMethods[t.ShortName()]; {
	case t.Package == "" || t.Kind == reflect.Interface:
		return false
	case t.Package != m.Package:
		return m.hasPrivate(t)
	case m.Opaque[t.Name]:
		return true
	case !m.hasPrivate(t):
		return m.constructed[t.Name] && m.hasStructure(t)
	case token.IsExported(t.ShortName()):
		return m.constructed[t.Name] || hasMethods
	default:
		return m.constructed[t.Name] || hasMethods && m.hasStructure(t)
	}
}

func (m *Model) isStandard(t *wire.Type) bool {
	first, _, _ := strings.Cut(t.Package, "/")
	own, _, _ := strings.Cut(m.Package, "/")
	return !strings.Contains(first, ".") && first != own
}

// mayBeLiteral reports whether callers can be expected to write a guarded type with only its exported fields.
func (m *Model) mayBeLiteral(t *wire.Type) bool {
	if t.Package != m.Package {
		return m.isStandard(t) && !m.constructed[t.Name]
	}
	return token.IsExported(t.ShortName()) && !m.constructed[t.Name]
}

// Visible returns the fields that a caller can see, for the structs where those are not just the exported ones.
func (m *Model) Visible() map[string][]string {
	visible := map[string][]string{}
	for name, t := range m.Types {
		if t.Kind != reflect.Struct || t.Package != m.Package && t.Package != "" && !m.Reshaped[name] {
			continue
		}
		isRecord := m.isRecord(t)
		names := []string{}
		for _, f := range t.Fields {
			if f.Type == "" {
				continue
			}
			promotes := f.Embedded && m.hasExported(m.Base(f.Type))
			if f.Exported || isRecord || promotes {
				names = append(names, f.Name)
			}
		}
		slices.Sort(names)
		visible[name] = names
	}
	return visible
}

// isRecord reports whether a struct is plain data, so that even its private fields are part of a result.
func (m *Model) isRecord(t *wire.Type) bool { return t.Kind == reflect.Struct && !m.isGuarded(t) }

// IsJudgedByUse reports whether the private fields of a type may differ between the
// sides, because all that a caller can learn of them is through callable functions.
func (m *Model) IsJudgedByUse(name string) bool {
	t := m.Types[name]
	switch isNew := m.Reshaped[name] || m.Opaque[name]; {
	case t == nil:
		return false
	case t.Kind == reflect.Interface:
		return len(t.Methods) > 0
	case m.isRecord(t):
		return true // its shared fields have been compared
	case t.Package != m.Package || len(m.users[name]) == 0:
		return false
	default:
		return isNew || token.IsExported(t.ShortName()) && !m.hasHazards[name]
	}
}

func (m *Model) hasExported(t *wire.Type) bool {
	return slices.ContainsFunc(t.Fields, func(f wire.Field) bool { return f.Exported })
}

// IsForged reports whether a case has a value that the callers of its target may never be able to come by.
func (m *Model) IsForged(c wire.Case, target *Func) bool {
	for _, step := range c {
		if step.Op == wire.Call && target.IsExported() && !m.callable[step.Name].IsExported() {
			return true
		} else if strings.HasPrefix(step.Name, wire.Library) && slices.ContainsFunc(step.Args, m.isNil) {
			return true // such as a bufio.Writer with nothing behind it
		}
	}
	isExcused := func(step wire.Step) bool { return isBlank(step) && m.isFilledFirst(c, step.ID) }
	return slices.DeleteFunc(slices.Clone(c), isExcused).Has(func(v *wire.Value) bool {
		switch v.Form {
		case wire.Zero, wire.Struct, wire.List, wire.Map, wire.Text, wire.Number:
			return m.isForged(v)
		case wire.Pointer: // to a copy of an object, which may share some of its parts and not others
			return v.Elems[0].Form >= wire.Ref && m.isGuarded(m.Types[v.Elems[0].Type]) && v.Elems[0].Type != "time.Time"
		}
		return false
	})
}

func (m *Model) isNil(v wire.Value) bool {
	return v.Form == wire.Zero && (len(m.Types[v.Type].Methods) > 0 || m.Types[v.Type].Kind == reflect.Pointer)
}

// isBlank reports whether a step makes a zero struct, or a pointer to one.
func isBlank(step wire.Step) bool {
	if step.Op != wire.Let {
		return false
	}
	v := step.Args[0]
	if v.Form == wire.Pointer {
		v = v.Elems[0]
	}
	return v.Form == wire.Zero || v.Form == wire.Struct && len(v.Elems) == 0
}

// isFilledFirst reports whether the first use of a step's result is as the receiver of a method that fills it.
func (m *Model) isFilledFirst(c wire.Case, id int) bool {
	for i, step := range c {
		if refersTo(c[i:i+1], id) {
			return step.Op == wire.Call && m.callable[step.Name].fills() && !refersTo(wire.Case{{Args: step.Args[1:]}}, id)
		}
	}
	return false
}

// fills reports whether a method is of the kind that is called on a zero value.
func (f *Func) fills() bool {
	name := f.Name[strings.LastIndex(f.Name, ".")+1:]
	isFiller := strings.HasPrefix(name, "Unmarshal") || name == "Scan" || name == "GobDecode" || name == "Init"
	return f.isMethod() && isFiller
}

func (m *Model) isForged(v *wire.Value) bool {
	t := m.Types[v.Type]
	if t.IsStandIn() {
		isNil := func(method wire.Value) bool { return method.Form == wire.Zero }
		return m.hasContract(t) || len(v.Elems) < len(t.Fields) || slices.ContainsFunc(v.Elems, isNil)
	} else if m.isGuarded(t) {
		isPrivate := func(e wire.Value) bool { return !t.Field(e.Field).Exported }
		return !m.mayBeLiteral(t) || slices.ContainsFunc(v.Elems, isPrivate)
	}
	for _, f := range t.Fields {
		if f.Type == "" || slices.ContainsFunc(v.Elems, func(e wire.Value) bool { return e.Field == f.Name }) {
			continue
		} else if m.isForged(&wire.Value{Type: f.Type}) {
			return true
		}
	}
	return false
}

// hasContract reports whether the answers of a stand-in's methods may have to fit each other, as Len and At do.
func (m *Model) hasContract(standIn *wire.Type) bool {
	return len(standIn.Fields) > 1 && slices.ContainsFunc(standIn.Fields, func(f wire.Field) bool {
		return slices.ContainsFunc(m.Types[f.Type].Out, func(out string) bool { return out != "error" })
	})
}

// Obstacle returns the type of a parameter of f for which no value can be made, or "".
func (m *Model) Obstacle(f *Func) string {
	for _, in := range f.Type.In {
		t := m.Base(in)
		isEmpty := t.Kind == reflect.Interface && len(m.makers[t.Name])+len(m.holdable(t)) == 0
		if isEmpty || t.Kind == reflect.UnsafePointer {
			return in
		}
	}
	return ""
}

// holdable returns the types that can be made and put into an interface.
func (m *Model) holdable(face *wire.Type) []string {
	isAny := len(face.Methods) == 0 && slices.Contains(face.Holds, "string")
	return slices.DeleteFunc(slices.Clone(face.Holds), func(name string) bool {
		t := m.Base(name)
		switch {
		case t.Kind == reflect.Interface || t.Kind == reflect.UnsafePointer:
			return t.Name != name || isAny || len(m.makers[name]) == 0
		case t.IsStandIn(): // it would not keep the contract of a reader or a writer
			isStream := slices.Contains(face.Holds, "*bytes.Buffer") || slices.Contains(face.Holds, "*strings.Reader")
			return isStream || t.Name != name || t.ShortName() != wire.StandIn+face.ShortName()
		case isAny && (t.Kind == reflect.Func || t.Kind == reflect.Chan):
			return true
		case t.Package == m.Package:
			return m.Opaque[t.Name] || !token.IsExported(t.ShortName()) && len(m.makers[t.Name]) == 0
		case isAny:
			return t.Kind == reflect.Struct && t.Name != "time.Time" || t.Package != "" && t.Package != "time"
		}
		return !slices.ContainsFunc(m.makers[t.Name], func(p port) bool { return p.Decl == nil })
	})
}

// Accepts reports whether a captured case uses only what both sides have, and only harmless functions.
func (m *Model) Accepts(c wire.Case) bool {
	isRefused := func(step wire.Step) bool { return step.Op == wire.Call && m.callable[step.Name] == nil }
	return !slices.ContainsFunc(c, isRefused) && m.HasTypes(c)
}

// HasTypes reports whether both sides have the types and fields of a case's values.
func (m *Model) HasTypes(c wire.Case) bool {
	return !c.Has(func(v *wire.Value) bool {
		t := m.Types[v.Type]
		if t == nil || v.Form == wire.Ref || v.Form == wire.Hole {
			return t == nil
		}
		lacks := func(e wire.Value) bool { return v.Form == wire.Struct && t.Field(e.Field).Type == "" }
		return m.Opaque[v.Type] || slices.ContainsFunc(v.Elems, lacks)
	})
}
