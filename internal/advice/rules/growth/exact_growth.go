package growth

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Exact returns the rule exact-growth.
func Exact() rule.Rule {
	return rule.Rule{
		Name:    "exact-growth",
		Family:  rule.Growth,
		Fix:     rule.ConditionalFix,
		Summary: "A slice is copied whole to make room for just what is added",
		Doc: `A slice that grows by the exact size is copied on every addition, so the time grows with the square of its length.
append leaves room in proportion, and copies each element only a few times.

	buf = append(buf, more...)

After append, the old slice and the new may share memory. The rule is silent where the copy seems to be there to prevent
that: the slice comes from elsewhere, its struct is copied, or the result goes to another struct.`,
		Find: func(p *rule.Pass) {
			const advice = "Use append, which leaves room in proportion. The old slice and the new may then share memory."
			for call := range rule.Each[*ast.CallExpr](p) {
				name, args := p.Builtin(call)
				if name != "copy" && name != "append" || len(args) < 2 {
					continue
				}
				if old := p.Clipped(args[0]); name == "append" && old != nil && replaces(p, call, old) &&
					!mayBeShared(p, call, old) {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(extendInPlace, call),
						Claims: []rule.Claim{p.Claim(call,
							rule.Either(rule.Allocating("growslice", "memmove"), rule.Directly("slices.", "bytes.Clone")))},
						Judge: rule.Say("Each addition copies all of "+p.Show(old)+", as it is left no room.", advice),
					}, call)
				}
				if name == "append" && call.Ellipsis.IsValid() && facts.Is[*ast.CompositeLit](args[0]) && !p.HasNoRoom(args[0]) &&
					replaces(p, call, args[1]) && !mayBeShared(p, call, args[1]) {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(extendInPlace, call),
						Claims: []rule.Claim{p.Claim(call, rule.Allocating("growslice", "memmove", "newobject", "typedslicecopy"))},
						Judge: rule.Say("Each addition at the front copies all of "+p.Show(args[1])+" into a new slice.",
							"Append at the end, and reverse the slice once or read it backwards."),
					}, call)
				}
				if made := madeToFit(p, args[0], call); made != nil && (name == "copy" || call.Ellipsis.IsValid()) &&
					replaces(p, made, args[1]) && !mayBeShared(p, made, args[1]) {
					p.Report(rule.Match{
						Node: made, Rewrite: edit.With(extendInPlace, made), Group: made,
						Claims: []rule.Claim{p.Claim(made, rule.Making()), p.Claim(call, rule.Either(rule.Making(), rule.Directly("runtime.memmove", "runtime.typedslicecopy")))},
						Judge:  rule.Say(p.Show(args[1])+" grows by just what is needed, so each addition allocates and copies all of it.", advice),
					}, made, call)
				}
			}
		},
	}
}

// madeToFit returns the make that gives a slice its size before a call, if that is a plain sum.
func madeToFit(p *rule.Pass, slice ast.Expr, before ast.Node) *ast.CallExpr {
	for _, origin := range append(p.Origins(slice), slice) {
		name, args := p.Builtin(origin)
		if name != "make" || len(args) < 2 || p.Func(origin) != p.Func(before) || origin.Pos() > before.End() {
			continue
		}
		size := args[len(args)-1]
		terms := facts.Operands(p.Resolve(size), token.ADD)
		if v := p.Local(size); v != nil && len(p.Writes(v)) > 1 || len(terms) > 1 && p.Same(terms[0], terms[1]) {
			continue
		}
		if !slices.ContainsFunc(terms, func(term ast.Expr) bool {
			term = p.Resolve(term)
			return !p.IsConstant(term) && p.Var(term) == nil && !p.IsBuiltin(term, "len", "cap")
		}) {
			return facts.AsCall(origin)
		}
	}
	return nil
}

// replaces reports whether the value of e takes the place of the slice that it is a copy of.
func replaces(p *rule.Pass, e, old ast.Expr) bool {
	if slice, ok := ast.Unparen(old).(*ast.SliceExpr); ok {
		old = slice.X
	}
	v := p.Var(old)
	return v != nil && slices.Contains(p.Trace(e, nil).Holders, v) && (!facts.IsLocal(v) || p.LoopAround(e, 2) != nil)
}

// mayBeShared reports whether two slices could grow from old, so that append would let one overwrite the other.
func mayBeShared(p *rule.Pass, grown, old ast.Expr) bool {
	if slice, ok := ast.Unparen(old).(*ast.SliceExpr); ok {
		old = slice.X
	}
	v := p.Var(old)
	if v.Kind() == types.ParamVar || p.Name(v) == nil || v.IsField() && p.IsCopied(p.StructOf(v)) {
		return true
	}
	isStoredElsewhere := slices.ContainsFunc(p.Writes(v), func(w facts.Write) bool {
		if w.Value == nil || p.HasNoRoom(w.Value) {
			return false
		}
		if p.Func(w.At) == p.Func(grown) && slices.Contains(p.Origins(w.Value), grown) || w.Value == grown {
			return !p.Same(w.At, old)
		}
		return p.Var(p.Resolve(w.Value)) != nil
	})
	return isStoredElsewhere || slices.ContainsFunc(p.Reads(v), func(read ast.Expr) bool {
		call, position := p.Argument(read)
		isForked := p.IsBuiltin(call, "append") && position == 0 && p.AppendsToItself(call) == nil
		return isForked || p.AssignedTo(read, 0) != nil && !facts.IsLocal(p.AssignedTo(read, 0))
	})
}
