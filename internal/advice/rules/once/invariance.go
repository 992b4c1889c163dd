package once

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// isCached reports whether the value of e is kept for later calls.
func isCached(p *rule.Pass, e ast.Expr) bool {
	trail := p.Trace(e, func(use ast.Expr) ast.Expr { return throughMust(p, use) })
	return slices.ContainsFunc(trail.Holders, func(v *types.Var) bool { return v.Kind() == types.PackageVar || v.IsField() && isComparedToNil(p, v) }) ||
		slices.ContainsFunc(trail.Stores, func(store ast.Expr) bool {
			index, ok := p.Destination(store, 0).(*ast.IndexExpr)
			return ok && p.Map(index.X) != nil && p.Local(index.X) == nil
		}) ||
		slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
			call, _ := p.Argument(use)
			return call != nil && p.Calls(call, "sync.Map.*", "sync.Pool.Put", "sync/atomic.*")
		})
}

func isComparedToNil(p *rule.Pass, v *types.Var) bool {
	return slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool {
		test, ok := p.ComparedVar(p.Parent(ref), v)
		guard, guards := p.Parent(p.Parent(ref)).(*ast.IfStmt)
		return ok && guards && p.Types[test.Y].IsNil() && p.WrittenIn(v, guard.Body)
	})
}

// isFixed reports whether the program can give e only a few values, all spelled out in its source.
func isFixed(p *rule.Pass, e ast.Expr) bool { return isFixedWithin(p, e, 4) }

func isFixedWithin(p *rule.Pass, e ast.Expr, depth int) bool {
	allFixed := func(parts ...ast.Expr) bool {
		return depth > 0 && !slices.ContainsFunc(parts, func(part ast.Expr) bool { return !isFixedWithin(p, part, depth-1) })
	}
	origins := p.Origins(e)
	return len(origins) > 0 && !slices.ContainsFunc(origins, func(origin ast.Expr) bool {
		if p.File(origin).IsTest() && !p.File(e).IsTest() {
			return len(origins) == 1 // a test's input stands for any input
		}
		switch origin := origin.(type) {
		case *ast.Ident:
			if v := p.Local(origin); v != nil && v.Kind() == types.ParamVar && p.Name(v) == origin {
				return !hasHotCaller(p, p.Func(origin)) // whoever else may call it is not on the measured stacks
			}
		case *ast.BinaryExpr:
			return !p.IsConstant(origin) && !allFixed(origin.X, origin.Y)
		case *ast.CompositeLit:
			return !isConstantLiteral(p, origin)
		case *ast.CallExpr:
			return !p.IsConstant(origin) &&
				(!p.Effects(origin).IsPure() && !p.Calls(origin, "regexp.QuoteMeta") || p.Receiver(origin) != nil || !allFixed(origin.Args...))
		}
		return !p.IsConstant(origin)
	}) && slices.ContainsFunc(origins, func(origin ast.Expr) bool { return p.File(origin).IsTest() == p.File(e).IsTest() })
}

func hasHotCaller(p *rule.Pass, function ast.Node) bool {
	calls, _ := p.Callers(function)
	return slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return p.IsHot(call) && !p.File(call).IsTest() })
}

func isConstantLiteral(p *rule.Pass, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return !slices.ContainsFunc(e.Elts, func(element ast.Expr) bool { return !isConstantLiteral(p, element) })
	case *ast.KeyValueExpr:
		return (p.Access(e.Key) == facts.Set || isConstantLiteral(p, e.Key)) && isConstantLiteral(p, e.Value)
	case *ast.Ident:
		if facts.Is[*types.Func](p.Object(e)) {
			return true
		}
	}
	return p.IsConstant(e)
}

// whereOnce says where a value that call makes from some inputs could be made instead.
// It returns "" if the inputs may differ each time, or if it is made once already.
func whereOnce(p *rule.Pass, call *ast.CallExpr, inputs ...ast.Expr) string {
	every := func(holds func(ast.Expr) bool) bool {
		return !slices.ContainsFunc(inputs, func(e ast.Expr) bool { return !holds(e) })
	}
	switch loop := p.Loop(call); {
	case p.RunsOnce(call) || isCached(p, call):
	case every(func(e ast.Expr) bool { return isConstantLiteral(p, p.Resolve(e)) }):
		return "once, in a package-level variable"
	case every(func(e ast.Expr) bool { return isFixed(p, e) }):
		return "once for each value that it is given, in package-level variables"
	case loop != nil && every(func(e ast.Expr) bool { return p.SeemsInvariant(e, loop) && p.Effects(e).IsPure() }):
		return "once, before the loop"
	case every(func(e ast.Expr) bool { return isFixed(p, e) || isSetting(p, e) }):
		return "once, where " + p.Show(inputs[0]) + " is set, and keep it there"
	case loop == nil && every(func(e ast.Expr) bool { return isInvariantInCallers(p, e) }):
		return "once, before the caller's loop, and pass it in"
	}
	return ""
}

// isSetting reports whether e comes from a field or a package's variable that hot code does not write.
func isSetting(p *rule.Pass, e ast.Expr) bool {
	e = p.Resolve(e)
	v := p.Var(e)
	if v == nil {
		return false
	}
	if loop, ok := p.Parent(p.Name(v)).(*ast.RangeStmt); ok {
		return isSetting(p, loop.X)
	}
	if selector, ok := e.(*ast.SelectorExpr); ok && v.IsField() {
		if owner := p.Local(facts.Owner(selector)); owner != nil && owner.Kind() != types.RecvVar && !isSetting(p, facts.Owner(selector)) {
			return false // a field of the request, as likely as not
		}
	}
	return !facts.IsLocal(v)
}

func isInvariantInCallers(p *rule.Pass, e ast.Expr) bool {
	parameter := p.Local(e)
	if parameter == nil || parameter.Kind() != types.ParamVar {
		return isFixed(p, e)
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
