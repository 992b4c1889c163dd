//nolint:modernize // it keeps to Go 1.24
package harness

import (
	"context"
	"go/token"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A world is the types and errors that the package can name.
type world struct {
	wire.Setup
	types      map[string]reflect.Type
	sentinels  []sentinel
	hasHandles bool     // in its variables, once it is initialised
	layouts    sync.Map // of *layout, by reflect.Type
}

// A sentinel is an error that callers look for with errors.Is.
type sentinel struct {
	name string
	err  error
}

func newWorld(setup wire.Setup) *world {
	w := &world{Setup: setup, types: map[string]reflect.Type{}, sentinels: []sentinel{
		{"io.EOF", io.EOF}, {"io.ErrUnexpectedEOF", io.ErrUnexpectedEOF}, {"io.ErrClosedPipe", io.ErrClosedPipe},
		{"strconv.ErrRange", strconv.ErrRange}, {"strconv.ErrSyntax", strconv.ErrSyntax},
		{"context.Canceled", context.Canceled},
	}}
	maps.Copy(tap.Funcs, library())
	for _, declared := range []map[string]any{tap.Funcs, tap.Types, tap.Vars} {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			w.learn(reflect.TypeOf(declared[name]))
		}
	}
	for _, example := range []any{
		false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, "",
		time.Second, new(any), new(int),
		[]byte{}, []int{}, []string{}, []any{}, map[string]any{}, map[string]string{}, new([]any), new(map[string]any),
	} {
		w.learn(reflect.TypeOf(example))
	}
	for _, name := range slices.Sorted(maps.Keys(tap.Vars)) {
		if err, ok := tap.Vars[name].(*error); ok && *err != nil && token.IsExported(name) {
			w.sentinels = append(w.sentinels, sentinel{name, *err})
		}
	}
	return w
}

// learn adds a type and those that it is made of.
func (w *world) learn(t reflect.Type) {
	if w.types[t.String()] == nil {
		w.types[t.String()] = t
		w.describe(t, w.learn)
	}
}

// describe calls visit with each type that the description names.
func (w *world) describe(t reflect.Type, visit func(reflect.Type)) *wire.Type {
	name := func(t reflect.Type) string {
		visit(t)
		return t.String()
	}
	d := &wire.Type{Name: t.String(), Kind: t.Kind(), Package: t.PkgPath()}
	switch t.Kind() {
	case reflect.Bool, reflect.String, reflect.UnsafePointer:
	case reflect.Array:
		d.Elem, d.Len = name(t.Elem()), t.Len()
	case reflect.Chan:
		d.Elem, d.Receives = name(t.Elem()), t.ChanDir() == reflect.RecvDir
	case reflect.Pointer, reflect.Slice:
		d.Elem = name(t.Elem())
	case reflect.Map:
		d.Key, d.Elem = name(t.Key()), name(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			field := wire.Field{Name: f.Name, Tag: string(f.Tag), Exported: f.IsExported(), Embedded: f.Anonymous}
			if f.IsExported() || w.inModule(f.PkgPath) {
				field.Type = name(f.Type)
			}
			d.Fields = append(d.Fields, field)
		}
	case reflect.Func:
		d.Variadic = t.IsVariadic()
		for i := range t.NumIn() {
			d.In = append(d.In, name(t.In(i)))
		}
		for i := range t.NumOut() {
			d.Out = append(d.Out, name(t.Out(i)))
		}
	case reflect.Interface:
		for i := range t.NumMethod() {
			if m := t.Method(i); m.IsExported() {
				d.Methods = append(d.Methods, wire.Field{Name: m.Name, Type: name(m.Type), Exported: true})
			}
		}
	default:
		d.Bits = t.Bits()
	}
	return d
}

func (w *world) schema() *wire.Schema {
	s := &wire.Schema{Funcs: map[string]string{}, Vars: map[string]string{}, Types: map[string]*wire.Type{}}
	for name, f := range tap.Funcs {
		s.Funcs[name] = reflect.TypeOf(f).String()
	}
	for name, pointer := range tap.Vars {
		s.Vars[name] = reflect.TypeOf(pointer).Elem().String()
	}
	names := slices.Sorted(maps.Keys(w.types))
	for name, t := range w.types {
		s.Types[name] = w.describe(t, func(reflect.Type) {})
		if t.Kind() == reflect.Interface {
			s.Types[name].Holds = slices.DeleteFunc(slices.Clone(names), func(other string) bool {
				return other == name || !w.types[other].Implements(t)
			})
		}
	}
	return s
}

// basicType returns the predeclared type of a kind, or nil.
func basicType(kind reflect.Kind) reflect.Type {
	examples := [...]any{
		nil, false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		uintptr(0), float32(0), 0.0, complex64(0), 0i,
	}
	if kind == reflect.String {
		return reflect.TypeFor[string]()
	} else if int(kind) >= len(examples) {
		return nil
	}
	return reflect.TypeOf(examples[kind])
}

func (w *world) inModule(path string) bool {
	return path == w.Package || w.Module != "" && strings.HasPrefix(path+"/", w.Module+"/")
}

func (w *world) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return path != "" && !strings.Contains(first, ".") && !w.inModule(path)
}

// declared returns the type that t is or points to.
func declared(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}

// mayCall reports whether a method of a type is free of hazards, as far as the package's own types go.
func (w *world) mayCall(t reflect.Type, method string) bool {
	name, _, _ := strings.Cut(declared(t).Name(), "[")
	return declared(t).PkgPath() != w.Package || !w.Blocked[name+"."+method]
}

// addressable returns v, or a copy that has an address.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	place := reflect.New(v.Type()).Elem()
	place.Set(v)
	return place
}

// field returns a field of an addressable struct as if it were exported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan:
		return v.IsNil()
	}
	return false
}
