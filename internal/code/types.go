package code

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
)

// Deref returns T for *T, and any other type as it is.
func Deref(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// TypeName returns "bytes.Buffer" for that type, with the whole import path, or "".
func TypeName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case !ok:
		return ""
	case named.Obj().Pkg() == nil:
		return named.Obj().Name()
	}
	return named.Obj().Pkg().Path() + "." + named.Obj().Name()
}

// Core returns the underlying type, or that of a parameter such as "S ~[]E".
func Core(t types.Type) types.Type {
	if t == nil {
		return types.Typ[types.Invalid]
	}
	if constraint, ok := t.Underlying().(*types.Interface); ok && IsTypeParam(t) && constraint.NumEmbeddeds() == 1 {
		if union, ok := constraint.EmbeddedType(0).(*types.Union); ok && union.Len() == 1 {
			return union.Term(0).Type().Underlying()
		}
	}
	return t.Underlying()
}

// IsBasic reports whether t is a basic type of one of these kinds, or is defined as one.
func IsBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := Core(t).(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// IsKind reports whether t is that basic type, or is defined as it.
func IsKind(t types.Type, kind types.BasicKind) bool {
	basic, ok := Core(t).(*types.Basic)
	return ok && basic.Kind() == kind
}

// IsInterface reports whether a value of type t is held in an interface.
func IsInterface(t types.Type) bool {
	return t != nil && types.IsInterface(t) && !IsTypeParam(t)
}

// IsString reports whether e is a string.
func (p *Program) IsString(e ast.Expr) bool { return IsBasic(p.TypeOf(e), types.IsString) }

// Map returns the type of e if it is a map, or nil.
func (p *Program) Map(e ast.Expr) *types.Map {
	m, _ := Core(p.TypeOf(e)).(*types.Map)
	return m
}

// Slice returns the type of e if it is a slice, or nil.
func (p *Program) Slice(e ast.Expr) *types.Slice {
	s, _ := Core(p.TypeOf(e)).(*types.Slice)
	return s
}

// Element returns the type of what a slice, array, map or channel holds, or nil.
func Element(t types.Type) types.Type {
	if container, ok := Core(Deref(t)).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// Holds reports whether the memory of a t has a part, or is one, of an accepted type.
func Holds(t types.Type, accepted func(types.Type) bool) bool {
	switch core := t.Underlying().(type) {
	case *types.Array:
		return accepted(t) || Holds(core.Elem(), accepted)
	case *types.Struct:
		for field := range core.Fields() {
			if Holds(field.Type(), accepted) {
				return true
			}
		}
	}
	return accepted(t)
}

// IsTypeParam reports whether t is a type parameter.
func IsTypeParam(t types.Type) bool { return Is[*types.TypeParam](types.Unalias(t)) }

// IsGeneric reports whether a type has a type parameter anywhere in it.
func IsGeneric(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), IsGeneric)
	case *types.Map:
		return IsGeneric(t.Key()) || IsGeneric(t.Elem())
	case interface{ Elem() types.Type }:
		return IsGeneric(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return IsGeneric(field.Type()) })
	case *types.Signature:
		return slices.ContainsFunc(slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()), func(v *types.Var) bool { return IsGeneric(v.Type()) })
	}
	return IsTypeParam(t)
}

// Size returns the bytes of a value of type t, or 0 if that depends on a type parameter.
func (p *Program) Size(t types.Type) int64 {
	if t == nil || Is[*types.Tuple](t) || IsBasic(t, types.IsUntyped) || IsKind(t, types.Invalid) || Holds(t, IsTypeParam) {
		return 0
	}
	return p.sizes.Sizeof(t)
}

// HasMethod reports whether a value of type t has a method of one of these exported names.
func HasMethod(t types.Type, names ...string) bool {
	methods := types.NewMethodSet(t)
	for _, name := range names {
		if methods.Lookup(nil, name) != nil {
			return true
		}
	}
	return false
}

// Field returns the field that an element of a struct literal sets, or nil.
func (p *Program) Field(literal *ast.CompositeLit, element ast.Expr) *types.Var {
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
func (p *Program) Wanted(e ast.Expr) types.Type {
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

func (p *Program) wantedByLiteral(literal *ast.CompositeLit, element ast.Expr) types.Type {
	if field := p.Field(literal, element); field != nil {
		return field.Type()
	}
	return Element(p.TypeOf(literal))
}

func (p *Program) wantedByCall(call *ast.CallExpr, index int) types.Type {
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

// FitsByte reports whether an integer is surely from 0 to 255.
func (p *Program) FitsByte(e ast.Expr) bool {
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
		return binary.Op == token.AND && (p.FitsByte(binary.X) || p.FitsByte(binary.Y)) ||
			binary.Op == token.REM && IsBasic(p.TypeOf(e), types.IsUnsigned) && isFixed && 0 < divisor && divisor <= math.MaxUint8+1
	}
	return p.Converted(e) != nil && p.FitsByte(p.Converted(e))
}
