package growth

import (
	"fmt"
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Unsized returns the rule unsized-slice.
func Unsized() rule.Rule {
	return rule.Rule{
		Name:    "unsized-slice",
		Family:  rule.Growth,
		Summary: "A slice starts with too little room, and no loop tells how much it needs",
		Doc: `The rule looks at all the code that sets a variable or a field. It speaks if that only appends, starts
the slice with a constant capacity or none, or cuts off its front.

	p.tokens = make([]token, 0, len(input)/4)    // a guess from the input
	p.tokens = p.tokens[:0]                      // not nil, to fill it again

A guess that is too large wastes memory. A slice that is filled again overwrites what it had.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				list := p.AppendsToItself(call)
				if list == nil || p.File(call).IsTest() {
					continue
				}
				if words, ok := whyItGrows(p, list); ok {
					p.Report(rule.Match{
						Node: call, Group: p.Var(list), Claims: []rule.Claim{p.Claim(call, rule.Allocating("growslice"))},
						Judge: rule.Say(words.Why, words.Advice),
					}, call)
				}
			}
		},
	}
}

// whyItGrows reports false if some code gives the slice a value of which nothing is known.
func whyItGrows(p *rule.Pass, list ast.Expr) (_ rule.Words, ok bool) {
	v, name := p.Var(list), p.Show(list)
	if p.Name(v) == nil || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar {
		return rule.Words{}, false
	}
	words := rule.Words{
		Why: name + " starts with no room, so append allocates and copies it again and again as it grows.",
		Advice: "Give it a capacity where it is made: count the elements first, or guess from the size of the input. " +
			"A guess that is too large wastes memory.",
	}
	for _, w := range p.Writes(v) {
		cut, isCut := w.Value.(*ast.SliceExpr)
		switch room, isConstant := constantRoom(p, w.Value); {
		case p.File(w.At).IsTest(), w.Access == facts.Update:
		case p.IsBuiltin(w.Value, "append") && p.AppendsToItself(facts.AsCall(w.Value)) != nil:
		case isCut && p.Var(cut.X) == v && cut.Low != nil && !p.IsZero(cut.Low):
			return rule.Words{
				Why: name + " loses its front at " + p.Where(cut) + ", and that room with it, " +
					"so append must keep moving it.",
				Advice: "Keep an index to its first element, and start again at [:0] when it is empty. Or use a ring.",
			}, true
		case isCut && p.Var(cut.X) == v && !cut.Slice3:
		case w.Value == nil && facts.Is[*ast.ValueSpec](p.Parent(w.At)):
		case w.Value == nil || !isConstant:
			return words, false
		case room > 0:
			words.Why = fmt.Sprintf("%s gets room for %d at %s, and outgrows that, so append allocates and copies it.",
				name, room, p.Where(w.At))
			words.Advice = "Start it with the capacity that it usually needs, or work that out from the input."
		case isReset(p, w.At):
			words.Why = name + " is dropped at " + p.Where(w.At) +
				", so append allocates and copies it again as it refills."
			words.Advice = "Cut it to [:0] there, if nothing holds on to the old elements. Or else give it a capacity."
		}
	}
	return words, true
}

// constantRoom returns the capacity of a new slice, if that is a constant.
func constantRoom(p *rule.Pass, e ast.Expr) (int64, bool) {
	if literal, ok := e.(*ast.CompositeLit); ok {
		return int64(len(literal.Elts)), true
	} else if name, args := p.Builtin(e); name == "make" {
		return p.Int(args[len(args)-1])
	}
	return 0, e != nil && p.Types[e].IsNil()
}

// isReset reports whether a store is to a field of a receiver, in a method that the measured code runs.
func isReset(p *rule.Pass, store ast.Expr) bool {
	field, ok := store.(*ast.SelectorExpr)
	return ok && p.Local(field.X) != nil && p.Local(field.X).Kind() == types.RecvVar && p.IsHot(p.Func(store))
}
