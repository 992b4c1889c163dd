package rules

func locationLoad() Rule {
	return Rule{
		Name:    "location-load",
		Summary: "A time zone is read from its file again and again",
		Doc: `time.LoadLocation keeps nothing: each call opens, reads and parses the zone's file.

	var berlin = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation("Europe/Berlin") })

For names that come from the input, keep the zones in a map. A zone that is kept does not follow an update of the
system's files.`,
		find: func(p *pass) {
			for call := range p.calls("time.LoadLocation") {
				if p.runsOnce(call) || p.isCached(call) {
					continue
				}
				advice := "Keep each zone that loads in a sync.Map, by its name."
				if where := p.whereOnce(call, call.Args...); where != "" {
					advice = "Load it " + where + "."
				}
				p.report(Match{Node: call, Claims: []Claim{p.claim(call, under("time.LoadLocation"))}, Judge: say(
					"time.LoadLocation reads and parses the zone's file on every call.",
					advice+" It then no longer follows an update of the system's zone files.")}, call)
			}
		},
	}
}
