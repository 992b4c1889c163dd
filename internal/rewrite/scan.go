package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// lookUpKey accepts a loop over a map whose body is one of
//
//	if key == sought && ... { ... }
//	if key != sought { continue }; ...
//
// where sought only computes. Keys that hold an interface are refused, as a
// lookup can panic where a comparison does not; and floats, as -0 equals 0.
func lookUpKey(d *draft, n ast.Node) {
	s := d.readScan(n)
	d.require(s.key != nil && d.Var(s.item) == s.key, "it does not compare the key itself")
	d.Summary = "look the key up"
	s.rewrite()
}

// lookUpField accepts the same loops, comparing a field of the value that has the type of the key.
func lookUpField(d *draft, n ast.Node) {
	s := d.readScan(n)
	field, ok := s.item.(*ast.SelectorExpr)
	d.require(ok && s.value != nil && d.Var(field.X) == s.value && d.Var(field) != nil, "it does not compare a field of the value")
	d.require(types.Identical(d.TypeOf(field), d.Map(s.loop.X).Key()), "%s is not of the type of the keys", field)
	d.require(terminates(s.found), "it goes on after a match, so several values may have one %s", field.Sel)
	d.Summary = "look the " + s.value.Name() + " up by its key"
	d.Condition = fmt.Sprintf("every %s's %s equals its key in %s", s.value.Name(), field.Sel.Name, types.ExprString(s.loop.X))
	s.rewrite()
}

type scan struct {
	*draft
	loop         *ast.RangeStmt
	key, value   *types.Var
	test         *ast.IfStmt
	item, sought ast.Expr
	further      []ast.Expr     // the other conditions
	found        *ast.BlockStmt // what runs on a match; it may begin with test
}

func (d *draft) readScan(n ast.Node) scan {
	loop, ok := n.(*ast.RangeStmt)
	d.require(ok && loop.Tok == token.DEFINE && d.Map(loop.X) != nil, "the loop's variables outlive it")
	d.requireListed(loop)
	s := scan{draft: d, loop: loop}
	if !code.IsBlank(loop.Key) {
		s.key = d.Var(loop.Key)
	}
	if !code.IsBlank(loop.Value) {
		s.value = d.Var(loop.Value)
	}
	s.test, ok = loop.Body.List[0].(*ast.IfStmt)
	d.require(ok && s.test.Init == nil && s.test.Else == nil, "the loop does something for every entry")
	conditions, op := code.Operands(s.test.Cond, token.LAND), token.EQL
	s.found, s.further = s.test.Body, conditions[1:]
	if len(loop.Body.List) > 1 {
		d.require(len(conditions) == 1 && len(s.test.Body.List) == 1 && d.Text(s.test.Body.List[0]) == "continue", "the loop does something for every entry")
		s.found, op = loop.Body, token.NEQ
	}
	comparison, ok := conditions[0].(*ast.BinaryExpr)
	d.require(ok && comparison.Op == op, "its first test is not a plain comparison")
	if s.item, s.sought = ast.Unparen(comparison.X), ast.Unparen(comparison.Y); s.usesEntry(s.sought) {
		s.item, s.sought = s.sought, s.item
	}
	d.require(!s.usesEntry(s.sought) && d.Effects(s.sought).IsPure(), "%s may differ from one entry to the next", s.sought)
	for _, t := range []types.Type{d.Map(loop.X).Key(), d.TypeOf(s.sought)} {
		d.require(!code.MayNotCompare(t), "a lookup of an interface can panic where a comparison does not")
		d.require(!code.Holds(t, func(part types.Type) bool { return code.IsBasic(part, types.IsFloat|types.IsComplex) }), "floats can be equal and not the same")
	}
	return s
}

func (s scan) usesEntry(n ast.Node) bool {
	return s.key != nil && s.Mentions(n, s.key) || s.value != nil && s.Mentions(n, s.value)
}

// requireOneMatch refuses if the rest of the scan could matter, and returns the jump that ends the match, or nil.
func (s scan) requireOneMatch() (ending ast.Stmt) {
	for _, jump := range s.Jumps(s.loop) {
		branch, ok := jump.(*ast.BranchStmt)
		switch {
		case !ok || s.BranchTarget(branch) != ast.Node(s.loop) || s.found == s.loop.Body && code.Within(jump, s.test):
		case jump == s.found.List[len(s.found.List)-1]:
			ending = jump
		default:
			s.refuseAt(jump, "the loop is left or goes on")
		}
	}
	rest := []ast.Node{s.found}
	if terminates(s.found) && (ending == nil || ending.(*ast.BranchStmt).Tok == token.BREAK) {
		rest = nil
	}
	for _, condition := range s.further {
		rest = append(rest, condition)
	}
	for _, n := range rest { // the scan goes on after these
		effects := s.Effects(n)
		s.require(!effects.Opaque && s.leavesAlone(n, s.sought) && !slices.ContainsFunc(effects.Stores, s.isInMap),
			"the loop goes on after a match, and may change the map or %s", s.sought)
		for _, v := range []*types.Var{s.key, s.value} {
			s.require(v == nil || s.IsSheltered(v) && !s.IsCaptured(v), "the loop goes on after a match, and something refers to its variables")
		}
	}
	return ending
}

func (s scan) isInMap(place ast.Expr) bool {
	if index, ok := ast.Unparen(place).(*ast.IndexExpr); ok {
		return s.Map(index.X) != nil
	}
	return s.IsBuiltin(place, "delete", "clear")
}

func (s scan) rewrite() {
	ending, at := s.requireOneMatch(), s.loop.Pos()
	isUsed := func(v *types.Var) bool {
		return v != nil && slices.ContainsFunc(s.Refs(v), func(ref ast.Expr) bool { return !code.Within(ref, s.item) })
	}
	names, values, ok := "_", s.operand(s.loop.X)+"["+s.Text(s.sought)+"]", s.localName(s.loop, "ok", "found", "present")
	if isUsed(s.value) {
		names = s.value.Name()
	}
	head := "if " + names + ", " + ok + " := " + values + "; " + ok
	for _, condition := range s.further {
		s.require(s.key == nil || !s.Mentions(condition, s.key), "a further test uses the key")
		if binary, isBinary := condition.(*ast.BinaryExpr); isBinary && binary.Op == token.LOR {
			head += " && " + s.operand(condition)
		} else {
			head += " && " + s.Text(condition)
		}
	}
	head += " {"
	if isUsed(s.key) {
		s.require(types.Identical(s.TypeOf(s.sought), s.key.Type()) && !s.IsConstant(s.sought) && s.Effects(nodes(s.further)...).IsPure(), "the key is used, and %s cannot stand for it", s.sought)
		s.require(s.File(s.loop).Package.TypesInfo.Scopes[s.found].Lookup(s.key.Name()) == nil, "the loop declares %s twice", s.loop.Key)
		head += "\n" + s.key.Name() + " := " + s.Text(s.sought)
	}

	// With an empty map, the scan never worked out what it sought.
	tail := ""
	if !s.Effects(s.sought).IsInert() {
		s.require(s.Effects(s.loop.X).IsPure(), "%s might panic", s.sought)
		head, tail = s.write(at, "if len(%s) > 0 {\n", s.loop.X)+head, "\n}"
	} else {
		s.require(s.Effects(s.loop.X).IsPure() || s.isSteady(s.sought), "%s might change %s", s.loop.X, s.sought)
	}
	if s.found == s.loop.Body {
		s.replace(code.Stretch(at, s.test.End()), head)
		s.edit(s.loop.End(), s.loop.End(), tail)
	} else {
		s.replace(code.Stretch(at, s.found.Lbrace+1), head)
		s.replace(code.Stretch(s.found.End(), s.loop.End()), tail)
	}
	if ending != nil {
		s.remove(ending)
	}
}

func nodes(list []ast.Expr) (all []ast.Node) {
	for _, e := range list {
		all = append(all, e)
	}
	return all
}
