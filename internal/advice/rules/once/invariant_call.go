package once

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// InvariantCall returns the rule invariant-call.
func InvariantCall() rule.Rule {
	return rule.Rule{
		Name:    "invariant-call",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "A call gives the same result each time, and is made again and again",
		Doc: `The compiler does not move a call out of a loop or a closure. The rule knows functions that change nothing, with
arguments that the loop leaves alone, that a closure takes from the function which made it, or that are fields which the
measured code never sets.

	lower := strings.ToLower(query)
	for _, title := range titles {

The call is then made also when the loop is empty. A slice or a map that it returns is shared by all passes.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				if where := whereOutside(p, call); where != "" && !isPartOfInvariant(p, call) {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(hoistCall, call),
						Claims: []rule.Claim{p.Claim(call, p.Into(call)).WithCallees()},
						Judge: rule.Say(p.Show(call)+" gives the same result each time, and is worked out again.",
							"Call it once, "+where+", and keep the result. Nothing may then change that result."),
					}, call)
				}
			}
		},
	}
}

// whereOutside says where a call could be made once, or returns "".
func whereOutside(p *rule.Pass, call *ast.CallExpr) string {
	if p.Callee(call) == nil || p.TypeOf(call) == nil || !p.Effects(call).IsPure() || makesIdentity(p.TypeOf(call)) {
		return ""
	}
	if loop := p.Loop(call); loop != nil && !p.File(call).IsTest() && !isOnTheWayOut(p.Program, call, loop) {
		if p.SeemsInvariant(call, loop) && !p.MayChange(p.Effects(loop), call) {
			return "before the loop"
		}
	}
	if field := settingOf(p, call); field != nil {
		return "where " + p.Show(field) + " is set"
	}
	closure, ok := p.Func(call).(*ast.FuncLit)
	if !ok || p.Target(call) != nil || len(p.Trace(closure, nil).Returns) == 0 || !p.SeemsInvariant(call, closure) {
		return ""
	}
	if facts.Has(call, func(name *ast.Ident) bool {
		v := p.Var(name)
		return v != nil && !v.IsField() && (!facts.IsLocal(v) || !facts.Holds(v.Type(), isPlainValue))
	}) {
		return ""
	}
	return "before the closure is made"
}

// settingOf returns a field of the receiver, if a call makes a string of nothing but such fields, and the
// measured code sets none of them. One receiver then serves many calls. Otherwise it is nil.
func settingOf(p *rule.Pass, call *ast.CallExpr) (field ast.Expr) {
	isHot := func(w facts.Write) bool {
		if p.File(w.At).IsTest() {
			return p.Loop(w.At) != nil
		}
		return w.Access != facts.Set || p.IsHot(p.Func(w.At))
	}
	changesElement := func(ref ast.Expr) bool {
		index, isIndex := p.Parent(ref).(*ast.IndexExpr)
		user, position := p.Argument(ref)
		return isIndex && p.Access(index) != facts.Read || facts.Is[*ast.SliceExpr](p.Parent(ref)) ||
			position == 0 && (p.IsBuiltin(user, "copy", "clear") || p.Calls(user, "sort.*", "slices.Sort*"))
	}
	isOwn := func(inner *ast.CallExpr) bool { return p.Target(inner) != nil || p.Receiver(inner) != nil }
	if !p.IsString(call) || facts.Has(call, isOwn) {
		return nil
	}
	for name := range facts.All[*ast.Ident](call) {
		v := p.Var(name)
		if v == nil || v.IsField() {
			continue
		}
		selector, ok := p.Parent(name).(*ast.SelectorExpr)
		if v.Kind() != types.RecvVar || !ok || p.Var(selector) == nil || facts.Is[*ast.SelectorExpr](p.Parent(selector)) {
			return nil
		}
		writes := p.Writes(p.Var(selector))
		if len(writes) == 0 || slices.ContainsFunc(writes, isHot) ||
			p.Slice(selector) != nil && slices.ContainsFunc(p.Refs(p.Var(selector)), changesElement) {
			return nil
		}
		field = cmp.Or(field, ast.Expr(selector))
	}
	return field
}

// isOnTheWayOut reports whether a loop ends after the pass in which n runs.
func isOnTheWayOut(p *facts.Program, n ast.Node, loop ast.Stmt) bool {
	return slices.ContainsFunc(p.Jumps(loop), func(jump ast.Stmt) bool {
		return p.Leaves(jump, loop) && facts.Within(n, p.Parent(jump))
	})
}

func isPlainValue(t types.Type) bool { return facts.Is[*types.Basic](t.Underlying()) }

// makesIdentity reports whether each result may be wanted for itself, as that of a constructor is.
func makesIdentity(t types.Type) bool {
	isParts := facts.Is[*types.Slice](t) && facts.IsBasic(facts.Element(t), types.IsString)
	return facts.Holds(t, isReference) && !isParts
}

func isPartOfInvariant(p *rule.Pass, call *ast.CallExpr) bool {
	outer, _ := p.Argument(call)
	return outer != nil && whereOutside(p, outer) != ""
}

// hoistCall accepts a call of the standard library that cannot panic, on constants and local variables.
func hoistCall(d *edit.Draft, call *ast.CallExpr) {
	d.Require(isPlainValue(d.TypeOf(call)), "the result might be changed")
	d.Require(!facts.Is[*ast.ExprStmt](d.Parent(call)) && !d.IsDelayed(call), "the result is not used")
	d.Require(d.IsSteady(call), "the call may panic, or read what other code changes")
	var outermost ast.Stmt
	for loop := d.Loop(call); loop != nil && d.SeemsInvariant(call, loop); loop = d.Loop(loop) {
		outermost = loop
	}
	d.Require(outermost != nil, "no loop repeats the call")
	d.Summary = "make the call once, before the loop"
	name := nameResult(d, call)
	d.MoveBefore(outermost, name+" := "+d.CopyTo(call, outermost.Pos()))
	d.Replace(call, name)
}

// nameResult returns a free name such as "lowerQuery" for strings.ToLower(query).
func nameResult(d *edit.Draft, call *ast.CallExpr) string {
	name := "text" // of a conversion
	if callee := d.Callee(call); callee != nil {
		name = cmp.Or(strings.TrimPrefix(callee.Name(), "To"), name)
	}
	if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return d.Var(arg) != nil }); i >= 0 {
		name += edit.Capitalised(d.Var(call.Args[i]).Name())
	}
	return d.LocalName(call, strings.ToLower(name[:1])+name[1:], "result")
}
