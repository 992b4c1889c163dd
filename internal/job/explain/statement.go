package explain

import (
	"cmp"
	"go/ast"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A statement is the lines that a finding points at.
type statement struct {
	first, last int
	edge        edge
	function    string
	path        string        // on this machine, if the file was found
	file        *srcfile.File // if it also fits the profile
}

func (a *analysis) statementAt(at *site) statement {
	line := int(at.Line)
	s := statement{first: line, last: line, function: at.Name, path: at.File}
	file, err := a.open(at.Node)
	if err != nil || line <= 0 {
		return s
	}
	s.path = file.Path
	if drift := file.Drift(at.Name, int(at.StartLine), []int{line}); drift != "" || line > len(file.Lines) {
		if a.drifted[file.Path] == "" {
			a.drifted[file.Path] = cmp.Or(drift, "it is shorter")
		}
		return s
	}
	s.file = file
	s.first, s.last, s.edge = linesOfStatement(file, line)
	return s
}

// An edge says whether a line opens or closes a function. Such a line has the
// cost of the call itself, and of the deferred calls.
type edge int

const (
	inside edge = iota
	entry
	exit
	deferred // the exit of a function that defers calls
)

// linesOfStatement returns the lines of the innermost statement at line. Of a loop or
// a condition, that is the head alone. The line may also be a function's edge.
func linesOfStatement(file *srcfile.File, line int) (first, last int, at edge) {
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
			if n.Body != nil && at == exit && mentions(n.Body, isDefer) {
				at = deferred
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
		case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.DeclStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.IncDecStmt:
		default:
			return true
		}
		if line <= end {
			at = inside // code that is not formatted has statements beside a brace
		}
		if line <= end && end-start < rule.LongestSpan {
			first, last = start, end
		}
		return true
	})
	return first, last, at
}

func isDefer(n ast.Node) bool {
	_, ok := n.(*ast.DeferStmt)
	return ok
}
