package text

import (
	"example.com/hotpath/internal/advice/rule"
)

// ScanFormat returns the rule scan-format.
func ScanFormat() rule.Rule {
	return rule.Rule{
		Name:    "scan-format",
		Family:  rule.Text,
		Summary: "Hot code parses text with the scanning functions of fmt",
		Doc: `Sscanf and its kin read a rune at a time through an interface, and put each target on the heap. They are
ten times as slow as cutting the text and calling strconv, or more.

	x, y, _ := strings.Cut(point, ",")
	n, err := strconv.Atoi(x)

Unlike strconv, they skip spaces before a value, and ignore what is left over.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("fmt.Sscan*", "fmt.Fscan*", "fmt.Scan*") {
				scanning := rule.Either(rule.Directly("fmt."), rule.Making()).Unless(rule.InSystemCall())
				p.Report(rule.Match{
					Node: call, Group: p.Func(call), Claims: []rule.Claim{p.Claim(call, scanning)},
					Judge: rule.Say(p.ShowCallee(call)+" reads a rune at a time, "+
						"and works out how to store each value on every call.",
						"Cut the text with package strings, and call strconv. "+
							"That skips no spaces, and takes no text after a number."),
				}, call)
			}
		},
	}
}
