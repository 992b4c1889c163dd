package rules

func replacerBuild() Rule {
	return Rule{
		Name:    "replacer-build",
		Summary: "The same strings.Replacer is made again and again",
		Doc: `A Replacer builds its tables on first use, up to several kilobytes of them. So a profile blames Replace, and the line
to change is the one with NewReplacer.

	var escaper = strings.NewReplacer("<", "&lt;", ">", "&gt;")

Goroutines may share a Replacer.`,
		find: func(p *pass) {
			for call := range p.calls("strings.NewReplacer") {
				where := p.whereOnce(call, call.Args...)
				if where == "" {
					continue
				}
				claims := []Claim{p.claim(call, either(under("strings.NewReplacer"), making()))}
				for _, use := range p.Trace(call, nil).Uses {
					claims = append(claims, p.claim(p.Stmt(use), under("strings.(*Replacer).build", "sync.(*Once).doSlow")))
				}
				p.report(Match{Node: call, Claims: claims, Judge: say(
					"Each new Replacer builds its tables on first use, so the cost of this NewReplacer shows in Replace.",
					"Make it "+where+". Goroutines may share a Replacer.")}, call)
			}
		},
	}
}
