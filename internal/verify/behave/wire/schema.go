package wire

import (
	"reflect"
	"strings"
)

// A Schema is what one side declares.
type Schema struct {
	Funcs, Vars map[string]string // the name of the type of each
	Types       map[string]*Type
}

// A Type describes a type. Its name is the one that package reflect prints.
type Type struct {
	Name      string
	Kind      reflect.Kind
	Package   string // the import path, if it is a declared type
	Bits      int    // of a number
	Len       int    // of an array
	Elem, Key string
	Receives  bool // it is a channel that can only be received from
	Fields    []Field
	In, Out   []string
	Variadic  bool
	Methods   []Field  // of an interface: the exported ones
	Holds     []string // of an interface: the types that implement it
}

// A Field is a field of a struct or a method of an interface.
type Field struct {
	Name, Type, Tag    string // Type is "" for a private field of another module
	Exported, Embedded bool
}

// Base returns the type of that name or, if that is a plain pointer, the one that it points to.
func (s *Schema) Base(name string) *Type {
	t := s.Types[name]
	if t.Kind == reflect.Pointer && t.Package == "" {
		return s.Types[t.Elem]
	}
	return t
}

// Field returns a struct's field of that name, or one with no Type.
func (t *Type) Field(name string) Field {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return Field{}
}

// ShortName returns the name of a declared type, with no package or type arguments.
func (t *Type) ShortName() string {
	name, _, _ := strings.Cut(t.Name, "[")
	return name[strings.LastIndex(name, ".")+1:]
}

// StandIn begins the name of a struct that implements an interface. For a method M, it calls its field OnM.
const StandIn = "standIn"

// IsStandIn reports whether the type is such a struct.
func (t *Type) IsStandIn() bool {
	return t.Kind == reflect.Struct && t.Package != "" && strings.Contains(t.Name, "."+StandIn)
}

// Signature returns the types of a step's arguments and results.
func (s *Schema) Signature(step Step) (in, out []string) {
	if !step.Calls() {
		for _, arg := range step.Args {
			in = append(in, arg.Type)
		}
		if step.Op == Let {
			out = in
		}
		return in, out
	}
	f := s.Callee(step)
	if step.Op == Call {
		return f.In, f.Out
	}
	return append([]string{step.Args[0].Type}, f.In...), f.Out
}

// Callee returns the type of the function that a step calls.
func (s *Schema) Callee(step Step) *Type {
	if step.Op == Call {
		return s.Types[s.Funcs[step.Name]]
	}
	t := s.Types[step.Args[0].Type]
	for _, method := range t.Methods {
		if method.Name == step.Name {
			return s.Types[method.Type]
		}
	}
	return t
}
