package harness

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

// Limits for each function, and for each call.
const (
	mostLooks   = 100000
	mostRecords = 2000
	mostValues  = 5000
	mostText    = 1 << 17
	mostShown   = 400
)

// A recorder writes down the calls that the tests make. An object that came from an earlier
// call is written as a reference to it, which is good however the object is represented.
type recorder struct {
	*world
	mutex          sync.Mutex
	log            *gob.Encoder
	looks, records map[int]int // by function
	seen           map[uint64]bool
	origins        map[any]wire.Value // by pointer, or by the digest of a struct
	described      map[string]bool
	lastID         int
}

func startRecording(w *world) {
	file, err := os.Create(w.Log)
	check(err)
	r := &recorder{
		world: w, log: gob.NewEncoder(file), looks: map[int]int{}, records: map[int]int{},
		seen: map[uint64]bool{}, origins: map[any]wire.Value{}, described: map[string]bool{},
	}
	r.write(wire.Record{Hits: r.takeHits()})
	tap.Enter, tap.First = r.enter, r.first
	for counter := range w.Watches {
		tap.Watched[counter] = true
	}
}

func (r *recorder) first(counter int) {
	r.write(wire.Record{Hits: []wire.Hit{wire.NewHit(counter, 1)}})
}

// write needs no lock of ours: an Encoder has its own.
func (r *recorder) write(record wire.Record) { check(r.log.Encode(record)) }

func (r *recorder) enter(counter int, given ...any) tap.Leave {
	watch := r.Watches[counter]
	outer, isOurs := r.caller()
	if isOurs || !r.admit(counter, outer || watch.Inner) {
		return func(...any) {}
	}
	signature := reflect.TypeOf(tap.Funcs[watch.Func])
	args := typed(given, signature, reflect.Type.In)
	record := wire.Record{Name: watch.Name, Outer: outer}
	if watch.Inner {
		text := r.print(args...)
		record.Before, record.Call = hash(text), string(text[:min(len(text), mostShown)])
	}
	if signature != nil {
		r.capture(&record, watch.Func, signature, args)
	}
	return func(given ...any) {
		results := typed(given, signature, reflect.Type.Out)
		if watch.Inner {
			record.Facets = r.observeCall(args, results)
		}
		r.leave(record, results)
	}
}

// caller reports whether a watched function was called from outside the package, and whether by the harness itself.
func (r *recorder) caller() (outer, isOurs bool) {
	var stack [48]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(4, stack[:])])
	ours := reflect.TypeFor[recorder]().PkgPath() + "."
	outer = true
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, ours) {
			return false, true
		}
		// The linker escapes a dot in the last element of a path.
		if strings.HasPrefix(strings.ReplaceAll(frame.Function, "%2e", "."), r.Package+".") {
			outer = outer && strings.HasSuffix(frame.File, "_test.go")
		}
	}
	return outer, false
}

func (r *recorder) admit(counter int, wanted bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.looks[counter]++; wanted {
		r.records[counter]++
	}
	tap.Watched[counter] = r.looks[counter] < mostLooks && r.records[counter] < mostRecords
	return wanted
}

// typed gives values the interface types that they were declared with.
func typed(given []any, signature reflect.Type, declared func(reflect.Type, int) reflect.Type) (values []reflect.Value) {
	for i := range given {
		v := reflect.ValueOf(&given[i]).Elem()
		if signature != nil && (v.IsNil() || v.Elem().Type().AssignableTo(declared(signature, i))) {
			v = reflect.New(declared(signature, i)).Elem()
			if given[i] != nil {
				v.Set(reflect.ValueOf(given[i]))
			}
		} else if !v.IsNil() {
			v = addressable(v.Elem())
		}
		values = append(values, v)
	}
	return values
}

func (r *recorder) observeCall(args, results []reflect.Value) (facets []wire.Facet) {
	for i, result := range results {
		facets = append(facets, r.show(resultKey(0, i, result), result, false))
	}
	for i, arg := range args {
		facets = append(facets, r.show(wire.Key{Part: wire.Argument, Index: i}, arg, false))
	}
	for i, v := range slices.Concat(results, args) {
		text := r.print(v)
		facets[i].Text = string(text[:min(len(text), mostShown)])
	}
	return facets
}

func (r *recorder) leave(record wire.Record, results []reflect.Value) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if record.Outer && record.Steps != nil {
		id := record.Steps[len(record.Steps)-1].ID
		for i, result := range results {
			r.remember(result, wire.Value{Form: wire.Ref, Bits: uint64(id), Index: i})
		}
	}
	r.write(record)
}

// identity returns what an object of the package is known by, or nil for any other value.
func (r *recorder) identity(v reflect.Value) any {
	t := declared(v.Type())
	switch {
	case isNil(v), t.Kind() != reflect.Struct, t.PkgPath() != r.Package, r.types[t.String()] != t:
		return nil
	case v.Kind() == reflect.Pointer:
		return v.Interface()
	}
	return [2]any{t, r.digest(v)}
}

func (r *recorder) remember(v reflect.Value, ref wire.Value) {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		v = v.Elem()
	}
	if key := r.identity(v); key != nil {
		r.origins[key] = ref
		r.origins[r.identity(reflect.Indirect(v))] = ref
	}
}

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
			if step.Args = append(step.Args, ref); record.Outer {
				r.remember(arg, ref)
			}
		default:
			step.Args = append(step.Args, c.value(arg))
			continue
		}
		step.Args[i].Type = t.String()
	}
	if c.add(step); c.budget < 0 {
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
		if made.Form = wire.Hole; !c.path[v.Interface()] {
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
