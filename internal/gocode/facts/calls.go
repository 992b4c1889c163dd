package facts

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A callGraph knows which function a call reaches, where that is sure.
type callGraph struct {
	variables
	abstract       map[string]bool       // the names of the methods of interfaces
	methods        map[string][]ast.Node // their declarations, by name
	functionValues []ast.Expr            // see isFunctionValue
	callers        map[ast.Node]callers
}

// CalleeName returns "strings.Cut" or "bytes.Buffer.Write" for a call, with the
// whole import path, or "". It sees through a variable that is set to a function once.
func (p *callGraph) CalleeName(n ast.Node) string {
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
func (p *callGraph) Calls(n ast.Node, names ...string) bool {
	return matchesName(p.CalleeName(n), names...)
}

func matchesName(name string, patterns ...string) bool {
	return name != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}

// MethodsNamed returns the declarations of the program's methods that have a name.
func (p *callGraph) MethodsNamed(name string) []ast.Node { return slices.Clone(p.methods[name]) }

// Target returns the declaration or literal of the function that n surely
// calls, or nil if that is not known or not in the program.
func (p *callGraph) Target(n ast.Node) ast.Node {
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
func (p *callGraph) Callers(function ast.Node) (calls []*ast.CallExpr, all bool) {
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

func (p *callGraph) findCallers(function ast.Node) (calls []*ast.CallExpr, all bool) {
	var refs []ast.Expr
	switch f := function.(type) {
	case *ast.FuncDecl:
		// A method may be called through an interface, if one has a method of its name.
		mayImplement := f.Recv != nil && (f.Name.IsExported() || p.abstract[f.Name.Name])
		refs, all = p.Refs(p.Defs[f.Name]), p.IsPrivate(p.Defs[f.Name]) && !mayImplement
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
func (p *callGraph) Parameter(call *ast.CallExpr, index int) *types.Var {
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
