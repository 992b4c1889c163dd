package copies

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
)

// LargeArgument returns the rule large-argument.
func LargeArgument() rule.Rule {
	return rule.Rule{
		Name:    "large-argument",
		Family:  rule.Copies,
		Summary: "A large struct or array is copied for each call, as an argument or a receiver",
		Doc: `A value of 128 bytes or more is copied on every call, often even when the function is inlined. The copy shows as the
time of the calling line.

	func (c *Config) Limit() int

The function can then change the caller's value. With a pointer receiver, only *Config satisfies an interface.`,
		Cause: "copy",
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				decl, ok := p.Target(call).(*ast.FuncDecl)
				if !ok {
					continue
				}
				signature := p.Signature(decl)
				inputs := slices.Collect(signature.Params().Variables())
				if signature.Recv() != nil {
					inputs = append(inputs, signature.Recv())
				}
				i := slices.IndexFunc(inputs, func(v *types.Var) bool {
					return p.Size(v.Type()) >= rule.LargeValue && !isChanged(p, v)
				})
				if i < 0 || p.File(decl).IsTest() {
					continue
				}
				name := p.ShowType(inputs[i].Type(), decl)
				advice := "Take a *" + name + ". The function can then change the caller's value."
				if inputs[i] == signature.Recv() {
					advice = "Give the method a pointer receiver. It can then change the caller's value, and only *" +
						name + " satisfies an interface."
				}
				p.Report(rule.Match{
					Node: call, Group: decl, Claims: []rule.Claim{p.Claim(call, rule.Copying()), p.Claim(decl, rule.Copying())},
					Judge: rule.Say(
						fmt.Sprintf("Each call of %s, as at %s, copies a whole %s of %d bytes.", decl.Name.Name, p.Where(call), name, p.Size(inputs[i].Type())),
						advice),
				}, decl)
			}
		},
	}
}
