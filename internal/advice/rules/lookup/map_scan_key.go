package lookup

import (
	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// MapScanKey returns the rule map-scan-key.
func MapScanKey() rule.Rule {
	return rule.Rule{
		Name:    "map-scan-key",
		Family:  rule.Lookup,
		Fix:     rule.SafeFix,
		Summary: "A loop goes through a map to find one key",
		Doc: `Ranging over a map to compare its keys visits half of it on average. A lookup takes the same time at any size.

	if user, ok := users[name]; ok {`,
		Cause: "map",
		Find: func(p *rule.Pass) {
			for s := range scans(p) {
				if isKeyScan(p, s) {
					reportScan(p, s, edit.With(lookUpKey, s), rule.Say(
						"The loop goes through "+p.Show(s.collection)+" to find one key, so its cost grows with the size of the map.",
						"Look the key up: "+p.Show(s.collection)+"["+p.Show(s.sought)+"]."))
				}
			}
		},
	}
}
