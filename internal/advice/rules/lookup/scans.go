package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// A scan is a loop that passes over all items but those that equal one value.
type scan struct {
	loop       ast.Stmt
	collection ast.Expr
	test       *ast.IfStmt
	item       ast.Expr // the side of the comparison that changes
	sought     ast.Expr
	// The test is these conditions, and one of them compares item with sought.
	conditions []ast.Expr
	comparison ast.Expr
	found      *ast.BlockStmt // what runs on a match: the test's body or, if the test skips the others, the loop's
	stops      bool           // at the first that it finds
}

func scans(p *rule.Pass) iter.Seq[scan] {
	return func(yield func(scan) bool) {
		for test := range rule.Each[*ast.IfStmt](p) {
			if s, ok := scanAt(p, test); ok && !yield(s) {
				return
			}
		}
	}
}

func scanAt(p *rule.Pass, test *ast.IfStmt) (s scan, ok bool) {
	s = scan{loop: p.Loop(test), test: test}
	list, index := p.Siblings(test)
	if s.loop == nil || p.Parent(test) != facts.Body(s.loop) || test.Else != nil {
		return s, false
	}
	for _, before := range list[:index] {
		if assign, ok := before.(*ast.AssignStmt); !ok || assign.Tok != token.DEFINE {
			return s, false
		}
	}
	joint, op := token.LAND, token.EQL
	s.found = test.Body
	if branch, ok := lastOf(test.Body).(*ast.BranchStmt); ok && branch.Tok == token.CONTINUE && len(test.Body.List) == 1 {
		joint, op, s.found = token.LOR, token.NEQ, facts.Body(s.loop)
	} else if index < len(list)-1 {
		return s, false
	}
	for _, jump := range p.Jumps(s.loop) {
		s.stops = s.stops || facts.Within(jump, s.found) && p.Leaves(jump, s.loop)
	}
	s.conditions = facts.Operands(test.Cond, joint)
	for _, s.comparison = range s.conditions {
		for _, sides := range comparedSides(p, s.comparison, op) {
			s.item, s.sought = p.Resolve(sides[0]), sides[1]
			s.collection = collectionOf(p, s.item, s.loop)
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
func comparedSides(p *rule.Pass, condition ast.Expr, op token.Token) [][2]ast.Expr {
	var sides []ast.Expr
	if binary, ok := condition.(*ast.BinaryExpr); ok && binary.Op == op {
		sides = []ast.Expr{binary.X, binary.Y}
	} else if call := facts.AsCall(condition); call != nil && op == token.EQL {
		inner, ok := facts.SoleResult(p.Target(call)).(*ast.BinaryExpr)
		if ok && inner.Op == token.EQL || p.Calls(call, "strings.EqualFold", "bytes.Equal") {
			sides = call.Args
			if p.Receiver(call) != nil {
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
func collectionOf(p *rule.Pass, item ast.Expr, loop ast.Stmt) ast.Expr {
	ranged, isRange := loop.(*ast.RangeStmt)
	switch e := ast.Unparen(item).(type) {
	case *ast.Ident:
		if v := p.Var(e); isRange && v != nil && (v == p.Var(ranged.Value) || v == p.Var(ranged.Key) && p.Map(ranged.X) != nil) {
			return ranged.X
		}
		if resolved := p.Resolve(e); resolved != e && facts.Within(resolved, loop) {
			return collectionOf(p, resolved, loop)
		}
	case *ast.SelectorExpr:
		return collectionOf(p, e.X, loop)
	case *ast.StarExpr:
		return collectionOf(p, e.X, loop)
	case *ast.UnaryExpr:
		return collectionOf(p, e.X, loop)
	case *ast.CallExpr:
		if len(e.Args) == 0 && p.Receiver(e) != nil {
			return collectionOf(p, p.Receiver(e), loop)
		} else if len(e.Args) == 1 && p.Calls(e, "strings.ToLower", "strings.ToUpper") {
			return collectionOf(p, e.Args[0], loop)
		}
	case *ast.IndexExpr:
		counter, counts := p.Counter(loop)
		if v := p.Var(e.Index); v != nil && (counts && v == counter.Var || isRange && v == p.Var(ranged.Key)) && p.SeemsInvariant(e.X, loop) {
			return e.X
		}
	}
	return nil
}

func isKeyScan(p *rule.Pass, s scan) bool {
	ranged, ok := s.loop.(*ast.RangeStmt)
	_, isPlain := ast.Unparen(s.test.Cond).(*ast.BinaryExpr)
	return ok && isPlain && p.Map(s.collection) != nil && p.Var(s.item) != nil && p.Var(s.item) == p.Var(ranged.Key)
}

func reportScan(p *rule.Pass, s scan, rewrite edit.Rewrite, judge func(rule.Measured) (rule.Words, bool)) {
	search := rule.Claim{Span: p.Between(s.loop.Pos(), s.test.Body.Lbrace), Test: rule.Anything, Deep: true}
	p.Report(rule.Match{Node: s.loop, Rewrite: rewrite, Claims: []rule.Claim{search}, Judge: judge}, s.loop, s.test)
}

func isText(element types.Type) bool {
	return element == nil || facts.IsKind(element, types.Byte) || facts.IsKind(element, types.Rune)
}
