package rules

import (
	"go/types"

	"example.com/hotpath/internal/code"
)

func denseIntKeys() Rule {
	return Rule{
		Name:    "dense-int-keys",
		Summary: "A map is keyed by small integers that lie close together",
		Doc: `A slice finds such a key several times faster, in less memory. The rule follows the keys back to where they are made,
also in the benchmark. It speaks if they come from an index, a counter, a length, a remainder or an enumeration, and
none comes from a hash or a large constant.

	depth := make([]int, len(nodes))

A negative key then panics, and one large key takes memory for all below it.`,
		find: func(p *pass) {
			for _, m := range p.maps {
				if code.IsBasic(m.Key(), types.IsInteger) && p.densityOf(m.keys(), 4) == dense {
					p.reportMap(m, Match{Claims: p.operations(m), Judge: say(
						m.name+" hashes keys that seem to be small integers, close together. It is made at "+p.Where(m.made)+".",
						"Use a []"+p.showType(m.Elem(), m.made)+", indexed by the key, with a mark for those that are missing. "+
							"A negative key then panics, and one large key takes memory for all below it.")})
				}
			}
		},
	}
}
