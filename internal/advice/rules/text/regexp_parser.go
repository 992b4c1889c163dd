package text

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// RegexpParser returns the rule regexp-parser.
func RegexpParser() rule.Rule {
	return rule.Rule{
		Name:    "regexp-parser",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "A fixed regular expression does the work of a parser",
		Doc: `Package regexp interprets its pattern for each byte, and allocates for the matches. Code for one pattern is
often ten times as fast. The rule speaks from 5% of the CPU, and only of patterns that the source spells out.

	key, value, ok := strings.Cut(line, "=")

The code must accept the same texts. Keep the pattern in a fuzz test, and compare the two.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("regexp.Regexp.Find*", "regexp.Regexp.Match*", "regexp.Regexp.Replace*",
				"regexp.Regexp.Split") {
				re := p.Receiver(call)
				if re == nil || !slices.ContainsFunc(p.Origins(re), func(made ast.Expr) bool { return isFixedPattern(p, made) }) {
					continue
				}
				matching := rule.Directly("regexp.(*Regexp).")
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(dropRegexp, call), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, matching)},
					Judge: rule.SayIf(func(m rule.Measured) bool { return m.Takes(0.05) },
						"The pattern of "+p.Show(re)+" is fixed, and is interpreted anew for each byte of each text.",
						"Scan the text with strings.Cut, Index or a loop, or rule out most texts that way first. "+
							"The code must accept the same texts: compare it with the pattern in a fuzz test."),
				}, call)
			}
		},
	}
}

// isFixedPattern reports whether e compiles a pattern that has no variable of a function in it.
func isFixedPattern(p *rule.Pass, e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && p.Calls(call, "regexp.MustCompile*", "regexp.Compile*") &&
		(p.Func(call) == nil || p.IsConstant(p.Resolve(call.Args[0])))
}
