package lookup

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// lookUpKey accepts a loop over a map whose body is one of
//
//	if key == sought && ... { ... }
//	if key != sought { continue }; ...
//
// where sought only computes. Keys that hold an interface are refused, as a
// lookup can panic where a comparison does not; and floats, as -0 equals 0.
func lookUpKey(d *edit.Draft, found scan) {
	s := newMapScan(d, found)
	d.Require(s.key != nil && d.Var(s.item) == s.key, "it does not compare the key itself")
	d.Summary = "look the key up"
	s.rewrite()
}

// lookUpField accepts the same loops, comparing a field of the value that has the type of the key.
func lookUpField(d *edit.Draft, found scan) {
	s := newMapScan(d, found)
	field, ok := s.item.(*ast.SelectorExpr)
	d.Require(ok && s.value != nil && d.Var(facts.Owner(field)) == s.value && d.Var(field) != nil,
		"it does not compare a field of the value")
	d.Require(types.Identical(d.TypeOf(field), d.Map(s.ranged.X).Key()), "%s is not of the type of the keys", field)
	d.Require(facts.Terminates(s.found), "it goes on after a match, so several values may have one %s", field.Sel)
	d.Summary = "look the " + s.value.Name() + " up by its key"
	d.Condition = fmt.Sprintf("every %s's %s equals its key in %s", s.value.Name(),
		field.Sel.Name, types.ExprString(s.ranged.X))
	s.rewrite()
}

// A mapScan is a scan of a map that does nothing else, and whose first test is a plain comparison.
type mapScan struct {
	*edit.Draft
	scan
	ranged     *ast.RangeStmt
	key, value *types.Var
	further    []ast.Expr // the other conditions
}

func newMapScan(d *edit.Draft, found scan) mapScan {
	loop, ok := found.loop.(*ast.RangeStmt)
	d.Require(ok && loop.Tok == token.DEFINE && d.Map(loop.X) != nil, "the loop's variables outlive it")
	d.RequireListed(loop)
	s := mapScan{Draft: d, scan: found, ranged: loop, further: found.conditions[1:]}
	if !facts.IsBlank(loop.Key) {
		s.key = d.Var(loop.Key)
	}
	if !facts.IsBlank(loop.Value) {
		s.value = d.Var(loop.Value)
	}
	d.Require(loop.Body.List[0] == s.test && s.test.Init == nil, "the loop does something for every entry")
	if s.found == loop.Body {
		d.Require(len(s.further) == 0 && d.Text(s.test.Body.List[0]) == "continue", "the loop does something for every entry")
	}
	isPlain := facts.Is[*ast.BinaryExpr](s.comparison) && facts.Within(s.item, s.comparison)
	d.Require(isPlain && s.comparison == s.conditions[0], "its first test is not a plain comparison")
	s.sought = ast.Unparen(s.sought)
	d.Require(!s.usesEntry(s.sought) && d.Effects(s.sought).IsPure(), "%s may differ from one entry to the next", s.sought)
	requirePlainKeys(d, d.Map(loop.X).Key())
	requirePlainKeys(d, d.TypeOf(s.sought))
	return s
}

func (s mapScan) usesEntry(n ast.Node) bool {
	return s.key != nil && s.Mentions(n, s.key) || s.value != nil && s.Mentions(n, s.value)
}

// requireOneMatch refuses if the rest of the scan could matter, and returns the jump that ends the match, or nil.
func (s mapScan) requireOneMatch() (ending ast.Stmt) {
	for _, jump := range s.Jumps(s.loop) {
		branch, ok := jump.(*ast.BranchStmt)
		switch {
		case !ok || s.BranchTarget(branch) != ast.Node(s.loop) || s.found == s.ranged.Body && facts.Within(jump, s.test):
		case jump == s.found.List[len(s.found.List)-1]:
			ending = jump
		default:
			s.RefuseAt(jump, "the loop is left or goes on")
		}
	}
	rest := []ast.Node{s.found}
	if facts.Terminates(s.found) && (ending == nil || ending.(*ast.BranchStmt).Tok == token.BREAK) {
		rest = nil
	}
	for _, condition := range s.further {
		rest = append(rest, condition)
	}
	for _, n := range rest { // the scan goes on after these
		effects := s.Effects(n)
		s.Require(!effects.Opaque && s.LeavesAlone(n, s.sought) && !slices.ContainsFunc(effects.Stores, s.isInMap),
			"the loop goes on after a match, and may change the map or %s", s.sought)
		for _, v := range []*types.Var{s.key, s.value} {
			s.Require(v == nil || s.IsUnaliased(v) && !s.IsCaptured(v),
				"the loop goes on after a match, and something refers to its variables")
		}
	}
	return ending
}

func (s mapScan) isInMap(place ast.Expr) bool {
	if index, ok := ast.Unparen(place).(*ast.IndexExpr); ok {
		return s.Map(index.X) != nil
	}
	return s.IsBuiltin(place, "delete", "clear")
}

func (s mapScan) rewrite() {
	ending, at := s.requireOneMatch(), s.loop.Pos()
	isUsed := func(v *types.Var) bool {
		return v != nil && slices.ContainsFunc(s.Refs(v), func(ref ast.Expr) bool { return !facts.Within(ref, s.item) })
	}
	names, values, ok := "_", s.Operand(s.ranged.X)+"["+s.Text(s.sought)+"]", s.LocalName(s.loop, "ok", "found", "present")
	if isUsed(s.value) {
		names = s.value.Name()
	}
	head := "if " + names + ", " + ok + " := " + values + "; " + ok
	for _, condition := range s.further {
		s.Require(s.key == nil || !s.Mentions(condition, s.key), "a further test uses the key")
		if binary, isBinary := condition.(*ast.BinaryExpr); isBinary && binary.Op == token.LOR {
			head += " && " + s.Operand(condition)
		} else {
			head += " && " + s.Text(condition)
		}
	}
	head += " {"
	if isUsed(s.key) {
		isText := func(t types.Type) bool { return facts.IsBasic(t, types.IsString) }
		isKept := func(ref ast.Expr) bool {
			return !facts.Is[*ast.BinaryExpr](s.Parent(ref)) && !s.IsBuiltin(s.Parent(ref), "len")
		}
		s.Require(!facts.Holds(s.key.Type(), isText) || !slices.ContainsFunc(s.Refs(s.key), isKept),
			"the key is used, and an equal string may keep a larger text alive")
		s.Require(types.Identical(s.TypeOf(s.sought), s.key.Type()) && !s.IsConstant(s.sought) && s.Effects(facts.Nodes(s.further)...).IsPure(),
			"the key is used, and %s cannot stand for it", s.sought)
		s.Require(s.File(s.loop).Package.TypesInfo.Scopes[s.found].Lookup(s.key.Name()) == nil,
			"the loop declares %s twice", s.ranged.Key)
		head += "\n" + s.key.Name() + " := " + s.Text(s.sought)
	}

	// With an empty map, the scan never worked out what it sought.
	tail := ""
	if !s.Effects(s.sought).IsInert() {
		s.Require(s.Effects(s.ranged.X).IsPure(), "%s might panic", s.sought)
		head, tail = s.Code(at, "if len(%s) > 0 {\n", s.ranged.X)+head, "\n}"
	} else {
		s.Require(s.Effects(s.ranged.X).IsPure() || s.IsSteady(s.sought), "%s might change %s", s.ranged.X, s.sought)
	}
	if s.found == s.ranged.Body {
		s.Replace(facts.Stretch(at, s.test.End()), head)
		s.Splice(s.loop.End(), s.loop.End(), tail)
	} else {
		s.Replace(facts.Stretch(at, s.found.Lbrace+1), head)
		s.Replace(facts.Stretch(s.found.End(), s.loop.End()), tail)
	}
	if ending != nil {
		s.Remove(ending)
	}
}
