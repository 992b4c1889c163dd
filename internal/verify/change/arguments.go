package change

import (
	"go/types"
	"slices"
)

// parameters returns the types of a function's receiver, parameters and type parameters.
func (d *decl) parameters() (list []types.Type) {
	f, ok := d.object.(*types.Func)
	if !ok {
		return nil
	}
	if receiver := f.Signature().Recv(); receiver != nil {
		list = append(list, receiver.Type())
	}
	for param := range f.Signature().TypeParams().TypeParams() {
		list = append(list, param)
	}
	return append(list, f.Signature().Params())
}

func (d *decl) results() []types.Type {
	if f, ok := d.object.(*types.Func); ok {
		return []types.Type{f.Signature().Results()}
	}
	return nil
}

// arguments are what possibleArguments has found.
type arguments struct {
	fitting []*decl
	methods []string
}

// possibleArguments returns the types of its package that may come to a function behind an interface,
// at any depth, and the methods that the standard library may call on those that it wraps.
func (g *graph) possibleArguments(f *decl) (fitting []*decl, methods []string) {
	if f.given != nil {
		return f.given.fitting, f.given.methods
	}
	closure(f.parameters(), func(t types.Type) (next []types.Type) {
		if named, ok := t.(*types.Named); ok && !types.IsInterface(t) && g.isStandard(named.Obj(), f) {
			next = wrappedBy(named)
			methods = append(methods, methodsWithin(next, inside)...)
			return next
		}
		abstract, ok := t.(*types.Interface)
		if !ok {
			return inside(t)
		}
		for _, d := range g.typesWith(f.pkg.Types, methodNames(abstract)) {
			fitting, next = append(fitting, d), append(next, d.object.Type())
		}
		for method := range abstract.Methods() {
			if method.Pkg() != nil && !g.isStandard(method, f) { // a stand-in makes its results up
				next = append(next, method.Signature().Results())
			}
		}
		return next
	})
	f.given = &arguments{fitting, methods}
	return fitting, methods
}

// isStandard reports whether an object is of the standard library, and not of the package of f.
func (g *graph) isStandard(object types.Object, f *decl) bool {
	return object.Pkg() != f.pkg.Types && g.standard[object.Pkg().Path()]
}

// wrappedBy returns the interfaces in a type of the standard library that the harness or a literal can fill.
func wrappedBy(named *types.Named) []types.Type {
	open := selectable
	if named.String() == "reflect.Value" {
		return []types.Type{types.Universe.Lookup("any").Type()}
	} else if named.Obj().Pkg().Path() == "bufio" {
		open = inside
	}
	return slices.DeleteFunc(closure([]types.Type{named}, open), func(t types.Type) bool {
		return !is[*types.Named](t) || len(methodNames(t.Underlying())) == 0 || t.String() == "error"
	})
}

// methodsWithin returns the methods of the interfaces in some types.
func methodsWithin(list []types.Type, open func(types.Type) []types.Type) (methods []string) {
	for _, t := range closure(list, open) {
		methods = append(methods, methodNames(t)...)
	}
	return methods
}

// selectable is inside, but for the fields that no caller can select.
func selectable(t types.Type) (list []types.Type) {
	structure, ok := t.(*types.Struct)
	if !ok {
		return inside(t)
	}
	for field := range structure.Fields() {
		if field.Exported() || field.Embedded() {
			list = append(list, field.Type())
		}
	}
	return list
}

// typesWith returns the types of a package that have methods of all those names.
func (g *graph) typesWith(pkg *types.Package, methods []string) (found []*decl) {
	for _, name := range pkg.Scope().Names() {
		d := g.decls[key{pkg.Path(), name}]
		if d != nil && is[*types.TypeName](d.object) && !slices.ContainsFunc(methods, func(method string) bool {
			member, _, _ := types.LookupFieldOrMethod(d.object.Type(), true, pkg, method)
			return member == nil
		}) {
			found = append(found, d)
		}
	}
	return found
}
