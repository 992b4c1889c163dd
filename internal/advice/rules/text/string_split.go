package text

import (
	"go/ast"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// StringSplit returns the rule string-split.
func StringSplit() rule.Rule {
	return rule.Rule{
		Name:    "string-split",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "Split makes a slice of all the parts, for a few of them or for one loop",
		Doc: `Split and Fields read the whole text and allocate a slice. Cut stops at the first separator, and SplitSeq and FieldsSeq
(Go 1.24) hand out the parts one by one.

	key, value, found := strings.Cut(line, "=")
	for part := range strings.SplitSeq(list, ",") {

Cut's second result is all the rest, with any further separators.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("strings.Split", "strings.SplitN", "strings.Fields", "bytes.Split",
				"bytes.SplitN", "bytes.Fields") {
				if advice := withoutSplit(p, call); advice != "" {
					name := p.CalleeName(call)
					p.Report(rule.Match{
						Node: call, Rewrite: edit.With(avoidSplit, call), Group: p.Func(call),
						Claims: []rule.Claim{p.Claim(call, rule.Directly(name))},
						Judge:  rule.Say(name+" allocates a slice of the parts, which is thrown away at once.", advice),
					}, call)
				}
			}
		},
	}
}

// withoutSplit returns "" if the slice itself is needed.
func withoutSplit(p *rule.Pass, call *ast.CallExpr) string {
	const highestIndex = 3
	trail := p.Trace(call, nil)
	var ranged, indexed, last, counted, others int
	for _, use := range trail.Uses {
		switch parent := p.Parent(use).(type) {
		case *ast.RangeStmt:
			ranged++
		case *ast.IndexExpr:
			if i, ok := p.Int(parent.Index); ok && i <= highestIndex {
				indexed++
			} else if difference, ok := parent.Index.(*ast.BinaryExpr); ok && p.IsBuiltin(difference.X, "len") &&
				p.IsConstant(difference.Y) {
				last++
			} else {
				others++
			}
		default:
			switch {
			case p.IsBuiltin(parent, "len"):
				counted++
			case p.Calls(parent, "strings.Join", "slices.Contains"):
				others++
			default:
				return ""
			}
		}
	}
	name := p.CalleeName(call)
	pkg, function, _ := strings.Cut(name, ".")
	switch {
	case len(trail.Exits)+len(trail.Stores) > 0, function == "SplitN" && ranged+others > 0:
		return ""
	case others > 0, ranged > 1, ranged == 1 && indexed+last > 0,
		function == "Fields" && ranged == 0 && p.Allows(call, "go1.24"):
		return p.Since("go1.24", call, "If the parts are few, collect "+name+"Seq with slices.AppendSeq, "+
			"into a slice whose capacity is a constant: that stays on the stack.", "")
	case ranged == 1:
		return p.Since("go1.24", call, "Range over "+name+"Seq, which makes no slice. It gives no index and no count.",
			"Take the parts off one at a time with "+pkg+".Index, which makes no slice.")
	case function == "Fields" && indexed+last > 0:
		return "Cut off just the fields that you need, with " + pkg +
			".IndexFunc. Mind that Fields skips runs of any white space."
	case last > 0:
		return "Find the last part with " + pkg + ".LastIndex."
	case indexed > 0:
		return p.Since("go1.18", call,
			"Use "+pkg+".Cut, once for each part. Its second result is all the rest, with any further separators.",
			"Find the separator with "+pkg+".Index, and slice the text there.")
	case counted > 0 && function == "Split" && !facts.Is[*ast.ReturnStmt](p.Parent(call)):
		return "Count the separators with " + pkg + ".Count."
	}
	return ""
}
