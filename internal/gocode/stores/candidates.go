package stores

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Candidates returns the containers that may hold what some lines allocate, the likeliest first. Those are the
// ones to which its value flows or, if it is lost from sight, those that are given a value of its type.
func (x *Index) Candidates(file string, first, last int) []*Variable {
	const most = 3
	f := &flow{Index: x, file: file, first: first, last: last,
		carriers: map[types.Object]bool{}, made: map[*types.TypeName]bool{}}
	for range 6 { // steps from one function to the next
		if before := len(f.carriers); f.spread() == before {
			break
		}
	}
	for c := range x.syntax.Preorder((*ast.CompositeLit)(nil), (*ast.CallExpr)(nil)) {
		e := c.Node().(ast.Expr)
		if call, isCall := e.(*ast.CallExpr); isCall && x.builtin(call) == "new" {
			e = call.Args[0]
		} else if isCall {
			continue
		}
		named, ok := types.Unalias(x.info.TypeOf(e)).(*types.Named)
		if ok && x.overlaps(e.Pos(), e.End(), file, first, last) {
			f.made[named.Obj()] = true
		}
	}
	var byFlow, byType []*Variable
	for _, v := range x.containers() {
		if slices.ContainsFunc(v.values, func(c inspector.Cursor) bool { return f.carries(c.Node().(ast.Expr)) }) {
			byFlow = append(byFlow, v)
		} else if slices.ContainsFunc(v.values, func(c inspector.Cursor) bool {
			return f.contains(x.info.TypeOf(c.Node().(ast.Expr)), 4)
		}) {
			byType = append(byType, v)
		}
	}
	// A list of parts may be all that the flow has found, so one that only grows comes first in any case.
	list := slices.Concat(byFlow, byType)
	rank := func(v *Variable) int {
		if v.OnlyGrows {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(list, func(a, b *Variable) int { return cmp.Compare(rank(a), rank(b)) })
	return list[:min(most, len(list))]
}

// containers lists the package variables, and then the fields, that can have any number of values.
func (x *Index) containers() []*Variable {
	var variables, fields []*Variable
	for _, p := range x.packages {
		if p.Types == nil {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			switch object := p.Types.Scope().Lookup(name).(type) {
			case *types.Var:
				if isContainer(object.Type()) {
					variables = append(variables, x.describe(object, ""))
				}
			case *types.TypeName:
				s, ok := object.Type().Underlying().(*types.Struct)
				for i := 0; ok && !object.IsAlias() && i < s.NumFields(); i++ {
					if isContainer(s.Field(i).Type()) {
						fields = append(fields, x.describe(s.Field(i), name))
					}
				}
			}
		}
	}
	return append(variables, fields...)
}

func isContainer(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Map, *types.Chan:
		return true
	case *types.Slice:
		return canPoint(u.Elem())
	case *types.Array:
		return canPoint(u.Elem())
	case *types.Pointer:
		t = u.Elem()
	}
	return t.String() == "sync.Map" || t.String() == "container/list.List"
}

func canPoint(t types.Type) bool {
	basic, isBasic := underlying(t).(*types.Basic)
	return t != nil && t.String() != "error" && (!isBasic || basic.Info()&types.IsString != 0)
}

// A flow follows the value of a line through assignments, results and arguments, in any order.
type flow struct {
	*Index
	file        string
	first, last int
	carriers    map[types.Object]bool    // variables that may have it, and functions that may return it
	made        map[*types.TypeName]bool // the types that the lines make
}

// spread takes one step, and returns the number of carriers.
func (f *flow) spread() int {
	moves := []ast.Node{(*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.ReturnStmt)(nil), (*ast.CallExpr)(nil)}
	for c := range f.syntax.Preorder(moves...) {
		switch node := c.Node().(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				if f.carries(node.Rhs[min(i, len(node.Rhs)-1)]) {
					f.add(f.info.ObjectOf(base(target)))
				}
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				if f.carries(value) {
					f.add(f.info.Defs[node.Names[i]])
				}
			}
		case *ast.ReturnStmt:
			for function := range c.Enclosing((*ast.FuncDecl)(nil)) {
				if slices.ContainsFunc(node.Results, f.carries) {
					f.carriers[f.info.Defs[function.Node().(*ast.FuncDecl).Name]] = true
				}
			}
		case *ast.CallExpr:
			if callee := typeutil.StaticCallee(f.info, node); callee != nil && callee.Signature().Params().Len() > 0 {
				parameters := callee.Origin().Signature().Params()
				for i, argument := range node.Args {
					if f.carries(argument) {
						f.add(parameters.At(min(i, parameters.Len()-1)))
					}
				}
			}
		}
	}
	return len(f.carriers)
}

// add takes only local variables. A value has arrived once it is in a receiver or a package variable.
func (f *flow) add(object types.Object) {
	if v, ok := object.(*types.Var); ok && v.Kind() != types.PackageVar && v.Kind() != types.RecvVar {
		f.carriers[v] = true
	}
}

// base returns the variable that an assignment changes a part of, or nil.
func base(target ast.Expr) *ast.Ident {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return base(e.X)
	case *ast.IndexExpr:
		return base(e.X)
	case *ast.StarExpr:
		return base(e.X)
	}
	return nil
}

// carries reports whether the value of e may lead to what the line has allocated.
func (f *flow) carries(e ast.Expr) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		part, isExpr := node.(ast.Expr)
		if t := f.info.TypeOf(part); !isExpr || t != nil && !canPoint(t) {
			return false
		}
		found = found || f.overlaps(part.Pos(), part.Pos(), f.file, f.first, f.last)
		if name, ok := node.(*ast.Ident); ok && f.info.Uses[name] != nil {
			found = found || f.carriers[f.info.Uses[name]]
		}
		return true
	})
	return found
}

// contains reports whether a value of type t has one that the line makes within some steps.
func (f *flow) contains(t types.Type, steps int) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && f.made[named.Obj()] {
		return true
	}
	switch u := underlying(t).(type) {
	case interface{ Elem() types.Type }:
		return steps > 0 && f.contains(u.Elem(), steps-1)
	case *types.Struct:
		for field := range u.Fields() {
			if steps > 0 && f.contains(field.Type(), steps-1) {
				return true
			}
		}
	}
	return false
}
