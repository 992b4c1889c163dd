package spell

import (
	"reflect"
	"testing"

	"example.com/hotpath/internal/verify/behave/wire"
)

func TestAResultIsPassedOnAsTheHarnessDoes(t *testing.T) {
	types := map[string]*wire.Type{}
	for _, d := range []wire.Type{
		{Name: "p.T", Kind: reflect.Struct, Package: "p"},
		{Name: "*p.T", Kind: reflect.Pointer, Elem: "p.T"},
		{Name: "p.I", Kind: reflect.Interface, Package: "p", Holds: []string{"*p.T"}},
		{Name: "any", Kind: reflect.Interface, Holds: []string{"p.T", "*p.T", "p.I"}},
	} {
		types[d.Name] = &d
	}
	for _, test := range []struct{ result, meant, place, want string }{
		{"p.I", "*p.T", "any", "Use(v1)"},
		{"p.T", "*p.T", "any", "Use(v1)"},
		{"*p.T", "p.T", "any", "Use(v1)"},
		{"p.T", "*p.T", "p.I", "Use(&v1)"},
		{"p.I", "*p.T", "*p.T", "Use(v1.(*T))"},
		{"*p.T", "p.T", "p.T", "Use(*v1)"},
	} {
		types["maker"], types["user"] = &wire.Type{Out: []string{test.result}}, &wire.Type{In: []string{test.place}}
		schema := &wire.Schema{Types: types, Funcs: map[string]string{"Make": "maker", "Use": "user"}}
		result := wire.Value{Form: wire.Ref, Bits: 1, Type: test.meant}
		steps := wire.Case{{ID: 1, Name: "Make"}, {ID: 2, Name: "Use", Args: []wire.Value{result}}}
		if got := New(schema, "p", "p").Case(steps, wire.Key{}).Statements[1]; got != test.want {
			t.Errorf("%v gives %s", test, got)
		}
	}
}
