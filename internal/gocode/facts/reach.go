package facts

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Reachable returns some nodes, the declarations that they refer to, those of the
// methods of the types among them or that an interface may lead to, and so on, in any build.
func (p *callGraph) Reachable(reached ...ast.Node) []ast.Node {
	seen := map[ast.Node]bool{}
	add := func(decl ast.Node) {
		if !seen[decl] {
			seen[decl], reached = true, append(reached, decl)
		}
	}
	reach := func(object types.Object) {
		if name := p.Name(object); name != nil && (p.Func(name) == nil || Is[*types.Func](object)) { // not a local name
			add(p.TopLevel(name))
		}
	}
	for i := 0; i < len(reached); i++ {
		file := p.File(reached[i])
		for name := range All[*ast.Ident](reached[i]) {
			for _, sibling := range p.ExcludedDeclarations(file.Package, name.Name) {
				add(sibling)
			}
			used := p.Uses[name]
			if file.IsExcluded {
				used = file.Package.Types.Scope().Lookup(name.Name)
			}
			if used == nil {
				continue
			}
			reach(used)
			for _, method := range p.implementations(used) {
				add(method)
			}
			if named, ok := types.Unalias(used.Type()).(*types.Named); ok && Is[*types.TypeName](used) {
				for method := range named.Origin().Methods() {
					reach(method)
				}
			}
		}
	}
	return reached
}

// implementations returns the methods that may be behind a method of an interface: all of its name.
func (p *callGraph) implementations(object types.Object) []ast.Node {
	method, ok := object.(*types.Func)
	if !ok || method.Signature().Recv() == nil || !types.IsInterface(method.Signature().Recv().Type()) {
		return nil
	}
	return p.methods[method.Name()]
}

// MustWaitFor reports whether a declaration of variables leads to target, and whether it would then matter
// if it were initialised later: it calls something on the way, or it reads another variable.
func (p *callGraph) MustWaitFor(variables, target ast.Node) bool {
	namesCode := func(name *ast.Ident) bool { return Is[*types.Func](p.Uses[name]) || Is[*types.Var](p.Uses[name]) }
	// A type's methods do not run by themselves. What the names of an excluded file mean is not known.
	if !p.File(variables).IsExcluded && !Has(variables, namesCode) && !Contains[*ast.FuncLit](variables) {
		return false
	}
	reached := p.Reachable(variables)
	calls := func(decl ast.Node) bool {
		return IsVariables(decl) && Has(decl, func(call *ast.CallExpr) bool {
			return p.Func(call) == nil && p.Converted(call) == nil
		})
	}
	reads := p.File(variables).IsExcluded || Has(variables, func(name *ast.Ident) bool {
		return p.Func(name) == nil && p.Uses[name] != nil && p.Var(name) != nil && !p.Var(name).IsField()
	})
	return slices.Contains(reached, target) && (reads || slices.ContainsFunc(reached, calls))
}

// Registers reports whether a package, as it is initialised, may leave a mark outside itself, or read one.
// Its place in the order of initialisation can then be seen.
func (p *callGraph) Registers(pkg *packages.Package) bool {
	var starts []ast.Node
	for _, file := range p.Files {
		if file.Package != pkg || file.IsTest() {
			continue
		}
		for _, decl := range file.Syntax.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Name.Name == "init" && function.Recv == nil {
				starts = append(starts, decl)
			}
		}
		for call := range All[*ast.CallExpr](file.Syntax) {
			if p.Func(call) == nil {
				starts = append(starts, call)
			}
		}
	}
	isOutside := func(name *ast.Ident) bool {
		used := p.Uses[name]
		switch {
		case used == nil || used.Pkg() == nil || used.Pkg() == pkg.Types ||
			Is[*types.Const](used) || Is[*types.TypeName](used):
			return false
		case isStandard(p.packages[used.Pkg().Path()]):
			return matchesName(used.Name(), "Register*", "Handle*", "Set*", "Print*",
				"Default*", "Getenv", "LookupEnv", "Environ")
		}
		return true
	}
	return slices.ContainsFunc(p.Reachable(starts...), func(n ast.Node) bool { return Has(n, isOutside) })
}

// MayRecurse reports whether the function around n may be called again before it returns. It follows
// names, the methods behind an interface, and the functions that fit a call through a field or a table.
func (p *callGraph) MayRecurse(n ast.Node) bool {
	function := p.Func(n)
	if function == nil {
		return false
	}
	seen, reached := map[ast.Node]bool{}, []ast.Node{Body(function)}
	for i := 0; i < len(reached); i++ {
		for e := range All[ast.Expr](reached[i]) {
			for _, callee := range p.calleesAt(e) {
				if Within(function, callee) {
					return true
				}
				if !seen[callee] {
					seen[callee], reached = true, append(reached, callee)
				}
			}
		}
	}
	return false
}

// calleesAt returns the functions that e names, or that it may call through a value.
func (p *callGraph) calleesAt(e ast.Expr) (functions []ast.Node) {
	if name, ok := e.(*ast.Ident); ok {
		if methods := p.implementations(p.Uses[name]); methods != nil {
			return methods
		}
		return p.declarationOf(p.Uses[name])
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || p.Callee(call) != nil || !p.Types[call.Fun].IsValue() {
		return nil
	}
	if target := p.Target(call); target != nil {
		return []ast.Node{target}
	}
	if v := p.Local(call.Fun); v != nil && v.Kind() == types.ParamVar { // a callback
		return nil
	}
	for _, value := range p.functionValues {
		switch {
		case !types.Identical(p.TypeOf(value), Core(p.TypeOf(call.Fun))):
		case Is[*ast.FuncLit](value):
			functions = append(functions, value)
		default:
			functions = append(functions, p.declarationOf(p.Object(value))...)
		}
	}
	return functions
}

// declarationOf returns that of a function of the program, or nothing for any other object.
func (p *callGraph) declarationOf(object types.Object) []ast.Node {
	if !Is[*types.Func](object) || p.Name(object) == nil {
		return nil
	}
	return []ast.Node{p.Parent(p.Name(object))}
}

// isFunctionValue reports whether e is a function that is not called where it stands.
func (p *callGraph) isFunctionValue(e ast.Expr) bool {
	if !p.Types[e].IsValue() || !Is[*types.Signature](types.Unalias(p.TypeOf(e))) {
		return false
	}
	call, ok := p.Parent(e).(*ast.CallExpr)
	return !ok || call.Fun != e
}
