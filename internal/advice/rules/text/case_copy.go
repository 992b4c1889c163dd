package text

import (
	"go/ast"
	"go/token"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// CaseCopy returns the rule case-copy.
func CaseCopy() rule.Rule {
	return rule.Rule{
		Name:    "case-copy",
		Family:  rule.Text,
		Fix:     rule.ConditionalFix,
		Summary: "A text is copied into one case only to be compared",
		Doc: `ToLower and ToUpper read all of a text, and copy it if a letter changes. A comparison can stop at the
first difference.

	strings.EqualFold(name, "content-type")

The two agree on ASCII. They differ on a few other letters, such as İ, ſ and ς.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("strings.ToLower", "strings.ToUpper", "bytes.ToLower", "bytes.ToUpper") {
				user, position := p.Argument(call)
				advice := "Compare with EqualFold, which copies nothing. It differs on a few letters beyond ASCII."
				switch test, ok := p.Parent(call).(*ast.BinaryExpr); {
				case ok && (test.Op == token.EQL || test.Op == token.NEQ), p.Calls(user, "bytes.Equal"):
				case position == 0 && p.Calls(user, "strings.HasPrefix", "strings.HasSuffix",
					"bytes.HasPrefix", "bytes.HasSuffix"):
					advice = "Cut off as many bytes as are compared, and use EqualFold on those. " +
						"That is the same for ASCII."
				default:
					continue
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(compareFolded, call), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, p.Into(call))},
					Judge: rule.Say(p.Show(call)+" goes through the whole text, and may copy it, only for a comparison.",
						advice),
				}, call)
			}
		},
	}
}

// compareFolded accepts a comparison with the same function of another string, or with a constant in that case.
func compareFolded(d *edit.Draft, call *ast.CallExpr) {
	test, ok := facts.Compared(d.Parent(call), func(e ast.Expr) bool { return ast.Unparen(e) == call })
	d.Require(ok && d.Callee(call) != nil && d.IsString(call), "it is no comparison of two strings")
	whole, other := d.Parent(call).(*ast.BinaryExpr), ast.Unparen(test.Y)
	d.Require(facts.IsPlainBool(d.TypeOf(whole)), "the result has a type of its own")
	operands := []ast.Expr{call.Args[0], other}
	if d.Callee(other) == d.Callee(call) {
		operands = []ast.Expr{facts.AsCall(whole.X).Args[0], facts.AsCall(whole.Y).Args[0]}
		d.Require(d.Effects(whole).ChangesNothing(), "a call could change one side before it is read")
		d.RequireOneWayToPanic(operands)
	} else {
		value, _ := d.String(other)
		isInCase := value == strings.ToLower(value)
		if d.Calls(call, "strings.ToUpper") {
			isInCase = value == strings.ToUpper(value)
		}
		isASCII := utf8.RuneCountInString(value) == len(value) && utf8.ValidString(value)
		d.Require(d.IsPortable(other) && isInCase && isASCII, "%s may not be in that case", other)
	}
	code := d.Code(call.Pos(), "strings.EqualFold(%s, %s)", operands[0], operands[1])
	if test.Op == token.NEQ {
		code = "!" + code
	}
	d.Summary = "compare with strings.EqualFold"
	d.Provided("the texts have none of the few letters, such as İ, ſ and ς, that fold otherwise than they change case")
	d.Replace(whole, code)
}
