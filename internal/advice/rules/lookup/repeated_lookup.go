package lookup

import (
	"fmt"
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RepeatedLookup returns the rule repeated-lookup.
func RepeatedLookup() rule.Rule {
	return rule.Rule{
		Name:    "repeated-lookup",
		Family:  rule.Lookup,
		Fix:     rule.SafeFix,
		Summary: "One key is looked up several times in a row",
		Doc: `The compiler does not remember a lookup: each m[k] hashes the key again. Only m[k] += x, m[k]++ and
m[k] = append(m[k], x) are one lookup. A test for a key followed by its first store is not reported.

	if user, ok := users[name]; ok {

A variable holds a copy of the value, so a change to it must be stored back.`,
		Find: func(p *rule.Pass) {
			byFunction := map[ast.Node][]*ast.IndexExpr{}
			var lookups []*ast.IndexExpr
			for index := range rule.Each[*ast.IndexExpr](p) {
				if p.Map(index.X) != nil && p.Effects(index).IsPure() && !isAppendedInPlace(p, index) {
					lookups, byFunction[p.Func(index)] = append(lookups, index), append(byFunction[p.Func(index)], index)
				}
			}
			taken := map[*ast.IndexExpr]bool{}
			for _, first := range lookups {
				if taken[first] || p.Access(first) != facts.Read || p.Stmt(first) == nil {
					continue
				}
				claims := []rule.Claim{p.Claim(first, rule.InMap().Unless(rule.MapGrowing()))}
				r := repetition{first: first}
				for _, again := range byFunction[p.Func(first)] {
					if again != first && !taken[again] && repeats(p, first, again) {
						taken[again], r.again = true, append(r.again, again)
						claims = append(claims, p.Claim(again, claims[0].Test))
					}
				}
				rewrite, count := edit.With(lookUpOnce, r), 1+len(r.again)
				if loop := p.Loop(first); count == 1 && loop != nil && p.SeemsInvariant(first, loop) && p.Effects(loop).IsPure() {
					p.Report(rule.Match{
						Node: first, Rewrite: rewrite, Claims: claims,
						Judge: rule.Say(p.Show(first)+" is looked up in each pass of the loop, and never changes.",
							"Look it up once, before the loop."),
					}, first)
				} else if count > 1 {
					p.Report(rule.Match{Node: first, Rewrite: rewrite, Claims: claims, Judge: rule.Say(
						fmt.Sprintf("%s is looked up %d times, and each lookup hashes the key again.", p.Show(first), count),
						"Look it up once, and keep the result in a variable; m[k] += x is one lookup too. "+
							"A change to the variable must be stored back.")}, first, r.again[len(r.again)-1])
				}
			}
		},
	}
}

// isAppendedInPlace reports whether e is the inner m[k] of "m[k] = append(m[k], x)".
func isAppendedInPlace(p *rule.Pass, e *ast.IndexExpr) bool {
	call, index := p.Argument(e)
	return index == 0 && p.IsBuiltin(call, "append") && p.Destination(call, 0) != nil && p.Same(p.Destination(call, 0), e)
}

// repeats reports whether a lookup finds nothing that one before it has not found.
func repeats(p *rule.Pass, first, again *ast.IndexExpr) bool {
	if !p.Same(first, again) {
		return false
	}
	if p.Access(again) == facts.Set { // needless only in m[k] = m[k] + x
		binary, ok := p.Parent(first).(*ast.BinaryExpr)
		return ok && p.Destination(binary, 0) == again
	}
	scope := p.Parent(p.Stmt(first))
	if test, ok := scope.(*ast.IfStmt); ok {
		scope = p.Parent(test) // its first statement always runs
	}
	if again.Pos() < first.Pos() || !facts.Within(again, scope) {
		return false
	}
	between := facts.Stretch(p.Stmt(first).Pos(), p.Stmt(again).Pos())
	return !facts.Has(first, func(name *ast.Ident) bool {
		return p.Var(name) != nil && slices.ContainsFunc(p.Writes(p.Var(name)), func(w facts.Write) bool {
			return facts.Within(w.At, between)
		})
	})
}
