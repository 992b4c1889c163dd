package lookup

import (
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// A density is what the source suggests of the values of an integer.
type density int

const (
	unknown density = iota
	dense           // an index, a count or an enumeration
	sparse
)

func densityOf(p *rule.Pass, keys []ast.Expr, depth int) (verdict density) {
	for _, key := range keys {
		for _, origin := range p.Origins(key) {
			verdict = max(verdict, densityOfOrigin(p, origin, depth))
		}
	}
	return verdict
}

func densityOfOrigin(p *rule.Pass, e ast.Expr, depth int) density {
	const mostKeys, widestStep = 1 << 20, 4
	if value, ok := p.Int(e); ok {
		switch {
		case value < -1 || value > mostKeys:
			return sparse
		case facts.TypeName(p.TypeOf(e)) != "" && facts.Is[*types.Const](p.Object(e)):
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
		return densityOf(p, []ast.Expr{from}, depth-1)
	}
	isSmall := func(e ast.Expr, limit int64) bool {
		value, ok := p.Int(p.Resolve(e))
		return ok && value <= limit
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.REM || e.Op == token.AND:
			if isSmall(e.Y, mostKeys) || densityOf(p, []ast.Expr{e.Y}, depth-1) != sparse {
				return dense
			}
		case e.Op == token.ADD || e.Op == token.SUB || e.Op == token.QUO ||
			e.Op == token.MUL && (isSmall(e.X, widestStep) || isSmall(e.Y, widestStep)):
			return densityOf(p, []ast.Expr{e.X, e.Y}, depth-1)
		case e.Op == token.MUL && !p.IsConstant(e.X) && !p.IsConstant(e.Y): // a row times a width
			return densityOf(p, []ast.Expr{e.X, e.Y}, depth-1)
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
		if parent.Tok != token.ASSIGN && parent.Tok != token.DEFINE &&
			(parent.Tok != token.ADD_ASSIGN || !isSmall(parent.Rhs[0], widestStep)) {
			return sparse
		}
	case *ast.RangeStmt:
		if parent.Key == e && p.Map(parent.X) == nil && p.ShowPasses(parent) != "" {
			return dense
		}
	}
	return unknown
}
