package alloc

import (
	"example.com/hotpath/internal/advice/rule"
)

// BigNumbers returns the rule big-numbers.
func BigNumbers() rule.Rule {
	return rule.Rule{
		Name:    "big-numbers",
		Family:  rule.Alloc,
		Summary: "Package math/big works on numbers that fit a word or two",
		Doc: `Each big.Int, Rat and Float keeps its digits on the heap, and each operation loops over them. The rule speaks
if the profile shows that nearly all of these allocations are small.

	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}

The short way must notice an overflow, and round as the long one does.`,
		Find: func(p *rule.Pass) {
			const twoWords = 48 // with the spare room that the package adds
			inBig := rule.Directly("math/big.")
			isLarge := inBig.And(func(s rule.Sample) bool { return s.ObjectSize > twoWords })
			isSmall := func(m rule.Measured) bool { return m.Objects > 0 && m.Parts["large"].Objects <= m.Objects/10 }
			for call := range p.EachCall("math/big.*") {
				p.Report(rule.Match{
					Node: call, Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, inBig), p.Claim(call, isLarge).As("large")},
					Judge: rule.SayIf(isSmall, p.ShowCallee(call)+" allocates for numbers that fit a word or two.",
						"Work in int64 or float64 where the values fit, and keep math/big for the rest. "+
							"That path must notice an overflow, and round in the same way."),
				}, call)
			}
		},
	}
}
