package explain

import (
	"go/ast"

	"example.com/hotpath/internal/source"
)

// longestStatement is how many lines a finding may span.
const longestStatement = 15

// An edge says whether a line opens or closes a function. Such a line has the
// cost of the call itself, and of the deferred calls.
type edge int

const (
	inside edge = iota
	entry
	exit
)

// statementAt returns the lines of the innermost statement at line. Of a loop or
// a condition, that is the head alone. The line may also be a function's edge.
func statementAt(file *source.File, line int) (first, last int, at edge) {
	first, last = line, line
	files, syntax := file.Syntax()
	if syntax == nil {
		return first, last, inside
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		if n == nil || !spans(files, n, line) {
			return false
		}
		start, end := lineOf(files, n.Pos()), lineOf(files, n.End())
		switch n := n.(type) {
		case *ast.FuncDecl:
			if start == line && end > line {
				at = entry
			} else if start < line && end == line {
				at = exit
			}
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
	return first, last, at
}
