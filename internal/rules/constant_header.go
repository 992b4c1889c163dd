package rules

func constantHeader() Rule {
	return Rule{
		Name:    "constant-header",
		Summary: "Header.Set allocates for a value that never changes",
		Doc: `Header.Set checks the spelling of the key and allocates a slice for the value. That counts only in a handler that does
little else.

	var plainText = []string{"text/plain; charset=utf-8"}

	w.Header()["Content-Type"] = plainText

The key must have its canonical spelling, and no middleware may change the slice in place.`,
		find: func(p *pass) {
			for call := range p.calls("net/http.Header.Set") {
				if len(call.Args) == 2 && p.IsConstant(call.Args[0]) && p.IsConstant(call.Args[1]) {
					p.report(Match{
						Node: call, Group: p.Func(call),
						Claims: []Claim{p.claim(call, under("net/textproto.MIMEHeader.Set").unless(under("runtime.mapassign")))},
						// The map of headers is larger, and would be made anyway.
						Judge: sayIf(func(m Measured) bool { return m.ObjectSize <= 32 },
							"Header.Set allocates a slice for this constant value on each request.",
							"Assign one shared slice to the map, under the canonical key. No middleware may then change that slice in place."),
					}, call)
				}
			}
		},
	}
}
