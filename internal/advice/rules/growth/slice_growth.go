package growth

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Slice returns the rule slice-growth.
func Slice() rule.Rule {
	return rule.Rule{
		Name:    "slice-growth",
		Family:  rule.Growth,
		Fix:     rule.SafeFix,
		Summary: "A slice grows step by step in a loop whose length is known",
		Doc: `Each time a slice is full, append allocates a larger one and copies it. In all, that is two to five times the memory
of the result.

	names := make([]string, 0, len(users))

The result is then empty, not nil, when there is nothing to add; JSON shows the difference. slices.Grow keeps a nil.
If the loop adds few of its items, the full size wastes memory.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				list := p.AppendsToItself(call)
				if list == nil {
					continue
				}
				made, loop := p.MadeEmpty(list), p.LoopAround(call, 1)
				if made == nil || loop == nil || p.ShowPasses(loop) == "" || p.Breaks(loop) {
					continue
				}
				isMadeBefore := !facts.Within(made, loop) && p.Func(made) == p.Func(loop)
				if p.Local(list) != nil && !isMadeBefore {
					continue
				}
				room, outer := "a capacity of "+p.ShowPasses(loop), p.Loop(loop)
				isNested := outer != nil && !facts.Within(made, outer)
				if isNested && p.ShowPasses(outer) == "" {
					continue
				} else if isNested || call.Ellipsis.IsValid() || len(call.Args) > 2 {
					room = "room for all that will be added"
				}
				advice := "Make it with " + room + ". With nothing to add it is then empty and not nil" +
					p.Since("go1.21", call, "; slices.Grow keeps a nil.", ".")
				// If few passes add to it, growing is cheap and the full size would be a waste.
				var least float64
				if p.Parent(p.Stmt(call)) != facts.Body(loop) {
					advice, least = advice+" If few passes add to it, a smaller guess saves memory.", 0.05
				}
				at := []ast.Node{made, call}
				if p.Local(list) == nil {
					at = at[1:]
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(sizeSlice, call), Group: p.Var(list),
					Claims: []rule.Claim{p.Claim(call, rule.Allocating("growslice"))},
					Judge: rule.SayIf(
						func(m rule.Measured) bool { return m.Takes(least) },
						p.Show(list)+" starts with no room, so append allocates and copies it again and again, though the length of the loop at "+p.Where(loop)+" is known.",
						advice),
				}, at...)
			}
		},
	}
}
