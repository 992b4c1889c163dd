package once

import (
	"go/ast"
	"net/textproto"
	"strconv"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ConstantHeader returns the rule constant-header.
func ConstantHeader() rule.Rule {
	return rule.Rule{
		Name:    "constant-header",
		Family:  rule.Once,
		Fix:     rule.ConditionalFix,
		Summary: "A method of http.Header works on a key or a value that never changes",
		Doc: `Each method checks the spelling of the key, and Set and Add allocate a slice for the value. That counts only in a
handler that does little else.

	var plainText = []string{"text/plain; charset=utf-8"}

	w.Header()["Content-Type"] = plainText

The key must have its canonical spelling, and no middleware may change the slice in place.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("net/http.Header.*") {
				if len(call.Args) == 0 || !p.IsConstant(call.Args[0]) || p.Callee(call) == nil {
					continue
				}
				m := rule.Match{Node: call, Rewrite: edit.With(indexHeader, call), Group: p.Func(call)}
				if len(call.Args) == 2 && (p.IsConstant(call.Args[1]) || isSetting(p, call.Args[1])) {
					m.Claims = []rule.Claim{p.Claim(call, p.Into(call).Unless(rule.Under("runtime.mapassign")))}
					// The map of headers is larger, and would be made anyway.
					m.Judge = rule.SayIf(func(m rule.Measured) bool { return m.ObjectSize <= 64 },
						p.ShowCallee(call)+" allocates a slice for the same value on each request.",
						"Make the slice once, and assign it to the map under the canonical key. No middleware may then change it in place.")
				} else {
					m.Claims = []rule.Claim{p.Claim(call, rule.Under("net/textproto.CanonicalMIMEHeaderKey"))}
					m.Judge = rule.Say(p.ShowCallee(call)+" works out the spelling of a constant key on each request.",
						"Index the map with the canonical key.")
				}
				p.Report(m, call)
			}
		},
	}
}

// indexHeader accepts Set and Values. For any other method, it mends a key that is not canonical, as that allocates.
func indexHeader(d *edit.Draft, call *ast.CallExpr) {
	written, _ := d.String(call.Args[0])
	d.Require(d.IsPortable(call.Args[0]) && d.Receiver(call) != nil, "the key may differ in another build")
	canonical, key := textproto.CanonicalMIMEHeaderKey(written), d.Text(call.Args[0])
	if canonical != written {
		d.Require(facts.Is[*ast.BasicLit](call.Args[0]), "the key has a name, and another spelling")
		key = strconv.Quote(canonical)
	}
	header, method := d.Receiver(call), d.Callee(call).Name()
	isPlain := facts.TypeName(d.TypeOf(header)) == "net/http.Header" && !d.IsDelayed(call) &&
		!facts.Contains[*ast.CompositeLit](header) // which may need its parentheses
	d.Summary = "index the headers with the canonical key"
	switch isStatement := facts.Is[*ast.ExprStmt](d.Parent(call)); {
	case isPlain && method == "Values" && !isStatement && d.IsAlone(call):
		d.Replace(call, d.Operand(header)+"["+key+"]")
	case isPlain && method == "Set" && d.IsConstant(call.Args[1]):
		value, _, ok := constantText(d, call.Args[1])
		d.Require(ok, "the value cannot be moved")
		d.Provided("nothing changes the header's values in place")
		dropUnused(d, call.Args[1])
		name := d.GlobalName(call, nil, "header"+firstWords(canonical), d.NameAfterFunc(call, firstWords(canonical)))
		d.Initialise(call, d.Code(d.FileScope(call), "var %s = []string{%s}", name, value))
		d.Replace(d.Stmt(call), d.Operand(header)+"["+key+"] = "+name)
	default:
		d.Require(canonical != written, "%s needs more than an index", method)
		d.Summary = "spell the key canonically"
		d.Replace(call.Args[0], key)
	}
}
