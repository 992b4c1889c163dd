package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// above returns the place above the declaration that n is in, and above its comment.
func (d *draft) above(n ast.Node) token.Pos {
	switch decl := d.TopLevel(n).(type) {
	case *ast.FuncDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	case *ast.GenDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	}
	return d.TopLevel(n).Pos()
}

// fileScope returns a position in n's file at which only package-level names are known.
func (d *draft) fileScope(n ast.Node) token.Pos { return d.File(n).Syntax.Name.End() }

// declare adds package-level declarations that need no initialisation, for the code at n.
func (d *draft) declare(n ast.Node, text string) {
	comments := slices.DeleteFunc(d.moving, func(comment string) bool { return strings.Contains(text, comment) })
	d.Shares, d.moving = true, nil
	d.edit(d.above(n), d.above(n), strings.Join(append(comments, text), "\n")+"\n\n")
}

// initialise adds a package-level variable with a value, for the code at n.
//
// It must be ready before any variable whose own value may run n. Otherwise that one
// would wait for it and change the order of their effects; or, calling through an
// interface, would not wait and find it nil. So it goes before them all, and then
// must not itself wait for another variable.
func (d *draft) initialise(n ast.Node, text string) {
	target, needs := d.TopLevel(n), d.reachable(d.namedIn(text, d.fileScope(n))...)
	d.require(!slices.Contains(needs, target), "the new variable would depend on the code that uses it")
	first := n
	for _, file := range slices.Concat(d.Files, d.ExcludedFiles(d.File(n).Package)) {
		for _, decl := range file.Syntax.Decls {
			if !isVariables(decl) || file.Package != d.File(n).Package || !d.mayRun(decl, target) {
				continue
			}
			isEarlier := file == d.File(n) && decl.Pos() < first.Pos() || file != d.File(n) && !file.IsTest() && filepath.Base(file.Path) < filepath.Base(d.File(n).Path)
			if slices.ContainsFunc(needs, isVariables) || isEarlier && file != d.File(n) {
				d.refuseAt(decl, "a new variable would upset the order of initialisation")
			} else if isEarlier {
				first = decl
			}
		}
	}
	d.declare(first, text)
}

func isVariables(decl ast.Node) bool {
	group, ok := decl.(*ast.GenDecl)
	return ok && group.Tok == token.VAR
}

// namedIn returns the package-level declarations that some new code at pos refers to.
func (d *draft) namedIn(text string, pos token.Pos) (decls []ast.Node) {
	for _, word := range freeNames(text) {
		if object := d.lookUp(pos, word); object != nil && d.Name(object) != nil {
			decls = append(decls, d.TopLevel(d.Name(object)))
		}
	}
	return decls
}

// reachable returns some nodes, the declarations that they refer to, those of the
// methods of the types among them, and so on, in any build.
func (d *draft) reachable(reached ...ast.Node) []ast.Node {
	seen := map[ast.Node]bool{}
	add := func(decl ast.Node) {
		if !seen[decl] {
			seen[decl], reached = true, append(reached, decl)
		}
	}
	reach := func(object types.Object) {
		if name := d.Name(object); name != nil && (d.Func(name) == nil || code.Is[*types.Func](object)) { // not a local name
			add(d.TopLevel(name))
		}
	}
	for i := 0; i < len(reached); i++ {
		file := d.File(reached[i])
		for name := range code.All[*ast.Ident](reached[i]) {
			for _, sibling := range d.ExcludedDeclarations(file.Package, name.Name) {
				add(sibling)
			}
			used := d.Uses[name]
			if file.IsExcluded {
				used = file.Package.Types.Scope().Lookup(name.Name)
			}
			if used == nil {
				continue
			}
			reach(used)
			if named, ok := types.Unalias(used.Type()).(*types.Named); ok && code.Is[*types.TypeName](used) {
				for method := range named.Origin().Methods() {
					reach(method)
				}
			}
		}
	}
	return reached
}

// mayRun reports whether a declaration of variables leads to target, and calls anything on the way.
func (d *draft) mayRun(variables, target ast.Node) bool {
	reached := d.reachable(variables)
	return slices.Contains(reached, target) && slices.ContainsFunc(reached, func(decl ast.Node) bool {
		return isVariables(decl) && code.Has(decl, func(call *ast.CallExpr) bool { return d.Func(call) == nil && d.Converted(call) == nil })
	})
}
