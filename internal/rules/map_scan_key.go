package rules

func mapScanKey() Rule {
	return Rule{
		Name:    "map-scan-key",
		Summary: "A loop goes through a map to find one key",
		Doc: `Ranging over a map to compare its keys visits half of it on average. A lookup takes the same time at any size.

	if user, ok := users[name]; ok {`,
		Cause: "map",
		find: func(p *pass) {
			for s := range p.scans() {
				if p.isKeyScan(s) {
					p.reportScan(s, say("The loop goes through "+p.show(s.collection)+" to find one key, so its cost grows with the size of the map.",
						"Look the key up: "+p.show(s.collection)+"["+p.show(s.sought)+"]."))
				}
			}
		},
	}
}
