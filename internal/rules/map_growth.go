package rules

import (
	"go/ast"

	"example.com/hotpath/internal/code"
)

func mapGrowth() Rule {
	return Rule{
		Name:    "map-growth",
		Summary: "A map grows step by step in a loop whose length is known",
		Doc: `Each time a map is full, it allocates a larger table and hashes every key again.

	byID := make(map[string]*User, len(users))

If many keys repeat, the full size wastes memory, as a map never shrinks. So the rule speaks from 3% of the CPU.`,
		find: func(p *pass) {
			for _, m := range p.maps {
				if !p.hasNoRoom(m.made) || !p.hot(p.Func(m.made)) && len(m.trail.Stores) == 0 {
					continue
				}
				for _, store := range m.indexes {
					loop := p.loopAround(store, 1)
					if p.Access(store) == code.Read || loop == nil || p.passes(loop) == "" || code.Within(m.made, loop) || !p.isMadeFor(m, loop) {
						continue
					}
					p.report(Match{
						Node: m.made, Group: m.made,
						Claims: []Claim{p.claim(store, either(objectsOf("mapassign"), mapGrowing()))},
						Judge: sayIf(func(c Measured) bool { return c.takes(0.03) && (c.ObjectSize == 0 || c.ObjectSize > p.smallMapSize(m)) },
							m.name+" starts with no room, so it is rebuilt again and again as the loop at "+p.Where(loop)+" fills it.",
							"Make it with room for "+p.passes(loop)+" entries. If many keys repeat, a smaller guess saves memory."),
					}, m.made, store)
				}
			}
		},
	}
}

// isMadeFor reports whether a map is made where a loop's length could be handed to it:
// in the loop's function, or in a constructor that this calls.
func (p *pass) isMadeFor(m *mapValue, loop ast.Stmt) bool {
	function := p.Func(loop)
	return code.Within(m.made, function) || code.Has(function, func(call *ast.CallExpr) bool {
		return call.Pos() < loop.Pos() && code.Within(m.made, p.Target(call))
	})
}
