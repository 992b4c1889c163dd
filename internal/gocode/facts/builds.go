package facts

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// builds knows what else a name may mean. The types of a Program are those of one build, and under
// another GOOS, GOARCH or tag a name may have another type, other methods or another body.
// Advice is about the build that was measured, but a rewrite goes into all of them.
type builds struct {
	values
	isForAll bool                         // see ForEveryBuild
	packages map[string]*packages.Package // by path, with the dependencies

	unread   map[*packages.Package]map[string]bool
	declared map[*packages.Package]*declarations
	varies   map[qualifiedName]bool
	specific map[ast.Node]ast.Expr
	arrays   []*ast.ArrayType // all that the source spells
}

// isInDoubt reports whether this view must not rely on the types in the declaration around n.
func (p *builds) isInDoubt(n ast.Node) bool { return p.isForAll && p.BuildSpecific(n) != nil }

// hasOtherBody reports whether this view must not rely on a call reaching a function.
func (p *builds) hasOtherBody(call *ast.CallExpr, decl *ast.FuncDecl) bool {
	file := p.File(decl)
	if !p.isForAll || file == p.File(call) {
		return false
	}
	if decl.Recv != nil { // where it is left out, an embedded type's method may take its place
		return !file.IsAlwaysBuilt()
	}
	return p.declarationsOf(file.Package).excluded[decl.Name.Name] != nil
}

// BuildSpecific returns an expression in the declaration around n whose type or
// meaning may differ in another build, or nil.
func (p *builds) BuildSpecific(n ast.Node) ast.Expr {
	decl := p.TopLevel(n)
	found, known := p.specific[decl]
	if !known {
		for e := range All[ast.Expr](decl) {
			if p.isBuildSpecific(e) {
				found = e
				break
			}
		}
		p.specific[decl] = found
	}
	return found
}

func (p *builds) isBuildSpecific(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		used := p.Uses[e]
		if used != nil && used.Parent() == types.Universe && p.nameVaries(p.File(e).Package, e.Name) {
			return true
		}
		if used != nil && p.objectVaries(used) {
			return true
		}
		if Is[*ast.RangeStmt](p.Parent(e)) { // its variables are copies of whole elements
			return p.typeVaries(p.TypeOf(e), true)
		}
	case *ast.SelectorExpr:
		if selection := p.Selections[e]; selection != nil && p.selectionVaries(selection) {
			return true
		}
	}
	return p.Types[e].IsValue() && p.typeVaries(p.TypeOf(e), !Is[*ast.SelectorExpr](p.Parent(e)))
}

// selectionVaries looks for a method of the name on each type that a selection goes through.
func (p *builds) selectionVaries(selection *types.Selection) bool {
	t := selection.Recv()
	for step, index := range selection.Index() {
		if p.typeVaries(t, false) {
			return true
		}
		named, ok := types.Unalias(Deref(t)).(*types.Named)
		if ok && named.Obj().Pkg() != nil &&
			p.nameVaries(p.packages[named.Obj().Pkg().Path()], named.Obj().Name()+"."+selection.Obj().Name()) {
			return true
		}
		if step < len(selection.Index())-1 {
			t = Core(Deref(t)).(*types.Struct).Field(index).Type()
		}
	}
	return false
}

// typeVaries looks at the fields of a struct only where it is used whole.
// Otherwise each field that is used is an expression of its own.
func (p *builds) typeVaries(t types.Type, isWhole bool) bool {
	switch t := t.(type) {
	case *types.Alias:
		return p.objectVaries(t.Obj()) || p.typeVaries(t.Rhs(), isWhole)
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			if p.typeVaries(argument, false) {
				return true
			}
		}
		isAggregate := Is[*types.Struct](t.Underlying()) || Is[*types.Array](t.Underlying())
		return p.objectVaries(t.Obj()) || isWhole && isAggregate && p.typeVaries(t.Underlying(), true)
	case *types.Struct:
		return isWhole && slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool {
			return p.typeVaries(field.Type(), true)
		})
	case *types.Array:
		return p.typeVaries(t.Elem(), isWhole)
	case *types.Map:
		return p.typeVaries(t.Key(), isWhole) || p.typeVaries(t.Elem(), false)
	case interface{ Elem() types.Type }:
		return p.typeVaries(t.Elem(), false)
	}
	return false
}

func (p *builds) objectVaries(object types.Object) bool {
	pkg := object.Pkg()
	return pkg != nil && object.Parent() == pkg.Scope() && p.nameVaries(p.packages[pkg.Path()], object.Name())
}

type qualifiedName struct {
	pkg  *packages.Package
	name string
}

// nameVaries reports whether a "name" or "Type.method" of a package may have another type in another build.
func (p *builds) nameVaries(pkg *packages.Package, name string) bool {
	switch {
	case pkg == nil, strings.HasPrefix(name, "_Ctype_"):
		return true
	case pkg.PkgPath == "syscall":
		return name != "Errno" && !isErrno(pkg.Types.Scope().Lookup(name))
	}
	key := qualifiedName{pkg, name}
	varies, known := p.varies[key]
	if !known {
		p.varies[key] = false // for a recursive type
		// The rest of the standard library has one API on all systems. Under an overlay, it has syntax too.
		isOwn := func(file *File) bool { return file.Package.PkgPath == pkg.PkgPath }
		varies = (!isStandard(pkg) || slices.ContainsFunc(p.Files, isOwn)) && p.declarationVaries(pkg, name)
		p.varies[key] = varies
	}
	return varies
}

func isStandard(pkg *packages.Package) bool {
	return pkg != nil && pkg.Module == nil && !strings.Contains(pkg.PkgPath, ".")
}

func isErrno(object types.Object) bool {
	return Is[*types.Const](object) && TypeName(object.Type()) == "syscall.Errno"
}

func (p *builds) declarationVaries(pkg *packages.Package, name string) bool {
	all := p.declarationsOf(pkg)
	for _, method := range formattingMethods() {
		if all.excluded[name+"."+method] != nil {
			return true
		}
	}
	if all.built[name] == nil {
		return all.excluded[name] != nil
	}
	built := all.built[name][0]
	return slices.ContainsFunc(all.excluded[name], func(sibling declaration) bool { return sibling.spelling != built.spelling }) ||
		slices.ContainsFunc(built.typed, func(e ast.Expr) bool { return p.spellingVaries(e, built.file, pkg) })
}

// spellingVaries follows the names in syntax that has no types, as that of a dependency.
func (p *builds) spellingVaries(e ast.Expr, file *ast.File, pkg *packages.Package) (varies bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.StructType, *ast.InterfaceType, *ast.BlockStmt:
			return false
		case *ast.Ident:
			varies = varies || p.nameVaries(pkg, n.Name)
		case *ast.SelectorExpr:
			if path := importPath(n.X, file, pkg); path != "" {
				varies = varies || p.nameVaries(pkg.Imports[path], n.Sel.Name) // nil for "C"
				return false
			}
		}
		return true
	})
	return varies
}

// importPath returns the path of the package that a file knows by a name, or "".
func importPath(name ast.Expr, file *ast.File, pkg *packages.Package) string {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		localName := path.Base(imported)
		if spec.Name != nil {
			localName = spec.Name.Name
		} else if known := pkg.Imports[imported]; known != nil {
			localName = known.Name
		}
		if localName == types.ExprString(name) {
			return imported
		}
	}
	return ""
}

// HasFixedSize reports whether a type has no type parameter, and no array whose length another build may change.
func (p *builds) HasFixedSize(t types.Type) bool {
	isOpen := func(array *ast.ArrayType) bool {
		hasOwnConstant := Has(array.Len, func(name *ast.Ident) bool {
			return p.Uses[name] != nil && p.Name(p.Uses[name]) != nil
		})
		return hasOwnConstant && !p.IsPortable(array.Len) && Holds(t, func(part types.Type) bool {
			return types.Identical(part.Underlying(), p.TypeOf(array))
		})
	}
	return !Holds(t, IsTypeParam) && !slices.ContainsFunc(p.arrays, isOpen)
}
