package text

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// SimpleFormat returns the rule simple-format.
func SimpleFormat() rule.Rule {
	return rule.Rule{
		Name:    "simple-format",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "Package fmt does what concatenation or strconv would",
		Doc: `fmt reads the format on every call, and puts each argument in an interface, which often allocates. The rule speaks
where every argument is a string, number or boolean without methods, and no verb has flags or a width.

	key := name + ":" + strconv.Itoa(id)
	buf = strconv.AppendFloat(buf, ms, 'g', -1, 64)

%f means six digits after the point. %g and %v mean the fewest digits that read back exactly, which is precision -1.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("fmt.*") {
				pieces, ok := p.Format(call)
				if !ok || !slices.ContainsFunc(pieces, func(piece facts.Piece) bool { return piece.Arg != nil }) {
					continue
				}
				formatting := rule.Either(rule.Directly("fmt."), rule.Allocating("convT")).Unless(
					rule.Either(rule.InSystemCall(), rule.Under("net/http.", "net/http/internal/")))
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(dropFmt, call), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, formatting)},
					Judge: rule.Say(
						p.ShowCallee(call)+" reads its format and boxes its arguments on every call, to print plain strings and numbers.",
						withoutFmt(p, call, pieces)),
				}, call)
			}
		},
	}
}

func withoutFmt(p *rule.Pass, call *ast.CallExpr, pieces []facts.Piece) string {
	var appends, formats []string
	for _, piece := range pieces {
		kind := ""
		switch {
		case piece.Arg == nil || piece.Verb == 's' || piece.Verb == 'c':
			continue
		case piece.Verb == 'q':
			kind = "Quote"
		case piece.Verb == 't':
			kind = "Bool"
		case facts.IsBasic(p.TypeOf(piece.Arg), types.IsFloat):
			kind = "Float"
		case facts.IsBasic(p.TypeOf(piece.Arg), types.IsUnsigned):
			kind = "Uint"
		default:
			kind = "Int"
		}
		if !slices.Contains(appends, "strconv.Append"+kind) {
			appends = append(appends, "strconv.Append"+kind)
			formats = append(formats, "strconv."+strings.Replace("Format"+kind, "FormatQuote", "Quote", 1))
		}
	}
	switch makesString := p.Calls(call, "fmt.Sprint*"); {
	case makesString && appends == nil:
		return "Join the strings with +, or append them to a buffer that you reuse."
	case makesString:
		return "Use + and " + strings.Join(formats, " and ") + ", or " +
			strings.Join(appends, " and ") + " into a buffer that you reuse."
	case appends == nil:
		return "Write or append the strings one after another. Keep to one Write if the writer has no buffer."
	}
	return "Append to a buffer that you reuse, with " + strings.Join(appends, " and ") +
		". Keep to one Write if the writer has no buffer."
}
