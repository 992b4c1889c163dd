package rules

func hostnameLookup() Rule {
	return Rule{
		Name:    "hostname-lookup",
		Summary: "The host name is asked of the system again and again",
		Doc: `os.Hostname is a system call and an allocation each time.

	var hostname = sync.OnceValues(os.Hostname)

The program then does not see the host renamed.`,
		find: func(p *pass) {
			for call := range p.calls("os.Hostname") {
				if p.whereOnce(call) != "" {
					p.report(Match{Node: call, Claims: []Claim{p.claim(call, under("os.Hostname", "os.hostname"))}, Judge: say(
						"os.Hostname makes a system call each time, for a name that hardly ever changes.",
						"Read it once, "+p.since("go1.21", call, "with sync.OnceValues(os.Hostname)", "at start-up")+
							". The program then does not see the host renamed.")}, call)
				}
			}
		},
	}
}
