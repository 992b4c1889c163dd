package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// An editor adds counters to a file: one for each block and each part of a condition, to
// steer by, and one for each statement on a changed line.
type editor struct {
	*Package
	file    *token.File
	text    []byte
	changed map[int]bool
	isOwn   bool // the file is of the package under study
	own     *types.Package
	info    *types.Info // nil in another package, or in a file of cgo's

	function string // that is being edited
	isNear   bool   // it is changed, or answers for a change

	changes  []change
	counters map[ast.Node]int // of changed lines
}

// A change puts text in place of some bytes, mostly none.
type change struct {
	at      token.Pos
	removed int
	text    string
	depth   int // orders those at one position
}

func (e *editor) insert(at token.Pos, text string) {
	e.changes = append(e.changes, change{at: at, text: text})
}

// count inserts a format that has the number of a new counter.
func (e *editor) count(at token.Pos, format string) int {
	e.insert(at, fmt.Sprintf(format, e.Counters))
	return e.add("")
}

// countBranch is count for a place that the other side may have too. It is known by the text that follows.
func (e *editor) countBranch(at token.Pos, format string) {
	const enough = 48
	rest := e.text[e.file.Offset(at):]
	rest, _, _ = bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
	e.insert(at, fmt.Sprintf(format, e.Counters))
	e.add(e.function + " " + string(rest[:min(len(rest), enough)]))
}

func (e *editor) add(place string) int {
	if place != "" {
		e.Places[place] = append(e.Places[place], e.Counters)
	}
	e.IsNear = append(e.IsNear, e.isNear)
	e.Counters++
	return e.Counters - 1
}

const (
	blockCounter = "_hotpath.Hits[%d]++;"
	lineCounter  = "_hotpath.Hit(%d);"
	andCounter   = "_hotpath.Hit(%d) == 0 && "
	orCounter    = "_hotpath.Hit(%d) != 0 || "
)

func (e *editor) edit(syntax *ast.File) (edited []byte) {
	text := e.text
	e.counters = map[ast.Node]int{}
	e.insert(syntax.Name.End(), fmt.Sprintf("; import _hotpath %q", e.harnessPath+"/tap"))
	ast.PreorderStack(syntax, nil, e.visit)
	slices.SortStableFunc(e.changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), a.depth-b.depth) })
	done := 0
	for _, c := range e.changes {
		offset := e.file.Offset(c.at)
		edited = append(append(edited, text[done:offset]...), c.text...)
		done = offset + c.removed
	}
	return append(append(edited, text[done:]...), "\nvar _ _hotpath.Leave\n"...)
}

func (e *editor) visit(node ast.Node, stack []ast.Node) bool {
	switch node := node.(type) {
	case *ast.GenDecl:
		if len(stack) == 1 {
			e.function, e.isNear = "", false
		}
		if node.Tok != token.VAR {
			return false
		}
	case *ast.ArrayType:
		return false
	case *ast.FuncDecl:
		if node.Body == nil {
			return false
		}
		e.function = declName(node)
		e.isNear = e.isOwn && e.plan.Near[e.function] || e.hasChanged(node)
		e.enter(node)
	case *ast.BlockStmt:
		if len(node.List) > 0 && !isClause(node.List[0]) {
			e.countBranch(node.Lbrace+1, blockCounter)
		}
	case *ast.CaseClause:
		e.countBranch(node.Colon+1, blockCounter)
	case *ast.BinaryExpr:
		switch node.Op {
		case token.LAND:
			e.countBranch(node.Y.Pos(), andCounter)
		case token.LOR:
			e.countBranch(node.Y.Pos(), orCounter)
		}
	}
	if line := e.file.PositionFor(node.Pos(), false).Line; e.changed[line] {
		e.watchLine(Line{e.file.Name(), line}, append(stack, node))
	}
	if comparison, ok := node.(*ast.BinaryExpr); ok && e.isNear {
		e.measure(comparison)
	}
	return true
}

func (e *editor) hasChanged(node ast.Node) bool {
	first, last := e.file.PositionFor(node.Pos(), false), e.file.PositionFor(node.End(), false)
	for line := range e.changed {
		if first.Line <= line && line <= last.Line {
			return true
		}
	}
	return false
}

func isClause(node ast.Node) bool {
	switch node.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

// watchLine gives a line the counter of the innermost statement around the last node of a path.
func (e *editor) watchLine(line Line, path []ast.Node) {
	if label, ok := path[len(path)-1].(*ast.LabeledStmt); ok && !needsItsLabel(label.Stmt) {
		return
	}
	for i := len(path) - 1; i > 0; i-- {
		at, format := place(path[i], path[i-1])
		if format == "" {
			continue
		}
		counter, ok := e.counters[path[i]]
		if !ok {
			counter = e.count(at, format)
			e.counters[path[i]], e.PassesError[counter] = counter, passesError(path[:i+1])
			if !e.isOwn {
				e.ChangedElsewhere.collect(path[i], nil)
			}
		}
		if !slices.Contains(e.Lines[line], counter) {
			e.Lines[line] = append(e.Lines[line], counter)
		}
		return
	}
}

// place says where and how to count a node, if it can have a counter of its own.
func place(node, parent ast.Node) (at token.Pos, format string) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return node.Body.Lbrace + 1, lineCounter
	case *ast.CaseClause:
		return node.Colon + 1, lineCounter
	case *ast.CommClause:
		return node.Colon + 1, lineCounter
	}
	statement, isListed := node.(ast.Stmt)
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause:
	case *ast.CommClause:
		isListed = statement != parent.Comm
	case *ast.LabeledStmt:
		isListed = isListed && !needsItsLabel(statement)
	case *ast.IfStmt:
		if next, ok := node.(*ast.IfStmt); ok {
			return next.Cond.Pos(), orCounter
		} else if isListed && statement == parent.Else {
			return node.Pos() + 1, lineCounter
		}
		isListed = false
	default:
		isListed = false
	}
	if !isListed {
		return token.NoPos, ""
	}
	return node.Pos(), lineCounter
}

// needsItsLabel reports whether a break or continue may name the label of a statement.
func needsItsLabel(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

// passesError reports whether a path ends at the return of "if err != nil { return …, err }".
func passesError(path []ast.Node) bool {
	returned, ok := path[len(path)-1].(*ast.ReturnStmt)
	if !ok || len(returned.Results) == 0 {
		return false
	}
	around, ok := path[len(path)-3].(*ast.IfStmt)
	if !ok || around.Body != path[len(path)-2] {
		return false
	}
	test, ok := around.Cond.(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && isName(test.X, "err") && isName(test.Y, "nil") &&
		isName(returned.Results[len(returned.Results)-1], "err")
}

func isName(expr ast.Expr, name string) bool {
	ident, ok := expr.(*ast.Ident)
	return ok && ident.Name == name
}

// enter gives a function a prologue that counts its calls and can record them.
func (e *editor) enter(function *ast.FuncDecl) {
	decl := e.Decls[declName(function)]
	if !e.isOwn || decl == nil {
		return
	}
	start := function.Body.Lbrace + 1
	if e.plan.Exits[decl.Name] {
		e.insert(start, "if _hotpath.Fence != nil { _hotpath.Fence() };")
	}
	decl.Entry = e.count(start, blockCounter)
	args := []string{strconv.Itoa(decl.Entry)}
	for _, name := range decl.Params {
		if name == "" || name == "_" {
			name = "nil"
		}
		args = append(args, name)
	}
	const format = "if _hotpath.Watched[%d] { " +
		"defer func(_leave _hotpath.Leave) { _leave(%s) }(_hotpath.Enter(%s)) };"
	results := e.nameResults(function.Type.Results)
	e.insert(start, fmt.Sprintf(format, decl.Entry, strings.Join(results, ", "), strings.Join(args, ", ")))
}

// nameResults lets a deferred function see the results.
func (e *editor) nameResults(results *ast.FieldList) (names []string) {
	if results.NumFields() == 0 {
		return nil
	}
	if !results.Opening.IsValid() {
		e.insert(results.Pos(), "(")
		e.insert(results.End(), ")")
	}
	add := func(at token.Pos, removed int) {
		names = append(names, fmt.Sprint("_hotpath", len(names)))
		e.changes = append(e.changes, change{at: at, removed: removed, text: names[len(names)-1] + " "})
	}
	for _, field := range results.List {
		if field.Names == nil {
			add(field.Pos(), 0)
		}
		for _, name := range field.Names {
			if name.Name == "_" {
				add(name.Pos(), 1)
			} else {
				names = append(names, name.Name)
			}
		}
	}
	return names
}
