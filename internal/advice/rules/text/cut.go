package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A split is a call whose result is only indexed by constants, and its length compared with constants.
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

// comparisonAt reads "len(parts) op count".
func (s split) comparisonAt(n ast.Node) (op token.Token, count int, ok bool) {
	test, ok := facts.Compared(n, func(side ast.Expr) bool {
		name, args := s.Builtin(side)
		return name == "len" && slices.Contains(s.uses, ast.Unparen(args[0]))
	})
	if !ok {
		return 0, 0, false
	}
	value, ok := s.PortableInt(test.Y)
	return test.Op, int(value), ok && value >= 0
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

// cut replaces the call with one Cut for each part. It reports false, and edits nothing, if that has no place.
func (s split) cut(v *types.Var) bool {
	stmt := s.Stmt(s.call)
	if _, index := s.Siblings(stmt); index < 0 || v == nil && !s.canPrecede(stmt) {
		return false
	}
	ordinals := []string{"first", "second", "third", "fourth", "fifth"}
	parts, has := map[int]string{}, map[int]string{} // has[i] says whether part i exists
	name := func(names map[int]string, i int, text string) string {
		if names[i] == "" {
			names[i] = s.LocalName(s.call, text)
		}
		return names[i]
	}
	hasPart := func(i int) string { return name(has, i, "has"+edit.Capitalised(ordinals[i])) }
	type replacement struct {
		ast.Node
		text string
	}
	var replacements []replacement
	for _, use := range s.uses {
		if i, ok := s.indexAt(use); ok {
			replacements = append(replacements, replacement{s.Parent(use), name(parts, i, ordinals[i])})
			continue
		}
		test := s.Parent(s.Parent(use))
		text := s.testOfCount(test, hasPart)
		if text == "" {
			return false
		}
		replacements = append(replacements, replacement{test, text})
	}

	lines := s.cuts(parts, has)
	if assign, ok := stmt.(*ast.AssignStmt); v == nil && ok && parts[0] != "" && len(assign.Rhs) == 1 && assign.Rhs[0] == replacements[0].Node && assign.Tok == token.DEFINE {
		s.Replace(stmt, strings.Replace(lines, parts[0], s.Text(assign.Lhs[0]), 1))
		return true
	}
	if v == nil {
		s.InsertBefore(stmt, lines)
	} else {
		s.Replace(s.Definition(v), lines)
	}
	for _, r := range replacements {
		s.Replace(r.Node, r.text)
	}
	return true
}

// canPrecede reports whether the call can be made just before its statement.
func (s split) canPrecede(stmt ast.Stmt) bool {
	test, isIf := stmt.(*ast.IfStmt)
	isSimple := facts.Is[*ast.AssignStmt](stmt) || facts.Is[*ast.ReturnStmt](stmt) ||
		facts.Is[*ast.ExprStmt](stmt) || isIf && test.Init == nil
	return isSimple && s.Func(s.call) == s.Func(stmt) && s.IsSteady(s.call.Args[0])
}

// testOfCount spells a comparison of the length in terms of which parts exist, or returns "".
func (s split) testOfCount(test ast.Node, hasPart func(int) string) string {
	op, count, isComparison := s.comparisonAt(test)
	if !isComparison {
		return ""
	}
	most := count + 2
	if s.limit > 0 {
		most = s.limit
	}
	// The outcome changes at most twice as the count of parts goes up.
	var changes []int
	for parts := 2; parts <= most; parts++ {
		if compare(parts, op, count) != compare(parts-1, op, count) {
			changes = append(changes, parts-1)
		}
	}
	switch startsTrue := compare(1, op, count); {
	case len(changes) == 0 ||
		s.TypeOf(test.(ast.Expr)) != types.Typ[types.Bool] && s.TypeOf(test.(ast.Expr)) != types.Typ[types.UntypedBool]:
		return ""
	case len(changes) == 1 && startsTrue:
		return "!" + hasPart(changes[0])
	case len(changes) == 1:
		return hasPart(changes[0])
	case startsTrue:
		return s.grouped(test, token.LOR, "!"+hasPart(changes[0])+" || "+hasPart(changes[1]))
	}
	return s.grouped(test, token.LAND, hasPart(changes[0])+" && !"+hasPart(changes[1]))
}

func (s split) grouped(test ast.Node, op token.Token, text string) string {
	if outer, ok := s.Parent(test).(*ast.BinaryExpr); ok && outer.Op.Precedence() > op.Precedence() {
		return "(" + text + ")"
	}
	return text
}

// cuts spells the statements that declare the parts and the flags.
func (s split) cuts(parts, has map[int]string) string {
	last := 0
	for i := range mostParts + 1 {
		if parts[i] != "" && i != s.limit-1 || has[i+1] != "" {
			last = i
		}
	}
	if s.limit > 0 && parts[s.limit-1] != "" {
		last = s.limit - 2 // SplitN's last part is all that the last Cut leaves
	}
	var lines []string
	text, rest := s.Text(s.call.Args[0]), ""
	for i := 0; i <= last; i++ {
		after := "_"
		if i == s.limit-2 && parts[i+1] != "" {
			after = parts[i+1]
		} else if i < last {
			if rest == "" {
				rest = s.LocalName(s.call, "rest", "remainder")
			}
			after = rest
		}
		operator := ":="
		if i > 0 && parts[i] == "" && has[i+1] == "" && (after == rest || after == "_") {
			operator = "="
		}
		lines = append(lines, s.Code(s.call.Pos(), "%s, %s, %s %s strings.Cut(%s, %s)", cmp.Or(parts[i], "_"),
			after, cmp.Or(has[i+1], "_"), operator, text, s.call.Args[1]))
		text = rest
	}
	return strings.Join(lines, "\n")
}
