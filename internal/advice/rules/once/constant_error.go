package once

import (
	"cmp"
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ConstantError returns the rule constant-error.
func ConstantError() rule.Rule {
	return rule.Rule{
		Name:    "constant-error",
		Family:  rule.Once,
		Fix:     rule.ConditionalFix,
		Summary: "An error with a constant text is made anew each time",
		Doc: `errors.New allocates, and fmt.Errorf formats as well. That counts where failure is common.

	var errTooShort = errors.New("too short")

Two such errors are then equal, for == and for errors.Is, where before no two were.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("errors.New", "fmt.Errorf") {
				if len(call.Args) != 1 || !p.IsConstant(call.Args[0]) || p.RunsOnce(call) {
					continue
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(hoistError, call), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, rule.Directly("errors.New", "fmt.Errorf"))},
					Judge: rule.Say(p.ShowCallee(call)+" allocates an error each time, though its text never changes.",
						"Make it once, in a package-level variable. All of these errors are then equal."),
				}, call)
			}
		},
	}
}

func hoistError(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && !facts.Is[*ast.ExprStmt](d.Parent(call)) && !d.IsDelayed(call), "it is not a plain call")
	spelled, text, ok := constantText(d, call.Args[0])
	d.Require(ok && text != nil, "its text cannot be moved")
	d.Summary = "make the error once"
	d.Provided("nothing tells two of these errors apart, with == or errors.Is")
	dropUnused(d, call.Args[0])
	afterFunc := edit.Capitalised(d.NameAfterFunc(call, "Failed"))
	name := d.GlobalName(call, nil, "err"+cmp.Or(firstWords(*text), afterFunc), "err"+afterFunc)
	d.Initialise(call, "var "+name+" = "+d.CopyTo(call.Fun, d.FileScope(call))+"("+spelled+")")
	d.Replace(call, name)
}
