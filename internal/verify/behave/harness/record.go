package harness

import (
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
	mostLooks   = 20000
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
	log            *os.File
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
		world: w, log: file, looks: map[int]int{}, records: map[int]int{},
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

// write needs no lock of ours: a File has its own.
func (r *recorder) write(record wire.Record) {
	_, err := r.log.Write(wire.Encode(&record))
	check(err)
}

func (r *recorder) enter(counter int, given ...any) tap.Leave {
	watch := r.Watches[counter]
	outer, isOurs := r.caller(watch.Inner)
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
func (r *recorder) caller(wantsInner bool) (outer, isOurs bool) {
	var stack [48]uintptr
	if !wantsInner && runtime.Callers(4, stack[:1]) == 1 { // most calls are inner ones, and a whole stack is dear
		if frame, _ := runtime.CallersFrames(stack[:1]).Next(); r.isInside(frame) {
			return false, false
		}
	}
	frames := runtime.CallersFrames(stack[:runtime.Callers(4, stack[:])])
	ours := reflect.TypeFor[recorder]().PkgPath() + "."
	outer = true
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, ours) {
			return false, true
		}
		outer = outer && !r.isInside(frame)
	}
	return outer, false
}

func (r *recorder) isInside(frame runtime.Frame) bool {
	function := strings.ReplaceAll(frame.Function, "%2e", ".") // the linker escapes the dots of a path's last element
	return strings.HasPrefix(function, r.Package+".") && !strings.HasSuffix(frame.File, "_test.go")
}

func (r *recorder) admit(counter int, wanted bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.looks[counter]++
	if wanted {
		r.records[counter]++
	}
	tap.Watched[counter] = r.looks[counter] < mostLooks && r.records[counter] < mostRecords
	return wanted
}

// typed gives values the interface types that they were declared with.
func typed(given []any, signature reflect.Type, declared func(reflect.Type, int) reflect.Type) []reflect.Value {
	var values []reflect.Value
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
