package text

import (
	"go/ast"
	"go/token"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// StringConcatLoop returns the rule string-concat-loop.
func StringConcatLoop() rule.Rule {
	return rule.Rule{
		Name:    "string-concat-loop",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "A loop adds to a string, and copies all of it each time",
		Doc: `A string cannot grow in place. Each "s += x" or "s = x + s" allocates a new one and copies the old, so the time grows
with the square of the length. The rule also follows a field or a captured variable that a function adds to, and a
helper that returns the longer string.

	var b strings.Builder
	for _, word := range words {
		b.WriteString(word)
	}
	s := b.String()

For padding, use strings.Repeat. To add at the front, collect the parts and join them in reverse. A Builder must not be
copied once it is in use.`,
		Find: func(p *rule.Pass) {
			for assign := range rule.Each[*ast.AssignStmt](p) {
				if len(assign.Lhs) != 1 || !p.IsString(assign.Lhs[0]) {
					continue
				}
				text := ast.Unparen(assign.Lhs[0])
				added, atFront := addedTo(p, text, assign)
				if added == nil || !accumulates(p, text, assign) {
					continue
				}
				advice := "Write the parts to a strings.Builder, and take its String once at the end. Do not " +
					"copy the Builder."
				if loop := p.Loop(assign); loop != nil && len(facts.Body(loop).List) == 1 &&
					p.SeemsInvariant(added, loop) && p.Effects(added).IsPure() {
					advice = "Work out the count, and make the repeated part once with strings.Repeat. Mind " +
						"that len counts bytes, not characters."
				} else if atFront {
					advice = "Collect the parts in a slice and join them in reverse, or fill a buffer from its end."
				}
				// What is formatted only to be added could be written straight to the Builder.
				claim := p.Claim(assign, rule.Either(rule.Allocating("concatstring", "intstring"), rule.Directly("fmt.Sprint")))
				if call := facts.AsCall(assign.Rhs[0]); call != nil && assign.Tok == token.ASSIGN {
					claim = p.Claim(assign, rule.Anything).WithCallees()
				}
				p.Report(rule.Match{Node: assign, Rewrite: edit.With(buildString, assign), Group: p.Object(text),
					Claims: []rule.Claim{claim},
					Judge: rule.Say("Each addition copies all of "+p.Show(text)+" into a new string, so the "+
						"cost grows with the square of its length.", advice),
				}, assign)
			}
		},
	}
}

// addedTo returns a part that an assignment adds to text, or nil.
func addedTo(p *rule.Pass, text ast.Expr, assign *ast.AssignStmt) (added ast.Expr, atFront bool) {
	if assign.Tok == token.ADD_ASSIGN {
		return assign.Rhs[0], false
	}
	parts := facts.Operands(assign.Rhs[0], token.ADD)
	call := facts.AsCall(assign.Rhs[0])
	if call != nil && (p.Calls(call, "fmt.Sprint*") || p.Target(call) != nil) {
		parts = call.Args
	}
	i := slices.IndexFunc(parts, func(part ast.Expr) bool { return p.Same(part, text) })
	switch {
	case i < 0 || len(parts) < 2 || assign.Tok != token.ASSIGN:
		return nil, false
	case call != nil && p.Target(call) != nil && !returnsLonger(p, call, i):
		return nil, false
	case i == 0:
		return parts[1], false
	}
	return parts[0], call == nil
}

// returnsLonger reports whether a helper may return an argument with something added.
func returnsLonger(p *rule.Pass, call *ast.CallExpr, index int) bool {
	parameter := p.Parameter(call, index)
	return parameter != nil && slices.ContainsFunc(p.Returns(p.Target(call)), func(r *ast.ReturnStmt) bool {
		if len(r.Results) != 1 {
			return false
		}
		parts := facts.Operands(r.Results[0], token.ADD)
		return len(parts) > 1 && slices.ContainsFunc(parts, func(part ast.Expr) bool {
			return p.Var(part) == parameter
		})
	})
}

// accumulates reports whether text lasts from one run of an assignment to the next.
func accumulates(p *rule.Pass, text ast.Expr, assign *ast.AssignStmt) bool {
	loop := p.Loop(assign)
	if loop == nil {
		if v := p.Local(text); v != nil {
			return !facts.DeclaredIn(v, p.Func(assign)) // a closure has captured it
		}
		return !facts.Is[*ast.IndexExpr](text) && p.LoopAround(assign, 2) != nil
	}
	if facts.Has(text, func(name *ast.Ident) bool {
		return p.Var(name) != nil && facts.DeclaredIn(p.Var(name), facts.Body(loop))
	}) {
		return false
	}
	if index, ok := text.(*ast.IndexExpr); ok && p.Map(index.X) == nil {
		return p.SeemsInvariant(index.Index, loop)
	}
	return !slices.ContainsFunc(facts.Body(loop).List, func(s ast.Stmt) bool {
		other, ok := s.(*ast.AssignStmt)
		if !ok || len(other.Lhs) != 1 || !p.Same(other.Lhs[0], text) {
			return false
		}
		added, _ := addedTo(p, text, other)
		return added == nil // it starts again in each pass
	})
}
