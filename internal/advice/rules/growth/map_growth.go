package growth

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Map returns the rule map-growth.
func Map() rule.Rule {
	return rule.Rule{
		Name:    "map-growth",
		Family:  rule.Growth,
		Fix:     rule.SafeFix,
		Summary: "A map grows step by step in a loop whose length is known",
		Doc: `Each time a map is full, it allocates a larger table and hashes every key again.

	byID := make(map[string]*User, len(users))

If many keys repeat, the full size wastes memory, as a map never shrinks. So the rule speaks from 3% of the CPU.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				if !p.HasNoRoom(m.Made) || !p.IsHot(p.Func(m.Made)) && len(m.Trail.Stores) == 0 {
					continue
				}
				reportCopy(p, m)
				for _, store := range m.Indexes {
					loop := p.LoopAround(store, 1)
					if p.Access(store) == facts.Read || loop == nil || p.ShowPasses(loop) == "" ||
						facts.Within(m.Made, loop) || !isMadeFor(p, m, loop) {
						continue
					}
					p.Report(rule.Match{
						Node: m.Made, Rewrite: edit.With(sizeMap, m.Made), Group: m.Made,
						Claims: []rule.Claim{p.Claim(store, rule.Either(rule.ObjectsOf("mapassign"), rule.MapGrowing()))},
						Judge: rule.SayIf(func(c rule.Measured) bool {
							return c.Takes(0.03) && (c.ObjectSize == 0 || c.ObjectSize > p.SmallMapSize(m))
						},
							m.Name+" starts with no room, so it is rebuilt again and again as the loop at "+p.Where(loop)+" fills it.",
							"Make it with room for "+p.ShowPasses(loop)+" entries. If many keys repeat, a smaller guess saves memory."),
					}, m.Made, store)
				}
			}
		},
	}
}

// reportCopy is for a map that maps.Copy fills.
func reportCopy(p *rule.Pass, m *rule.MapValue) {
	for _, use := range m.Trail.Uses {
		call, position := p.Argument(use)
		if position == 0 && len(call.Args) == 2 && p.Calls(call, "maps.Copy") && p.Func(call) == p.Func(m.Made) {
			growing := rule.Directly("maps.Copy").And(rule.Either(rule.OfKind(rule.OnHeap), rule.MapGrowing()))
			p.Report(rule.Match{
				Node: m.Made, Rewrite: edit.With(sizeMap, m.Made), Group: m.Made, Claims: []rule.Claim{p.Claim(call, growing)},
				Judge: rule.SayIf(func(c rule.Measured) bool { return c.ObjectSize == 0 || c.ObjectSize > p.SmallMapSize(m) },
					m.Name+" starts with no room, so it is rebuilt again and again as maps.Copy fills it.",
					"Make it with room for len("+p.Show(call.Args[1])+") entries."),
			}, m.Made, call)
			return
		}
	}
}

// isMadeFor reports whether a map is made where a loop's length could be handed to it:
// in the loop's function, or in a constructor that this calls.
func isMadeFor(p *rule.Pass, m *rule.MapValue, loop ast.Stmt) bool {
	function := p.Func(loop)
	return facts.Within(m.Made, function) || facts.Has(function, func(call *ast.CallExpr) bool {
		return call.Pos() < loop.Pos() && facts.Within(m.Made, p.Target(call))
	})
}
