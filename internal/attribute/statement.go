package attribute

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/sys/notice"
)

// Sources finds the code that findings point at.
type Sources struct {
	Finder *srcfile.Finder
	// drifted says, for each file that has changed since it was profiled, how that shows.
	drifted map[string]string
}

// NewSources returns the Sources that finder finds.
func NewSources(finder *srcfile.Finder) *Sources { return &Sources{finder, map[string]string{}} }

// Open opens the file of a line of a profile.
func (a *Sources) Open(n report.Node) (*srcfile.File, error) {
	return a.Finder.Open(n.File, srcfile.Hint{Function: n.Name, StartLine: int(n.StartLine)})
}

// HasDrifted reports whether a statement was not found in a file, as that has changed.
func (a *Sources) HasDrifted(path string) bool { return a.drifted[path] != "" }

// SourceWarnings says why findings have no source to show.
func (a *Sources) SourceWarnings(findings []finding.Finding) (warnings notice.Warnings) {
	for _, path := range slices.Sorted(maps.Keys(a.drifted)) {
		if slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.File == finding.DisplayPath(path) }) {
			warnings.Add("source-changed",
				"%s has changed since it was profiled (%s), so its lines are not shown; check out the version that ran",
				finding.DisplayPath(path), a.drifted[path])
		}
	}
	if len(a.drifted) == 0 && len(findings) > 0 && findings[0].Source == nil && findings[0].Line > 0 {
		warnings.Add("no-source",
			"%s was not found in this project, so its lines are not shown; run hotpath in the program's checkout",
			findings[0].File)
	}
	return warnings
}

// A Statement is the lines that a finding points at.
type Statement struct {
	First, Last int
	Edge        edge
	Function    string
	Path        string        // on this machine, if the file was found
	File        *srcfile.File // if it also fits the profile
}

// Finding returns a finding that points at the statement.
func (s Statement) Finding(cause finding.Cause) finding.Finding {
	return finding.Finding{
		File: finding.DisplayPath(s.Path), Line: s.First, EndLine: s.Last, Function: s.Function, Cause: cause, Source: s.File,
	}
}

// StatementAt returns the statement that has a line of a profile, or without its source just that line.
func (a *Sources) StatementAt(at report.Node) Statement {
	line := int(at.Line)
	s := Statement{First: line, Last: line, Function: at.Name, Path: at.File}
	file, err := a.Open(at)
	if err != nil || line <= 0 {
		return s
	}
	s.Path = file.Path
	if drift := file.Drift(at.Name, int(at.StartLine), []int{line}); drift != "" || line > len(file.Lines) {
		if a.drifted[file.Path] == "" {
			a.drifted[file.Path] = cmp.Or(drift, "it is shorter")
		}
		return s
	}
	s.File = file
	s.First, s.Last, s.Edge = linesOfStatement(file, line)
	return s
}

// An edge says whether a line opens or closes a function. Such a line has the
// cost of the call itself, and of the deferred calls.
type edge int

// The edges.
const (
	Inside edge = iota
	entry
	exit
	Deferred // the exit of a function that defers calls
)

// linesOfStatement returns the lines of the innermost statement at line. Of a loop or
// a condition, that is the head alone. The line may also be a function's edge.
func linesOfStatement(file *srcfile.File, line int) (first, last int, at edge) {
	first, last = line, line
	files, syntax := file.Syntax()
	if syntax == nil {
		return first, last, Inside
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
				at = Deferred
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
		case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.DeclStmt,
			*ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.IncDecStmt:
		default:
			return true
		}
		if line <= end {
			at = Inside // code that is not formatted has statements beside a brace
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
