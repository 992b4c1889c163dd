package text

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
)

// SimpleFormat returns the rule simple-format.
func SimpleFormat() rule.Rule {
	return rule.Rule{
		Name:    "simple-format",
		Family:  rule.Text,
		Fix:     rule.ConditionalFix,
		Summary: "Package fmt does what concatenation or strconv would",
		Doc: `fmt reads the format on every call, and puts each argument in an interface, which often allocates. The
rule speaks where the format is a constant, and every argument is a string, bytes, a number or a boolean, or has a
simple String method.

	key := name + ":" + strconv.Itoa(id)
	buf = strconv.AppendFloat(buf, ms, 'g', -1, 64)

%f means six digits after the point. %g and %v mean the fewest digits that read back exactly, which is precision -1.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("fmt.Sprint*", "fmt.Fprint*", "fmt.Append*") {
				t := parse(p.Program, p.IsConstant, call)
				if !t.dropsCall || t.operands() == nil && !isBuffer(p.Program, call.Args[0]) {
					continue
				}
				formatting := rule.Either(rule.Directly("fmt."), rule.Allocating("convT")).Unless(
					rule.Either(rule.InSystemCall(), rule.Under("net/http.", "net/http/internal/")))
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(buildOnce, ast.Expr(call)), Group: p.Func(call),
					Claims: []rule.Claim{p.Claim(call, formatting)},
					Judge: rule.Say(
						p.ShowCallee(call)+" boxes its arguments and works out how to print them on every call, "+
							"for plain strings and numbers.",
						withoutTemporaries(t, sinkOf(p.Program, call))),
				}, call)
			}
		},
	}
}

// withoutTemporaries returns the advice for a text.
func withoutTemporaries(t text, s sink) string {
	var functions []string
	for _, p := range t.pieces {
		function := map[kind]string{asHex: "hex.AppendEncode", asTime: "Time.AppendFormat",
			byFmt: "fmt.Appendf"}[p.kind]
		if token.IsExported(string(p.kind)) {
			function = "strconv.Append" + string(p.kind)
		}
		if function != "" && !slices.Contains(functions, function) {
			functions = append(functions, function)
		}
	}
	with := ""
	if functions != nil {
		with = ", with " + strings.Join(functions, " and ")
	}
	switch {
	case s.kind == toBuffer:
		return "Write each piece by itself" + with + ": the buffer joins them anyway."
	case s.kind == toSlice:
		return "Append each piece by itself" + with + "."
	case s.kind == toWriter:
		return "Append the pieces to a buffer" + with + ". Keep to one Write if the writer has no buffer."
	case functions == nil:
		return "Join the strings with +."
	}
	return "Use + and strconv, or append the pieces to one buffer" + with + "."
}
