package lookup

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ConstantMap returns the rule constant-map.
func ConstantMap() rule.Rule {
	return rule.Rule{
		Name:    "constant-map",
		Family:  rule.Lookup,
		Fix:     rule.SafeFix,
		Summary: "A map whose keys are fixed in the source is hashed into for each lookup",
		Doc: `A switch on constants becomes a jump table or a binary search, which is several times as fast as hashing.
The rule knows package-level literals with up to 128 strings or integers for keys, which no code changes.

	switch word {
	case "if", "else", "for":
		return true
	}

A switch cannot be ranged over, or added to by another package.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				literal, ok := m.Made.(*ast.CompositeLit)
				if !ok || !hasFixedKeys(p, m, literal) {
					continue
				}
				for _, index := range m.Indexes {
					p.Report(rule.Match{
						Node: literal, Rewrite: edit.With(mapToSwitch, literal), Group: literal,
						Claims: []rule.Claim{p.Claim(index, rule.InMap())},
						Judge: rule.Say(m.Name+" hashes each key that is looked up, though its own keys are constants.",
							"Make it a function with a switch."),
					}, index)
				}
			}
		},
	}
}

func hasFixedKeys(p *rule.Pass, m *rule.MapValue, literal *ast.CompositeLit) bool {
	const most = 128
	v := p.AssignedTo(literal, 0)
	if v == nil || v.Kind() != types.PackageVar || len(p.Writes(v)) > 1 || len(m.Trail.Exits) > 0 {
		return false
	}
	varies := func(entry ast.Expr) bool { return !p.IsConstant(entry.(*ast.KeyValueExpr).Key) }
	changes := func(use ast.Expr) bool {
		index, ok := p.Parent(use).(*ast.IndexExpr)
		return ok && p.Access(index) != facts.Read || p.IsBuiltin(p.Parent(use), "delete", "clear")
	}
	return facts.IsBasic(m.Key(), types.IsString|types.IsInteger) && 0 < len(literal.Elts) && len(literal.Elts) <= most &&
		!slices.ContainsFunc(literal.Elts, varies) && !slices.ContainsFunc(m.Trail.Uses, changes)
}
