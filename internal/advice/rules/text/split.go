package text

import (
	"go/ast"
	"go/token"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A split is a call of strings.Split or its kin, with the uses of its result.
type split struct {
	*edit.Draft
	call  *ast.CallExpr
	uses  []ast.Expr
	limit int // or negative
}

const mostParts = 4

// partsNeeded returns how many parts must be told apart from the rest.
func (s split) partsNeeded() (needed int) {
	for _, use := range s.uses {
		if index, ok := s.indexAt(use); ok {
			needed = max(needed, index+1)
		} else if _, count, ok := s.comparisonAt(s.Parent(s.Parent(use))); ok {
			needed = max(needed, count)
		} else if count, ok := s.casesAt(use); ok {
			needed = max(needed, count)
		} else {
			s.RefuseAt(use, "the whole slice is needed")
		}
	}
	s.Require(needed <= mostParts, "many parts are used")
	return needed
}

func (s split) indexAt(use ast.Expr) (int, bool) {
	index, ok := s.Parent(use).(*ast.IndexExpr)
	if !ok || s.Access(index) != facts.Read {
		return 0, false
	}
	i, ok := s.PortableInt(index.Index)
	return int(i), ok
}

func (s split) isLength(e ast.Expr) bool {
	name, args := s.Builtin(e)
	return name == "len" && slices.Contains(s.uses, ast.Unparen(args[0]))
}

// comparisonAt reads "len(parts) op count", for a constant count.
func (s split) comparisonAt(n ast.Node) (op token.Token, count int, ok bool) {
	if test, ok := facts.Compared(n, s.isLength); ok {
		if value, ok := s.PortableInt(test.Y); ok && value >= 0 {
			return test.Op, int(value), true
		}
	}
	return token.ILLEGAL, 0, false
}

// casesAt reads "switch len(parts)", and returns the highest count among its cases.
func (s split) casesAt(use ast.Expr) (highest int, ok bool) {
	choice, ok := s.Parent(s.Parent(use)).(*ast.SwitchStmt)
	if !ok || !s.IsBuiltin(s.Parent(use), "len") {
		return 0, false
	}
	for _, clause := range choice.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			count, isConstant := s.PortableInt(e)
			highest, ok = max(highest, int(count)), ok && isConstant
		}
	}
	return highest, ok
}

// areAllPresent reports whether each part is read only where a test has shown that it exists.
func (s split) areAllPresent() bool {
	return !slices.ContainsFunc(s.uses, func(use ast.Expr) bool {
		index, ok := s.indexAt(use)
		return ok && (index >= s.fewestAt(use) || s.limit > 0 && index >= s.limit)
	})
}

func (s split) fewestAt(use ast.Node) int {
	fewest := 1
	for ancestor := range s.Ancestors(use) {
		switch a := ancestor.(type) {
		case *ast.IfStmt:
			if facts.Within(use, a.Body) || facts.Within(use, a.Else) {
				fewest = max(fewest, s.fewestIf(a.Cond, facts.Within(use, a.Body)))
			}
		case *ast.BinaryExpr:
			if facts.Within(use, a.Y) && (a.Op == token.LAND || a.Op == token.LOR) {
				fewest = max(fewest, s.fewestIf(a.X, a.Op == token.LAND))
			}
		}
		fewest = max(fewest, s.fewestInCase(ancestor, use))
		if stmt, ok := ancestor.(ast.Stmt); ok && !facts.HasGoto(s.Func(use)) {
			list, index := s.Siblings(stmt)
			for _, before := range list[:max(index, 0)] {
				if guard, ok := before.(*ast.IfStmt); ok && facts.Terminates(guard.Body) {
					fewest = max(fewest, s.fewestIf(guard.Cond, false))
				}
			}
		}
	}
	return fewest
}

// fewestInCase returns how many parts there are at least, if n is the case of a switch and use is in its body.
func (s split) fewestInCase(n, use ast.Node) int {
	clause, isCase := n.(*ast.CaseClause)
	choice, isSwitch := s.Parent(s.Parent(n)).(*ast.SwitchStmt)
	if !isCase || !isSwitch || use.Pos() < clause.Colon || len(clause.List) == 0 ||
		facts.Has(choice, func(branch *ast.BranchStmt) bool { return branch.Tok == token.FALLTHROUGH }) {
		return 1
	}
	var counts []int
	for _, e := range clause.List {
		count, _ := s.PortableInt(e)
		if choice.Tag == nil {
			count = int64(s.fewestIf(e, true))
		} else if !s.isLength(choice.Tag) {
			return 1
		}
		counts = append(counts, int(count))
	}
	return slices.Min(counts)
}

// fewestIf returns how many parts there are at least, given the outcome of a condition.
func (s split) fewestIf(condition ast.Expr, outcome bool) int {
	test, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if ok && (test.Op == token.LAND && outcome || test.Op == token.LOR && !outcome) {
		return max(s.fewestIf(test.X, outcome), s.fewestIf(test.Y, outcome))
	}
	op, count, ok := s.comparisonAt(ast.Unparen(condition))
	for parts := 1; ok && parts <= count+1; parts++ {
		if compare(parts, op, count) == outcome {
			return parts
		}
	}
	return 1
}

func compare(a int, op token.Token, b int) bool {
	return map[token.Token]bool{
		token.EQL: a == b, token.NEQ: a != b, token.LSS: a < b, token.LEQ: a <= b, token.GTR: a > b, token.GEQ: a >= b,
	}[op]
}
