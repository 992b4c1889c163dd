package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An Access is what an expression does with the memory that it names.
type Access int

// Access says what is done with e.
func (p *values) Access(e ast.Expr) Access {
	switch parent := p.Parent(e).(type) {
	case *ast.AssignStmt:
		switch {
		case indexOf(parent.Lhs, e) < 0:
		case parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE:
			return Set
		default:
			return Update
		}
	case *ast.IncDecStmt:
		return Update
	case *ast.RangeStmt:
		if ast.Unparen(parent.X) != e {
			return Set
		}
	case *ast.ValueSpec:
		if name, ok := e.(*ast.Ident); ok && slices.Contains(parent.Names, name) {
			return Set
		}
	case *ast.KeyValueExpr:
		if v := p.Var(e); parent.Key == e && Is[*ast.Ident](e) && v != nil && v.IsField() {
			return Set
		}
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			return Address
		}
	case *ast.SliceExpr:
		if ast.Unparen(parent.X) == e && mayBeArray(p.TypeOf(e)) {
			return Address
		}
	case *ast.IndexExpr:
		if ast.Unparen(parent.X) == e && mayBeArray(p.TypeOf(e)) {
			return ofPart(p.Access(parent))
		}
	case *ast.SelectorExpr:
		return p.accessBySelector(e, parent)
	}
	return Read
}

// The kinds of access.
const (
	Read    Access = iota
	Set            // x = y, or a declaration
	Update         // x += y, x++, or x.f = y
	Address        // &x, x[:] of an array, or a method with a pointer receiver; also of a part
)

func mayBeArray(t types.Type) bool {
	return Is[*types.Array](Core(t)) || Is[*types.Interface](Core(t))
}

func ofPart(access Access) Access {
	if access == Set {
		return Update
	}
	return access
}

func (p *values) accessBySelector(e ast.Expr, selector *ast.SelectorExpr) Access {
	selection := p.Selections[selector]
	switch {
	case selection == nil || Is[*types.Pointer](Core(p.TypeOf(e))):
		return Read
	case selection.Kind() == types.FieldVal && !selection.Indirect():
		return ofPart(p.Access(selector))
	case selection.Kind() == types.MethodVal &&
		Is[*types.Pointer](types.Unalias(selection.Obj().(*types.Func).Signature().Recv().Type())):
		return Address
	}
	return Read
}
