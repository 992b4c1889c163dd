package facts

import (
	"go/ast"
	"go/types"
	"slices"
)

// These functions serve the rewrites that change a struct's fields.

// hasTwin reports whether a conversion between struct types could move a field's value to another field.
func (p *Program) hasTwin(field *types.Var) bool {
	width := func(name *ast.Ident) int { return Enclosing[*ast.FieldList](p, name).NumFields() }
	own := p.Name(field)
	return own != nil && slices.ContainsFunc(p.fields[field.Name()], func(other *ast.Ident) bool {
		return other != own && p.File(other).Package == p.File(own).Package && width(other) == width(own)
	})
}

// StructOf returns the type that declares a field.
func (p *Program) StructOf(field *types.Var) types.Type {
	return p.TypeOf(Enclosing[*ast.StructType](p, p.Name(field)))
}

// HasFixedFields reports whether another field would break a literal without field names, or a conversion.
func (p *Program) HasFixedFields(t types.Type) bool {
	isIt := func(other types.Type) bool {
		return types.IdenticalIgnoreTags(Deref(other).Underlying(), t.Underlying())
	}
	for e := range p.Types {
		if from := p.Converted(e); from != nil && isIt(p.TypeOf(from)) && isIt(p.TypeOf(e)) {
			return true
		}
	}
	return slices.ContainsFunc(p.structs, func(literal *ast.CompositeLit) bool { return isIt(p.TypeOf(literal)) })
}

// NeedsAlignment reports whether a struct may have a 64-bit field for package atomic. On
// 32-bit systems that is aligned only by the struct's layout, and by its being allocated alone.
func (p *Program) NeedsAlignment(t types.Type) bool {
	return Holds(t, func(part types.Type) bool {
		fields, ok := part.Underlying().(*types.Struct)
		return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
			isWide := IsKind(field.Type(), types.Int64) || IsKind(field.Type(), types.Uint64)
			return isWide && p.IsAddressed(p.Declared(field))
		})
	})
}

// MayBeCopied reports whether a struct may be anywhere but in the one place where it was made.
// It takes for granted that other packages copy only the types that they can name.
func (p *Program) MayBeCopied(t types.Type) bool {
	for name, object := range p.Defs {
		if object == nil || !holdsStruct(object.Type(), t) {
			continue
		}
		isPublic := Is[*types.TypeName](object) && !p.IsPrivate(object)
		if isPublic || Is[*ast.ForStmt](p.Parent(p.Stmt(name))) { // each pass has a copy
			return true
		}
	}
	return p.IsCopied(t)
}

// IsCopied reports whether the program's own code may copy a struct.
func (p *Program) IsCopied(t types.Type) bool {
	for _, object := range p.Defs {
		v, ok := object.(*types.Var)
		isPassed := ok && (v.Kind() == types.RecvVar || v.Kind() == types.ParamVar || v.Kind() == types.ResultVar)
		if isPassed && holdsStruct(v.Type(), t) {
			return true
		}
	}
	for e, known := range p.Types {
		if known.IsValue() && !Is[*ast.ParenExpr](e) && p.copies(e, t) {
			return true
		}
	}
	return false
}

func holdsStruct(outer, t types.Type) bool {
	return Holds(outer, func(part types.Type) bool { return types.Identical(part.Underlying(), t.Underlying()) })
}

func (p *Program) copies(e ast.Expr, of types.Type) bool {
	t := p.TypeOf(e)
	if element := Element(t); element != nil && holdsStruct(element, of) { // a collection, which may move
		return true
	}
	if call, _ := p.Argument(e); p.Callee(call) != nil && p.Callee(call).Signature().TypeParams().Len() > 0 {
		return holdsStruct(Deref(t), of)
	}
	switch e.(type) {
	case *ast.CompositeLit:
		return holdsStruct(t, of) && IsInterface(p.Wanted(e))
	case *ast.CallExpr, *ast.TypeAssertExpr:
		return holdsStruct(t, of)
	}
	return holdsStruct(t, of) && !Is[*ast.SelectorExpr](p.Parent(e)) && p.Access(e) == Read
}

// Reflected returns a value that goes into an empty interface and leads to a struct, or nil.
// Code such as fmt.Print, json.Marshal and reflect.DeepEqual may then look at the struct's fields.
func (p *Program) Reflected(t types.Type) ast.Expr {
	seen := map[types.Type]bool{} // until one is found, none of these leads to it
	var leads func(types.Type) bool
	leads = func(from types.Type) bool {
		if from == nil || seen[from] {
			return false
		}
		seen[from] = true
		switch from := from.Underlying().(type) {
		case *types.Struct:
			return types.Identical(from, t.Underlying()) ||
				slices.ContainsFunc(slices.Collect(from.Fields()), func(f *types.Var) bool { return leads(f.Type()) })
		case *types.Map:
			return leads(from.Key()) || leads(from.Elem())
		case interface{ Elem() types.Type }:
			return leads(from.Elem())
		}
		return false
	}
	for _, file := range p.Files {
		for e := range All[ast.Expr](file.Syntax) {
			wanted := p.Wanted(e)
			if IsInterface(wanted) && wanted.Underlying().(*types.Interface).Empty() && leads(p.TypeOf(e)) {
				return e
			}
		}
	}
	return nil
}
