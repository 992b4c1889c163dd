package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/facts"
)

// requireUnchanged refuses if the bytes of a view may change between its source and one of its uses.
func (v *view) requireUnchanged() {
	start, owner := v.Stmt(v.source).Pos(), v.soleReader()
	for n := range facts.All[ast.Node](facts.Body(v.Func(v.source))) {
		if n.Pos() < start || facts.Within(n, v.source) || !v.mayChangeBytes(n, owner) {
			continue
		}
		if slices.ContainsFunc(v.uses, func(use ast.Expr) bool { return v.mayPrecede(n, use) }) {
			v.RefuseAt(n, "the bytes are still in use, and may be changed")
		}
	}
}

// soleReader returns the variable of the source's Scanner or Reader, if no other code can reach that or its buffer.
func (v *view) soleReader() *types.Var {
	reader := v.Local(v.Receiver(v.source))
	if reader == nil || v.IsCaptured(reader) || !v.Calls(v.Value(reader), "bufio.New*") {
		return nil
	}
	from := v.TypeOf(facts.AsCall(v.Value(reader)).Args[0])
	isNew := v.Calls(v.Value(reader), "bufio.NewScanner") || // NewReader returns a Reader that it is given
		!types.IsInterface(from) && !facts.Is[*types.Tuple](from) && facts.TypeName(facts.Deref(from)) != "bufio.Reader"
	if !isNew || slices.ContainsFunc(v.Refs(reader), func(ref ast.Expr) bool {
		call := v.MethodCall(ref)
		isOwnBuffer := v.Calls(call, "bufio.Scanner.Buffer") && v.IsBuiltin(call.Args[0], "make")
		return call == nil || v.IsDelayed(call) || !isOwnBuffer &&
			!v.Calls(call, "bufio.Scanner.Scan", "bufio.Scanner.Text", "bufio.Scanner.Err", "bufio.Reader.ReadString")
	}) {
		return nil
	}
	return reader
}

// mayChangeBytes looks at n itself, and not at its parts. If reader is not nil, only that has the bytes.
func (v *view) mayChangeBytes(n ast.Node, reader *types.Var) bool {
	var stores []ast.Expr
	switch n := n.(type) {
	case *ast.CallExpr:
		if reader != nil {
			return v.Var(v.Receiver(n)) == reader && !v.Calls(n, "bufio.Scanner.Text", "bufio.Scanner.Err")
		}
		effects := v.Effects(n)
		if stores = effects.Stores; effects.Opaque {
			return true
		}
	case *ast.AssignStmt:
		stores = n.Lhs
	case *ast.IncDecStmt:
		stores = []ast.Expr{n.X}
	case *ast.RangeStmt:
		ranged := facts.Core(v.TypeOf(n.X))
		if facts.Is[*types.Chan](ranged) || facts.Is[*types.Signature](ranged) || types.IsInterface(ranged) {
			return reader == nil
		}
		stores = []ast.Expr{n.Key, n.Value}
	default: // another goroutine may be waiting for its turn
		return reader == nil && (facts.IsReceive(n) || facts.Is[*ast.SendStmt](n) || facts.Is[*ast.GoStmt](n))
	}
	return reader == nil && slices.ContainsFunc(stores, v.mayBeBytes)
}

// mayBeBytes reports whether a place that is written may be among the elements of a slice of bytes.
func (v *view) mayBeBytes(place ast.Expr) bool {
	if facts.IsBlank(place) || v.IsUnaliased(v.Variable(place)) {
		return false
	}
	t := v.TypeOf(place)
	if name, args := v.Builtin(place); name != "" {
		t = facts.Element(v.TypeOf(args[0]))
	}
	return t == nil || facts.Holds(t, func(part types.Type) bool {
		return facts.IsTypeParam(part) || facts.IsKind(part, types.Byte)
	})
}

// mayPrecede reports whether n may run before a use, with no run of the source in between.
func (v *view) mayPrecede(n ast.Node, use ast.Expr) bool {
	isInLoop := facts.Is[*ast.RangeStmt](n) && facts.Within(use, facts.Body(n))
	for loop := v.Loop(n); loop != nil && !facts.Within(v.source, facts.Body(loop)); loop = v.Loop(loop) {
		isInLoop = isInLoop || facts.Within(use, loop)
	}
	if facts.Within(use, n) {
		return isInLoop
	}
	for around := range v.Ancestors(n) {
		if facts.Within(use, around) {
			break
		}
		if v.leavesView(around) || !isInLoop && v.isOtherBranch(around, use) {
			return false
		}
	}
	return isInLoop || n.Pos() < use.End() || v.Stmt(n) == v.Stmt(use)
}

// leavesView reports whether n is a block after which no use can come before the source runs again.
func (v *view) leavesView(n ast.Node) bool {
	block, ok := n.(*ast.BlockStmt)
	if !ok || len(block.List) == 0 || v.Func(block) != v.Func(v.source) {
		return false
	}
	last, isCall := block.List[len(block.List)-1].(*ast.ExprStmt)
	ends := facts.Terminates(block) || isCall &&
		(v.IsBuiltin(last.X, "panic") || v.Calls(last.X, "log.Fatal*", "os.Exit"))
	return ends && !facts.Has(block, func(branch *ast.BranchStmt) bool {
		repeated := facts.Body(v.BranchTarget(branch))
		return repeated == nil || !facts.Within(v.source, repeated)
	})
}

// isOtherBranch reports whether n is a branch of an if or a switch, and the use is in another.
func (v *view) isOtherBranch(n ast.Node, use ast.Expr) bool {
	if choice, ok := v.Parent(n).(*ast.IfStmt); ok {
		return n == choice.Body && facts.Within(use, choice.Else)
	}
	clause, ok := v.Parent(n).(*ast.CaseClause)
	return ok && n.Pos() > clause.Colon && !facts.Within(use, clause) && facts.Within(use, v.Parent(clause)) &&
		!facts.Has(v.Parent(clause), func(branch *ast.BranchStmt) bool { return branch.Tok == token.FALLTHROUGH })
}
