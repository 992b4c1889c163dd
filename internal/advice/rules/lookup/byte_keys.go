package lookup

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ByteKeys returns the rule byte-keys.
func ByteKeys() rule.Rule {
	return rule.Rule{
		Name:    "byte-keys",
		Family:  rule.Lookup,
		Fix:     rule.SafeFix,
		Summary: "A map has keys that fit in a byte",
		Doc: `There are only 256 such keys, so an array has a place for each. It needs no hashing and often no allocation.

	var counts [256]int

An array cannot tell a missing key from a zero value; a second array of booleans can. A rune does not fit a byte.`,
		Find: func(p *rule.Pass) {
			for _, m := range p.Maps {
				if facts.IsBasic(m.Key(), types.IsInteger) && len(m.Indexes) > 0 &&
					!slices.ContainsFunc(keys(m), func(key ast.Expr) bool { return !p.FitsByte(key) }) {
					reportMap(p, m, rule.Match{Rewrite: edit.With(mapToArray, m.Made), Claims: operations(p, m), Judge: rule.Say(
						m.Name+" hashes keys that can have only 256 values.",
						"Use a [256]"+p.ShowType(m.Elem(), m.Made)+". If a missing key must differ from a zero value, mark the keys in a [256]bool.")})
				}
			}
		},
	}
}
