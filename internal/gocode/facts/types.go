package facts

import (
	"go/types"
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
		return slices.ContainsFunc(slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()),
			func(v *types.Var) bool { return IsGeneric(v.Type()) })
	}
	return IsTypeParam(t)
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

// IsInt reports whether t is int itself, or the type of a constant that would become one.
func IsInt(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Int]) }

// IsPlainString is IsInt for string.
func IsPlainString(t types.Type) bool {
	return types.Identical(types.Default(t), types.Typ[types.String])
}

// IsPlainBool is IsInt for bool.
func IsPlainBool(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Bool]) }
