package once

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// RegexpCompile returns the rule regexp-compile.
func RegexpCompile() rule.Rule {
	return rule.Rule{
		Name:    "regexp-compile",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "The same regular expression is compiled again and again",
		Doc: `Compiling a pattern takes microseconds and dozens of allocations, often more than the match. regexp.MatchString and
its kin compile on every call too. The rule is silent where the result is kept.

	var word = regexp.MustCompile("^[a-z]+$")

	func valid(s string) bool { return word.MatchString(s) }

Goroutines may share a Regexp, as long as none calls its Longest method.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("regexp.Compile*", "regexp.MustCompile*", "regexp.Match*") {
				if p.RunsOnce(call) || isCached(p, call) {
					continue
				}
				advice := "If the same patterns come again, keep each compiled one in a map of bounded size."
				if where := whereOnce(p, call, call.Args[0]); where != "" {
					advice = "Compile it " + where + "."
				} else if !isDropped(p, call) {
					continue
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(hoistRegexp, call),
					Claims: []rule.Claim{p.Claim(call, rule.Under("regexp.Compile", "regexp.MustCompile", "regexp.compile"))},
					Judge: rule.Say(p.ShowCallee(call)+" parses and compiles the pattern each time that this line runs.",
						advice+" Goroutines may share a Regexp, if none calls Longest."),
				}, call)
			}
		},
	}
}

// isDropped reports whether what a call compiles serves just one use. A constructor would keep or return it.
func isDropped(p *rule.Pass, call *ast.CallExpr) bool {
	if p.Calls(call, "regexp.Match*") {
		return true
	}
	trail := p.Trace(call, nil)
	return len(trail.Stores)+len(trail.Exits) == 0
}
