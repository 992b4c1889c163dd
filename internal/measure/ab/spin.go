package ab

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/gotool"
)

// spinners returns the functions and variables that may lead to a loop that spinsOnClock. It goes by names alone.
func spinners(sources gotool.Sources) map[string]bool {
	if !slices.ContainsFunc(sources.OwnSyntax(`"time"`), func(file *ast.File) bool { return spinsOnClock(file) }) {
		return nil
	}
	return spinnersIn(sources.OwnSyntax(""))
}

func spinnersIn(files []*ast.File) map[string]bool {
	users := map[string][]string{}
	var pending []string
	declare := func(name string, declaration ast.Node) {
		for node := range ast.Preorder(declaration) {
			if used, ok := node.(*ast.Ident); ok {
				users[used.Name] = append(users[used.Name], name)
			}
		}
		if spinsOnClock(declaration) {
			pending = append(pending, name)
		}
	}
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				declare(node.Name.Name, node)
				return false
			case *ast.ValueSpec:
				for _, name := range node.Names {
					declare(name.Name, node)
				}
			}
			return true
		})
	}
	found := map[string]bool{"_": true}
	for i := 0; i < len(pending); i++ {
		if name := pending[i]; !found[name] {
			found[name], pending = true, append(pending, users[name]...)
		}
	}
	return found
}

// spinsOnClock reports whether code has a loop that keeps busy until the clock says to stop.
// A stall makes that no longer, so its time would be too short with the stalls taken out.
func spinsOnClock(code ast.Node) bool {
	readsClock := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		return ok && slices.Contains([]string{"time.Now", "time.Since", "time.Until"}, types.ExprString(call.Fun))
	}
	waits := func(node ast.Node) bool {
		name, ok := node.(*ast.Ident)
		_, isSelect := node.(*ast.SelectStmt)
		return isSelect || ok && name.Name == "Sleep"
	}
	return contains(code, func(node ast.Node) bool {
		loop, ok := node.(*ast.ForStmt)
		if !ok || contains(loop.Body, waits) {
			return false
		} else if loop.Cond != nil {
			return contains(loop.Cond, readsClock)
		}
		return slices.ContainsFunc(loop.Body.List, func(statement ast.Stmt) bool {
			test, ok := statement.(*ast.IfStmt)
			return ok && contains(test.Cond, readsClock)
		})
	})
}

func contains(root ast.Node, is func(ast.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(root)), is)
}
