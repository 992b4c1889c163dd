package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"example.com/hotpath/internal/code"
)

// A scan is a loop that passes over all items but those that equal one value.
type scan struct {
	loop       ast.Stmt
	collection ast.Expr
	test       *ast.IfStmt
	item       ast.Expr // the side of the comparison that changes
	sought     ast.Expr
	stops      bool // at the first that it finds
}

func (p *pass) scans() iter.Seq[scan] {
	return func(yield func(scan) bool) {
		for test := range each[*ast.IfStmt](p) {
			if s, ok := p.scanAt(test); ok && !yield(s) {
				return
			}
		}
	}
}

func (p *pass) scanAt(test *ast.IfStmt) (s scan, ok bool) {
	s = scan{loop: p.Loop(test), test: test}
	list, index := p.Siblings(test)
	if s.loop == nil || p.Parent(test) != code.Body(s.loop) || test.Else != nil {
		return s, false
	}
	for _, before := range list[:index] {
		if assign, ok := before.(*ast.AssignStmt); !ok || assign.Tok != token.DEFINE {
			return s, false
		}
	}
	joint, op, found := token.LAND, token.EQL, ast.Node(test.Body)
	if branch, ok := lastOf(test.Body).(*ast.BranchStmt); ok && branch.Tok == token.CONTINUE && len(test.Body.List) == 1 {
		joint, op, found = token.LOR, token.NEQ, code.Body(s.loop)
	} else if index < len(list)-1 {
		return s, false
	}
	for _, jump := range p.Jumps(s.loop) {
		s.stops = s.stops || code.Within(jump, found) && p.Leaves(jump, s.loop)
	}
	for _, condition := range code.Operands(test.Cond, joint) {
		for _, sides := range p.comparedSides(condition, op) {
			s.item, s.sought = p.Resolve(sides[0]), sides[1]
			s.collection = p.collectionOf(s.item, s.loop)
			if s.collection != nil && p.SeemsInvariant(s.sought, s.loop) && !p.Types[s.sought].IsNil() {
				return s, true
			}
		}
	}
	return s, false
}

func lastOf(block *ast.BlockStmt) ast.Stmt {
	if len(block.List) == 0 {
		return nil
	}
	return block.List[len(block.List)-1]
}

// comparedSides returns what a condition compares, both ways round. It looks into a helper that is one comparison.
func (p *pass) comparedSides(condition ast.Expr, op token.Token) [][2]ast.Expr {
	var sides []ast.Expr
	if binary, ok := condition.(*ast.BinaryExpr); ok && binary.Op == op {
		sides = []ast.Expr{binary.X, binary.Y}
	} else if call := code.AsCall(condition); call != nil && op == token.EQL {
		inner, ok := code.SoleResult(p.Target(call)).(*ast.BinaryExpr)
		if ok && inner.Op == token.EQL || p.Calls(call, "strings.EqualFold", "bytes.Equal") {
			if sides = call.Args; p.Receiver(call) != nil {
				sides = append([]ast.Expr{p.Receiver(call)}, sides...)
			}
		}
	}
	if len(sides) != 2 {
		return nil
	}
	return [][2]ast.Expr{{sides[0], sides[1]}, {sides[1], sides[0]}}
}

// collectionOf returns what a loop goes through, if item is its current element or a part of that.
func (p *pass) collectionOf(item ast.Expr, loop ast.Stmt) ast.Expr {
	ranged, isRange := loop.(*ast.RangeStmt)
	switch e := ast.Unparen(item).(type) {
	case *ast.Ident:
		if v := p.Var(e); isRange && v != nil && (v == p.Var(ranged.Value) || v == p.Var(ranged.Key) && p.Map(ranged.X) != nil) {
			return ranged.X
		}
		if resolved := p.Resolve(e); resolved != e && code.Within(resolved, loop) {
			return p.collectionOf(resolved, loop)
		}
	case *ast.SelectorExpr:
		return p.collectionOf(e.X, loop)
	case *ast.UnaryExpr:
		return p.collectionOf(e.X, loop)
	case *ast.CallExpr:
		if len(e.Args) == 0 && p.Receiver(e) != nil {
			return p.collectionOf(p.Receiver(e), loop)
		} else if len(e.Args) == 1 && p.Calls(e, "strings.ToLower", "strings.ToUpper") {
			return p.collectionOf(e.Args[0], loop)
		}
	case *ast.IndexExpr:
		counter, counts := p.Counter(loop)
		if v := p.Var(e.Index); v != nil && (counts && v == counter.Var || isRange && v == p.Var(ranged.Key)) && p.SeemsInvariant(e.X, loop) {
			return e.X
		}
	}
	return nil
}

func (p *pass) isKeyScan(s scan) bool {
	ranged, ok := s.loop.(*ast.RangeStmt)
	_, isPlain := ast.Unparen(s.test.Cond).(*ast.BinaryExpr)
	return ok && isPlain && p.Map(s.collection) != nil && p.Var(s.item) != nil && p.Var(s.item) == p.Var(ranged.Key)
}

func (p *pass) reportScan(s scan, judge func(Measured) (Words, bool)) {
	search := Claim{Span: p.between(s.loop.Pos(), s.test.Body.Lbrace), Test: anything, Deep: true}
	p.report(Match{Node: s.loop, Claims: []Claim{search}, Judge: judge}, s.loop, s.test)
}

func isText(element types.Type) bool {
	return element == nil || code.IsKind(element, types.Byte) || code.IsKind(element, types.Rune)
}
