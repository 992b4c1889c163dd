package once

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// ReplacerBuild returns the rule replacer-build.
func ReplacerBuild() rule.Rule {
	return rule.Rule{
		Name:    "replacer-build",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "The same strings.Replacer is made again and again",
		Doc: `A Replacer builds its tables on first use, up to several kilobytes of them. So a profile blames Replace, and the line
to change is the one with NewReplacer.

	var escaper = strings.NewReplacer("<", "&lt;", ">", "&gt;")

Goroutines may share a Replacer.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("strings.NewReplacer") {
				where := whereOnce(p, call, call.Args...)
				if where == "" {
					continue
				}
				claims := []rule.Claim{p.Claim(call, rule.Either(rule.Under("strings.NewReplacer"), rule.Making()))}
				for _, use := range p.Trace(call, nil).Uses {
					claims = append(claims, p.Claim(p.Stmt(use), rule.Under("strings.(*Replacer).build", "sync.(*Once).doSlow")))
				}
				p.Report(rule.Match{Node: call, Rewrite: edit.With(hoistReplacer, call), Claims: claims, Judge: rule.Say(
					"Each new Replacer builds its tables on first use, so the cost of this NewReplacer shows in Replace.",
					"Make it "+where+". Goroutines may share a Replacer.")}, call)
			}
		},
	}
}
