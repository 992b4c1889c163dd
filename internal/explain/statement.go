package explain

import (
	"go/ast"

	"example.com/hotpath/internal/source"
)

// longestStatement is how many lines a finding may span.
const longestStatement = 15

// statementAt returns the lines of the innermost statement at line. Of a loop or
// a condition, that is the head alone. isEntry says that the line opens a function.
func statementAt(file *source.File, line int) (first, last int, isEntry bool) {
	first, last = line, line
	files, syntax := file.Syntax()
	if syntax == nil {
		return first, last, false
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		if n == nil || !spans(files, n, line) {
			return false
		}
		start, end := lineOf(files, n.Pos()), lineOf(files, n.End())
		switch n := n.(type) {
		case *ast.FuncDecl:
			isEntry = start == line && end > line
			return true
		case *ast.FuncLit:
			if start < line {
				first, last = line, line
			}
			return true
		case *ast.ForStmt:
			end = lineOf(files, n.Body.Lbrace)
		case *ast.RangeStmt:
			end = lineOf(files, n.Body.Lbrace)
		case *ast.IfStmt:
			end = lineOf(files, n.Body.Lbrace)
		case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.DeclStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		default:
			return true
		}
		if line <= end && end-start < longestStatement {
			first, last = start, end
		}
		return true
	})
	return first, last, isEntry
}
