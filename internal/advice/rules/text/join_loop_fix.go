package text

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// joinAsItGoes accepts a local list that is appended to, or filled in order by the next loop, and joined with
// a constant. It becomes a buffer with the separator before each item, so no item needs to know if it is the first.
func joinAsItGoes(d *edit.Draft, join *ast.CallExpr) {
	v := d.Local(join.Args[0])
	definition, ok := d.Definition(v).(ast.Stmt)
	d.Require(ok && d.IsUnaliased(v) && !d.IsCaptured(v), "other code may use %s", join.Args[0])
	d.RequireListed(definition)
	d.Require(d.Callee(join) != nil && !d.IsDelayed(join) && !facts.Is[*ast.ExprStmt](d.Parent(join)),
		"the result is not used")
	separator, _ := d.String(join.Args[1])
	d.Require(d.IsInlinable(join.Args[1]), "the separator is not a constant")
	filling := requireEmptyList(d, v, definition, join)

	buf, stores := d.LocalName(join, "buf", v.Name()+"Buf"), 0
	for _, ref := range d.Reads(v) {
		switch items := itemsAt(d.Program, ref); {
		case items != nil:
			isInOrder := facts.Is[*ast.IndexExpr](d.Parent(ref)) == (filling != nil)
			d.Require(isInOrder && (filling == nil || d.Stmt(ref) == filling), "%s is not filled in order", ref)
			appendItems(d, d.Stmt(ref), v, buf, separator, items)
			stores++
		case d.Parent(ref) == join:
		case separator != "" && filling == nil && isEmptinessTest(d, ref):
			d.Replace(ref, buf)
		default:
			d.RefuseAt(ref, "%s is needed as a list", ref)
		}
	}
	if filling != nil {
		stores = 0
	}
	d.Require(len(d.Writes(v)) == 1+stores, "%s is set in another way too", join.Args[0])

	d.Summary = "append the items to one buffer"
	d.Replace(definition, d.Code(definition.Pos(), "%s := make([]byte, 0, 256)", buf))
	if separator == "" {
		d.Replace(join, d.Code(join.Pos(), "string(%s)", buf))
	} else {
		d.Replace(join, d.Code(join.Pos(), "strings.TrimPrefix(string(%s), %s)", buf, join.Args[1]))
	}
}

func appendItems(d *edit.Draft, s ast.Stmt, list *types.Var, buf, separator string, items []ast.Expr) {
	var t text
	for _, item := range items {
		d.Require(!d.Mentions(item, list) && !facts.Contains[*ast.FuncLit](item), "%s may use the list", item)
		t = t.followedBy(text{pieces: []piece{{text: separator}}}).followedBy(textOf(d, item))
	}
	d.Require(len(t.pieces) > 0, "nothing is added")
	d.RequireListed(s)
	requireOrder(d, t)
	d.Replace(s, speller{d, s}.appends(buf, t.pieces))
}

// isEmptinessTest reports whether ref is in len(ref) == 0 or its opposite.
func isEmptinessTest(d *edit.Draft, ref ast.Expr) bool {
	length := d.Parent(ref)
	test, ok := facts.Compared(d.Parent(length), func(e ast.Expr) bool { return ast.Node(e) == length })
	return ok && d.IsBuiltin(length, "len") && d.IsZero(test.Y) &&
		slices.Contains([]token.Token{token.EQL, token.NEQ, token.GTR}, test.Op)
}

// requireEmptyList refuses a list that starts with elements, unless the next loop sets them all.
// It then returns the statement which does that.
func requireEmptyList(d *edit.Draft, v *types.Var, definition ast.Stmt, join *ast.CallExpr) (filling ast.Stmt) {
	const reason = "the list does not start empty"
	initial, _ := d.Assigned(d.Name(v))
	if literal, ok := initial.(*ast.CompositeLit); initial == nil || ok && len(literal.Elts) == 0 {
		return nil
	}
	name, args := d.Builtin(initial)
	d.Require(name == "make", reason)
	room := args[len(args)-1]
	if d.IsZero(args[1]) && d.IsConstant(room) {
		return nil
	}

	// The size goes, so the loop must be what evaluates it from now on.
	list, index := d.Siblings(definition)
	d.Require(index+1 < len(list) && d.IsBuiltin(room, "len"), "the size of the list is not that of the next loop")
	loop, ok := list[index+1].(*ast.RangeStmt)
	d.Require(ok && d.Same(loop.X, facts.AsCall(room).Args[0]) && d.Effects(room).IsPure(),
		"the size of the list is not that of the next loop")
	if d.IsZero(args[1]) {
		return nil
	}

	d.Require(len(args) == 2 && d.Slice(loop.X) != nil && len(d.Jumps(loop)) == 0 && join.Pos() > loop.End(), reason)
	d.Require(loop.Tok == token.DEFINE && !facts.IsBlank(loop.Key) && !facts.HasGoto(d.Func(loop)), reason)
	key := d.Local(loop.Key)
	i := slices.IndexFunc(loop.Body.List, func(s ast.Stmt) bool {
		assign, ok := s.(*ast.AssignStmt)
		if !ok {
			return false
		}
		element, ok := assign.Lhs[0].(*ast.IndexExpr)
		return ok && d.Var(element.X) == v && d.Var(element.Index) == key
	})
	d.Require(i >= 0 && len(d.Writes(key)) == 1, reason)
	switch {
	case len(d.Reads(key)) > 1:
	case facts.IsBlank(loop.Value):
		d.Replace(facts.Stretch(loop.Key.Pos(), loop.Range), "")
	default:
		d.Replace(loop.Key, "_")
	}
	return loop.Body.List[i]
}
