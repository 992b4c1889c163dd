package growth

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Slice returns the rule slice-growth.
func Slice() rule.Rule {
	return rule.Rule{
		Name:    "slice-growth",
		Family:  rule.Growth,
		Fix:     rule.ConditionalFix,
		Summary: "A slice grows step by step in a loop whose length is known",
		Doc: `Each time a slice is full, append allocates a larger one and copies it. In all, that is two to five times the memory
of the result.

	names := make([]string, 0, len(users))

The result is then empty, not nil, when there is nothing to add; JSON shows the difference. slices.Grow keeps a nil.
If the loop adds few of its items, the full size wastes memory.`,
		Find: func(p *rule.Pass) {
			var claimed []*ast.CallExpr
			for call := range rule.Each[*ast.CallExpr](p) {
				if list := p.AppendsToItself(call); list != nil && !slices.Contains(claimed, call) {
					claimed = append(claimed, reportGrowth(p, call, list)...)
				}
			}
		},
	}
}

// reportGrowth makes one match of all the appends that fill a slice in one loop, and returns them.
func reportGrowth(p *rule.Pass, call *ast.CallExpr, list ast.Expr) []*ast.CallExpr {
	made, loop := p.MadeEmpty(list), p.LoopAround(call, 1)
	if made == nil || loop == nil || p.ShowPasses(loop) == "" || p.Breaks(loop) {
		return nil
	}
	isMadeBefore := !facts.Within(made, loop) && p.Func(made) == p.Func(loop)
	if p.Local(list) != nil && !isMadeBefore {
		return nil
	}
	filling, outer := loop, p.Loop(loop)
	if outer != nil && !facts.Within(made, outer) {
		filling = outer
	}
	if p.ShowPasses(filling) == "" {
		return nil
	}

	room := "a capacity of " + p.ShowPasses(loop)
	if filling != loop || call.Ellipsis.IsValid() || len(call.Args) > 2 {
		room = "room for all that will be added"
	}
	advice := "Make it with " + room + ". With nothing to add it is then empty and not nil" +
		p.Since("go1.21", call, "; slices.Grow keeps a nil.", ".")
	// If few passes add to it, growing is cheap and the full size would be a waste.
	var least float64
	if p.Parent(p.Stmt(call)) != facts.Body(loop) {
		advice, least = advice+" If few passes add to it, a smaller guess saves memory.", 0.05
	}
	why := p.Show(list) + " starts with no room, so append allocates and copies it again and again, " +
		"though the length of the loop at " + p.Where(loop) + " is known."
	var claims []rule.Claim
	appends := appendsIn(p.Program, filling, call)
	for _, each := range appends {
		claims = append(claims, p.Claim(each, rule.Allocating("growslice")))
	}
	at := []ast.Node{made, call}
	if p.Local(list) == nil {
		at = at[1:]
	}
	p.Report(rule.Match{
		Node: call, Rewrite: edit.With(sizeSlice, call), Group: p.Var(list), Claims: claims,
		Judge: rule.SayIf(func(m rule.Measured) bool { return m.Takes(least) }, why, advice),
	}, at...)
	return appends
}

// appendsIn returns the calls of a loop that add to the same slice as one call does, or just that
// if the loop is in its caller.
func appendsIn(p *facts.Program, loop ast.Stmt, call *ast.CallExpr) (appends []*ast.CallExpr) {
	if !facts.Within(call, loop) {
		return []*ast.CallExpr{call}
	}
	for other := range facts.All[*ast.CallExpr](loop) {
		list := p.Destination(other, 0)
		if list != nil && p.IsBuiltin(other, "append") && p.Same(list, other.Args[0]) && p.Same(list, call.Args[0]) {
			appends = append(appends, other)
		}
	}
	return appends
}
