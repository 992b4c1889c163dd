package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
)

// variables knows where each variable gets its values.
type variables struct {
	builds
	structs []*ast.CompositeLit // those without field names
	writes  map[*types.Var][]Write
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
func (p *variables) Writes(v *types.Var) []Write {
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

// AssignedTo returns the variable or field that a result of e is put in, or nil.
func (p *variables) AssignedTo(e ast.Expr, result int) *types.Var {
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
func (p *variables) Reads(v *types.Var) []ast.Expr {
	return slices.DeleteFunc(p.Refs(v), func(ref ast.Expr) bool { return p.Access(ref) == Set })
}

// IsPrivate reports whether all code that can name an object is in the program.
func (p *variables) IsPrivate(object types.Object) bool {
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
func (p *variables) Value(v *types.Var) ast.Expr {
	writes := p.Writes(v)
	if len(writes) != 1 || writes[0].At != ast.Expr(p.Name(v)) || writes[0].Result > 0 ||
		!p.IsPrivate(v) || p.isInDoubt(p.Name(v)) {
		return nil
	}
	return writes[0].Value
}

// Resolve follows e back through the variables that have a Value.
func (p *variables) Resolve(e ast.Expr) ast.Expr {
	for e = ast.Unparen(e); p.Var(e) != nil && p.Value(p.Var(e)) != nil; {
		e = p.Value(p.Var(e))
	}
	return e
}

// IsCaptured reports whether a function literal refers to a local variable from outside it.
func (p *variables) IsCaptured(v *types.Var) bool {
	return slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool { return !DeclaredIn(v, p.Func(ref)) })
}

// IsUnaliased reports whether v is a local variable that no call and no pointer can
// change. Seen from a closure, the function that declares v is such a call: it may
// run while the closure waits. So a captured variable must never change at all.
func (p *variables) IsUnaliased(v *types.Var) bool {
	if !IsLocal(v) || p.IsAddressed(v) {
		return false
	}
	return !p.IsCaptured(v) || !slices.ContainsFunc(p.Writes(v), func(w Write) bool {
		isSharedByPasses := Is[*ast.RangeStmt](p.Parent(w.At)) && !p.Allows(w.At, "go1.22")
		return w.At != ast.Expr(p.Name(v)) || isSharedByPasses
	})
}

// IsAddressed reports whether any code takes the address of v or of a part of it.
func (p *variables) IsAddressed(v *types.Var) bool {
	return slices.ContainsFunc(p.Writes(v), func(w Write) bool { return w.Access == Address })
}

// WrittenIn reports whether n has a write of v.
func (p *variables) WrittenIn(v *types.Var, n ast.Node) bool {
	return DeclaredIn(v, n) || slices.ContainsFunc(p.Writes(v), func(w Write) bool { return Within(w.At, n) })
}

// SeemsInvariant reports whether a loop writes none of the variables in e. It
// does not look for writes through pointers or in calls.
func (p *variables) SeemsInvariant(e ast.Expr, loop ast.Node) bool {
	return !Has(e, func(name *ast.Ident) bool { return p.Var(name) != nil && p.WrittenIn(p.Var(name), loop) })
}

// FitsByte reports whether an integer is surely from 0 to 255.
func (p *variables) FitsByte(e ast.Expr) bool {
	if value, ok := p.PortableInt(e); ok {
		return 0 <= value && value <= math.MaxUint8
	}
	if IsKind(p.TypeOf(e), types.Byte) {
		return true
	}
	if !IsBasic(p.TypeOf(e), types.IsInteger) || IsKind(p.TypeOf(e), types.Int8) || IsTypeParam(p.TypeOf(e)) {
		return false
	}
	if v := p.Local(e); v != nil {
		return p.Value(v) != nil && p.FitsByte(p.Value(v))
	}
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok {
		divisor, isFixed := p.PortableInt(binary.Y)
		isMasked := binary.Op == token.AND && (p.FitsByte(binary.X) || p.FitsByte(binary.Y))
		isRemainder := binary.Op == token.REM && IsBasic(p.TypeOf(e), types.IsUnsigned) && isFixed
		return isMasked || isRemainder && 0 < divisor && divisor <= math.MaxUint8+1
	}
	return p.Converted(e) != nil && p.FitsByte(p.Converted(e))
}

// Variable returns the variable whose own memory a place is in, as for v, v.field
// and v[i] of an array. It is nil if the way there has a pointer.
func (p *variables) Variable(place ast.Expr) *types.Var {
	switch e := ast.Unparen(place).(type) {
	case *ast.Ident:
		return p.Var(e)
	case *ast.SelectorExpr:
		if selection := p.Selections[e]; selection == nil {
			return p.Var(e)
		} else if !selection.Indirect() {
			return p.Variable(e.X)
		}
	case *ast.IndexExpr:
		if Is[*types.Array](Core(p.TypeOf(e.X))) {
			return p.Variable(e.X)
		}
	}
	return nil
}

// Definition returns what declares v and nothing else, or nil: a statement, or a line of a "var (...)" group.
func (p *variables) Definition(v *types.Var) ast.Node {
	if v == nil || p.Name(v) == nil || v.Kind() != types.LocalVar {
		return nil
	}
	switch parent := p.Parent(p.Name(v)).(type) {
	case *ast.AssignStmt:
		if _, index := p.Siblings(parent); len(parent.Lhs) == 1 && index >= 0 {
			return parent
		}
	case *ast.ValueSpec:
		if _, index := p.Siblings(p.Stmt(parent)); len(parent.Names) > 1 || index < 0 {
			return nil
		}
		if len(p.Parent(parent).(*ast.GenDecl).Specs) > 1 {
			return parent
		}
		return p.Stmt(parent)
	}
	return nil
}

// SharingOf returns a reference in scope through which other code could get at the elements of a slice, or nil.
func (p *variables) SharingOf(v *types.Var, scope ast.Node) ast.Expr {
	for _, ref := range p.Refs(v) {
		call, position := p.Argument(ref)
		index, isIndex := p.Parent(ref).(*ast.IndexExpr)
		switch assign, isAssign := p.Parent(ref).(*ast.AssignStmt); {
		case !Within(ref, scope):
		case !DeclaredIn(v, p.Func(ref)):
			return ref
		case p.IsBuiltin(call, "len"), isIndex && p.Access(index) != Address:
		case p.IsBuiltin(call, "append") && position == 0 && p.Var(p.Destination(call, 0)) == v:
		case isAssign && len(assign.Lhs) == 1 && p.IsBuiltin(assign.Rhs[0], "append") &&
			p.Var(AsCall(assign.Rhs[0]).Args[0]) == v:
		default:
			return ref
		}
	}
	return nil
}
