package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// sinkVariable moves a declaration into the branches that use it, if nothing on the way changes what it reads.
func sinkVariable(d *edit.Draft, early earlyVariable) {
	v := early.v
	value, definition := d.Value(v), d.Definition(v)
	from, ok := definition.(ast.Stmt)
	d.Require(ok && value != nil && len(d.CommentsIn(d.WithComments(from))) == 0, "the declaration cannot move by itself")
	d.Require(!facts.HasGoto(d.Func(from)), "a goto might come between")
	requireNeedless(d, value)
	d.Summary = "build " + v.Name() + " only where it is used"
	for _, branch := range early.branches {
		// Two copies of a string cannot be told apart, but two errors can.
		d.Require(d.IsString(value) || endsFunction(d, branch), "%s could be made twice", v.Name())
		d.Require(!slices.ContainsFunc(early.branches, func(other ast.Node) bool {
			return other != branch && facts.Within(branch, other)
		}),
			"one branch that uses %s is inside another", v.Name())
		first := statementsOf(branch)[0]
		d.Require(!d.MayChange(d.Before(from, branch), value), "what %s is made of may change before it is used", v.Name())
		startBranch(d, branch, v, d.CopyTo(from, first.Pos()))
	}
	d.Remove(from)
}

// requireNeedless refuses unless nobody could tell that e is no longer worked out. If only a panic
// could, that is a condition.
func requireNeedless(d *edit.Draft, e ast.Expr) {
	effects := d.Effects(e)
	d.Require(effects.IsPure(), "working out %s may have effects", e)
	if effects.MayPanic {
		d.Provided("working out %s never panics", types.ExprString(e))
	}
}

// guardCall puts the callee's test around the call. That is one of a parameter, or of the receiver and of
// variables that the caller can name.
func guardCall(d *edit.Draft, g guardedCall) {
	call, condition, isNegated := g.call, ast.Unparen(g.condition), g.isNegated
	d.Require(d.Target(call) != nil, "the test may depend on the build")
	if not, ok := condition.(*ast.UnaryExpr); ok && not.Op == token.NOT {
		condition, isNegated = ast.Unparen(not.X), !isNegated
	}
	d.Require(d.Effects(condition).IsPure(), "the test has effects")
	if receiver := d.Receiver(call); receiver != nil {
		requireNeedless(d, receiver)
	}
	var decides ast.Expr
	for i, arg := range call.Args {
		if v := d.Parameter(call, i); v != nil && v == d.Var(condition) {
			d.Require(d.Effects(arg).ChangesNothing(), "working out %s may have effects", arg)
			decides = arg
		} else {
			d.Require(v == nil || !d.Mentions(condition, v), "the test depends on more than one argument")
			requireNeedless(d, arg)
		}
	}
	d.Summary = "test the condition before building the arguments"
	s := d.Stmt(call)
	d.RequireListed(s)
	if decides != nil {
		condition = decides
		d.Replace(decides, d.Code(call.Pos(), map[bool]string{true: "false", false: "true"}[isNegated]))
	}
	d.Require(!facts.Contains[*ast.CompositeLit](condition), "the test cannot stand in the head of an if")
	spell := func(e ast.Expr) string { return d.Program.Text(e) }
	if decides == nil {
		spell = func(e ast.Expr) string { return asSeenByCaller(d, e, call) }
	}
	test := spell(condition)
	if isNegated {
		test = negated(condition, spell)
	}
	d.Splice(s.Pos(), s.Pos(), "if "+test+" {\n")
	d.InsertAfter(s, "}")
}

// asSeenByCaller spells a part of the callee for the place of a call, with the call's receiver.
func asSeenByCaller(d *edit.Draft, e ast.Expr, call *ast.CallExpr) (text string) {
	const hidden = "the caller cannot name what the test reads"
	d.Require(d.File(e).Package == d.File(call).Package, hidden)
	done := e.Pos()
	for name := range facts.All[*ast.Ident](e) {
		if v := d.Var(name); v == nil || v != d.Signature(d.Target(call)).Recv() {
			d.Require(d.MeansTheSameAt(name, call.Pos()), hidden)
			continue
		}
		receiver := d.Receiver(call)
		d.Require(d.Var(receiver) != nil && d.Effects(receiver).IsPure() &&
			types.Identical(d.TypeOf(receiver), d.TypeOf(name)), hidden)
		text, done = text+d.Program.Text(facts.Stretch(done, name.Pos()))+d.Program.Text(receiver), name.End()
	}
	return text + d.Program.Text(facts.Stretch(done, e.End()))
}

func negated(e ast.Expr, spell func(ast.Expr) string) string {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return spell(e.X)
		}
	case *ast.BinaryExpr:
		if opposite := map[token.Token]string{token.EQL: " != ", token.NEQ: " == "}[e.Op]; opposite != "" {
			return spell(e.X) + opposite + spell(e.Y)
		}
		return "!(" + spell(e) + ")"
	}
	return "!" + spell(e)
}
