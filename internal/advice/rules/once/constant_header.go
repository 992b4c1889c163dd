package once

import "example.com/hotpath/internal/advice/rule"

// ConstantHeader returns the rule constant-header.
func ConstantHeader() rule.Rule {
	return rule.Rule{
		Name:    "constant-header",
		Family:  rule.Once,
		Summary: "Header.Set allocates for a value that never changes",
		Doc: `Header.Set checks the spelling of the key and allocates a slice for the value. That counts only in a handler that does
little else.

	var plainText = []string{"text/plain; charset=utf-8"}

	w.Header()["Content-Type"] = plainText

The key must have its canonical spelling, and no middleware may change the slice in place.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("net/http.Header.Set") {
				if len(call.Args) == 2 && p.IsConstant(call.Args[0]) && p.IsConstant(call.Args[1]) {
					p.Report(rule.Match{
						Node: call, Group: p.Func(call),
						Claims: []rule.Claim{p.Claim(call, rule.Under("net/textproto.MIMEHeader.Set").Unless(rule.Under("runtime.mapassign")))},
						// The map of headers is larger, and would be made anyway.
						Judge: rule.SayIf(func(m rule.Measured) bool { return m.ObjectSize <= 32 },
							"Header.Set allocates a slice for this constant value on each request.",
							"Assign one shared slice to the map, under the canonical key. No middleware may then change that slice in place."),
					}, call)
				}
			}
		},
	}
}
