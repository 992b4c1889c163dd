package code

import (
	"go/ast"
	"go/types"
	"slices"
)

// Reachable returns some nodes, the declarations that they refer to, those of the
// methods of the types among them, and so on, in any build.
func (p *builds) Reachable(reached ...ast.Node) []ast.Node {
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
			if named, ok := types.Unalias(used.Type()).(*types.Named); ok && Is[*types.TypeName](used) {
				for method := range named.Origin().Methods() {
					reach(method)
				}
			}
		}
	}
	return reached
}

// MayRun reports whether a declaration of variables leads to target, and calls anything on the way.
func (p *builds) MayRun(variables, target ast.Node) bool {
	reached := p.Reachable(variables)
	return slices.Contains(reached, target) && slices.ContainsFunc(reached, func(decl ast.Node) bool {
		return IsVariables(decl) && Has(decl, func(call *ast.CallExpr) bool { return p.Func(call) == nil && p.Converted(call) == nil })
	})
}
