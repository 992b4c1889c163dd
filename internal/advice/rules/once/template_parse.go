package once

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// TemplateParse returns the rule template-parse.
func TemplateParse() rule.Rule {
	return rule.Rule{
		Name:    "template-parse",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "The same template is parsed again and again",
		Doc: `Parsing a template costs more than executing it, and html/template also works out its escaping on the first Execute.

	var page = template.Must(template.New("page").Parse(pageText))

Goroutines may execute one template at once. None may then call Funcs or Parse on it, and a template from files no
longer follows their changes.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("text/template.Template.Parse*", "html/template.Template.Parse*", "text/template.Parse*", "html/template.Parse*") {
				inputs := call.Args
				if p.Callee(call) != nil && p.Callee(call).Name() == "ParseFS" {
					inputs = inputs[1:]
				}
				where := whereOnce(p, call, inputs...)
				if where == "" {
					continue
				}
				parsing := rule.Under("text/template.New", "html/template.New",
					"text/template.(*Template).Funcs", "html/template.(*Template).Funcs",
					"text/template.(*Template).Parse", "html/template.(*Template).Parse", "text/template.Parse", "html/template.Parse")
				claims := []rule.Claim{p.Claim(p.Stmt(call), parsing)}
				for _, use := range p.Trace(call, func(use ast.Expr) ast.Expr { return throughMust(p, use) }).Uses {
					claims = append(claims, p.Claim(p.Stmt(use), rule.Under("html/template.escapeTemplate")))
				}
				p.Report(rule.Match{Node: call, Rewrite: edit.With(hoistTemplate, call), Claims: claims, Judge: rule.Say(
					"The template is parsed each time that this line runs.",
					"Parse it "+where+". Goroutines may execute one template at once, if none calls Funcs or Parse on it.")}, call)
			}
		},
	}
}

func throughMust(p *rule.Pass, use ast.Expr) ast.Expr {
	if call, _ := p.Argument(use); call != nil && p.Calls(call, "text/template.Must", "html/template.Must") {
		return call
	}
	return nil
}
