package code

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An Access is what an expression does with the memory that it names.
type Access int

// The kinds of access.
const (
	Read    Access = iota
	Set            // x = y, or a declaration
	Update         // x += y, x++, or x.f = y
	Address        // &x, x[:] of an array, or a method with a pointer receiver; also of a part
)

// Access says what is done with e.
func (p *Program) Access(e ast.Expr) Access {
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

func mayBeArray(t types.Type) bool {
	return Is[*types.Array](Core(t)) || Is[*types.Interface](Core(t))
}

func ofPart(access Access) Access {
	if access == Set {
		return Update
	}
	return access
}

func (p *Program) accessBySelector(e ast.Expr, selector *ast.SelectorExpr) Access {
	selection := p.Selections[selector]
	switch {
	case selection == nil || Is[*types.Pointer](Core(p.TypeOf(e))):
		return Read
	case selection.Kind() == types.FieldVal && !selection.Indirect():
		return ofPart(p.Access(selector))
	case selection.Kind() == types.MethodVal && Is[*types.Pointer](types.Unalias(selection.Obj().(*types.Func).Signature().Recv().Type())):
		return Address
	}
	return Read
}

// A Write is a place where a variable gets a value, or may get one.
type Write struct {
	At     ast.Expr
	Access Access
	// Value is what a Set assigns: the Result-th of its results. It is nil for the
	// zero value and for the variables of a range statement.
	Value  ast.Expr
	Result int
}

// Writes lists the writes of a variable or field, with its declaration. For a
// parameter, the calls are not among them.
func (p *Program) Writes(v *types.Var) []Write {
	if writes, known := p.writes[v]; known {
		return writes
	}
	refs := p.Refs(v)
	if name := p.Name(v); name != nil {
		refs = slices.Insert(refs, 0, ast.Expr(name))
	}
	var writes []Write
	for _, ref := range refs {
		if w := (Write{At: ref, Access: p.Access(ref)}); w.Access != Read {
			if w.Access == Set {
				w.Value, w.Result = p.Assigned(ref)
			}
			writes = append(writes, w)
		}
	}
	if v.IsField() {
		for _, literal := range p.structs {
			for _, element := range literal.Elts {
				if p.Field(literal, element) == v {
					writes = append(writes, Write{At: element, Access: Set, Value: ast.Unparen(element)})
				}
			}
		}
	}
	p.writes[v] = writes
	return writes
}

// Assigned returns the expression that is assigned to target, and which of its results.
func (p *Program) Assigned(target ast.Expr) (value ast.Expr, result int) {
	var values []ast.Expr
	var index, targets int
	switch parent := p.Parent(target).(type) {
	case *ast.AssignStmt:
		values, index, targets = parent.Rhs, indexOf(parent.Lhs, target), len(parent.Lhs)
	case *ast.ValueSpec:
		values, index, targets = parent.Values, slices.Index(parent.Names, target.(*ast.Ident)), len(parent.Names)
	case *ast.KeyValueExpr:
		return ast.Unparen(parent.Value), 0
	}
	switch {
	case len(values) == 0 || index < 0:
		return nil, 0
	case len(values) < targets:
		return ast.Unparen(values[0]), index
	}
	return ast.Unparen(values[index]), 0
}

// Destination returns what a result of e is assigned to, or nil.
func (p *Program) Destination(e ast.Expr, result int) ast.Expr {
	switch parent := p.Parent(e).(type) {
	case *ast.AssignStmt:
		if i := indexOf(parent.Rhs, e); i >= 0 && i+result < len(parent.Lhs) && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			return ast.Unparen(parent.Lhs[i+result])
		}
	case *ast.ValueSpec:
		if i := indexOf(parent.Values, e); i >= 0 && i+result < len(parent.Names) {
			return parent.Names[i+result]
		}
	}
	return nil
}

// AssignedTo returns the variable or field that a result of e is put in, or nil.
func (p *Program) AssignedTo(e ast.Expr, result int) *types.Var {
	switch parent := p.Parent(e).(type) {
	case *ast.KeyValueExpr:
		if ast.Unparen(parent.Value) == e {
			return p.Field(p.Parent(parent).(*ast.CompositeLit), parent)
		}
	case *ast.CompositeLit:
		if indexOf(parent.Elts, e) >= 0 {
			return p.Field(parent, e)
		}
	}
	if target := p.Destination(e, result); !IsBlank(target) {
		return p.Var(target)
	}
	return nil
}

// Reads returns the references to v that do more than give it a new value.
func (p *Program) Reads(v *types.Var) []ast.Expr {
	return slices.DeleteFunc(p.Refs(v), func(ref ast.Expr) bool { return p.Access(ref) == Set })
}

// IsLocal reports whether v belongs to one call of a function.
func IsLocal(v *types.Var) bool {
	return v != nil && !v.IsField() && v.Kind() != types.PackageVar
}

// Local returns the local variable that e names, or nil.
func (p *Program) Local(e ast.Expr) *types.Var {
	if v := p.Var(e); IsLocal(v) {
		return v
	}
	return nil
}

// IsPrivate reports whether all code that can name an object is in the program.
func (p *Program) IsPrivate(object types.Object) bool {
	name := p.Name(object)
	if v, ok := object.(*types.Var); name == nil || ok && IsLocal(v) {
		return name != nil
	}
	pkg := p.File(name).Package
	if object.Exported() && pkg.Name != "main" {
		return false
	}
	return !p.IsInUnreadFile(pkg, object.Name())
}

// Value returns what v is declared with, if it surely never gets another value. Otherwise it is nil.
func (p *Program) Value(v *types.Var) ast.Expr {
	writes := p.Writes(v)
	if len(writes) != 1 || writes[0].At != ast.Expr(p.Name(v)) || writes[0].Result > 0 || !p.IsPrivate(v) || p.isInDoubt(p.Name(v)) {
		return nil
	}
	return writes[0].Value
}

// Resolve follows e back through the variables that have a Value.
func (p *Program) Resolve(e ast.Expr) ast.Expr {
	for e = ast.Unparen(e); p.Var(e) != nil && p.Value(p.Var(e)) != nil; {
		e = p.Value(p.Var(e))
	}
	return e
}

// IsCaptured reports whether a function literal refers to a local variable from outside it.
func (p *Program) IsCaptured(v *types.Var) bool {
	return slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool { return !DeclaredIn(v, p.Func(ref)) })
}

// IsSheltered reports whether v is a local variable that no call and no pointer can
// change. Seen from a closure, the function that declares v is such a call: it may
// run while the closure waits. So a captured variable must never change at all.
func (p *Program) IsSheltered(v *types.Var) bool {
	if !IsLocal(v) {
		return false
	}
	isCaptured := p.IsCaptured(v)
	return !slices.ContainsFunc(p.Writes(v), func(w Write) bool {
		return w.Access == Address || isCaptured && (w.At != ast.Expr(p.Name(v)) || Is[*ast.RangeStmt](p.Parent(w.At)) && !p.Allows(w.At, "go1.22"))
	})
}

// WrittenIn reports whether n has a write of v.
func (p *Program) WrittenIn(v *types.Var, n ast.Node) bool {
	return DeclaredIn(v, n) || slices.ContainsFunc(p.Writes(v), func(w Write) bool { return Within(w.At, n) })
}

// SeemsInvariant reports whether a loop writes none of the variables in e. It
// does not look for writes through pointers or in calls.
func (p *Program) SeemsInvariant(e ast.Expr, loop ast.Node) bool {
	return !Has(e, func(name *ast.Ident) bool { return p.Var(name) != nil && p.WrittenIn(p.Var(name), loop) })
}
