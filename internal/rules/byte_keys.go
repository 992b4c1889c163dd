package rules

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

func byteKeys() Rule {
	return Rule{
		Name:    "byte-keys",
		Summary: "A map has keys that fit in a byte",
		Doc: `There are only 256 such keys, so an array has a place for each. It needs no hashing and often no allocation.

	var counts [256]int

An array cannot tell a missing key from a zero value; a second array of booleans can. A rune does not fit a byte.`,
		find: func(p *pass) {
			for _, m := range p.maps {
				if code.IsBasic(m.Key(), types.IsInteger) && len(m.indexes) > 0 && !slices.ContainsFunc(m.keys(), func(key ast.Expr) bool { return !p.FitsByte(key) }) {
					p.reportMap(m, Match{Claims: p.operations(m), Judge: say(
						m.name+" hashes keys that can have only 256 values.",
						"Use a [256]"+p.showType(m.Elem(), m.made)+". If a missing key must differ from a zero value, mark the keys in a [256]bool.")})
				}
			}
		},
	}
}
