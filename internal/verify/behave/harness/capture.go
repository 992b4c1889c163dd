//nolint:modernize // it keeps to Go 1.24
package harness

import (
	"bytes"
	"context"
	"io"
	"math"
	"reflect"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A capture turns the arguments of one call into steps.
type capture struct {
	*recorder
	record *wire.Record
	budget int
	path   map[any]bool
}

func (r *recorder) capture(record *wire.Record, name string, signature reflect.Type, args []reflect.Value) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !record.Outer {
		sum := r.digest(args...) ^ hash([]byte(name))
		if r.seen[sum] {
			return
		}
		r.seen[sum] = true
	}
	c := capture{recorder: r, record: record, budget: mostValues, path: map[any]bool{}}
	step := wire.Step{Name: name}
	for i, arg := range args {
		t := signature.In(i)
		isReceiver := i == 0 && strings.HasPrefix(name, "(")
		switch key := r.identity(arg); {
		case arg.Type() != t && (!isReceiver || arg.Type() != t.Elem()): // another instance of a generic function
			record.Steps = nil
			return
		case record.Outer && r.origins[key].Form == wire.Ref:
			step.Args = append(step.Args, r.origins[key])
		case isReceiver, record.Outer && key != nil && arg.Kind() == reflect.Pointer:
			ref := c.add(wire.Step{Op: wire.Let, Args: []wire.Value{c.value(arg)}})
			step.Args = append(step.Args, ref)
			if record.Outer {
				r.remember(arg, ref)
			}
		default:
			step.Args = append(step.Args, c.value(arg))
			continue
		}
		step.Args[i].Type = t.String()
	}
	c.add(step)
	if c.budget < 0 {
		record.Steps = nil
	}
}

func (c *capture) add(step wire.Step) wire.Value {
	c.lastID++
	step.ID = c.lastID
	c.record.Steps = append(c.record.Steps, step)
	return wire.Value{Form: wire.Ref, Bits: uint64(step.ID)}
}

func (c *capture) value(v reflect.Value) wire.Value {
	t := c.standIn(v.Type(), 0)
	if c.budget--; t == nil || c.budget < 0 {
		return wire.Value{Form: wire.Hole, Type: v.Type().String()}
	}
	c.announce(t)
	made := wire.Value{Type: t.String(), Form: wire.Number}
	if ref, ok := c.origins[c.identity(v)]; ok && c.record.Outer && !v.IsZero() {
		ref.Type = made.Type
		return ref
	}
	switch {
	case v.IsZero():
		made.Form = wire.Zero
	case v.Kind() == reflect.Bool:
		made.Bits = 1
	case v.CanInt():
		made.Bits = uint64(v.Int())
	case v.CanUint():
		made.Bits = v.Uint()
	case v.CanFloat():
		made.Bits = math.Float64bits(v.Float())
	case v.Kind() == reflect.String:
		made.Form, made.Text = wire.Text, v.String()
	case isBytes(t):
		made.Form, made.Text = wire.Text, string(v.Bytes())
	case v.Kind() == reflect.Interface:
		return c.held(v)
	default:
		c.composite(v, &made)
	}
	if len(made.Text) > mostText {
		c.budget = -1
	}
	return made
}

func (c *capture) held(v reflect.Value) wire.Value {
	var content []byte
	switch x := v.Interface().(type) {
	case *strings.Reader:
		unread := *x
		content, _ = io.ReadAll(&unread)
	case *bytes.Reader:
		unread := *x
		content, _ = io.ReadAll(&unread)
	case *bytes.Buffer:
		content = x.Bytes()
	}
	standard := func(name string, args ...wire.Value) wire.Value {
		ref := c.add(wire.Step{Name: wire.Library + name, Args: args})
		ref.Type = v.Type().String()
		return ref
	}
	switch v.Type() {
	case reflect.TypeFor[io.Writer]():
		return standard("new(bytes.Buffer)")
	case reflect.TypeFor[context.Context]():
		return standard("context.Background()")
	}
	if v.Type().String() == "http.ResponseWriter" {
		return standard("httptest.NewRecorder()")
	}
	if len(content) > 0 && len(content) < mostText && reflect.TypeFor[*strings.Reader]().Implements(v.Type()) {
		return standard("strings.NewReader($0)", wire.Value{Form: wire.Text, Type: "string", Text: string(content)})
	}
	if t := c.standIn(v.Elem().Type(), 0); t != nil && t.Implements(v.Type()) {
		if made := c.value(v.Elem()); made.Form != wire.Hole {
			return made
		}
	}
	return wire.Value{Form: wire.Hole, Type: v.Type().String()}
}

func (c *capture) composite(v reflect.Value, made *wire.Value) {
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		made.Form = wire.List
		for i := 0; i < v.Len() && c.budget >= 0; i++ {
			made.Elems = append(made.Elems, c.value(v.Index(i)))
		}
	case reflect.Map:
		made.Form = wire.Map
		for it := v.MapRange(); it.Next() && c.budget >= 0; {
			made.Elems = append(made.Elems, c.value(it.Key()), c.value(it.Value()))
		}
	case reflect.Pointer:
		made.Form = wire.Hole
		if !c.path[v.Interface()] {
			c.path[v.Interface()] = true
			if elem := c.value(v.Elem()); elem.Form != wire.Hole {
				made.Form, made.Elems = wire.Pointer, []wire.Value{elem}
			}
			delete(c.path, v.Interface())
		}
	case reflect.Struct:
		made.Form, v = wire.Struct, addressable(v)
		for i := range v.NumField() {
			f := v.Type().Field(i)
			switch {
			case !f.IsExported() && made.Type == "http.Request": // it does without its context
			case field(v, i).IsZero(), !f.IsExported() && made.Type != v.Type().String():
			case !f.IsExported() && !c.inModule(f.PkgPath): // it may hold a file, or a lock
				made.Form, made.Elems = wire.Hole, nil
				return
			default:
				elem := c.value(field(v, i))
				elem.Field = f.Name
				made.Elems = append(made.Elems, elem)
			}
		}
	default:
		made.Form = wire.Hole
	}
}

// standIn returns t if the package can name it. For a type of the tests it returns
// one of the same shape, with no methods or private fields; or else nil.
func (r *recorder) standIn(t reflect.Type, depth int) reflect.Type {
	if r.types[t.String()] == t {
		return t
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		if depth > 6 {
			return nil
		}
		switch elem := r.standIn(t.Elem(), depth+1); {
		case elem == nil:
			return nil
		case t.Kind() == reflect.Pointer:
			return reflect.PointerTo(elem)
		case t.Kind() == reflect.Slice:
			return reflect.SliceOf(elem)
		case t.Kind() == reflect.Array:
			return reflect.ArrayOf(t.Len(), elem)
		case basicType(t.Key().Kind()) != nil || t.Key() == reflect.TypeFor[any]():
			return reflect.MapOf(r.standIn(t.Key(), 0), elem)
		}
	case reflect.Struct:
		var fields []reflect.StructField
		for i := range t.NumField() {
			if f := t.Field(i); f.IsExported() {
				if f.Type = r.standIn(f.Type, depth+2); f.Type == nil {
					return nil
				}
				fields = append(fields, reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag})
			}
		}
		return reflect.StructOf(fields)
	}
	return basicType(t.Kind())
}

// announce describes a stand-in, the first time that it is used.
func (c *capture) announce(t reflect.Type) {
	if c.types[t.String()] == nil && !c.described[t.String()] {
		c.described[t.String()] = true
		description := c.describe(t, c.announce)
		c.write(wire.Record{Type: description})
	}
}
