package rules

import (
	"go/ast"
	"go/token"
	"slices"

	"example.com/hotpath/internal/code"
)

func exactGrowth() Rule {
	return Rule{
		Name:    "exact-growth",
		Summary: "A slice is copied whole to make room for just what is added",
		Doc: `A slice that grows by the exact size is copied on every addition, so the time grows with the square of its length.
append leaves room in proportion, and copies each element only a few times.

	buf = append(buf, more...)

After append, the old slice and the new may share memory. Code that hands out the old one and relies on the copy needs
to keep it.`,
		find: func(p *pass) {
			const advice = "Use append, which leaves room in proportion. The old slice and the new may then share memory."
			for call := range each[*ast.CallExpr](p) {
				name, args := p.Builtin(call)
				if name != "copy" && name != "append" || len(args) < 2 {
					continue
				}
				if old := p.clipped(args[0]); name == "append" && old != nil && p.replaces(call, old) {
					p.report(Match{Node: call, Claims: []Claim{p.claim(call, either(allocating("growslice", "memmove"), directly("slices.", "bytes.Clone")))},
						Judge: say("Each addition copies all of "+p.show(old)+", as it is left no room.", advice)}, call)
				}
				if name == "append" && call.Ellipsis.IsValid() && code.Is[*ast.CompositeLit](args[0]) && p.replaces(call, args[1]) {
					p.report(Match{Node: call, Claims: []Claim{p.claim(call, allocating("growslice", "memmove", "newobject", "typedslicecopy"))},
						Judge: say("Each addition at the front copies all of "+p.show(args[1])+" into a new slice.",
							"Append at the end, and reverse the slice once or read it backwards.")}, call)
				}
				if made := p.madeToFit(args[0], call); made != nil && (name == "copy" || call.Ellipsis.IsValid()) && p.replaces(made, args[1]) {
					p.report(Match{
						Node: made, Group: made,
						Claims: []Claim{p.claim(made, making()), p.claim(call, either(making(), directly("runtime.memmove", "runtime.typedslicecopy")))},
						Judge:  say(p.show(args[1])+" grows by just what is needed, so each addition allocates and copies all of it.", advice),
					}, made, call)
				}
			}
		},
	}
}

// clipped returns the x of an expression that gives x without spare room, or nil.
func (p *pass) clipped(e ast.Expr) ast.Expr {
	if slice, ok := ast.Unparen(e).(*ast.SliceExpr); ok && slice.Slice3 && slice.Low == nil && p.Same(slice.High, slice.Max) {
		return slice.X
	}
	if p.Calls(e, "slices.Clip", "slices.Clone", "bytes.Clone") {
		return code.AsCall(e).Args[0]
	}
	return nil
}

// madeToFit returns the make that gives a slice its size before a call, if that is a plain sum.
func (p *pass) madeToFit(slice ast.Expr, before ast.Node) *ast.CallExpr {
	for _, origin := range append(p.Origins(slice), slice) {
		name, args := p.Builtin(origin)
		if name != "make" || len(args) < 2 || p.Func(origin) != p.Func(before) || origin.Pos() > before.End() {
			continue
		}
		size := args[len(args)-1]
		terms := code.Operands(p.Resolve(size), token.ADD)
		if v := p.Local(size); v != nil && len(p.Writes(v)) > 1 || len(terms) > 1 && p.Same(terms[0], terms[1]) {
			continue
		}
		if !slices.ContainsFunc(terms, func(term ast.Expr) bool {
			term = p.Resolve(term)
			return !p.IsConstant(term) && p.Var(term) == nil && !p.IsBuiltin(term, "len", "cap")
		}) {
			return code.AsCall(origin)
		}
	}
	return nil
}

// replaces reports whether the value of e takes the place of the slice that it is a copy of.
func (p *pass) replaces(e, old ast.Expr) bool {
	if slice, ok := ast.Unparen(old).(*ast.SliceExpr); ok {
		old = slice.X
	}
	v := p.Var(old)
	return v != nil && slices.Contains(p.Trace(e, nil).Holders, v) && (!code.IsLocal(v) || p.loopAround(e, 2) != nil)
}
