package once

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// LocationLoad returns the rule location-load.
func LocationLoad() rule.Rule {
	return rule.Rule{
		Name:    "location-load",
		Family:  rule.Once,
		Fix:     rule.SafeFix,
		Summary: "A time zone is read from its file again and again",
		Doc: `time.LoadLocation keeps nothing: each call opens, reads and parses the zone's file.

	var berlin = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation("Europe/Berlin") })

For names that come from the input, keep the zones in a map. A zone that is kept does not follow an update of the
system's files.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("time.LoadLocation") {
				if p.RunsOnce(call) || isCached(p, call) {
					continue
				}
				advice := "Keep each zone that loads in a sync.Map, by its name."
				if where := whereOnce(p, call, call.Args...); where != "" {
					advice = "Load it " + where + "."
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(cacheLocation, call),
					Claims: []rule.Claim{p.Claim(call, rule.Under("time.LoadLocation"))},
					Judge: rule.Say(
						"time.LoadLocation reads and parses the zone's file on every call.",
						advice+" It then no longer follows an update of the system's zone files."),
				}, call)
			}
		},
	}
}
