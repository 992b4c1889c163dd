package lookup

import (
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// MapScanField returns the rule map-scan-field.
func MapScanField() rule.Rule {
	return rule.Rule{
		Name:    "map-scan-field",
		Family:  rule.Lookup,
		Fix:     rule.ConditionalFix,
		Summary: "A loop goes through a map to find the value with one field",
		Doc: `Ranging over a map to compare a field of each value visits half of it on average. If the map is keyed by that field,
look it up. Otherwise keep a second map that is.

	product, ok := products[code]

A lookup equals the scan only while every key agrees with its value's field.`,
		Cause: "map",
		Find: func(p *rule.Pass) {
			for s := range scans(p) {
				m := p.Map(s.collection)
				if m == nil || isKeyScan(p, s) || p.IsConstant(s.sought) {
					continue
				}
				item, collection := p.Show(s.item), p.Show(s.collection)
				advice := "Keep a second map, keyed by " + item + ". It must be updated wherever " +
					collection + " or that field changes."
				if s.stops && types.Identical(m.Key(), p.TypeOf(s.sought)) && p.Local(s.item) == nil {
					advice = "If the map is keyed by " + item + ", look it up: " + collection + "[" + p.Show(s.sought) +
						"]. That equals the scan only while key and field agree. Otherwise keep a second map by that field."
				}
				reportScan(p, s, edit.With(lookUpField, s), rule.Say(
					"The loop goes through "+collection+" to compare "+item+", so its cost grows with the size of the map.", advice))
			}
		},
	}
}
