package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A Trail is everywhere that a value may go. It follows variables, fields,
// parameters, results and the elements of collections. A field stands for that
// field of every struct.
type Trail struct {
	// Uses are the expressions that may be the value and do not just hand it on.
	Uses    []ast.Expr
	Holders []*types.Var
	// Stores are where it is put in a field, in a collection or in a package's variable.
	Stores []ast.Expr
	// Exits are where it goes out of sight. Without any, Uses is complete.
	Exits []ast.Expr
	// Returns are the functions that may return it.
	Returns []ast.Node
}

// Join adds the trail of another way to the same value.
func (t *Trail) Join(other Trail) {
	t.Uses, t.Holders = append(t.Uses, other.Uses...), append(t.Holders, other.Holders...)
	t.Stores, t.Exits, t.Returns = append(t.Stores, other.Stores...), append(t.Exits, other.Exits...), append(t.Returns, other.Returns...)
}

// A tracer makes a Trail. An expression at depth 1 is a collection of the value.
type tracer struct {
	*Program
	trail  Trail
	inTest bool
	alias  func(use ast.Expr) ast.Expr
	seen   map[step]bool
}

type step struct {
	at            any // an expression or a variable
	result, depth int
}

// deepest bounds the nesting of collections, which is endless for a recursive type.
const deepest = 2

// Trace follows the first result of e. The slices that are cut from a slice or
// appended to it count as the same value. So does what alias, which may be nil,
// returns for a use.
func (p *Program) Trace(e ast.Expr, alias func(use ast.Expr) ast.Expr) Trail {
	t := tracer{Program: p, inTest: p.File(e).IsTest(), alias: alias, seen: map[step]bool{}}
	t.follow(ast.Unparen(e), 0, 0)
	return t.trail
}

// TraceVar follows whatever is in a variable of the program.
func (p *Program) TraceVar(v *types.Var, alias func(use ast.Expr) ast.Expr) Trail {
	if p.Name(v) == nil {
		return Trail{} // it has no name to be used by
	}
	t := tracer{Program: p, inTest: p.File(p.Name(v)).IsTest(), alias: alias, seen: map[step]bool{}}
	t.hold(p.Name(v), v, 0)
	return t.trail
}

func (t *tracer) isNew(s step) bool {
	seen := t.seen[s]
	t.seen[s] = true
	return !seen && s.depth <= deepest
}

func (t *tracer) exit(e ast.Expr) { t.trail.Exits = append(t.trail.Exits, e) }

func (t *tracer) follow(e ast.Expr, result, depth int) {
	if !t.isNew(step{e, result, depth}) {
		return
	}
	if t.isInDoubt(e) {
		t.exit(e)
	}
	if v := t.AssignedTo(e, result); v != nil {
		t.hold(e, v, depth)
		return
	}
	if target := t.Destination(e, result); target != nil {
		if index, ok := target.(*ast.IndexExpr); ok {
			t.collect(e, index.X, depth)
		} else if !IsBlank(target) {
			t.exit(e)
		}
		return
	}
	switch parent := t.Parent(e).(type) {
	case *ast.ExprStmt:
		return
	case *ast.ReturnStmt:
		t.returned(e, t.Func(e), indexOf(parent.Results, e)+result, depth)
		return
	case *ast.SendStmt:
		if ast.Unparen(parent.Value) == e {
			t.collect(e, parent.Chan, depth)
			return
		}
	case *ast.KeyValueExpr:
		t.collect(e, t.Parent(parent).(ast.Expr), depth)
		return
	case *ast.CompositeLit:
		t.collect(e, parent, depth)
		return
	case *ast.SliceExpr:
		if ast.Unparen(parent.X) == e {
			t.follow(parent, 0, depth)
			return
		}
	case *ast.CallExpr:
		if t.passed(e, parent, depth) {
			return
		}
	}
	if call := t.MethodCall(e); call != nil && t.Target(call) != nil && t.isPlainReceiver(call) {
		t.handTo(e, call, t.Signature(t.Target(call)).Recv(), depth)
	} else if depth > 0 {
		t.takeElement(e, depth-1)
	} else {
		t.use(e)
	}
}

func (t *tracer) use(e ast.Expr) {
	if t.alias != nil {
		if same := t.alias(e); same != nil {
			t.follow(same, 0, 0)
			return
		}
	}
	t.trail.Uses = append(t.trail.Uses, e)
	if Is[*types.Tuple](t.TypeOf(e)) {
		t.exit(e)
	}
}

// isPlainReceiver reports whether a method gets its receiver as it is: no field
// of it, and not its address.
func (t *tracer) isPlainReceiver(call *ast.CallExpr) bool {
	return len(t.Selections[ast.Unparen(call.Fun).(*ast.SelectorExpr)].Index()) == 1 && t.Access(t.Receiver(call)) == Read
}

func (t *tracer) hold(from ast.Expr, v *types.Var, depth int) {
	if !IsLocal(v) {
		t.trail.Stores = append(t.trail.Stores, from)
	}
	isOpenField := v.IsField() && (v.Exported() || v.Embedded() || t.hasTwin(v))
	isPublic := v.Name() != "" && !t.IsPrivate(v)
	if IsInterface(v.Type()) || isOpenField || isPublic {
		t.exit(from)
	}
	if !t.isNew(step{v, 0, depth}) {
		return
	}
	if depth == 0 {
		t.trail.Holders = append(t.trail.Holders, v)
	}
	for _, read := range t.Reads(v) {
		t.follow(read, 0, depth)
	}
	if name := t.Name(v); v.Kind() == types.ResultVar && name != nil {
		function := t.Func(name)
		t.returned(from, function, slices.Index(slices.Collect(t.Signature(function).Results().Variables()), v), depth)
	}
}

// collect puts the value in a collection. The other names of that are not known.
func (t *tracer) collect(e, collection ast.Expr, depth int) {
	t.trail.Stores = append(t.trail.Stores, e)
	t.exit(e)
	switch c := ast.Unparen(collection).(type) {
	case *ast.IndexExpr:
		t.collect(e, c.X, depth+1)
	case *ast.CompositeLit, *ast.CallExpr:
		t.follow(c, 0, depth+1)
	default:
		if v := t.Var(c); v != nil {
			t.hold(e, v, depth+1)
		}
	}
}

func (t *tracer) takeElement(collection ast.Expr, depth int) {
	switch parent := t.Parent(collection).(type) {
	case *ast.IndexExpr:
		if ast.Unparen(parent.X) == collection && t.Access(parent) != Set {
			t.follow(parent, 0, depth)
		}
	case *ast.UnaryExpr:
		if parent.Op == token.ARROW {
			t.follow(parent, 0, depth)
		}
	case *ast.RangeStmt:
		element := parent.Value
		if Is[*types.Chan](Core(t.TypeOf(collection))) {
			element = parent.Key
		}
		if !IsBlank(element) && t.Var(element) != nil {
			t.hold(element, t.Var(element), depth)
		}
	}
}

func (t *tracer) returned(e ast.Expr, function ast.Node, result, depth int) {
	t.trail.Returns = append(t.trail.Returns, function)
	calls, all := t.Callers(function)
	// What a test does with a result says nothing of what the real callers do.
	hasRealCaller := slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
		return t.inTest || !t.File(call).IsTest()
	})
	if !all || !hasRealCaller || IsInterface(t.Signature(function).Results().At(result).Type()) {
		t.exit(e)
	}
	for _, call := range calls {
		t.follow(call, result, depth)
	}
}

func (t *tracer) handTo(e ast.Expr, call *ast.CallExpr, parameter *types.Var, depth int) {
	t.hold(e, parameter, depth)
	if t.IsDelayed(call) {
		t.exit(e)
	}
}

// passed follows an argument, and reports whether the call only hands it on.
func (t *tracer) passed(e ast.Expr, call *ast.CallExpr, depth int) bool {
	index := indexOf(call.Args, e)
	switch {
	case index < 0:
		return false
	case t.IsBuiltin(call, "append") && index == 0:
		t.follow(call, 0, depth)
		return false
	case t.IsBuiltin(call, "append") && !call.Ellipsis.IsValid():
		t.collect(e, call, depth)
	case t.Converted(call) != nil && types.Identical(Core(t.TypeOf(call)), Core(t.TypeOf(e))):
		t.follow(call, 0, depth)
	case t.Parameter(call, index) != nil:
		t.handTo(e, call, t.Parameter(call, index), depth)
	default:
		return false
	}
	return true
}
