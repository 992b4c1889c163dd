package rule

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/gocode/facts"
)

// A MapValue is the maps that one expression makes, with all that is done to them.
type MapValue struct {
	*types.Map
	Name    string
	Made    ast.Expr
	Trail   facts.Trail
	Indexes []*ast.IndexExpr
}

// findMaps follows the maps that hot code uses from where they are made, which may be in cold code.
func (p *Pass) findMaps() (maps []*MapValue) {
	used := map[string]bool{}
	for e := range Each[ast.Expr](p) {
		if m := p.Map(e); m != nil {
			used[m.String()] = true
		}
	}
	for _, file := range p.Files {
		for e := range facts.All[ast.Expr](file.Syntax) {
			if !facts.Is[*ast.CompositeLit](e) && !p.IsBuiltin(e, "make") || facts.Is[*ast.ParenExpr](e) || p.Map(e) == nil {
				continue
			}
			m := &MapValue{Map: p.Map(e), Name: p.HolderName(e, "This map"), Made: e}
			if !used[m.String()] && !facts.Holds(m.Key(), facts.IsTypeParam) {
				continue
			}
			m.Trail = p.Trace(e, nil)
			for _, use := range m.Trail.Uses {
				if index, ok := p.Parent(use).(*ast.IndexExpr); ok && ast.Unparen(index.X) == use {
					m.Indexes = append(m.Indexes, index)
				}
			}
			maps = append(maps, m)
		}
	}
	return maps
}

// SmallMapSize is the most that a map of up to eight entries allocates at once.
func (p *Pass) SmallMapSize(m *MapValue) float64 {
	const slots, control, word = 8, 8, 8
	slot := (max(p.Size(m.Key()), word) + max(p.Size(m.Elem()), 1) + word - 1) / word * word
	return 1.15 * float64(control+slots*slot)
}
