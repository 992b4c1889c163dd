package harness

import (
	"cmp"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

// require gives up on a step whose arguments cannot be made.
func require(condition bool) {
	if !condition {
		panic("the step is skipped")
	}
}

// build makes a value of type t. It panics if the value does not fit, as package reflect does.
func (r *run) build(v *wire.Value, t reflect.Type) reflect.Value {
	switch v.Form {
	case wire.Ref, wire.Select, wire.Global:
		found := r.lookUp(v)
		// A function is harmless only with harmless arguments, which a logger in a package variable is not.
		require(!r.hasHandles || !r.holdsHandle(found))
		return adapt(found, t)
	}
	made := reflect.New(t).Elem()
	if t.Kind() == reflect.Interface && v.Type != t.String() {
		made.Set(r.build(v, r.resolve(v.Type)))
		return made
	}
	switch v.Form {
	case wire.Number:
		setNumber(made, v.Bits)
	case wire.Text:
		if t.Kind() == reflect.String {
			made.SetString(v.Text)
		} else {
			made.SetBytes(append(make([]byte, 0, len(v.Text)+v.Index), v.Text...))
		}
	case wire.List:
		r.buildList(v, made)
	case wire.Map:
		r.buildMap(v, made)
	case wire.Struct:
		for i := range v.Elems {
			f := r.fieldNamed(made, v.Elems[i].Field)
			f.Set(r.build(&v.Elems[i], f.Type()))
		}
	case wire.Pointer:
		made.Set(r.build(&v.Elems[0], t.Elem()).Addr())
	case wire.Func:
		made.Set(r.buildFunc(v, t))
	}
	return made
}

func setNumber(v reflect.Value, bits uint64) {
	switch {
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(bits))
	case v.CanComplex():
		v.SetComplex(complex(math.Float64frombits(bits), 1))
	default:
		v.SetBool(bits != 0)
	}
}

func (r *run) buildList(v *wire.Value, made reflect.Value) {
	t, n := made.Type(), len(v.Elems)
	if t.Kind() == reflect.Chan {
		channel := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), n+channelRoom)
		for i := range v.Elems {
			channel.Send(r.build(&v.Elems[i], t.Elem()))
		}
		if t.ChanDir() == reflect.RecvDir {
			channel.Close()
		} else {
			r.channels = append(r.channels, channel)
		}
		made.Set(channel)
		return
	}
	if t.Kind() == reflect.Slice {
		made.Set(reflect.MakeSlice(t, n, n+v.Index))
	}
	for i := range v.Elems {
		made.Index(i).Set(r.build(&v.Elems[i], t.Elem()))
	}
}

// buildMap inserts in a random order. A small map is otherwise ranged over only in
// rotations of one order, which would hide that a result depends on it.
func (r *run) buildMap(v *wire.Value, made reflect.Value) {
	t := made.Type()
	var pairs [][2]reflect.Value
	made.Set(reflect.MakeMap(t))
	for i := 0; i < len(v.Elems); i += 2 {
		key, elem := r.build(&v.Elems[i], t.Key()), r.build(&v.Elems[i+1], t.Elem())
		if made.MapIndex(key).IsValid() {
			continue
		}
		made.SetMapIndex(key, elem)
		if made.MapIndex(key).IsValid() { // a NaN is not
			pairs = append(pairs, [2]reflect.Value{key, elem})
		}
	}
	made.Clear()
	for _, i := range rand.Perm(len(pairs)) {
		made.SetMapIndex(pairs[i][0], pairs[i][1])
	}
}

// buildFunc makes a function whose results depend only on its arguments, so that it may be called more or less often.
func (r *run) buildFunc(v *wire.Value, t reflect.Type) reflect.Value {
	rows := make([][]reflect.Value, len(v.Elems))
	for i, row := range v.Elems {
		for j := range row.Elems {
			rows[i] = append(rows[i], r.build(&row.Elems[j], t.Out(j)))
		}
	}
	key := func(n int, args ...reflect.Value) int {
		return int(crc32.ChecksumIEEE(r.print(args...))>>8) % n
	}
	isEffect := v.Index == wire.Visit || t.NumOut() == 0 || t.Out(0) == reflect.TypeFor[error]()
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		if v.Picks() {
			if isEffect || r.returnsNothing.Load() {
				r.logCallback(args)
			}
			return rows[key(len(rows), args...)]
		}
		order := cmp.Compare(key(int(v.Bits), args[0]), key(int(v.Bits), args[1]))
		answer := map[int]any{wire.Less: order < 0, wire.Equal: order == 0, wire.Order: order}[v.Index]
		return []reflect.Value{reflect.ValueOf(answer).Convert(t.Out(0))}
	})
}

// lookUp finds a value that exists already.
func (r *run) lookUp(v *wire.Value) reflect.Value {
	switch v.Form {
	case wire.Global:
		return reflect.ValueOf(tap.Vars[v.Text]).Elem()
	case wire.Ref:
		found := r.variables[int(v.Bits)][v.Index]
		require(!found.unusable)
		r.used = append(r.used, found)
		return found.value
	}
	whole := reflect.Indirect(r.lookUp(&v.Elems[0]))
	if v.Text == "" {
		return whole.Index(v.Index)
	}
	return r.fieldNamed(whole, v.Text)
}

// adapt takes an address, follows a pointer or asserts a type, as the place that the value goes to needs.
func adapt(v reflect.Value, t reflect.Type) reflect.Value {
	require(!isNil(v))
	made := reflect.New(t).Elem()
	switch {
	case v.Type().AssignableTo(t):
		made.Set(v)
	case v.Kind() == reflect.Interface:
		return adapt(addressable(v.Elem()), t)
	case v.Kind() == reflect.Pointer && v.Type().Elem() == t:
		made.Set(v.Elem())
	default:
		made.Set(v.Addr())
	}
	return made
}

// resolve finds a type. It makes those that stand in for the types of tests, and those that are made up.
func (r *run) resolve(name string) reflect.Type {
	if t := r.types[name]; t != nil {
		return t
	}
	d := r.batch.Types[name]
	require(d != nil && d.Package == "")
	var t reflect.Type
	switch d.Kind {
	case reflect.Pointer:
		t = reflect.PointerTo(r.resolve(d.Elem))
	case reflect.Slice:
		t = reflect.SliceOf(r.resolve(d.Elem))
	case reflect.Array:
		t = reflect.ArrayOf(d.Len, r.resolve(d.Elem))
	case reflect.Map:
		t = reflect.MapOf(r.resolve(d.Key), r.resolve(d.Elem))
	case reflect.Struct:
		var fields []reflect.StructField
		for _, f := range d.Fields {
			fields = append(fields, reflect.StructField{Name: f.Name, Type: r.resolve(f.Type), Tag: reflect.StructTag(f.Tag)})
		}
		t = reflect.StructOf(fields)
	default:
		t = basicType(d.Kind)
	}
	require(t != nil)
	r.types[name] = t
	return t
}
