package code

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// Object returns what a name or a selector refers to, or nil.
func (p *Program) Object(e ast.Expr) types.Object {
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

func (p *Program) canonical(object types.Object) types.Object {
	if name := p.names[object.Pos()]; name != nil {
		return p.Defs[name]
	}
	return object
}

// Declared returns the one object that stands for a field in the program, whatever
// instance or variant of its struct it was taken from.
func (p *Program) Declared(field *types.Var) *types.Var { return p.canonical(field).(*types.Var) }

// Var returns the variable or field that e names, or nil.
func (p *Program) Var(e ast.Expr) *types.Var {
	v, _ := p.Object(e).(*types.Var)
	return v
}

// Name returns the identifier that declares an object, or nil if that is not in the program.
func (p *Program) Name(object types.Object) *ast.Ident { return p.names[object.Pos()] }

// Refs returns the expressions that refer to an object: x, or a.x.
func (p *Program) Refs(object types.Object) (refs []ast.Expr) {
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
func (p *Program) Mentions(n ast.Node, object types.Object) bool {
	return slices.ContainsFunc(p.uses[object.Pos()], func(name *ast.Ident) bool { return Within(name, n) })
}

// Builtin returns the name and the arguments of a call such as len(x), or "".
func (p *Program) Builtin(n ast.Node) (name string, args []ast.Expr) {
	if call := AsCall(n); call != nil {
		if builtin, ok := p.Object(call.Fun).(*types.Builtin); ok {
			return builtin.Name(), call.Args
		}
	}
	return "", nil
}

// IsBuiltin reports whether n calls one of these built-in functions.
func (p *Program) IsBuiltin(n ast.Node, names ...string) bool {
	name, _ := p.Builtin(n)
	return slices.Contains(names, name)
}

// Converted returns the x of a conversion T(x), or nil.
func (p *Program) Converted(n ast.Node) ast.Expr {
	if call := AsCall(n); call != nil && p.Types[call.Fun].IsType() {
		return ast.Unparen(call.Args[0])
	}
	return nil
}

// AsCall returns n without its parentheses if it is a call, or nil.
func AsCall(n ast.Node) *ast.CallExpr {
	e, _ := n.(ast.Expr)
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	return call
}

// function strips the type arguments from what a call calls.
func (p *Program) function(call *ast.CallExpr) ast.Expr {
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
func (p *Program) Callee(n ast.Node) *types.Func {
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

// CalleeName returns "strings.Cut" or "bytes.Buffer.Write" for a call, with the
// whole import path, or "". It sees through a variable that is set to a function once.
func (p *Program) CalleeName(n ast.Node) string {
	callee := p.Callee(n)
	if call := AsCall(n); callee == nil && call != nil && p.Var(call.Fun) != nil {
		if aliased, ok := p.Object(p.Resolve(call.Fun)).(*types.Func); ok && aliased.Signature().Recv() == nil {
			callee = aliased
		}
	}
	switch {
	case callee == nil || callee.Pkg() == nil:
		return ""
	case callee.Signature().Recv() != nil:
		return TypeName(Deref(callee.Signature().Recv().Type())) + "." + callee.Name()
	}
	return callee.Pkg().Path() + "." + callee.Name()
}

// Calls reports whether n calls a function with one of these names, in
// CalleeName's form. A name that ends in "*" stands for all that begin so.
func (p *Program) Calls(n ast.Node, names ...string) bool {
	return matchesName(p.CalleeName(n), names...)
}

func matchesName(name string, patterns ...string) bool {
	return name != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}

// Receiver returns the x of a method call x.m(), or nil.
func (p *Program) Receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Selections[selector] != nil && p.Selections[selector].Kind() == types.MethodVal {
		return ast.Unparen(selector.X)
	}
	return nil
}

// MethodCall returns the call of which e is the receiver, or nil.
func (p *Program) MethodCall(e ast.Expr) *ast.CallExpr {
	if call, ok := p.Parent(p.Parent(e)).(*ast.CallExpr); ok && p.Receiver(call) == ast.Unparen(e) {
		return call
	}
	return nil
}

// IsDelayed reports whether a call is that of a go or defer statement.
func (p *Program) IsDelayed(call *ast.CallExpr) bool {
	return Is[*ast.GoStmt](p.Parent(call)) || Is[*ast.DeferStmt](p.Parent(call))
}

// Argument returns the call of which e is an argument, and its index there.
func (p *Program) Argument(e ast.Expr) (*ast.CallExpr, int) {
	if call, ok := p.Parent(e).(*ast.CallExpr); ok {
		if i := indexOf(call.Args, e); i >= 0 {
			return call, i
		}
	}
	return nil, -1
}

func indexOf(list []ast.Expr, e ast.Expr) int {
	return slices.IndexFunc(list, func(other ast.Expr) bool { return ast.Unparen(other) == ast.Unparen(e) })
}

// Target returns the declaration or literal of the function that n surely
// calls, or nil if that is not known or not in the program.
func (p *Program) Target(n ast.Node) ast.Node {
	call := AsCall(n)
	if call == nil {
		return nil
	}
	if callee := p.Callee(call); callee != nil {
		if decl, ok := p.parents[p.Name(callee)].(*ast.FuncDecl); ok && decl.Body != nil && !p.hasOtherBody(call, decl) && !p.isInDoubt(decl) {
			return decl
		}
	} else if literal, ok := p.Resolve(call.Fun).(*ast.FuncLit); ok {
		return literal
	}
	return nil
}

// Callers returns the calls whose Target is a function, and whether there can be no others.
func (p *Program) Callers(function ast.Node) (calls []*ast.CallExpr, all bool) {
	known, ok := p.callers[function]
	if !ok {
		known.calls, known.all = p.findCallers(function)
		p.callers[function] = known
	}
	return slices.Clone(known.calls), known.all
}

type callers struct {
	calls []*ast.CallExpr
	all   bool
}

func (p *Program) findCallers(function ast.Node) (calls []*ast.CallExpr, all bool) {
	var refs []ast.Expr
	switch f := function.(type) {
	case *ast.FuncDecl:
		// A method may be called through an interface, if one has a method of its name.
		refs, all = p.Refs(p.Defs[f.Name]), p.IsPrivate(p.Defs[f.Name]) && (f.Recv == nil || !f.Name.IsExported() && !p.abstract[f.Name.Name])
	case *ast.FuncLit:
		refs, all = []ast.Expr{f}, true
		if v := p.AssignedTo(f, 0); v != nil && p.Value(v) == f {
			refs = p.Reads(v)
		}
	}
	for _, ref := range refs {
		call := Enclosing[*ast.CallExpr](p, ref)
		if call != nil && p.function(call) == ref && p.Target(call) == function {
			calls = append(calls, call)
		} else {
			all = false
		}
	}
	return calls, all
}

// Parameter returns the parameter that takes an argument of a call whose Target
// is known, or nil. The arguments that a variadic function gathers have none.
func (p *Program) Parameter(call *ast.CallExpr, index int) *types.Var {
	target := p.Target(call)
	if target == nil || Is[*types.Tuple](p.TypeOf(call.Args[0])) {
		return nil
	}
	signature := p.Signature(target)
	if signature.Variadic() && index >= signature.Params().Len()-1 && !call.Ellipsis.IsValid() {
		return nil
	}
	return signature.Params().At(index)
}

// Returns lists the return statements of a function, without those of its literals.
func (p *Program) Returns(function ast.Node) (returns []*ast.ReturnStmt) {
	for r := range All[*ast.ReturnStmt](Body(function)) {
		if p.Func(r) == function {
			returns = append(returns, r)
		}
	}
	return returns
}

// SoleResult returns the x of a function whose body is "return x", or nil.
func SoleResult(function ast.Node) ast.Expr {
	if body := Body(function); body != nil && len(body.List) == 1 {
		if r, ok := body.List[0].(*ast.ReturnStmt); ok && len(r.Results) == 1 {
			return ast.Unparen(r.Results[0])
		}
	}
	return nil
}
