package lookup

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// operations claims all that a map costs.
func operations(p *rule.Pass, m *rule.MapValue) []rule.Claim {
	header := rule.Either(rule.InMap(), rule.Making().Sized(mapHeaderSize))
	claims := []rule.Claim{p.Claim(m.Made, header)}
	if !p.HasNoRoom(m.Made) {
		claims[0].Test = rule.Either(rule.InMap(), rule.Making())
	}
	for _, use := range m.Trail.Uses {
		test := rule.InMap()
		if index, ok := p.Parent(use).(*ast.IndexExpr); ok && p.Access(index) != facts.Read {
			test = rule.Either(test, rule.ObjectsOf("mapassign"))
		}
		claims = append(claims, p.Claim(p.Parent(use), test))
	}
	return claims
}

const mapHeaderSize = 48

// reportMap points at where a map is made if hot code does that, and else at its costliest use.
func reportMap(p *rule.Pass, m *rule.MapValue, match rule.Match) {
	match.Node = m.Made
	if match.Group == nil {
		match.Group = m.Made
	}
	if p.IsHot(p.Func(m.Made)) && !p.File(m.Made).IsTest() {
		at := []ast.Node{m.Made}
		if i := slices.IndexFunc(m.Indexes, func(index *ast.IndexExpr) bool { return p.Func(index) == p.Func(m.Made) }); i >= 0 {
			at = append(at, m.Indexes[i])
		}
		p.Report(match, at...)
	} else {
		p.Report(match)
	}
}

func keys(m *rule.MapValue) (keys []ast.Expr) {
	for _, index := range m.Indexes {
		keys = append(keys, index.Index)
	}
	return keys
}
