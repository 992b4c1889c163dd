package facts

import (
	"go/ast"
	"go/types"
	"slices"
)

// A Web is all the code that must change together if a map is to get another type. Unlike a Trail it is
// followed both ways, so it also has the other maps that meet this one in a variable, a field or a collection.
type Web struct {
	// Made are the makes and literals of the maps, and Spellings the other places that write their type.
	Made      []ast.Expr
	Spellings []*ast.MapType
	// Uses are the expressions that are one of the maps, and do not just hand it on.
	Uses    []ast.Expr
	Holders []*types.Var // of the maps, or of collections of them
	// IsAliased says that a map may be in two places at once, in one that has no address, or set to nil.
	IsAliased bool
	// Exits are where a map comes from or goes to code that cannot be followed. Without any, the web is complete.
	Exits []ast.Node
}

type weaver struct {
	*Program
	web  Web
	of   types.Type
	seen map[any]bool
}

// Web follows the map that an expression makes.
func (p *Program) Web(made ast.Expr) Web {
	w := weaver{Program: p, of: p.TypeOf(made), seen: map[any]bool{}}
	w.add(made)
	return w.web
}

func (w *weaver) isNew(part any) bool {
	seen := w.seen[part]
	w.seen[part] = true
	return !seen
}

func (w *weaver) exitUnless(holds bool, n ast.Node) bool {
	if !holds {
		w.web.Exits = append(w.web.Exits, n)
	}
	return holds
}

// fits reports whether t is the map's type, or a collection of that without a name of its own.
func (w *weaver) fits(t types.Type) bool {
	if t == nil || types.Identical(t, w.of) {
		return t != nil
	}
	switch t := t.(type) {
	case *types.Slice:
		return w.fits(t.Elem())
	case *types.Array, *types.Map:
		w.web.IsAliased = true
		return w.fits(Element(t))
	}
	return false
}

// add takes in an expression that is a map of the web, or a collection of them.
func (w *weaver) add(e ast.Expr) {
	e = ast.Unparen(e)
	if IsBlank(e) || !w.isNew(e) {
		return
	}
	if w.Types[e].IsNil() {
		w.web.IsAliased = true
		return
	}
	if w.exitUnless(w.fits(w.TypeOf(e)) && !w.isInDoubt(e), e) {
		w.exitUnless(w.addSource(e), e)
		w.exitUnless(w.addSink(e), e)
	}
}

func (w *weaver) addSource(e ast.Expr) (followed bool) {
	if v := w.Var(e); v != nil {
		w.addVar(v, e)
		return true
	}
	switch e := e.(type) {
	case *ast.IndexExpr:
		w.add(e.X)
	case *ast.SliceExpr:
		w.add(e.X)
	case *ast.CompositeLit:
		if !w.addMade(e, e.Type) {
			for _, element := range e.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					element = pair.Value
				}
				w.add(element)
			}
		}
		return e.Type != nil
	case *ast.CallExpr:
		switch name, args := w.Builtin(e); {
		case name == "make":
			w.addMade(e, args[0])
		case name == "append":
			w.addAll(args)
		case w.Target(e) != nil:
			w.addResult(w.Target(e), 0)
		default:
			return false
		}
	default:
		return false
	}
	return true
}

// addMade reports whether e makes a map of the web, and not a collection of them.
func (w *weaver) addMade(e, spelled ast.Expr) bool {
	if types.Identical(w.TypeOf(e), w.of) {
		w.web.Made = append(w.web.Made, e)
		return true
	}
	w.addSpelling(spelled)
	return false
}

// addAll is for append and copy, which put maps in a second place.
func (w *weaver) addAll(list []ast.Expr) {
	w.web.IsAliased = true
	for _, e := range list {
		w.add(e)
	}
}

func (w *weaver) addSink(e ast.Expr) (followed bool) {
	isMap := types.Identical(w.TypeOf(e), w.of)
	if w.Access(e) == Set {
		if loop, ok := w.Parent(e).(*ast.RangeStmt); ok {
			w.addAll([]ast.Expr{loop.X})
		}
		w.addValue(w.Assigned(e))
		return true
	}
	if w.handOn(e, 0) {
		w.web.IsAliased = w.web.IsAliased || isMap && !slices.Contains(w.web.Made, e)
		return true
	}
	if isMap {
		w.web.Uses = append(w.web.Uses, e)
		return true
	}
	switch parent := w.Parent(e).(type) {
	case *ast.IndexExpr, *ast.SliceExpr:
		w.add(parent.(ast.Expr))
	case *ast.RangeStmt:
		w.add(parent.Value)
	case *ast.BinaryExpr: // with nil, as no collection of maps can be compared
	case *ast.CallExpr:
		if w.IsBuiltin(parent, "copy") {
			w.addAll(parent.Args)
		}
		return w.IsBuiltin(parent, "len", "cap", "clear", "delete", "copy")
	default:
		return false
	}
	return true
}

// addValue takes in one result of an expression, which may be nil.
func (w *weaver) addValue(e ast.Expr, result int) {
	if e == nil {
		return
	}
	if !Is[*types.Tuple](w.TypeOf(e)) {
		w.add(e)
	} else if w.exitUnless(w.Target(e) != nil, e) {
		w.addResult(w.Target(e), result)
	}
}

// handOn takes in the place that a result of e goes to, and reports whether there is one.
func (w *weaver) handOn(e ast.Expr, result int) bool {
	call, position := w.Argument(e)
	switch parent := w.Parent(e); {
	case w.AssignedTo(e, result) != nil:
		w.addVar(w.AssignedTo(e, result), e)
	case w.Destination(e, result) != nil:
		w.add(w.Destination(e, result))
	case Is[*ast.ReturnStmt](parent):
		w.addResult(w.Func(e), indexOf(parent.(*ast.ReturnStmt).Results, e)+result)
	case Is[*ast.KeyValueExpr](parent), Is[*ast.CompositeLit](parent):
		w.add(Enclosing[*ast.CompositeLit](w, e))
	case w.IsBuiltin(call, "append"):
		w.add(call)
	case call != nil && w.Parameter(call, position) != nil:
		w.addVar(w.Parameter(call, position), e)
	default:
		return Is[*ast.ExprStmt](parent)
	}
	return true
}

func (w *weaver) addVar(v *types.Var, at ast.Expr) {
	if !w.isNew(v) {
		return
	}
	name := w.Name(v)
	if !w.exitUnless(name != nil && w.IsPrivate(v) && w.fits(v.Type()) && (!v.IsField() || !w.hasTwin(v)), at) {
		return
	}
	w.web.Holders = append(w.web.Holders, v)
	switch declared := w.Parent(name).(type) {
	case *ast.Field:
		w.addDeclared(declared.Names, declared.Type)
	case *ast.ValueSpec:
		w.addDeclared(declared.Names, declared.Type)
	}
	for _, write := range w.Writes(v) {
		w.add(write.At) // for a literal without field names, that is the value
	}
	for _, ref := range w.Refs(v) {
		w.add(ref)
	}
	if v.Kind() == types.ParamVar || v.Kind() == types.ResultVar {
		w.addSignature(v)
	}
}

// addDeclared takes in all the names that have one spelling of a type.
func (w *weaver) addDeclared(names []*ast.Ident, spelled ast.Expr) {
	if spelled == nil {
		return
	}
	w.addSpelling(spelled)
	for _, name := range names {
		w.addVar(w.Var(name), name)
	}
}

func (w *weaver) addSignature(v *types.Var) {
	name := w.Name(v)
	// The names in the type of a function value belong to no function.
	function := w.Parent(Enclosing[*ast.FuncType](w, name))
	if !w.exitUnless(Body(function) != nil && w.Func(name) == function, name) {
		return
	}
	if v.Kind() == types.ResultVar {
		w.addResult(function, slices.Index(slices.Collect(w.Signature(function).Results().Variables()), v))
		return
	}
	for _, call := range w.allCalls(function) {
		for i, arg := range call.Args {
			if w.exitUnless(!Is[*types.Tuple](w.TypeOf(arg)), arg) && w.Parameter(call, i) == v {
				w.add(arg)
			}
		}
	}
}

func (w *weaver) allCalls(function ast.Node) []*ast.CallExpr {
	calls, all := w.Callers(function)
	w.exitUnless(all, function)
	return calls
}

func (w *weaver) addResult(function ast.Node, index int) {
	if !w.isNew(step{at: function, result: index}) {
		return
	}
	w.web.IsAliased = true
	results := w.Signature(function).Results()
	for field := range All[*ast.Field](function) {
		if at := results.At(index).Pos(); field.Pos() <= at && at < field.End() {
			w.addDeclared(field.Names, field.Type)
			break
		}
	}
	for _, r := range w.Returns(function) {
		if len(r.Results) == results.Len() {
			w.add(r.Results[index])
		} else if len(r.Results) > 0 {
			w.addValue(r.Results[0], index)
		}
	}
	for _, call := range w.allCalls(function) {
		if results.Len() == 1 {
			w.add(call)
		} else {
			w.exitUnless(w.handOn(call, index), call)
		}
	}
}

func (w *weaver) addSpelling(spelled ast.Expr) {
	switch t := spelled.(type) {
	case nil:
	case *ast.ArrayType:
		w.addSpelling(t.Elt)
	case *ast.MapType:
		if !types.Identical(w.TypeOf(t), w.of) {
			w.addSpelling(t.Value)
		} else if w.isNew(t) {
			w.web.Spellings = append(w.web.Spellings, t)
		}
	default:
		w.exitUnless(false, spelled)
	}
}
