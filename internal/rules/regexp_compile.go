package rules

func regexpCompile() Rule {
	return Rule{
		Name:    "regexp-compile",
		Summary: "The same regular expression is compiled again and again",
		Doc: `Compiling a pattern takes microseconds and dozens of allocations, often more than the match. regexp.MatchString and
its kin compile on every call too. The rule is silent where the pattern comes from the input, or the result is cached.

	var word = regexp.MustCompile("^[a-z]+$")

	func valid(s string) bool { return word.MatchString(s) }

Goroutines may share a Regexp, as long as none calls its Longest method.`,
		find: func(p *pass) {
			for call := range p.calls("regexp.Compile*", "regexp.MustCompile*", "regexp.Match*") {
				if where := p.whereOnce(call, call.Args[0]); where != "" {
					p.report(Match{
						Node:   call,
						Claims: []Claim{p.claim(call, under("regexp.Compile", "regexp.MustCompile", "regexp.compile"))},
						Judge: say(p.calleeName(call)+" parses and compiles the pattern each time that this line runs.",
							"Compile it "+where+". Goroutines may share a Regexp, if none calls Longest."),
					}, call)
				}
			}
		},
	}
}
