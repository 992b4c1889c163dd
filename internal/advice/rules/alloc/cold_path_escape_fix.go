package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// An escape is a variable or a new value, and the cold branches that let it go to the heap.
type escape struct {
	value    ast.Expr
	branches []ast.Node
}

// copyInBranches accepts a variable whose address only the branches take, and that nothing uses after one has run.
// Each then declares a copy of the same name.
func copyInBranches(d *edit.Draft, e escape) {
	v := d.Local(e.value)
	d.Require(v != nil && v.Kind() != types.ResultVar && !d.IsCaptured(v), "it is not a variable of one function")
	d.Require(!facts.Holds(v.Type(), isNeverCopied), "%s must not be copied", e.value)
	d.Require(!facts.Has(d.Func(e.value), func(jump *ast.BranchStmt) bool {
		return jump.Tok == token.GOTO || jump.Tok == token.FALLTHROUGH
	}), "a jump might lead from a branch to another use of %s", e.value)
	var used []ast.Node
	for _, w := range d.Writes(v) {
		if w.Access != facts.Address {
			continue
		}
		i := slices.IndexFunc(e.branches, func(branch ast.Node) bool { return isInBody(w.At, branch) })
		if i < 0 {
			d.RefuseAt(w.At, "the usual path takes the address of %s", e.value)
		}
		if !slices.Contains(used, e.branches[i]) {
			used = append(used, e.branches[i])
		}
	}
	d.Require(len(used) > 0, "no branch takes the address of %s", e.value)
	d.Summary = "let only a copy escape, in the branch that needs it"
	for _, branch := range used {
		d.Require(!slices.ContainsFunc(used, func(other ast.Node) bool {
			return other != branch && facts.Within(branch, other)
		}),
			"one branch that takes the address of %s is inside another", e.value)
		d.Require(endsFunction(d, branch) || isLastUse(d, v, branch), "%s is used again after the branch", e.value)
		startBranch(d, branch, v, v.Name()+" := "+v.Name()+" // only this copy goes to the heap")
	}
}

// statementsOf returns those of a block or a case, and nothing for any other node.
func statementsOf(branch ast.Node) []ast.Stmt {
	switch branch := branch.(type) {
	case *ast.BlockStmt:
		return branch.List
	case *ast.CaseClause:
		return branch.Body
	}
	return nil
}

// isInBody leaves out the head of a case.
func isInBody(n, branch ast.Node) bool {
	return slices.ContainsFunc(statementsOf(branch), func(s ast.Stmt) bool { return facts.Within(n, s) })
}

// startBranch puts a declaration of a variable's name at the top of a branch.
func startBranch(d *edit.Draft, branch ast.Node, v *types.Var, declaration string) {
	list := statementsOf(branch)
	d.Require(d.File(branch).Package.TypesInfo.Scopes[branch].Lookup(v.Name()) == nil &&
		d.LookUp(list[0].Pos(), v.Name()) == v,
		"the branch has another %s", v.Name())
	d.InsertBefore(list[0], declaration)
}

func endsFunction(d *edit.Draft, branch ast.Node) bool {
	list := statementsOf(branch)
	if len(list) == 0 || facts.Contains[*ast.BranchStmt](branch) {
		return false
	}
	last, isCall := list[len(list)-1].(*ast.ExprStmt)
	return facts.Is[*ast.ReturnStmt](list[len(list)-1]) || isCall && d.IsBuiltin(last.X, "panic")
}

// isLastUse reports whether the later uses of v are all in branches that exclude this one.
func isLastUse(d *edit.Draft, v *types.Var, branch ast.Node) bool {
	if loop := d.Loop(branch); loop != nil && !facts.DeclaredIn(v, facts.Body(loop)) {
		isPerPass := facts.Is[*ast.RangeStmt](loop) && facts.DeclaredIn(v, loop) && d.Allows(loop, "go1.22")
		if !isPerPass {
			return false
		}
	}
	return !slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		if ref.Pos() < branch.End() {
			return false
		}
		for around := range d.Ancestors(branch) {
			if facts.Within(ref, around) {
				list := statementsOf(around)
				isSwitch := len(list) > 0 && facts.Is[*ast.CaseClause](list[0])
				return !isSwitch && !facts.Is[*ast.IfStmt](around)
			}
		}
		return true
	})
}
