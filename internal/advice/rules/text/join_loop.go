package text

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// JoinLoop returns the rule join-loop.
func JoinLoop() rule.Rule {
	return rule.Rule{
		Name:    "join-loop",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "A loop makes a string for each item, only to have them all joined",
		Doc: `Each of the strings is allocated, and so is their list. strings.Join then copies them all once more.

	for _, id := range ids {
		buf = append(buf, ',')
		buf = strconv.AppendInt(buf, id, 10)
	}

The rule is silent if the list is also sorted or kept, or if its strings were there already.`,
		Find: func(p *rule.Pass) {
			for join := range p.EachCall("strings.Join") {
				if v := p.Local(join.Args[0]); v != nil && v.Kind() == types.LocalVar {
					reportJoin(p, join, v)
				}
			}
		},
	}
}

// itemsAt returns the strings that a reference to a list puts in it: list = append(list, a, b), or list[i] = a.
func itemsAt(p *facts.Program, ref ast.Expr) []ast.Expr {
	assign, ok := p.Stmt(ref).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) > 1 || p.Access(assign.Lhs[0]) != facts.Set {
		return nil
	}
	if index, ok := assign.Lhs[0].(*ast.IndexExpr); ok && index.X == ref {
		return assign.Rhs
	}
	call := facts.AsCall(assign.Rhs[0])
	if p.IsBuiltin(call, "append") && call.Args[0] == ref && p.Same(assign.Lhs[0], ref) && !call.Ellipsis.IsValid() {
		return call.Args[1:]
	}
	return nil
}

func reportJoin(p *rule.Pass, join *ast.CallExpr, v *types.Var) {
	claims := []rule.Claim{p.Claim(join, rule.Directly("strings.Join")), p.Claim(p.Stmt(p.Name(v)), rule.Making())}
	var first ast.Expr
	for _, ref := range p.Reads(v) {
		items := itemsAt(p.Program, ref)
		if items == nil && p.Parent(ref) != join && !p.IsBuiltin(p.Parent(ref), "len") {
			return
		} else if items == nil {
			continue
		}
		isMade := func(item ast.Expr) bool {
			return p.Loop(p.Resolve(item)) == p.Loop(ref) &&
				len(parse(p.Program, p.IsConstant, p.Resolve(item)).steps) > 0
		}
		if first == nil && p.Loop(ref) != p.Loop(join) && slices.ContainsFunc(items, isMade) {
			first = ref
		}
		making := rule.Either(rule.Allocating("concat", "convT", "growslice"), rule.Directly("fmt.Sprint"), copyOfResult)
		claims = append(claims, p.Claim(p.Stmt(ref), making))
	}
	if first != nil {
		p.Report(rule.Match{
			Node: join, Rewrite: edit.With(joinAsItGoes, join), Claims: claims,
			Judge: rule.Say("Each string in "+v.Name()+" is formatted and allocated only to be copied by strings.Join.",
				"Append the pieces and the separators straight to one buffer, with strconv for the numbers."),
		}, first, join)
	}
}
