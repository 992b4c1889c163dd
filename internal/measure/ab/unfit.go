package ab

import (
	"go/ast"
	"go/types"
	"slices"
)

// unfitForDuet returns the functions and variables that may lead to code which a duet
// would measure wrongly, and which no short run gives away. It goes by their names alone.
func unfitForDuet(files []*ast.File) map[string]bool {
	users := map[string][]string{}
	var pending []string
	declare := func(name string, declaration ast.Node) {
		for node := range ast.Preorder(declaration) {
			if used, ok := node.(*ast.Ident); ok {
				users[used.Name] = append(users[used.Name], name)
			}
		}
		if contains(declaration, isUnfit) {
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

// isUnfit reports whether code does something else on one core, reports a time of its own, or spins on the clock.
func isUnfit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BasicLit:
		return node.Value == `"ns/op"`
	case *ast.ForStmt:
		return spinsOnClock(node)
	}
	return calls(node, "runtime.GOMAXPROCS", "runtime.NumCPU")
}

// spinsOnClock reports whether a loop keeps busy until the clock says to stop.
// A stall makes that no longer, so its time would be too short with the stalls taken out.
func spinsOnClock(loop *ast.ForStmt) bool {
	readsClock := func(node ast.Node) bool { return calls(node, "time.Now", "time.Since", "time.Until") }
	waits := func(node ast.Node) bool {
		_, isSelect := node.(*ast.SelectStmt)
		return isSelect || calls(node, "time.Sleep")
	}
	if loop.Cond != nil {
		return contains(loop.Cond, readsClock) && !contains(loop.Body, waits)
	}
	return slices.ContainsFunc(loop.Body.List, func(statement ast.Stmt) bool {
		test, ok := statement.(*ast.IfStmt)
		return ok && contains(test.Cond, readsClock) && !contains(loop.Body, waits)
	})
}

func calls(node ast.Node, functions ...string) bool {
	call, ok := node.(*ast.CallExpr)
	return ok && slices.Contains(functions, types.ExprString(call.Fun))
}

func contains(root ast.Node, is func(ast.Node) bool) bool {
	for node := range ast.Preorder(root) {
		if is(node) {
			return true
		}
	}
	return false
}
