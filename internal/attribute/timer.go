package attribute

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// A timing is what the source of a benchmark says about one of its lines.
// A profile covers set-up too, and only the source tells that from the work.
type timing struct {
	measured bool // it runs once for each iteration
	// Another line of this function runs the iterations, or hands the benchmark on.
	besideLoop, besideHelper bool
	// The benchmark's timer at this line, if the function says.
	stopped, started bool
}

// A benchFunc is a function that may have a *testing.B within reach. Test files
// need not type-check for this, so it goes by the spelling of parameter types.
type benchFunc struct {
	files    *token.FileSet
	file     *ast.File
	body     *ast.BlockStmt
	handles  map[string]bool // the names of the B, and of a PB
	counters map[string]bool // variables computed from b.N
}

// newBenchFunc finds the function that holds line and starts on startLine.
func newBenchFunc(files *token.FileSet, file *ast.File, startLine, line int) *benchFunc {
	f := &benchFunc{files: files, file: file, handles: map[string]bool{}, counters: map[string]bool{}}
	var outermost *ast.BlockStmt
	exact := false
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil || !spans(files, n, line) {
			return false
		}
		signature, body := functionParts(n)
		if body == nil {
			return true
		}
		f.addHandles(signature)
		if outermost == nil {
			outermost = body
		}
		// A line on which a literal begins is part of two functions.
		if start := lineOf(files, n.Pos()); start == startLine || !exact && (start < line || f.body == nil) {
			f.body, exact = body, start == startLine
		}
		return true
	})
	if outermost != nil {
		f.addCounters(outermost)
	}
	return f
}

func functionParts(n ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Type, n.Body
	case *ast.FuncLit:
		return n.Type, n.Body
	}
	return nil, nil
}

func lineOf(files *token.FileSet, pos token.Pos) int { return files.PositionFor(pos, false).Line }

func spans(files *token.FileSet, n ast.Node, line int) bool {
	return lineOf(files, n.Pos()) <= line && line <= lineOf(files, n.End())
}

func (f *benchFunc) addHandles(signature *ast.FuncType) {
	for _, parameter := range signature.Params.List {
		if pointer, ok := parameter.Type.(*ast.StarExpr); ok && slices.Contains([]string{"B", "PB"}, lastName(pointer.X)) {
			for _, name := range parameter.Names {
				f.handles[name.Name] = true
			}
		}
	}
}

// lastName returns the "b" of "b" and of "suite.b".
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// member returns the "N" of "b.N", or "" if n is no field or method of a handle.
func (f *benchFunc) member(n ast.Node) string {
	if selector, ok := n.(*ast.SelectorExpr); ok && f.handles[lastName(selector.X)] {
		return selector.Sel.Name
	}
	return ""
}

// mentions reports whether n has a part that is accepted, outside function literals.
func mentions(n ast.Node, accepted func(ast.Node) bool) (found bool) {
	if n != nil {
		ast.Inspect(n, func(part ast.Node) bool {
			_, isLiteral := part.(*ast.FuncLit)
			found = found || part != nil && accepted(part)
			return !found && !isLiteral
		})
	}
	return found
}

// counts reports whether n stands for the number of iterations.
func (f *benchFunc) counts(n ast.Node) bool {
	if name, ok := n.(*ast.Ident); ok {
		return f.counters[name.Name]
	}
	return slices.Contains([]string{"N", "Loop", "Next"}, f.member(n))
}

func (f *benchFunc) addCounters(body *ast.BlockStmt) {
	var loopHeads []ast.Stmt // "i := b.N" there says nothing of another loop's i
	ast.Inspect(body, func(n ast.Node) bool {
		var names, values []ast.Expr
		switch n := n.(type) {
		case *ast.ForStmt:
			loopHeads = append(loopHeads, n.Init, n.Post)
		case *ast.AssignStmt:
			if !slices.Contains(loopHeads, ast.Stmt(n)) {
				names, values = n.Lhs, n.Rhs
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name)
			}
			values = n.Values
		}
		if slices.ContainsFunc(values, func(value ast.Expr) bool { return mentions(value, f.counts) }) {
			for _, name := range names {
				if name, ok := name.(*ast.Ident); ok && name.Name != "_" && name.Name != "err" {
					f.counters[name.Name] = true
				}
			}
		}
		return true
	})
}

func (f *benchFunc) timing(line int) timing {
	var t timing
	var loops, delegates, delegatesHere bool
	var handedOver bool // the benchmark has gone to a helper since its timer was stopped
	var nextCall string // the first call to the timer after line
	var resetLater bool
	f.eachStatement(f.body, line, func(s ast.Stmt, onPath bool) {
		here, before := spans(f.files, s, line), lineOf(f.files, s.End()) < line
		drives := false
		switch s := s.(type) {
		case *ast.ForStmt:
			if mentions(s.Cond, func(n ast.Node) bool { return f.member(n) == "Loop" }) && !t.measured {
				t.started, t.stopped = here, !here // b.Loop runs the timer itself
			}
			drives = mentions(s.Init, f.counts) || mentions(s.Cond, f.counts) || s.Cond == nil && mentions(s.Body, f.counts)
		case *ast.RangeStmt:
			drives = mentions(s.X, f.counts)
		case *ast.DeferStmt:
			t.stopped = t.stopped || before && lastName(s.Call.Fun) == startTimer
		case *ast.ExprStmt, *ast.AssignStmt, *ast.DeclStmt, *ast.ReturnStmt, *ast.GoStmt:
			drives = mentions(s, f.counts)
			if callee, ok := f.delegate(s); ok {
				delegates, delegatesHere, handedOver = true, delegatesHere || here, handedOver || before
				resetLater = resetLater || onPath && !before && !here && f.resets(callee)
			}
			switch call := timerCall(s); {
			case call == stopTimer && !before: // even in a branch, it shows that the timer runs here
				nextCall = cmp.Or(nextCall, call)
			case !onPath || call == "":
			case !before:
				nextCall, resetLater = cmp.Or(nextCall, call), resetLater || call == resetTimer
			case call == resetTimer:
				loops, delegates = false, false // those were part of the set-up
			default:
				t.stopped, t.started, handedOver = call == stopTimer, call == startTimer, false
			}
		}
		loops, t.measured = loops || drives, t.measured || drives && here
	})
	switch {
	case resetLater, nextCall == startTimer && !t.started:
		t.stopped, t.started = true, false
	case t.stopped && t.measured && handedOver:
		t.stopped = false // nothing here starts the timer again, so the helper must have
	}
	t.besideLoop = loops && !t.measured && !delegatesHere
	t.besideHelper = delegates && !t.measured && !delegatesHere
	return t
}

// The methods that work a benchmark's timer.
const stopTimer, startTimer, resetTimer = "StopTimer", "StartTimer", "ResetTimer"

// timerCall takes any receiver: the B may be in a field, or behind an interface.
func timerCall(n ast.Node) string {
	if s, ok := n.(*ast.ExprStmt); ok {
		if call, ok := s.X.(*ast.CallExpr); ok && len(call.Args) == 0 {
			if name := lastName(call.Fun); name == stopTimer || name == startTimer || name == resetTimer {
				return name
			}
		}
	}
	return ""
}

// delegate reports whether s hands the benchmark on, and to a function of what name.
func (f *benchFunc) delegate(s ast.Stmt) (callee string, ok bool) {
	ok = mentions(s, func(n ast.Node) bool {
		call, isCall := n.(*ast.CallExpr)
		if !isCall {
			return false
		}
		callee = lastName(call.Fun)
		return f.member(call.Fun) == "Run" || f.member(call.Fun) == "RunParallel" ||
			slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return f.handles[lastName(arg)] })
	})
	return callee, ok
}

// resets reports whether the file has a function of that name that resets the timer.
func (f *benchFunc) resets(name string) bool {
	return slices.ContainsFunc(f.file.Decls, func(decl ast.Decl) bool {
		helper, ok := decl.(*ast.FuncDecl)
		return ok && helper.Name.Name == name && helper.Recv == nil && helper.Body != nil &&
			slices.ContainsFunc(helper.Body.List, func(s ast.Stmt) bool { return timerCall(s) == resetTimer })
	})
}

// eachStatement visits the statements of a function in order. onPath says that
// the statement is in a block around line, and so runs whenever line does.
func (f *benchFunc) eachStatement(body *ast.BlockStmt, line int, visit func(s ast.Stmt, onPath bool)) {
	ast.PreorderStack(body, nil, func(n ast.Node, parents []ast.Node) bool {
		if s, ok := n.(ast.Stmt); ok && len(parents) > 0 {
			visit(s, spans(f.files, parents[len(parents)-1], line))
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral
	})
}
