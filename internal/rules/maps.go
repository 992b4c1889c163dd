package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// A mapValue is the maps that one expression makes, with all that is done to them.
type mapValue struct {
	*types.Map
	name    string
	made    ast.Expr
	trail   code.Trail
	indexes []*ast.IndexExpr
}

// findMaps follows the maps that hot code uses from where they are made, which may be in cold code.
func (p *pass) findMaps() (maps []*mapValue) {
	used := map[string]bool{}
	for e := range each[ast.Expr](p) {
		if m := p.Map(e); m != nil {
			used[m.String()] = true
		}
	}
	for _, file := range p.Files {
		for e := range code.All[ast.Expr](file.Syntax) {
			if !code.Is[*ast.CompositeLit](e) && !p.IsBuiltin(e, "make") || code.Is[*ast.ParenExpr](e) || p.Map(e) == nil {
				continue
			}
			m := &mapValue{Map: p.Map(e), name: p.holderName(e, "This map"), made: e}
			if !used[m.String()] && !code.Holds(m.Key(), code.IsTypeParam) {
				continue
			}
			m.trail = p.Trace(e, nil)
			for _, use := range m.trail.Uses {
				if index, ok := p.Parent(use).(*ast.IndexExpr); ok && ast.Unparen(index.X) == use {
					m.indexes = append(m.indexes, index)
				}
			}
			maps = append(maps, m)
		}
	}
	return maps
}

// operations claims all that a map costs.
func (p *pass) operations(m *mapValue) []Claim {
	header := either(inMap(), making().sized(mapHeaderSize))
	claims := []Claim{p.claim(m.made, header)}
	if !p.hasNoRoom(m.made) {
		claims[0].Test = either(inMap(), making())
	}
	for _, use := range m.trail.Uses {
		test := inMap()
		if index, ok := p.Parent(use).(*ast.IndexExpr); ok && p.Access(index) != code.Read {
			test = either(test, objectsOf("mapassign"))
		}
		claims = append(claims, p.claim(p.Parent(use), test))
	}
	return claims
}

const mapHeaderSize = 48

// reportMap points at where a map is made if hot code does that, and else at its costliest use.
func (p *pass) reportMap(m *mapValue, match Match) {
	match.Node = m.made
	if match.Group == nil {
		match.Group = m.made
	}
	if p.hot(p.Func(m.made)) && !p.File(m.made).IsTest() {
		at := []ast.Node{m.made}
		if i := slices.IndexFunc(m.indexes, func(index *ast.IndexExpr) bool { return p.Func(index) == p.Func(m.made) }); i >= 0 {
			at = append(at, m.indexes[i])
		}
		p.report(match, at...)
	} else {
		p.report(match)
	}
}

// smallMapSize is the most that a map of up to eight entries allocates at once.
func (p *pass) smallMapSize(m *mapValue) float64 {
	const slots, control, word = 8, 8, 8
	slot := (max(p.Size(m.Key()), word) + max(p.Size(m.Elem()), 1) + word - 1) / word * word
	return 1.15 * float64(control+slots*slot)
}

// A density is what the source suggests of the values of an integer.
type density int

const (
	unknown density = iota
	dense           // an index, a count or an enumeration
	sparse
)

func (p *pass) densityOf(keys []ast.Expr, depth int) (verdict density) {
	for _, key := range keys {
		for _, origin := range p.Origins(key) {
			verdict = max(verdict, p.densityOfOrigin(origin, depth))
		}
	}
	return verdict
}

func (p *pass) densityOfOrigin(e ast.Expr, depth int) density {
	const mostKeys, widestStep = 1 << 20, 4
	if value, ok := p.Int(e); ok {
		switch {
		case value < -1 || value > mostKeys:
			return sparse
		case code.TypeName(p.TypeOf(e)) != "" && code.Is[*types.Const](p.Object(e)):
			return dense
		}
		return unknown
	}
	if depth == 0 {
		return unknown
	}
	if p.Size(p.TypeOf(e)) == 1 || p.IsBuiltin(e, "len") {
		return dense
	}
	if from := p.Converted(e); from != nil {
		return p.densityOf([]ast.Expr{from}, depth-1)
	}
	isSmall := func(e ast.Expr, limit int64) bool {
		value, ok := p.Int(p.Resolve(e))
		return ok && value <= limit
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.REM || e.Op == token.AND:
			if isSmall(e.Y, mostKeys) || p.densityOf([]ast.Expr{e.Y}, depth-1) != sparse {
				return dense
			}
		case e.Op == token.ADD || e.Op == token.SUB || e.Op == token.QUO || e.Op == token.MUL && (isSmall(e.X, widestStep) || isSmall(e.Y, widestStep)):
			return p.densityOf([]ast.Expr{e.X, e.Y}, depth-1)
		case e.Op == token.MUL && !p.IsConstant(e.X) && !p.IsConstant(e.Y): // a row times a width
			return p.densityOf([]ast.Expr{e.X, e.Y}, depth-1)
		}
		return sparse
	case *ast.CallExpr:
		if p.Calls(e, "math/rand*") && len(e.Args) == 1 && (!p.IsConstant(e.Args[0]) || isSmall(e.Args[0], mostKeys)) {
			return dense
		}
		if p.Calls(e, "math/rand*", "hash*", "time.*", "encoding/binary.*") {
			return sparse
		}
		return unknown
	}
	switch parent := p.Parent(e).(type) {
	case *ast.IncDecStmt:
		return dense
	case *ast.AssignStmt:
		if parent.Tok != token.ASSIGN && parent.Tok != token.DEFINE && (parent.Tok != token.ADD_ASSIGN || !isSmall(parent.Rhs[0], widestStep)) {
			return sparse
		}
	case *ast.RangeStmt:
		if parent.Key == e && p.Map(parent.X) == nil && p.passes(parent) != "" {
			return dense
		}
	}
	return unknown
}

func (m *mapValue) keys() (keys []ast.Expr) {
	for _, index := range m.indexes {
		keys = append(keys, index.Index)
	}
	return keys
}
