package code

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A Counter is the head of a loop "for i := From; i < To; i++", or with "<=".
type Counter struct {
	Var       *types.Var
	From, To  ast.Expr
	Inclusive bool
}

// Counter reads the head of a loop whose body leaves its counter alone.
func (p *variables) Counter(n ast.Node) (c Counter, ok bool) {
	loop, ok := n.(*ast.ForStmt)
	if !ok {
		return c, false
	}
	start, starts := loop.Init.(*ast.AssignStmt)
	test, tests := ast.Unparen(loop.Cond).(*ast.BinaryExpr)
	step, steps := loop.Post.(*ast.IncDecStmt)
	if !starts || !tests || !steps || start.Tok != token.DEFINE || len(start.Lhs) != 1 || step.Tok != token.INC || test.Op != token.LSS && test.Op != token.LEQ {
		return c, false
	}
	c = Counter{p.Var(start.Lhs[0]), start.Rhs[0], test.Y, test.Op == token.LEQ}
	return c, c.Var != nil && p.Var(test.X) == c.Var && p.Var(step.X) == c.Var && len(p.Writes(c.Var)) == 2 && !p.Mentions(c.To, c.Var)
}

// Jumps returns the statements in a loop's body that end a pass early: returns,
// and the branches that go to the loop or out of it.
func (p *names) Jumps(loop ast.Stmt) (jumps []ast.Stmt) {
	for s := range All[ast.Stmt](Body(loop)) {
		if p.Func(s) != p.Func(loop) {
			continue
		}
		if branch, ok := s.(*ast.BranchStmt); Is[*ast.ReturnStmt](s) || ok && !Within(p.BranchTarget(branch), Body(loop)) {
			jumps = append(jumps, s)
		}
	}
	return jumps
}

// BranchTarget returns the statement that a break ends, a continue repeats, or a goto goes to.
func (p *names) BranchTarget(branch *ast.BranchStmt) ast.Node {
	if branch.Label != nil {
		return p.Parent(p.Name(p.Object(branch.Label))).(*ast.LabeledStmt).Stmt
	}
	for ancestor := range p.Ancestors(branch) {
		switch ancestor.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return ancestor
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if branch.Tok != token.CONTINUE {
				return ancestor
			}
		}
	}
	return branch
}

// Leaves reports whether a jump of a loop ends the loop, and not just the pass.
func (p *names) Leaves(jump, loop ast.Stmt) bool {
	branch, ok := jump.(*ast.BranchStmt)
	return !ok || branch.Tok != token.CONTINUE || p.BranchTarget(branch) != loop
}
