package instrument

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/verify/behave/wire"
)

// addStandIn declares a type that implements an interface by calling a func in a field for each method. The harness
// can make funcs, but no methods. Those of the standard library have contracts that such a type would break.
func (r *registrar) addStandIn(named *types.Named) {
	face, ok := named.Underlying().(*types.Interface)
	name, from := wire.StandIn+named.Obj().Name(), named.Obj().Pkg()
	if !ok || face.Empty() || !r.canName(named) || origin.IsStandard(from.Path()) || r.types[name] {
		return
	}
	methods := slices.Collect(face.Methods())
	isObstacle := func(m *types.Func) bool {
		hasFieldsName := func(other *types.Func) bool { return other.Name() == "On"+m.Name() }
		// An unexported method seals an interface: its package knows every type that has it.
		return !m.Exported() || !r.canSpell(m.Signature()) || slices.ContainsFunc(methods, hasFieldsName)
	}
	if slices.ContainsFunc(methods, isObstacle) {
		return
	}
	var fields, bodies strings.Builder
	for _, method := range methods {
		signature := method.Signature()
		var params, args []string
		for i := range signature.Params().Len() {
			t, arg := r.spell(signature.Params().At(i).Type()), fmt.Sprint("_", i)
			params, args = append(params, arg+" "+t), append(args, arg)
			if signature.Variadic() && i == signature.Params().Len()-1 {
				params[i], args[i] = arg+" ..."+strings.TrimPrefix(t, "[]"), arg+"..."
			}
		}
		var results []string
		for result := range signature.Results().Variables() {
			results = append(results, r.spell(result.Type()))
		}
		header := "(" + strings.Join(params, ", ") + ") (" + strings.Join(results, ", ") + ")"
		call := "_s.On" + method.Name() + "(" + strings.Join(args, ", ") + ")"
		if results != nil {
			call = "return " + call
		}
		fmt.Fprintf(&fields, "On%s func%s\n", method.Name(), header)
		fmt.Fprintf(&bodies, "func (_s %s) %s%s { %s }\n", name, method.Name(), header, call)
	}
	r.types[name] = true
	fmt.Fprintf(&r.standIns, "type %s struct {\n%s}\n%s", name, &fields, &bodies)
}

func (r *registrar) canSpell(signature *types.Signature) bool {
	all := slices.AppendSeq(slices.Collect(signature.Params().Variables()), signature.Results().Variables())
	return !slices.ContainsFunc(all, func(v *types.Var) bool { return v.Type().String() != "error" && !r.canName(v.Type()) })
}
