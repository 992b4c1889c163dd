package rules

import "go/ast"

func templateParse() Rule {
	return Rule{
		Name:    "template-parse",
		Summary: "The same template is parsed again and again",
		Doc: `Parsing a template costs more than executing it, and html/template also works out its escaping on the first Execute.

	var page = template.Must(template.New("page").Parse(pageText))

Goroutines may execute one template at once. None may then call Funcs or Parse on it, and a template from files no
longer follows their changes.`,
		find: func(p *pass) {
			for call := range p.calls("text/template.Template.Parse*", "html/template.Template.Parse*", "text/template.Parse*", "html/template.Parse*") {
				inputs := call.Args
				if p.Callee(call) != nil && p.Callee(call).Name() == "ParseFS" {
					inputs = inputs[1:]
				}
				where := p.whereOnce(call, inputs...)
				if where == "" {
					continue
				}
				parsing := under("text/template.New", "html/template.New", "text/template.(*Template).Funcs", "html/template.(*Template).Funcs",
					"text/template.(*Template).Parse", "html/template.(*Template).Parse", "text/template.Parse", "html/template.Parse")
				claims := []Claim{p.claim(p.Stmt(call), parsing)}
				for _, use := range p.Trace(call, p.throughMust).Uses {
					claims = append(claims, p.claim(p.Stmt(use), under("html/template.escapeTemplate")))
				}
				p.report(Match{Node: call, Claims: claims, Judge: say(
					"The template is parsed each time that this line runs.",
					"Parse it "+where+". Goroutines may execute one template at once, if none calls Funcs or Parse on it.")}, call)
			}
		},
	}
}

func (p *pass) throughMust(use ast.Expr) ast.Expr {
	if call, _ := p.Argument(use); call != nil && p.Calls(call, "text/template.Must", "html/template.Must") {
		return call
	}
	return nil
}
