package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/verify/behave/tap"
)

// measure turns a < b into tap.Ints(counter, int64(a), int64(b)) < 0, which also counts how near the two are.
// Most faults in a condition show only at its boundary, and no branch tells that a case has come close.
func (e *editor) measure(comparison *ast.BinaryExpr) {
	if e.info == nil || !isComparison(comparison.Op) || e.info.Types[comparison].Value != nil {
		return
	}
	function, conversion := standIn(e.info.TypeOf(comparison.X))
	other, _ := standIn(e.info.TypeOf(comparison.Y))
	if function == "" || function != other || !e.isMeasurable(comparison, conversion) {
		return
	}
	operator := comparison.Op.String()
	e.changes = append(e.changes,
		change{at: comparison.Pos(), text: fmt.Sprintf("_hotpath.%s(%d, %s(", function, e.Counters, conversion), depth: 1},
		change{at: comparison.OpPos, text: "), " + conversion + "(", removed: len(operator)},
		change{at: comparison.End(), text: ")) " + operator + " 0"},
	)
	for range tap.Gaps {
		e.IsGap[e.add("")] = true
	}
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// standIn returns the function of package tap for operands of a type, and the type that it takes.
func standIn(t types.Type) (function, conversion string) {
	basic, ok := t.Underlying().(*types.Basic)
	switch {
	case !ok:
	case basic.Info()&types.IsUnsigned != 0:
		return "Uints", "uint64"
	case basic.Info()&types.IsInteger != 0:
		return "Ints", "int64"
	case basic.Kind() == types.Float64: // a constant beside a float32 would keep its precision
		return "Floats", "float64"
	case basic.Info()&types.IsString != 0:
		return "Strings", "string"
	}
	return "", ""
}

// isMeasurable reports whether the operands mean the same as the arguments of a call.
func (e *editor) isMeasurable(comparison *ast.BinaryExpr, conversion string) bool {
	_, object := e.own.Scope().Innermost(comparison.Pos()).LookupParent(conversion, comparison.Pos())
	isSafe, calls := object == types.Universe.Lookup(conversion), false
	for node := range ast.Preorder(comparison) {
		switch node := node.(type) {
		case *ast.BinaryExpr: // the 1 of 1<<n takes its type from its surroundings
			isShift := node.Op == token.SHL || node.Op == token.SHR
			if isShift && e.info.Types[node.X].Value != nil && e.info.Types[node].Value == nil {
				isSafe = false
			}
		case *ast.CallExpr:
			calls = calls || node.Pos() > comparison.OpPos && e.info.Types[node.Fun].IsValue()
		case *ast.UnaryExpr:
			calls = calls || node.Op == token.ARROW
		}
	}
	// The compiler may load a variable on the left only after a call on the right.
	call, isCall := ast.Unparen(comparison.X).(*ast.CallExpr)
	isCall = isCall && e.info.Types[call.Fun].IsValue()
	return isSafe && (!calls || isCall || e.info.Types[comparison.X].Value != nil)
}
