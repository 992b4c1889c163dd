package facts

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"path"
	"slices"
	"strings"
)

// names knows what each name refers to, and where each object is used.
type names struct {
	tree
	*types.Info
	// Objects go by where they are declared, as generic code and the test
	// variants of a package have several objects for one declaration.
	declaring map[token.Pos]*ast.Ident
	uses      map[token.Pos][]*ast.Ident
}

// Object returns what a name or a selector refers to, or nil.
func (p *names) Object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if used := p.Uses[e]; used != nil {
			return p.canonical(used)
		}
		return p.Defs[e]
	case *ast.SelectorExpr:
		return p.Object(e.Sel)
	}
	return nil
}

func (p *names) canonical(object types.Object) types.Object {
	if name := p.declaring[object.Pos()]; name != nil {
		return p.Defs[name]
	}
	return object
}

// Declared returns the one object that stands for a field in the program, whatever
// instance or variant of its struct it was taken from.
func (p *names) Declared(field *types.Var) *types.Var { return p.canonical(field).(*types.Var) }

// Var returns the variable or field that e names, or nil.
func (p *names) Var(e ast.Expr) *types.Var {
	v, _ := p.Object(e).(*types.Var)
	return v
}

// Name returns the identifier that declares an object, or nil if that is not in the program.
func (p *names) Name(object types.Object) *ast.Ident { return p.declaring[object.Pos()] }

// Refs returns the expressions that refer to an object: x, or a.x.
func (p *names) Refs(object types.Object) (refs []ast.Expr) {
	for _, name := range p.uses[object.Pos()] {
		if selector, ok := p.parents[name].(*ast.SelectorExpr); ok && selector.Sel == name {
			refs = append(refs, selector)
		} else {
			refs = append(refs, name)
		}
	}
	return refs
}

// Mentions reports whether n refers to an object.
func (p *names) Mentions(n ast.Node, object types.Object) bool {
	return slices.ContainsFunc(p.uses[object.Pos()], func(name *ast.Ident) bool { return Within(name, n) })
}

// Builtin returns the name and the arguments of a call such as len(x), or "".
func (p *names) Builtin(n ast.Node) (name string, args []ast.Expr) {
	if call := AsCall(n); call != nil {
		if builtin, ok := p.Object(call.Fun).(*types.Builtin); ok {
			return builtin.Name(), call.Args
		}
	}
	return "", nil
}

// IsBuiltin reports whether n calls one of these built-in functions.
func (p *names) IsBuiltin(n ast.Node, names ...string) bool {
	name, _ := p.Builtin(n)
	return slices.Contains(names, name)
}

// Converted returns the x of a conversion T(x), or nil.
func (p *names) Converted(n ast.Node) ast.Expr {
	if call := AsCall(n); call != nil && p.Types[call.Fun].IsType() {
		return ast.Unparen(call.Args[0])
	}
	return nil
}

// function strips the type arguments from what a call calls.
func (p *names) function(call *ast.CallExpr) ast.Expr {
	switch f := ast.Unparen(call.Fun).(type) {
	case *ast.IndexListExpr:
		return f.X
	case *ast.IndexExpr:
		if p.Types[f.Index].IsType() {
			return f.X
		}
	}
	return ast.Unparen(call.Fun)
}

// Callee returns the function or method that n calls by name, or nil. That may
// be a method of an interface.
func (p *names) Callee(n ast.Node) *types.Func {
	call := AsCall(n)
	if call == nil {
		return nil
	}
	if selector, ok := p.function(call).(*ast.SelectorExpr); ok && p.Selections[selector] != nil && p.Selections[selector].Kind() == types.MethodExpr {
		return nil // its arguments are not where callers look for them
	}
	callee, _ := p.Object(p.function(call)).(*types.Func)
	return callee
}

// Receiver returns the x of a method call x.m(), or nil.
func (p *names) Receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Selections[selector] != nil && p.Selections[selector].Kind() == types.MethodVal {
		return ast.Unparen(selector.X)
	}
	return nil
}

// MethodCall returns the call of which e is the receiver, or nil.
func (p *names) MethodCall(e ast.Expr) *ast.CallExpr {
	if call, ok := p.Parent(p.Parent(e)).(*ast.CallExpr); ok && p.Receiver(call) == ast.Unparen(e) {
		return call
	}
	return nil
}

// IsLocal reports whether v belongs to one call of a function.
func IsLocal(v *types.Var) bool {
	return v != nil && !v.IsField() && v.Kind() != types.PackageVar
}

// Local returns the local variable that e names, or nil.
func (p *names) Local(e ast.Expr) *types.Var {
	if v := p.Var(e); IsLocal(v) {
		return v
	}
	return nil
}

// Signature returns the signature of a function's declaration or literal.
func (p *names) Signature(function ast.Node) *types.Signature {
	if decl, ok := function.(*ast.FuncDecl); ok {
		return p.Defs[decl.Name].Type().(*types.Signature)
	}
	return p.TypeOf(function.(*ast.FuncLit)).(*types.Signature)
}

// Same reports whether two expressions are written alike and name the same things.
func (p *names) Same(a, b ast.Expr) bool {
	a, b = ast.Unparen(a), ast.Unparen(b)
	first, firstSelects := a.(*ast.SelectorExpr)
	second, secondSelects := b.(*ast.SelectorExpr)
	if firstSelects && secondSelects {
		return p.Object(first) == p.Object(second) && p.Same(Owner(first), Owner(second))
	}
	if types.ExprString(a) != types.ExprString(b) {
		return false
	}
	next, stop := iter.Pull(All[*ast.Ident](b))
	defer stop()
	return !Has(a, func(name *ast.Ident) bool {
		other, ok := next()
		return !ok || p.Object(name) != p.Object(other)
	}) && !Has(a, func(e ast.Expr) bool { return Is[*ast.CompositeLit](e) || Is[*ast.FuncLit](e) }) // ExprString abridges those
}

// FuncName names the declaration that n is or is in, as a profile would.
func (p *names) FuncName(n ast.Node) string {
	decl, ok := n.(*ast.FuncDecl)
	if !ok {
		decl = Enclosing[*ast.FuncDecl](p, n)
	}
	dir, last := path.Split(p.File(n).Package.PkgPath)
	prefix := dir + strings.ReplaceAll(last, ".", "%2e") + "."
	if decl == nil {
		return prefix + "init"
	}
	receiver := p.Signature(decl).Recv()
	if receiver == nil {
		return prefix + decl.Name.Name
	}
	name := strings.TrimPrefix(TypeName(Deref(receiver.Type())), dir+last+".")
	if Is[*types.Pointer](receiver.Type()) {
		name = "(*" + name + ")"
	}
	return prefix + name + "." + decl.Name.Name
}

// Allows reports whether the file of n may use what a Go version, such as "go1.21", brought.
func (p *names) Allows(n ast.Node, goVersion string) bool {
	file := p.File(n)
	// The type checker raises a file with a go1.N build line to 1.21, so the module's line counts too.
	limits := []string{p.FileVersions[file.Syntax]}
	if module := file.Package.Module; module != nil {
		limits = append(limits, "go"+cmp.Or(module.GoVersion, "1.16")) // what go takes for a go.mod without the line
	}
	return !slices.ContainsFunc(limits, func(limit string) bool {
		return version.IsValid(limit) && version.Compare(version.Lang(limit), goVersion) < 0
	})
}
