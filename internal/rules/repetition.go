package rules

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// These functions tell from the source how often code runs, and whether it does
// the same each time. A profile has no counts of calls.

// runsOnce reports whether n is part of a program's start, or of a sync.Once.
func (p *pass) runsOnce(n ast.Node) bool { return p.runsOnceWithin(n, 3) }

func (p *pass) runsOnceWithin(n ast.Node, callers int) bool {
	function := p.Func(n)
	switch f := function.(type) {
	case nil:
		return true
	case *ast.FuncDecl:
		if f.Recv == nil && (f.Name.Name == "init" || f.Name.Name == "main") {
			return p.Loop(n) == nil
		}
	case *ast.FuncLit:
		if call, _ := p.Argument(f); call != nil && p.Calls(call, "sync.Once*") {
			return p.Loop(n) == nil
		}
		if field := p.AssignedTo(f, 0); field != nil && field.Pkg().Path() == "sync" { // Pool.New
			return true
		}
	}
	calls, all := p.Callers(function)
	return p.Loop(n) == nil && callers > 0 && all && len(calls) > 0 &&
		!slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return !p.runsOnceWithin(call, callers-1) })
}

// isCached reports whether the value of e is kept for later calls.
func (p *pass) isCached(e ast.Expr) bool {
	trail := p.Trace(e, p.throughMust)
	return slices.ContainsFunc(trail.Holders, func(v *types.Var) bool { return v.Kind() == types.PackageVar || v.IsField() && p.isComparedToNil(v) }) ||
		slices.ContainsFunc(trail.Stores, func(store ast.Expr) bool {
			index, ok := p.Destination(store, 0).(*ast.IndexExpr)
			return ok && p.Map(index.X) != nil && p.Local(index.X) == nil
		}) ||
		slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
			call, _ := p.Argument(use)
			return call != nil && p.Calls(call, "sync.Map.*", "sync.Pool.Put", "sync/atomic.*")
		})
}

func (p *pass) isComparedToNil(v *types.Var) bool {
	return slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool {
		test, ok := p.Parent(ref).(*ast.BinaryExpr)
		guard, guards := p.Parent(test).(*ast.IfStmt)
		return ok && guards && p.Types[test.Y].IsNil() && p.WrittenIn(v, guard.Body)
	})
}

// isFixed reports whether the program can give e only a few values, all spelled out in its source.
func (p *pass) isFixed(e ast.Expr) bool { return p.isFixedWithin(e, 4) }

func (p *pass) isFixedWithin(e ast.Expr, depth int) bool {
	allFixed := func(parts ...ast.Expr) bool {
		return depth > 0 && !slices.ContainsFunc(parts, func(part ast.Expr) bool { return !p.isFixedWithin(part, depth-1) })
	}
	origins := p.Origins(e)
	return len(origins) > 0 && !slices.ContainsFunc(origins, func(origin ast.Expr) bool {
		if p.File(origin).IsTest() && !p.File(e).IsTest() {
			return len(origins) == 1 // a test's input stands for any input
		}
		switch origin := origin.(type) {
		case *ast.BinaryExpr:
			return !p.IsConstant(origin) && !allFixed(origin.X, origin.Y)
		case *ast.CompositeLit:
			return !p.isConstantLiteral(origin)
		case *ast.CallExpr:
			return !p.IsConstant(origin) && (!p.Effects(origin).IsPure() && !p.Calls(origin, "regexp.QuoteMeta") || p.Receiver(origin) != nil || !allFixed(origin.Args...))
		}
		return !p.IsConstant(origin)
	}) && slices.ContainsFunc(origins, func(origin ast.Expr) bool { return p.File(origin).IsTest() == p.File(e).IsTest() })
}

func (p *pass) isConstantLiteral(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return !slices.ContainsFunc(e.Elts, func(element ast.Expr) bool { return !p.isConstantLiteral(element) })
	case *ast.KeyValueExpr:
		return (p.Access(e.Key) == code.Set || p.isConstantLiteral(e.Key)) && p.isConstantLiteral(e.Value)
	case *ast.Ident:
		if code.Is[*types.Func](p.Object(e)) {
			return true
		}
	}
	return p.IsConstant(e)
}

// whereOnce says where a value that call makes from some inputs could be made instead.
// It returns "" if the inputs may differ each time, or if it is made once already.
func (p *pass) whereOnce(call *ast.CallExpr, inputs ...ast.Expr) string {
	every := func(holds func(ast.Expr) bool) bool {
		return !slices.ContainsFunc(inputs, func(e ast.Expr) bool { return !holds(e) })
	}
	switch loop := p.Loop(call); {
	case p.runsOnce(call) || p.isCached(call):
	case every(func(e ast.Expr) bool { return p.isConstantLiteral(p.Resolve(e)) }):
		return "once, in a package-level variable"
	case every(p.isFixed):
		return "once for each value that it is given, in package-level variables"
	case loop != nil && every(func(e ast.Expr) bool { return p.SeemsInvariant(e, loop) && p.Effects(e).IsPure() }):
		return "once, before the loop"
	case every(func(e ast.Expr) bool { return p.isFixed(e) || p.isSetting(e) }):
		return "once, where " + p.show(inputs[0]) + " is set, and keep it there"
	case loop == nil && every(p.isInvariantInCallers):
		return "once, before the caller's loop, and pass it in"
	}
	return ""
}

// isSetting reports whether e comes from a field or a package's variable that hot code does not write.
func (p *pass) isSetting(e ast.Expr) bool {
	e = p.Resolve(e)
	v := p.Var(e)
	if v == nil {
		return false
	}
	if loop, ok := p.Parent(p.Name(v)).(*ast.RangeStmt); ok {
		return p.isSetting(loop.X)
	}
	if selector, ok := e.(*ast.SelectorExpr); ok && v.IsField() {
		if owner := p.Local(selector.X); owner != nil && owner.Kind() != types.RecvVar && !p.isSetting(selector.X) {
			return false // a field of the request, as likely as not
		}
	}
	return !code.IsLocal(v)
}

func (p *pass) isInvariantInCallers(e ast.Expr) bool {
	parameter := p.Local(e)
	if parameter == nil || parameter.Kind() != types.ParamVar {
		return p.isFixed(e)
	}
	calls, _ := p.Callers(p.Func(p.Name(parameter)))
	return slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
		for i, arg := range call.Args {
			if loop := p.Loop(call); p.Parameter(call, i) == parameter && loop != nil && !p.File(call).IsTest() {
				return p.SeemsInvariant(arg, loop)
			}
		}
		return false
	})
}

// loopAround returns the loop that repeats n, in its own function or in one that
// calls it. The loop of a benchmark does not count.
func (p *pass) loopAround(n ast.Node, callers int) ast.Stmt {
	if loop := p.Loop(n); loop != nil || callers == 0 || p.Func(n) == nil {
		return loop
	}
	calls, _ := p.Callers(p.Func(n))
	for _, call := range calls {
		if p.File(call).IsTest() == p.File(n).IsTest() && p.hot(call) {
			if loop := p.loopAround(call, callers-1); loop != nil {
				return loop
			}
		}
	}
	return nil
}

// passes spells the number of passes of a loop, or returns "" if it is not known at its start.
func (p *pass) passes(loop ast.Stmt) string {
	if c, ok := p.Counter(loop); ok && p.SeemsInvariant(c.To, loop) {
		count := p.show(c.To)
		if from, ok := p.Int(c.From); !ok || from > 1 {
			count += "-" + p.show(c.From)
		}
		return count
	}
	ranged, ok := loop.(*ast.RangeStmt)
	switch {
	case !ok || code.Is[*types.Chan](code.Core(p.TypeOf(ranged.X))) || code.Is[*types.Signature](code.Core(p.TypeOf(ranged.X))):
		return ""
	case code.IsBasic(p.TypeOf(ranged.X), types.IsInteger):
		return p.show(ranged.X)
	}
	return "len(" + p.show(ranged.X) + ")"
}
