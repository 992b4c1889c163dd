// Differ calls each function of two versions of a package with the same seeded
// inputs, and reports where results, panics or the inputs afterwards differ,
// and where the new version allocates or keeps much more memory.
// The test adds the list of pairs.
package main

import (
	"fmt"
	"math"
	"math/rand"
	"os"
	"reflect"
	"runtime"
	"strings"
)

type pair struct {
	name     string
	old, new any
}

func main() {
	failed := false
	for _, p := range pairs {
		oldAllocated, oldKept := memory(p.old)
		if allocated, kept := memory(p.new); allocated > 2*oldAllocated+calls(p.name)*100<<10 || kept > oldKept+pooled(p.name) {
			fmt.Printf("%s allocated %d bytes and kept %d, and now %d and %d\n", p.name, oldAllocated, oldKept, allocated, kept)
			failed = true
		}
		seeds := int64(400)
		if reflect.TypeOf(p.old).NumIn() == 0 {
			seeds = 1
		}
		for seed := int64(0); seed < seeds; seed++ {
			if before, after := outcome(p.old, seed), outcome(p.new, seed); before != after {
				fmt.Printf("%s differs for seed %d:\n  old: %s\n  new: %s\n", p.name, seed, before, after)
				failed = true
				break
			}
		}
	}
	if failed {
		os.Exit(1)
	}
	fmt.Println(len(pairs), "agree")
}

// calls is how many guesses at a size a case may make, each of which is garbage afterwards.
func calls(name string) int64 {
	if strings.HasPrefix(name, "Many") {
		return 20
	}
	return 1
}

// pooled is how many bytes a case may leave in pools. A compressor has a fixed size of about a megabyte.
func pooled(name string) int64 {
	if strings.HasSuffix(name, "Compressed") {
		return 4 << 20
	}
	return 200 << 10
}

// memory returns the bytes that a call allocates, and those that outlast a collection, as a pool's do.
func memory(function any) (allocated, kept int64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	outcome(function, 1)
	runtime.GC()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc), int64(after.HeapAlloc) - int64(before.HeapAlloc)
}

func outcome(function any, seed int64) (text string) {
	f, random := reflect.ValueOf(function), rand.New(rand.NewSource(seed))
	args := make([]reflect.Value, f.Type().NumIn())
	for i := range args {
		args[i] = generate(f.Type().In(i), random)
	}
	defer func() { text += fmt.Sprintf(" panic: %v, arguments: %s", recover(), show(args)) }()
	return show(f.Call(args))
}

// show tells nil from empty.
func show(values []reflect.Value) (text string) {
	for _, v := range values {
		switch v := v.Interface().(type) {
		case error, fmt.Stringer:
			text += fmt.Sprint(v) + "; "
		default:
			text += fmt.Sprintf("%#v; ", v)
		}
	}
	return text
}

func generate(t reflect.Type, random *rand.Rand) reflect.Value {
	v := reflect.New(t).Elem()
	size := random.Intn(6) - 1 // -1 is nil
	switch t.Kind() {
	case reflect.Bool:
		v.SetBool(random.Intn(2) == 0)
	case reflect.Int:
		v.SetInt(int64(random.Intn(16) - 3))
	case reflect.Int32:
		v.SetInt([]int64{'a', '*', 'é', '世', '🙂', 0, -1, 0xD800, 0x110000}[random.Intn(9)])
	case reflect.Uint8:
		v.SetUint([]uint64{'a', 'b', ',', 0, 0x80, 0xff}[random.Intn(6)])
	case reflect.Float32, reflect.Float64:
		special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1e21, 1e20, 1e-5, 0.1, 100000, 1e6}
		v.SetFloat(append(special, random.NormFloat64()*1000)[random.Intn(len(special)+1)])
	case reflect.String:
		pieces := []string{"a", "a", "b", "A", ",", ",", "=", " ", "7", "é", "世", "\xff", "\xe4\xb8", "(", "\"", "<", "UTC", "Local"}
		text := ""
		for i := size * size / 2; size > 0 && i >= 0; i-- {
			text += pieces[random.Intn(len(pieces))]
		}
		v.SetString(text)
	case reflect.Slice:
		if size >= 0 {
			v.Set(reflect.MakeSlice(t, size, size))
		}
		for i := 0; i < size; i++ {
			v.Index(i).Set(generate(t.Elem(), random))
		}
	case reflect.Map:
		if size >= 0 {
			v.Set(reflect.MakeMap(t))
		}
		for i := 0; i < 3*size; i++ {
			v.SetMapIndex(generate(t.Key(), random), generate(t.Elem(), random))
		}
	default:
		panic("no generator for " + t.String())
	}
	return v
}
