package instrument

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A registrar writes the file that hands a package's declarations to package tap.
type registrar struct {
	*Package
	own            *types.Package
	imports        map[string]bool
	body, standIns strings.Builder
	types          map[string]bool
}

func (p *Package) registry(source *packages.Package) []byte {
	r := registrar{Package: p, own: source.Types, imports: map[string]bool{}, types: map[string]bool{}}
	scope := r.own.Scope()
	for _, name := range scope.Names() {
		if strings.HasPrefix(name, "_C") { // cgo's
			continue
		}
		switch object := scope.Lookup(name).(type) {
		case *types.Var:
			fmt.Fprintf(&r.body, "_hotpath.Vars[%q] = &%[1]s\n", name)
		case *types.Func:
			for _, args := range r.typeArguments(object.Type(), object.Signature().TypeParams()) {
				r.addFunc(name+r.bracket(args), p.Decls[name])
			}
		case *types.TypeName:
			if named, ok := object.Type().(*types.Named); ok {
				r.addNamed(named)
			}
		}
	}
	// The types that the code mentions are those that it may look for in an interface.
	mentioned := map[string]types.Type{}
	for _, use := range source.TypesInfo.Types {
		if use.IsType() && r.canName(use.Type) {
			mentioned[r.spell(use.Type)] = use.Type
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mentioned)) {
		r.types[name] = true
		if named, ok := mentioned[name].(*types.Named); ok {
			r.addStandIn(named)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		fmt.Fprintf(&r.body, "_hotpath.Types[%q] = (*%[1]s)(nil)\n", name)
	}
	text := fmt.Appendf(nil, "%spackage %s\nimport _hotpath %q\n", language, r.own.Name(), p.harnessPath+"/tap")
	for _, path := range slices.Sorted(maps.Keys(r.imports)) {
		text = fmt.Appendf(text, "import %s %q\n", importName(path), path)
	}
	return fmt.Appendf(text, "var _ _hotpath.Leave\nfunc init() {\n%s}\n%s", &r.body, &r.standIns)
}

func importName(path string) string { return fmt.Sprintf("_hotpath_%x", path) }

func (r *registrar) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == r.own {
			return ""
		}
		r.imports[p.Path()] = true
		return importName(p.Path())
	})
}

func (r *registrar) bracket(args []types.Type) string {
	var names []string
	for _, arg := range args {
		names = append(names, r.spell(arg))
	}
	if names == nil {
		return ""
	}
	return "[" + strings.Join(names, ",") + "]"
}

func (r *registrar) addFunc(expr string, decl *Decl) {
	if decl != nil && decl.Name != "main" {
		r.Funcs[expr], decl.Func = decl, cmp.Or(decl.Func, expr)
		fmt.Fprintf(&r.body, "_hotpath.Funcs[%q] = %[1]s\n", expr)
	}
}

func (r *registrar) addNamed(named *types.Named) {
	if face, ok := named.Underlying().(*types.Interface); ok && !face.IsMethodSet() {
		return
	}
	for _, args := range r.typeArguments(named, named.TypeParams()) {
		name := named.Obj().Name() + r.bracket(args)
		r.types[name] = true
		for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
			method := selection.Obj().(*types.Func)
			declarer := declarerOf(method)
			if declarer == nil || method.Pkg() != r.own || method.Signature().TypeParams() != nil {
				continue
			}
			expr, decl := "(*"+name+")."+method.Name(), r.Decls[funcName(method)]
			if declarer.Origin() == named && decl != nil && !strings.HasPrefix(decl.Func, "(*"+named.Obj().Name()+"[") {
				decl.Func = expr // and not that of a type that embeds it
			}
			r.addFunc(expr, decl)
		}
	}
}

// canName reports whether a type is a simple one that the top level of the package can write.
func (r *registrar) canName(t types.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Info()&types.IsConstType != 0 && t.Info()&types.IsUntyped == 0
	case *types.Pointer:
		return r.canName(t.Elem())
	case *types.Slice:
		return r.canName(t.Elem())
	case *types.Map:
		return r.canName(t.Key()) && r.canName(t.Elem())
	case *types.Alias:
		return t.Obj().Pkg() == nil
	case *types.Interface:
		return t.Empty()
	case *types.Named:
		face, _ := t.Underlying().(*types.Interface)
		from := t.Obj().Pkg()
		if from == nil || t.TypeParams() != nil || face != nil && !face.IsMethodSet() {
			return false
		} else if from == r.own {
			return t.Obj().Parent() == from.Scope() && !strings.HasPrefix(t.Obj().Name(), "_C")
		}
		return t.Obj().Exported() && slices.Contains(r.own.Imports(), from) && !strings.Contains(from.Path(), "vendor/")
	}
	return false
}

// typeArguments returns a few lists of them that a declaration accepts.
// For one that is not generic, that is the empty list.
func (r *registrar) typeArguments(generic types.Type, params *types.TypeParamList) (lists [][]types.Type) {
	if params.Len() == 0 {
		return [][]types.Type{nil}
	}
	for _, kind := range []types.BasicKind{types.Int, types.String, types.Float64} {
		var args []types.Type
		for param := range params.TypeParams() {
			args = append(args, r.choose(param, types.Typ[kind], 0))
		}
		isKnown := slices.ContainsFunc(lists, func(list []types.Type) bool {
			return slices.EqualFunc(list, args, types.Identical)
		})
		if _, err := types.Instantiate(nil, generic, args, true); err == nil && !isKnown {
			lists = append(lists, args)
		}
	}
	return lists[:min(len(lists), 2)]
}

// choose returns t with a type in place of each parameter: the preferred one if that fits.
func (r *registrar) choose(t, preferred types.Type, depth int) types.Type {
	if depth > 4 {
		return preferred
	}
	switch t := t.(type) {
	case *types.Slice:
		return types.NewSlice(r.choose(t.Elem(), preferred, depth+1))
	case *types.Map:
		return types.NewMap(r.choose(t.Key(), preferred, depth+1), r.choose(t.Elem(), preferred, depth+1))
	case *types.TypeParam:
		constraint := t.Constraint().Underlying().(*types.Interface)
		candidates := []types.Type{preferred, types.Typ[types.Int], types.Typ[types.Uint64], types.Typ[types.String]}
		for _, name := range r.own.Scope().Names() {
			if declared, ok := r.own.Scope().Lookup(name).(*types.TypeName); ok && !types.IsInterface(declared.Type()) {
				candidates = append(candidates, declared.Type(), types.NewPointer(declared.Type()))
			}
		}
		for _, candidate := range candidates {
			if r.canName(candidate) && types.Satisfies(candidate, constraint) {
				return candidate
			}
		}
		for embedded := range constraint.EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				embedded = union.Term(0).Type()
			}
			return r.choose(embedded, preferred, depth+1)
		}
	}
	if r.canName(t) && !types.IsInterface(t) {
		return t
	}
	return preferred
}
