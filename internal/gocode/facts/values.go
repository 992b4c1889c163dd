package facts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// values knows the type of each expression, and its value if it is a constant.
type values struct {
	names
	sizes types.Sizes
}

// IsString reports whether e is a string.
func (p *values) IsString(e ast.Expr) bool { return IsBasic(p.TypeOf(e), types.IsString) }

// Map returns the type of e if it is a map, or nil.
func (p *values) Map(e ast.Expr) *types.Map {
	m, _ := Core(p.TypeOf(e)).(*types.Map)
	return m
}

// Slice returns the type of e if it is a slice, or nil.
func (p *values) Slice(e ast.Expr) *types.Slice {
	s, _ := Core(p.TypeOf(e)).(*types.Slice)
	return s
}

// Size returns the bytes of a value of type t, or 0 if that depends on a type parameter.
func (p *values) Size(t types.Type) int64 {
	if t == nil || Is[*types.Tuple](t) || IsBasic(t, types.IsUntyped) ||
		IsKind(t, types.Invalid) || Holds(t, IsTypeParam) {
		return 0
	}
	return p.sizes.Sizeof(t)
}

// Field returns the field that an element of a struct literal sets, or nil.
func (p *values) Field(literal *ast.CompositeLit, element ast.Expr) *types.Var {
	fields, ok := Core(Deref(p.TypeOf(literal))).(*types.Struct)
	if !ok {
		return nil
	}
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return p.Var(pair.Key)
	}
	return p.Declared(fields.Field(indexOf(literal.Elts, element)))
}

// Wanted returns the type of the place that e is assigned, passed, sent or returned to, or nil.
func (p *values) Wanted(e ast.Expr) types.Type {
	switch parent := p.Parent(e).(type) {
	case *ast.AssignStmt:
		if i := indexOf(parent.Rhs, e); i >= 0 && len(parent.Lhs) == len(parent.Rhs) {
			return p.TypeOf(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		if i := indexOf(parent.Values, e); i >= 0 && len(parent.Names) == len(parent.Values) {
			return p.TypeOf(parent.Names[i])
		}
	case *ast.ReturnStmt:
		if results := p.Signature(p.Func(e)).Results(); results.Len() == len(parent.Results) {
			return results.At(indexOf(parent.Results, e)).Type()
		}
	case *ast.SendStmt:
		if ast.Unparen(parent.Value) == e {
			return Element(p.TypeOf(parent.Chan))
		}
	case *ast.CallExpr:
		return p.wantedByCall(parent, indexOf(parent.Args, e))
	case *ast.CompositeLit:
		if indexOf(parent.Elts, e) >= 0 {
			return p.wantedByLiteral(parent, e)
		}
	case *ast.KeyValueExpr:
		if ast.Unparen(parent.Value) == e {
			return p.wantedByLiteral(p.Parent(parent).(*ast.CompositeLit), parent)
		}
	}
	return nil
}

func (p *values) wantedByLiteral(literal *ast.CompositeLit, element ast.Expr) types.Type {
	if field := p.Field(literal, element); field != nil {
		return field.Type()
	}
	return Element(p.TypeOf(literal))
}

func (p *values) wantedByCall(call *ast.CallExpr, index int) types.Type {
	signature, isFunction := Core(p.TypeOf(call.Fun)).(*types.Signature)
	switch {
	case index < 0:
		return nil
	case p.Converted(call) != nil:
		return p.TypeOf(call)
	case !isFunction || signature.Params().Len() == 0:
		return nil
	}
	last := signature.Params().Len() - 1
	if signature.Variadic() && index >= last && !call.Ellipsis.IsValid() {
		return Element(signature.Params().At(last).Type())
	}
	return signature.Params().At(min(index, last)).Type()
}

// IsConstant reports whether e is a constant.
func (p *values) IsConstant(e ast.Expr) bool { return p.Types[e].Value != nil }

// Int returns the value of an integer constant.
func (p *values) Int(e ast.Expr) (int64, bool) {
	if value := p.Types[e].Value; value != nil && constant.ToInt(value).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}

// String returns the value of a string constant.
func (p *values) String(e ast.Expr) (string, bool) {
	if value := p.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// IsPortable reports whether e is a constant with the same value in every build: it is made of
// literals, and of constants from files that are always built.
func (p *values) IsPortable(e ast.Expr) bool {
	complement := func(unary *ast.UnaryExpr) bool { return unary.Op == token.XOR } // its value depends on the width of its type
	return p.IsConstant(e) && !Has(e, complement) && !Has(e, func(name *ast.Ident) bool {
		switch named := p.Object(name).(type) {
		case *types.Builtin:
			return name.Name != "len"
		case *types.Var: // an array, for its length
			return true
		case *types.Const:
			return named.Pkg() != nil && !p.isPortableName(named, p.File(e))
		}
		return false
	})
}

func (p *values) isPortableName(constant *types.Const, usedIn *File) bool {
	name := p.Name(constant)
	if name == nil || p.File(name) != usedIn && !p.File(name).IsAlwaysBuilt() {
		return false
	}
	spec := p.Parent(name).(*ast.ValueSpec)
	specs := p.Parent(spec).(*ast.GenDecl).Specs
	for i := slices.Index(specs, ast.Spec(spec)); ; i-- { // without a value, it repeats the last one
		if values := specs[i].(*ast.ValueSpec).Values; values != nil {
			return p.IsPortable(values[slices.Index(spec.Names, name)])
		}
	}
}

// PortableInt is Int for a constant that IsPortable.
func (p *values) PortableInt(e ast.Expr) (int64, bool) {
	value, ok := p.Int(e)
	return value, ok && p.IsPortable(e)
}

// IsErrorTest reports whether a condition is "err != nil".
func (p *values) IsErrorTest(condition ast.Expr, err *types.Var) bool {
	test, ok := p.ComparedVar(condition, err)
	return ok && test.Op == token.NEQ && p.Types[test.Y].IsNil()
}
