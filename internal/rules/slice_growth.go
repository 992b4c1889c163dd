package rules

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/code"
)

func sliceGrowth() Rule {
	return Rule{
		Name:    "slice-growth",
		Summary: "A slice grows step by step in a loop whose length is known",
		Doc: `Each time a slice is full, append allocates a larger one and copies it. In all, that is two to five times the memory
of the result.

	names := make([]string, 0, len(users))

The result is then empty, not nil, when there is nothing to add; JSON shows the difference. slices.Grow keeps a nil.
If the loop adds few of its items, the full size wastes memory.`,
		find: func(p *pass) {
			for call := range each[*ast.CallExpr](p) {
				list := p.appendsToItself(call)
				if list == nil {
					continue
				}
				made, loop := p.madeEmpty(list), p.loopAround(call, 1)
				if made == nil || loop == nil || p.passes(loop) == "" || p.Local(list) != nil && (code.Within(made, loop) || p.Func(made) != p.Func(loop)) {
					continue
				}
				if slices.ContainsFunc(p.Jumps(loop), func(jump ast.Stmt) bool { return code.Is[*ast.BranchStmt](jump) && p.Leaves(jump, loop) }) {
					continue
				}
				size := p.passes(loop)
				if outer := p.Loop(loop); call.Ellipsis.IsValid() || len(call.Args) > 2 || outer != nil && !code.Within(made, outer) {
					size = "the total"
				}
				advice := "Make it with a capacity of " + size + ". With nothing to add it is then empty and not nil" +
					p.since("go1.21", call, "; slices.Grow keeps a nil.", ".")
				if p.Parent(p.Stmt(call)) != code.Body(loop) {
					advice += " If few passes add to it, a smaller guess saves memory."
				}
				at := []ast.Node{made, call}
				if p.Local(list) == nil {
					at = at[1:]
				}
				p.report(Match{Node: call, Group: p.Var(list), Claims: []Claim{p.claim(call, allocating("growslice"))}, Judge: say(
					p.show(list)+" starts with no room, so append allocates and copies it again and again, though the length of the loop at "+p.Where(loop)+" is known.",
					advice)}, at...)
			}
		},
	}
}

// appendsToItself returns the x of "x = append(x, ...)" if it is a variable or a field, or nil.
func (p *pass) appendsToItself(call *ast.CallExpr) ast.Expr {
	if list := p.Destination(call, 0); list != nil && p.IsBuiltin(call, "append") && p.Var(list) != nil && p.Same(list, call.Args[0]) {
		return list
	}
	return nil
}

// madeEmpty returns where a slice starts, if it only ever starts without room and is only appended to.
func (p *pass) madeEmpty(list ast.Expr) (made ast.Node) {
	v := p.Var(list)
	if v.IsField() && p.Name(v) != nil {
		made = p.Name(v)
	}
	for _, w := range p.Writes(v) {
		switch {
		case p.IsBuiltin(w.Value, "append") && p.appendsToItself(code.AsCall(w.Value)) != nil:
		case w.Access == code.Set && w.Value == nil && code.Is[*ast.ValueSpec](p.Parent(w.At)), w.Value != nil && p.hasNoRoom(w.Value):
			made = w.At
		case w.Access == code.Address || v.IsField() || w.At.Pos() < list.Pos():
			return nil
		}
	}
	return made
}

func (p *pass) hasNoRoom(e ast.Expr) bool {
	if name, args := p.Builtin(e); name == "make" {
		room, known := p.Int(args[len(args)-1])
		return len(args) == 1 || known && room == 0
	}
	literal, ok := e.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0 || p.Types[e].IsNil()
}
