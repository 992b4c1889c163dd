package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A repetition is a lookup, and the later ones that are written alike.
type repetition struct {
	first *ast.IndexExpr
	again []*ast.IndexExpr
}

// lookUpOnce accepts "m[k] = m[k] + x", and the reads before which nothing can have changed the entry.
func lookUpOnce(d *edit.Draft, r repetition) {
	d.Require(len(r.again) > 0, "the loop may never read the map, and another goroutine may be writing it")
	d.Require(d.Effects(r.first).IsPure() && d.IsAlone(r.first), "a call might change %s", ast.Expr(r.first))
	d.Require(!facts.HasGoto(d.Func(r.first)), "a goto might come between the lookups")
	d.Summary = "look the key up once"
	if i := slices.IndexFunc(r.again, func(e *ast.IndexExpr) bool { return d.Access(e) == facts.Set }); i >= 0 {
		updateInPlace(d, r.first, r.again[i])
		return
	}
	from := d.Stmt(r.first)
	if test, ok := d.Parent(from).(*ast.IfStmt); ok && test.Init == from {
		from = test
	}
	again := slices.DeleteFunc(slices.Clone(r.again), func(e *ast.IndexExpr) bool {
		return d.Access(e) != facts.Read || facts.Is[*types.Tuple](d.TypeOf(e)) || !facts.Within(e, d.Parent(from)) ||
			!d.IsAlone(e) || d.MayChange(d.Before(from, e), r.first)
	})
	d.Require(len(again) > 0, "the entry may change between the lookups")

	name := nameEntry(d, r.first, from, again)
	for _, e := range again {
		d.Replace(e, name)
	}
}

func updateInPlace(d *edit.Draft, read, store *ast.IndexExpr) {
	sum, assign := d.Parent(read).(*ast.BinaryExpr), d.Parent(store).(*ast.AssignStmt)
	d.Require(len(assign.Lhs) == 1 && assign.Rhs[0] == sum && sum.X == read &&
		slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.OR, token.AND, token.XOR}, sum.Op),
		"the assignment has no short form")
	d.Require(!facts.Has(sum.Y, func(e ast.Expr) bool { return d.Map(e) != nil }), "%s reads a map", sum.Y)
	d.Require(!d.Effects(read).MayPanic || !d.Effects(sum.Y).MayPanic, "which operand panics first could change")
	d.Replace(facts.Stretch(assign.TokPos, sum.Y.Pos()), sum.Op.String()+"= ")
}

// nameEntry returns a variable that has what the first lookup found, wherever the others are.
func nameEntry(d *edit.Draft, first *ast.IndexExpr, from ast.Stmt, again []*ast.IndexExpr) string {
	fresh := func() string {
		if v := d.Var(first.X); v != nil && len(v.Name()) > 3 && strings.HasSuffix(v.Name(), "s") {
			return d.LocalName(first, strings.ToLower(v.Name()[:1])+v.Name()[1:len(v.Name())-1], "entry")
		}
		return d.LocalName(first, "value", "entry")
	}
	assign, ok := d.Parent(first).(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE || len(assign.Rhs) > 1 {
		requireEvaluatedFirst(d, first)
		name := fresh()
		d.InsertBefore(from, name+" := "+d.Program.Text(first))
		d.Replace(first, name)
		return name
	}

	value := assign.Lhs[0].(*ast.Ident)
	name := value.Name
	if facts.IsBlank(value) {
		name = fresh()
	} else {
		v := d.Var(value)
		d.Require(d.Value(v) == first, "%s is changed later", value)
		d.Require(!slices.ContainsFunc(again, func(e *ast.IndexExpr) bool { return d.LookUp(e.Pos(), name) != v }),
			"%s is out of sight at a later lookup", value)
	}
	test, isTest := from.(*ast.IfStmt)
	if !isTest || facts.Within(again[len(again)-1], test) {
		d.Require(isTest || d.Stmt(assign) == from && isListed(d, from), "the lookup is in the head of a statement")
		d.Splice(value.Pos(), value.End(), name)
		return name
	}
	// The variables move out of the if statement, so they must hide nothing below it.
	present := assign.Lhs[1].(*ast.Ident)
	d.Require(!facts.Has(d.Parent(test), func(other *ast.Ident) bool {
		return other.Name == present.Name && !facts.Within(other, test)
	}) && d.LookUp(test.Pos(), present.Name) == nil, "the name %s is in use", present)
	d.InsertBefore(test, name+d.Program.Text(facts.Stretch(value.End(), assign.End())))
	d.Replace(facts.Stretch(assign.Pos(), test.Cond.Pos()), "")
	return name
}

func isListed(d *edit.Draft, s ast.Stmt) bool {
	_, index := d.Siblings(s)
	return index >= 0
}

// requireEvaluatedFirst refuses unless e can be worked out just before its statement.
func requireEvaluatedFirst(d *edit.Draft, e ast.Expr) {
	s := d.Stmt(e)
	test, isTest := s.(*ast.IfStmt)
	isSimple := !facts.Contains[*ast.BlockStmt](s) && !facts.Is[*ast.CaseClause](s) && !facts.Is[*ast.DeclStmt](s)
	d.Require(isListed(d, s) && (isSimple || isTest && test.Init == nil) && !facts.Is[*types.Tuple](d.TypeOf(e)),
		"%s cannot be taken out of its statement", e)
	mayPanic := d.Effects(e).MayPanic
	d.Require(!facts.Has(s, func(part ast.Expr) bool {
		if logic, ok := part.(*ast.BinaryExpr); ok && (logic.Op == token.LAND || logic.Op == token.LOR) {
			return facts.Within(e, logic.Y)
		}
		return mayPanic && part.End() <= e.Pos() && d.Effects(part).MayPanic
	}), "%s is not the first thing that its statement does", e)
}
