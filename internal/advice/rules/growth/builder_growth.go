package growth

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// Builder returns the rule builder-growth.
func Builder() rule.Rule {
	return rule.Rule{
		Name:    "builder-growth",
		Family:  rule.Growth,
		Fix:     rule.ConditionalFix,
		Summary: "A strings.Builder or a bytes.Buffer grows step by step",
		Doc: `A Builder starts with 8 bytes and a Buffer with 64. Each doubles when it is full, so a text of 100 bytes takes a
Builder five allocations. The rule speaks if the profile shows blocks of several sizes.

	var b strings.Builder
	b.Grow(len(s))

The result holds all of that room for as long as it lives.`,
		Find: func(p *rule.Pass) {
			for name := range rule.Each[*ast.Ident](p) {
				if v := p.Local(name); p.Defs[name] != nil && isEmptyBuilder(p.Program, v) && !p.RunsOnce(name) {
					reportBuilder(p, name, v)
				}
			}
		},
	}
}

// isEmptyBuilder reports whether a variable, which may be nil, starts without room and is given none.
func isEmptyBuilder(p *facts.Program, v *types.Var) bool {
	if v == nil || v.Kind() != types.LocalVar || p.Definition(v) == nil ||
		!slices.Contains([]string{"strings.Builder", "bytes.Buffer"}, facts.TypeName(facts.Deref(v.Type()))) {
		return false
	}
	value, _ := p.Assigned(p.Name(v))
	isZero := value == nil && !facts.Is[*types.Pointer](facts.Core(v.Type()))
	isEmpty := isZero || p.IsBuiltin(value, "new") ||
		facts.Is[*ast.CompositeLit](value) || facts.Is[*ast.CompositeLit](facts.AddressOf(value))
	return isEmpty && !slices.ContainsFunc(p.Refs(v), func(ref ast.Expr) bool { return methodOf(p, ref) == "Grow" })
}

// methodOf returns the name of the method that is called on e, or "".
func methodOf(p *facts.Program, e ast.Expr) string {
	if callee := p.Callee(p.MethodCall(e)); callee != nil {
		return callee.Name()
	}
	return ""
}

func reportBuilder(p *rule.Pass, name *ast.Ident, v *types.Var) {
	growing := rule.AllocatingIn("strings.(*Builder).Write", "unicode/utf8.AppendRune", "bytes.growSlice", "bytes.(*Buffer).grow")
	var claims []rule.Claim
	for _, ref := range p.Refs(v) {
		claims = append(claims, p.Claim(p.Stmt(ref), growing).WithCallees())
	}
	size := "the length that you expect"
	if _, text := loopOverText(p.Program, v); text != nil {
		size = "len(" + p.Show(text) + "), or a little more"
	}
	const severalSizes = 1.1
	p.Report(rule.Match{
		Node: name, Rewrite: edit.With(growBuilder, v), Claims: claims,
		Judge: rule.SayIf(func(m rule.Measured) bool { return m.BulkSize >= severalSizes*m.ObjectSize },
			v.Name()+" starts with no room, so it allocates and copies its text again and again as that grows.",
			"Call Grow first, with "+size+". The result then holds all of that room."),
	}, name)
}

// loopOverText returns the first loop beside a builder that writes to it and goes through a text, with that text.
func loopOverText(p *facts.Program, v *types.Var) (ast.Stmt, ast.Expr) {
	definition, _ := p.Definition(v).(ast.Stmt)
	siblings, _ := p.Siblings(definition)
	for _, s := range siblings {
		if text := p.TextOfLoop(s); text != nil && p.Mentions(facts.Body(s), v) {
			return s, text
		}
	}
	return nil, nil
}
