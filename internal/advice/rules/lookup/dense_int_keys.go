package lookup

import (
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// DenseIntKeys returns the rule dense-int-keys.
func DenseIntKeys() rule.Rule {
	return rule.Rule{
		Name:    "dense-int-keys",
		Family:  rule.Lookup,
		Fix:     rule.ConditionalFix,
		Summary: "A map is keyed by small integers that lie close together",
		Doc: `A slice finds such a key several times faster, in less memory. The rule follows the keys back to where they are made,
also in the benchmark. It speaks if they come from an index, a counter, a length, a remainder or an enumeration, and
none comes from a hash or a large constant.

	depth := make([]int, len(nodes))

A negative key then panics, and one large key takes memory for all below it.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				if facts.IsBasic(m.Key(), types.IsInteger) && densityOf(p, keys(m), 4) == dense {
					reportMap(p, m, rule.Match{Rewrite: edit.With(mapToSlice, m.Made), Claims: operations(p, m), Judge: rule.Say(
						m.Name+" hashes keys that seem to be small integers, close together. It is made at "+p.Where(m.Made)+".",
						"Use a []"+p.ShowType(m.Elem(), m.Made)+", indexed by the key, with a mark for those that are missing. "+
							"A negative key then panics, and one large key takes memory for all below it.")})
				}
			}
		},
	}
}
