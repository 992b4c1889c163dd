package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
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
	step, steps := loop.Post.(*ast.IncDecStmt)
	if !starts || !steps || start.Tok != token.DEFINE || len(start.Lhs) != 1 || step.Tok != token.INC {
		return c, false
	}
	v := p.Var(start.Lhs[0])
	test, ok := p.ComparedVar(loop.Cond, v)
	if !ok || !slices.Contains([]token.Token{token.LSS, token.LEQ}, test.Op) {
		return c, false
	}
	c = Counter{v, start.Rhs[0], test.Y, test.Op == token.LEQ}
	return c, p.Var(step.X) == v && len(p.Writes(v)) == 2 && !p.Mentions(c.To, v)
}

// TextOfLoop returns the string or the bytes that a loop goes through, or nil.
func (p *variables) TextOfLoop(n ast.Node) (text ast.Expr) {
	switch loop := n.(type) {
	case *ast.RangeStmt:
		text = loop.X
	case *ast.ForStmt:
		if test, ok := loop.Cond.(*ast.BinaryExpr); ok && test.Op == token.LSS && p.IsBuiltin(test.Y, "len") {
			text = test.Y
		}
	}
	if p.IsBuiltin(text, "len") || p.Converted(text) != nil {
		text = AsCall(text).Args[0]
	}
	if text == nil || !p.IsString(text) && (p.Slice(text) == nil || !IsKind(p.Slice(text).Elem(), types.Byte)) {
		return nil
	}
	return text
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

// CanFinish reports whether the code after a loop can be reached.
func (p *names) CanFinish(loop ast.Stmt) bool {
	endless, ok := loop.(*ast.ForStmt)
	return !ok || endless.Cond != nil || p.Breaks(loop)
}

// Breaks reports whether a branch may end a loop early.
func (p *names) Breaks(loop ast.Stmt) bool {
	return slices.ContainsFunc(p.Jumps(loop), func(jump ast.Stmt) bool {
		return Is[*ast.BranchStmt](jump) && p.Leaves(jump, loop)
	})
}

// OutermostLoop returns the outermost loop around s in its function, or nil.
func (p *names) OutermostLoop(s ast.Node) (found ast.Stmt) {
	for loop := p.Loop(s); loop != nil; loop = p.Loop(loop) {
		found = loop
	}
	return found
}
