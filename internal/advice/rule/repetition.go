package rule

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/gocode/facts"
)

// These functions tell from the source how often code runs, and whether it does
// the same each time. A profile has no counts of calls.

// RunsOnce reports whether n is part of a program's start, or of a sync.Once.
func (p *Pass) RunsOnce(n ast.Node) bool { return p.runsOnceWithin(n, 3) }

func (p *Pass) runsOnceWithin(n ast.Node, callers int) bool {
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

// LoopAround returns the loop that repeats n, in its own function or in one that
// calls it. The loop of a benchmark does not count.
func (p *Pass) LoopAround(n ast.Node, callers int) ast.Stmt {
	if loop := p.Loop(n); loop != nil || callers == 0 || p.Func(n) == nil {
		return loop
	}
	calls, _ := p.Callers(p.Func(n))
	for _, call := range calls {
		if p.File(call).IsTest() == p.File(n).IsTest() && p.IsHot(call) {
			if loop := p.LoopAround(call, callers-1); loop != nil {
				return loop
			}
		}
	}
	return nil
}

// ShowPasses spells the number of passes of a loop, or returns "" if it is not known at its start.
func (p *Pass) ShowPasses(loop ast.Stmt) string {
	if c, ok := p.Counter(loop); ok && p.SeemsInvariant(c.To, loop) {
		count := p.Show(c.To)
		if from, ok := p.Int(c.From); !ok || from > 1 {
			count += "-" + p.Show(c.From)
		}
		return count
	}
	ranged, ok := loop.(*ast.RangeStmt)
	switch {
	case !ok || facts.Is[*types.Chan](facts.Core(p.TypeOf(ranged.X))) ||
		facts.Is[*types.Signature](facts.Core(p.TypeOf(ranged.X))):
		return ""
	case facts.IsBasic(p.TypeOf(ranged.X), types.IsInteger):
		return p.Show(ranged.X)
	}
	return "len(" + p.Show(ranged.X) + ")"
}
