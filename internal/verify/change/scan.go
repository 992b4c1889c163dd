package change

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// scan fills in what a declaration uses.
func (g *graph) scan(d *decl) {
	info := d.pkg.TypesInfo
	if f, ok := d.node.(*ast.FuncDecl); ok && f.Body == nil {
		d.hazard = "code that is not Go"
	}
	ast.PreorderStack(d.node, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			g.scanName(d, n, stack)
		case *ast.CallExpr:
			scanCall(d, n, stack)
		case *ast.ImportSpec:
			d.registers = true
		case *ast.StructType: // one with no name may put together an interface that none of its parts has
			if !is[*types.TypeName](d.object) {
				for selection := range types.NewMethodSet(types.NewPointer(info.TypeOf(n))).Methods() {
					d.dispatch = append(d.dispatch, selection.Obj().Name())
				}
			}
		}
		isAssertion := is[*ast.TypeAssertExpr](n) || is[*ast.CaseClause](n)
		for _, t := range exposedTypes(info, n, stack) {
			if isAssertion && t != nil && len(methodNames(t.Underlying())) > 0 {
				d.asserts = append(d.asserts, methodNames(t.Underlying()))
			}
			for _, k := range namesIn(t) {
				d.exposes = append(d.exposes, use{k, n.Pos()})
			}
		}
		return true
	})
	if strings.HasPrefix(d.name, "_Cfunc_") {
		d.hazard = "cgo"
	}
	if is[*types.TypeName](d.object) { // what shows a value also shows its fields
		d.exposes = d.uses
	}
	slices.Sort(d.dispatch)
	d.dispatch = slices.Compact(d.dispatch)
}

func (g *graph) scanName(d *decl, name *ast.Ident, stack []ast.Node) {
	info := d.pkg.TypesInfo
	object := info.Uses[name]
	if object == nil {
		return
	}
	if f, ok := object.(*types.Func); ok && isAbstract(f) {
		d.dispatch = append(d.dispatch, f.Name())
	}
	k, isDeclared := keyOf(object)
	if isDeclared {
		d.uses = append(d.uses, use{k, name.Pos()})
	}
	if isDeclared && is[*types.Var](object) && g.mayStore(info, name, stack) {
		d.writes = append(d.writes, k)
	}
	g.scanForHazard(d, object)
}

func isAbstract(f *types.Func) bool {
	return f.Signature().Recv() != nil && types.IsInterface(f.Signature().Recv().Type())
}

func scanCall(d *decl, call *ast.CallExpr, stack []ast.Node) {
	info := d.pkg.TypesInfo
	object := typeutil.Callee(info, call)
	if !is[*types.Func](object) && info.Types[call.Fun].IsValue() {
		d.dispatch = append(d.dispatch, spell(info.TypeOf(call.Fun).Underlying()))
	}
	callee, ok := keyOf(object)
	if !ok {
		return
	}
	d.calls = append(d.calls, callee)
	const onlyOnArguments = "bytes maps slices sort strings sync"
	isForeign := callee.pkg != d.key.pkg && !slices.Contains(strings.Fields(onlyOnArguments), callee.pkg)
	if isForeign && is[*ast.ExprStmt](stack[len(stack)-1]) {
		d.registers = true
	}
}

// mayStore reports whether a mention of a variable may put something into it: it is
// assigned to, its address is taken, or it goes to a call along with something that holds code.
func (g *graph) mayStore(info *types.Info, inner ast.Node, stack []ast.Node) bool {
	for _, outer := range slices.Backward(stack) {
		switch outer := outer.(type) {
		case *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.StarExpr, *ast.ParenExpr:
			inner = outer
			continue
		case *ast.UnaryExpr:
			return outer.Op == token.AND
		case *ast.AssignStmt:
			return inner.Pos() < outer.TokPos
		case *ast.CallExpr:
			callee, _ := typeutil.Callee(info, outer).(*types.Func)
			k, _ := keyOf(typeutil.Callee(info, outer))
			isContainer := k.pkg == "sync/atomic" || k.pkg == "container/list" || strings.HasPrefix(k.name, "Map.")
			mayKeep := isContainer || !g.standard[k.pkg]
			return callee != nil && mayKeep && holdsCode(callee.Signature().Params())
		}
		break
	}
	return false
}

// exposedTypes returns the types that a node treats as wholes: it builds one, compares
// two, or lets one go behind an interface, where reflection and any method can get at it.
func exposedTypes(info *types.Info, node ast.Node, stack []ast.Node) (exposed []types.Type) {
	flow := func(to types.Type, value ast.Expr) {
		if to != nil && types.IsInterface(to) {
			exposed = append(exposed, info.TypeOf(value))
		}
	}
	switch n := node.(type) {
	case *ast.Ident:
		return slices.Collect(info.Instances[n].TypeArgs.Types())
	case *ast.BinaryExpr:
		if t := info.TypeOf(n.X); t != nil && is[*types.Struct](t.Underlying()) {
			return []types.Type{t}
		}
	case *ast.TypeAssertExpr:
		return []types.Type{info.TypeOf(n.Type)}
	case *ast.CaseClause:
		for _, e := range n.List {
			if info.Types[e].IsType() {
				exposed = append(exposed, info.TypeOf(e))
			}
		}
	case *ast.CompositeLit:
		for _, element := range n.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			exposed = append(exposed, info.TypeOf(n), info.TypeOf(element))
		}
	case *ast.SendStmt:
		return []types.Type{info.TypeOf(n.Value)}
	case *ast.ValueSpec:
		for _, value := range n.Values {
			flow(info.TypeOf(n.Type), value)
		}
	case *ast.AssignStmt:
		for i, left := range n.Lhs {
			flow(info.TypeOf(left), n.Rhs[min(i, len(n.Rhs)-1)])
		}
	case *ast.ReturnStmt:
		results := enclosing(info, stack).Results()
		for i := 0; i < results.Len() && len(n.Results) > 0; i++ {
			flow(results.At(i).Type(), n.Results[min(i, len(n.Results)-1)])
		}
	case *ast.CallExpr:
		for i, argument := range n.Args {
			flow(parameterType(info.TypeOf(n.Fun), i), argument)
		}
	}
	return exposed
}

// enclosing returns the signature of the innermost function.
func enclosing(info *types.Info, stack []ast.Node) *types.Signature {
	for _, node := range slices.Backward(stack) {
		if literal, ok := node.(*ast.FuncLit); ok {
			return info.TypeOf(literal).(*types.Signature)
		}
	}
	return info.Defs[stack[0].(*ast.FuncDecl).Name].Type().(*types.Signature)
}

// parameterType returns the type that an argument of a call or a conversion takes on, or nil.
func parameterType(callee types.Type, i int) types.Type {
	if callee == nil {
		return nil
	}
	signature, ok := callee.Underlying().(*types.Signature)
	if !ok || signature.Params().Len() == 0 {
		return callee
	}
	last := signature.Params().Len() - 1
	t := signature.Params().At(min(i, last)).Type()
	if slice, ok := t.(*types.Slice); ok && signature.Variadic() && i >= last {
		return slice.Elem()
	}
	return t
}

// parts returns the types of which t is made. A named type is made only of its type arguments.
func parts(t types.Type) (list []types.Type) {
	switch t := t.(type) {
	case *types.Alias:
		return []types.Type{types.Unalias(t)}
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Struct:
		for field := range t.Fields() {
			list = append(list, field.Type())
		}
	case *types.Tuple:
		for v := range t.Variables() {
			list = append(list, v.Type())
		}
	}
	return list
}

// namesIn returns the declared types that it takes to spell t.
func namesIn(t types.Type) (names []key) {
	if named, ok := t.(*types.Named); ok {
		if k, ok := keyOf(named.Obj()); ok {
			names = append(names, k)
		}
	}
	for _, part := range parts(t) {
		names = append(names, namesIn(part)...)
	}
	return names
}

// inside is parts, but also looks into a named type.
func inside(t types.Type) []types.Type {
	if named, ok := t.(*types.Named); ok {
		return append(parts(t), named.Origin().Underlying())
	} else if is[*types.TypeParam](t) {
		return []types.Type{t.Underlying()}
	}
	return parts(t)
}

// holdsCode reports whether a value of t may have a function in it, or an interface
// that may lead to one. An error does not count, nor does a description of a type.
func holdsCode(t types.Type) bool {
	contents := closure([]types.Type{t}, func(t types.Type) []types.Type {
		if is[*types.Named](t) && (t.String() == "error" || t.String() == "reflect.Type") {
			return nil
		}
		return inside(t)
	})
	return slices.ContainsFunc(contents, func(t types.Type) bool {
		return is[*types.Signature](t) || is[*types.Interface](t)
	})
}
