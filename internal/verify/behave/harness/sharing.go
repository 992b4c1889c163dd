package harness

import (
	"maps"
	"reflect"
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A sharing finds memory that a caller can change through two names, as with a shallow copy, or a grid of one row.
type sharing struct {
	*world
	names  map[pointer]string // the first of each piece of memory, with "[i]" for any element
	pairs  map[string]bool    // nil while the arguments are looked at
	budget int
}

const (
	anArgument, theResult = "argument", "result"
	sharingBudget         = 100
	firstElements         = 6
)

// observeSharing adds a facet for each way in which a result shares memory with itself or with an argument.
func (r *run) observeSharing(position int, args, results []reflect.Value) {
	for i, result := range results {
		if basicType(result.Kind()) != nil || isError(result) {
			continue
		}
		s := sharing{world: r.world, names: map[pointer]string{}}
		for _, arg := range args {
			s.budget = sharingBudget
			s.visit(arg, anArgument)
		}
		s.budget, s.pairs = sharingBudget, map[string]bool{}
		s.visit(result, theResult)
		for _, pair := range slices.Sorted(maps.Keys(s.pairs)) {
			key := wire.Key{Step: position, Part: wire.Later, Index: i, Name: pair}
			r.facets = append(r.facets, textFacet(key, []byte(pair+" are the same memory"), r.batch.Verbose))
		}
	}
}

// visit keeps to what any caller may write to. A value behind methods may well be one that cannot change.
func (s *sharing) visit(v reflect.Value, name string) {
	if s.budget--; s.budget < 0 || s.Opaque[v.Type().String()] {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() && v.NumMethod() == 0 {
			s.visit(v.Elem(), name)
		}
	case reflect.Struct:
		for _, f := range s.layoutOf(v.Type()).visible {
			if f.IsExported() && basicType(f.Type.Kind()) == nil {
				s.visit(v.Field(f.Index[0]), name+"."+f.Name)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() && (!s.isWritable(v.Type().Elem()) || s.isFirst(v, name)) {
			s.visit(v.Elem(), name)
		}
	case reflect.Map:
		if !v.IsNil() && s.isFirst(v, name) && basicType(v.Type().Elem().Kind()) == nil {
			for it, n := v.MapRange(), 0; n < firstElements && it.Next(); n++ {
				s.visit(it.Value(), name+"[i]")
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Len() == 0 || v.Kind() == reflect.Slice && !s.isFirst(v, name) || basicType(v.Type().Elem().Kind()) != nil {
			return
		}
		for i := range min(v.Len(), firstElements) {
			s.visit(v.Index(i), name+"[i]")
		}
	}
}

func (s *sharing) isWritable(t reflect.Type) bool {
	return t.Kind() != reflect.Struct || slices.ContainsFunc(s.layoutOf(t).visible, reflect.StructField.IsExported)
}

// isFirst notes a name for what a pointer, a slice or a map leads to.
func (s *sharing) isFirst(v reflect.Value, name string) bool {
	key := pointer{v.UnsafePointer(), v.Type().Elem()}
	first, isKnown := s.names[key]
	switch {
	case v.Kind() != reflect.Map && key.to.Size() == 0:
		return true
	case !isKnown:
		s.names[key] = name
	case s.pairs == nil, first == anArgument && name == theResult: // a step that clears one of those shows it better
	case first == name:
		s.pairs["two of "+name] = true
	default:
		s.pairs[name+" and "+first] = true
	}
	return !isKnown
}
