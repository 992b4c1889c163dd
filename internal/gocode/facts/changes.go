package facts

import (
	"go/ast"
	"go/types"
	"slices"
)

// These functions serve the rewrites that evaluate something earlier, later or less often.
// They tell memory apart by its variable, its name and its type, and err towards a change.

// A place is some memory that code reads or writes.
type place struct {
	t     types.Type
	local *types.Var // if it is in one that nothing else refers to
	name  string     // of its variable or field
	in    *types.Map // if it is an entry
}

func (p *Program) placeOf(e ast.Expr) place {
	if _, args := p.Builtin(e); args != nil { // append, copy, clear or delete
		return p.elementsOf(args[0])
	}
	at := place{t: p.TypeOf(e)}
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		at.in = p.Map(index.X)
	}
	if v := p.Var(e); v != nil {
		at.name = v.Name()
	}
	if v := p.Variable(e); p.IsUnaliased(v) {
		at.local = v
	}
	return at
}

func (p *Program) elementsOf(collection ast.Expr) place {
	return place{t: Element(p.TypeOf(collection)), in: p.Map(collection)}
}

func (a place) mayOverlap(b place) bool {
	isAggregate := func(t types.Type) bool { return Is[*types.Struct](Core(t)) || Is[*types.Array](Core(t)) }
	holds := func(outer, inner types.Type) bool {
		return Holds(outer, func(t types.Type) bool { return types.IdenticalIgnoreTags(Core(t), Core(inner)) })
	}
	switch {
	case a.local != nil || b.local != nil:
		return a.local == b.local
	case a.t == nil || b.t == nil || IsGeneric(a.t) || IsGeneric(b.t):
		return true
	case a.in != nil || b.in != nil:
		return a.in != nil && b.in != nil && (IsGeneric(a.in) || IsGeneric(b.in) || types.Identical(a.in, b.in))
	case a.name != b.name && a.name != "" && b.name != "" && !isAggregate(a.t) && !isAggregate(b.t):
		return false
	}
	return holds(a.t, b.t) || holds(b.t, a.t)
}

func (p *Program) mayWrite(code Effects, read place) bool {
	return code.Opaque && read.local == nil || slices.ContainsFunc(code.Stores, func(store ast.Expr) bool {
		return !p.growsOwnSlice(store) && p.placeOf(store).mayOverlap(read)
	})
}

// growsOwnSlice reports whether e appends to a slice whose spare room nothing else can see.
func (p *Program) growsOwnSlice(e ast.Expr) bool {
	name, args := p.Builtin(e)
	if name != "append" || !p.IsFresh(p.Local(args[0])) {
		return false
	}
	return p.SharingOf(p.Local(args[0]), p.Until(p.Local(args[0]), e)) == nil
}

// Until returns the code that may have used a local variable by the time that n has run for the last time.
func (p *Program) Until(v *types.Var, n ast.Node) ast.Node {
	if HasGoto(p.Func(n)) || p.IsCaptured(v) {
		return p.TopLevel(n)
	}
	for loop := p.Loop(n); loop != nil && !DeclaredIn(v, Body(loop)); loop = p.Loop(loop) {
		n = loop
	}
	return Stretch(v.Pos(), n.End())
}

// IsFresh reports whether a local slice only ever gets memory that is new, or appends to itself.
func (p *Program) IsFresh(v *types.Var) bool {
	if v == nil || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar || p.Name(v) == nil {
		return false
	}
	return !slices.ContainsFunc(p.Writes(v), func(w Write) bool {
		if name, args := p.Builtin(w.Value); name == "append" {
			return p.Var(args[0]) != v
		}
		isZero := w.Value == nil && Is[*ast.ValueSpec](p.Parent(w.At)) || p.Types[w.Value].IsNil()
		return !isZero && !p.IsBuiltin(w.Value, "make") && !Is[*ast.CompositeLit](w.Value)
	})
}

// MayChange reports whether some code could change the value of e, which is pure.
// The variables that the code declares are for the caller to mind.
func (p *Program) MayChange(code Effects, e ast.Expr) bool {
	return Has(e, func(part ast.Expr) bool {
		switch part := part.(type) {
		case *ast.Ident:
			return p.Var(part) != nil && !p.Var(part).IsField() && p.mayWrite(code, p.placeOf(part))
		case *ast.SelectorExpr:
			return p.Var(part) != nil && (p.mayWrite(code, p.placeOf(part)) || p.mayRedirect(code, part))
		case *ast.IndexExpr, *ast.StarExpr:
			return p.Types[part].IsValue() && p.mayWrite(code, p.placeOf(part))
		case *ast.CallExpr:
			isShared := func(store ast.Expr) bool { return !p.growsOwnSlice(store) && p.placeOf(store).local == nil }
			return !p.readsOnlyItsArguments(part) && (code.Opaque || slices.ContainsFunc(code.Stores, isShared))
		}
		return false
	})
}

// mayRedirect reports whether some code could set an embedded pointer that a selector goes through.
func (p *Program) mayRedirect(code Effects, selector *ast.SelectorExpr) bool {
	selection := p.Selections[selector]
	if selection == nil {
		return false
	}
	t, path := selection.Recv(), selection.Index()
	for _, i := range path[:len(path)-1] {
		field := Core(Deref(t)).(*types.Struct).Field(i)
		t = field.Type()
		if Is[*types.Pointer](Core(t)) && p.mayWrite(code, place{t: t, name: field.Name()}) {
			return true
		}
	}
	return false
}

// readsOnlyItsArguments reports whether a pure call follows no pointer, and reads no package's variable.
func (p *Program) readsOnlyItsArguments(call *ast.CallExpr) bool {
	if name, args := p.Builtin(call); name == "len" || name == "cap" {
		return p.Slice(args[0]) != nil || p.IsString(args[0])
	}
	return p.Target(call) == nil && p.Receiver(call) == nil && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		return !Is[*types.Basic](Core(p.TypeOf(arg))) && !p.Types[arg].IsType()
	})
}

// MayChangeElements reports whether some code could write to an element of a slice, or to a part of one.
func (p *Program) MayChangeElements(code Effects, list ast.Expr) bool {
	return p.mayWrite(code, p.elementsOf(list))
}

// Before returns the effects of all that may run from the start of a statement until n is reached, in the same
// statement or a later one of its list. It leaves out the statement that n is a direct part of, and any goto.
func (p *Program) Before(from ast.Stmt, n ast.Node) Effects {
	var code []ast.Node
	for child := ast.Node(p.Stmt(n)); child != p.Parent(from); child = p.Parent(child) {
		if s, ok := child.(ast.Stmt); ok {
			list, index := p.Siblings(s)
			for _, earlier := range list[:max(index, 0)] {
				if earlier.Pos() >= from.Pos() {
					code = append(code, earlier)
				}
			}
		}
		switch s := child.(type) {
		case *ast.IfStmt:
			if !Within(n, s.Init) {
				code = append(code, s.Init)
			}
			if s.Cond.End() <= n.Pos() {
				code = append(code, s.Cond)
			}
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.FuncLit:
			code = append(code, s)
		case *ast.DeclStmt: // each line of a group is a statement of its own
			for _, spec := range s.Decl.(*ast.GenDecl).Specs {
				if spec.End() <= n.Pos() {
					code = append(code, spec)
				}
			}
		}
	}
	return p.Effects(code...)
}
