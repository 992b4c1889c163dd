package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// above returns the place above the declaration that n is in, and above its comment.
func (d *draft) above(n ast.Node) token.Pos {
	switch decl := d.topLevel(n).(type) {
	case *ast.FuncDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	case *ast.GenDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	}
	return d.topLevel(n).Pos()
}

// fileScope returns a position in n's file at which only package-level names are known.
func (d *draft) fileScope(n ast.Node) token.Pos { return d.File(n).Syntax.Name.End() }

// declare adds package-level declarations that need no initialisation, for the code at n.
func (d *draft) declare(n ast.Node, text string) {
	d.Shares = true
	d.edit(d.above(n), d.above(n), text+"\n\n")
}

// initialise adds a package-level variable with a value, for the code at n.
//
// It must come before any variable whose own value may run n. Otherwise that one
// would wait for it and change the order of their effects; or, calling through an
// interface, would not wait and find it nil.
func (d *draft) initialise(n ast.Node, text string) {
	first := n
search:
	for _, file := range d.Files {
		for _, decl := range file.Syntax.Decls {
			if decl == d.topLevel(n) {
				break search
			}
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR && file.Package == d.File(n).Package && !file.IsTest() && d.mayRun(group, d.topLevel(n)) {
				if file != d.File(n) {
					d.refuseAt(decl, "a new variable would upset the order of initialisation")
				}
				first = decl
				break search
			}
		}
	}
	d.declare(first, text)
}

// mayRun reports whether the variables of a declaration call anything, and refer
// to target or to a type that leads to it by a method.
func (d *draft) mayRun(variables *ast.GenDecl, target ast.Node) bool {
	reached := []ast.Node{variables}
	reach := func(object types.Object) {
		if name := d.Name(object); name != nil && !slices.Contains(reached, d.topLevel(name)) {
			reached = append(reached, d.topLevel(name))
		}
	}
	for i := 0; i < len(reached); i++ {
		for name := range code.All[*ast.Ident](reached[i]) {
			used := d.Uses[name]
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
	return slices.Contains(reached, target) && slices.ContainsFunc(reached, func(decl ast.Node) bool {
		return code.Is[*ast.GenDecl](decl) && code.Has(decl, func(call *ast.CallExpr) bool { return d.Func(call) == nil && d.Converted(call) == nil })
	})
}
