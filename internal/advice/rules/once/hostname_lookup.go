package once

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// HostnameLookup returns the rule hostname-lookup.
func HostnameLookup() rule.Rule {
	return rule.Rule{
		Name:    "hostname-lookup",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "The host name is asked of the system again and again",
		Doc: `os.Hostname is a system call and an allocation each time.

	var hostname = sync.OnceValues(os.Hostname)

The program then does not see the host renamed.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("os.Hostname") {
				if whereOnce(p, call) != "" {
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(hoistHostname, call),
						Claims: []rule.Claim{p.Claim(call, rule.Under("os.Hostname", "os.hostname"))},
						Judge: rule.Say(
							"os.Hostname makes a system call each time, for a name that hardly ever changes.",
							"Read it once, "+p.Since("go1.21", call, "with sync.OnceValues(os.Hostname)", "at start-up")+
								". The program then does not see the host renamed."),
					}, call)
				}
			}
		},
	}
}
