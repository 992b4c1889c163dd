package once

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RepeatedCall returns the rule repeated-call.
func RepeatedCall() rule.Rule {
	return rule.Rule{
		Name:    "repeated-call",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "A function works the same value out twice",
		Doc: `The compiler does not see that two calls or conversions give the same result. The rule knows those that change
nothing, where the second comes after the first and their variables are not set in between.

	lower := strings.ToLower(name)
	if lower == "yes" || lower == "true" {`,
		Find: func(p *rule.Pass) {
			var later []*ast.CallExpr
			for call := range rule.Each[*ast.CallExpr](p) {
				isPart := slices.ContainsFunc(later, func(other *ast.CallExpr) bool { return facts.Within(call, other) })
				if isPart || !isWorthKeeping(p, call) {
					continue
				}
				calls := repetitions(p, call)
				if len(calls) < 2 {
					continue
				}
				later = append(later, calls...)
				var claims []rule.Claim
				for _, again := range calls {
					test := rule.Allocating("slicebytetostring", "slicerunetostring")
					if p.Callee(again) != nil {
						test = p.Into(again)
					}
					claims = append(claims, p.Claim(again, test).WithCallees())
				}
				claims = append(claims, claims[len(claims)-1].As("last"))
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(callOnce, calls), Claims: claims,
					Judge: rule.SayIf(func(m rule.Measured) bool { return m.Parts["last"].Largest() > 0 },
						p.Show(call)+" is worked out again at "+p.Where(calls[1])+", with the same result.",
						"Work it out once, and keep it in a variable."),
				}, call, calls[len(calls)-1])
			}
		},
	}
}

// isWorthKeeping accepts a call that changes nothing and makes a string, which may take time and memory.
func isWorthKeeping(p *rule.Pass, call *ast.CallExpr) bool {
	if !p.IsString(call) || p.IsConstant(call) || p.Func(call) == nil || p.File(call).IsTest() {
		return false
	}
	if from := p.Converted(call); from != nil {
		return p.Slice(from) != nil && !p.IsFreeConversion(call) && p.Effects(call).IsPure()
	}
	return p.Callee(call) != nil && facts.SoleResult(p.Target(call)) == nil && p.Effects(call).IsPure()
}

// repetitions returns a call, and those like it that may follow in its statement or in the later ones of that list.
func repetitions(p *rule.Pass, first *ast.CallExpr) []*ast.CallExpr {
	calls := []*ast.CallExpr{first}
	list, start := p.Siblings(p.Stmt(first))
	for _, s := range list[max(start, 0):] {
		for again := range facts.All[*ast.CallExpr](s) {
			if again.Pos() < first.End() || !p.Same(again, first) || p.Func(again) != p.Func(first) {
				continue
			}
			between := facts.Stretch(p.Stmt(first).Pos(), again.End())
			for loop := p.Loop(again); loop != nil && loop != p.Loop(first); loop = p.Loop(loop) {
				between = facts.Stretch(between.Pos(), loop.End())
			}
			mayChange := p.MayChange(p.Before(p.Stmt(first), again), first) && s != p.Stmt(first)
			if !p.SeemsInvariant(first, between) || mayChange {
				return calls
			}
			calls = append(calls, again)
		}
	}
	return calls
}

// callOnce accepts a call of the standard library that cannot panic, on constants and local variables.
func callOnce(d *edit.Draft, calls []*ast.CallExpr) {
	first, s := calls[0], d.Stmt(calls[0])
	if facts.Is[*ast.CaseClause](s) {
		s = facts.Enclosing[*ast.SwitchStmt](d.Program, s)
		d.Require(d.SeemsInvariant(first, facts.Stretch(s.Pos(), first.Pos())), "the switch sets what the call reads")
	}
	d.Require(d.IsSteady(first), "the call may panic, or read what other code changes")
	d.Require(facts.Body(s) == nil, "the head of a loop repeats the call")
	d.Require(!slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
		return facts.Is[*ast.ExprStmt](d.Parent(call)) || d.IsDelayed(call)
	}), "the result is not used")
	d.Summary = "work the value out once"
	name := nameResult(d, first)
	d.MoveBefore(s, name+" := "+d.CopyTo(first, s.Pos()))
	for _, call := range calls {
		d.Replace(call, name)
	}
}
