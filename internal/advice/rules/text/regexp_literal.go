package text

import (
	"go/ast"
	"regexp/syntax"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RegexpLiteral returns the rule regexp-literal.
func RegexpLiteral() rule.Rule {
	return rule.Rule{
		Name:    "regexp-literal",
		Family:  rule.Text,
		Summary: "A regular expression looks for a fixed text",
		Doc: `A pattern that is a plain text, with or without ^ and $, needs no regexp. Package strings is several times faster.

	strings.HasPrefix(line, "ERROR")    // for ^ERROR

A backslash in the pattern is no part of the text, and strings.ReplaceAll does not expand $1.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("regexp.Regexp.Match*", "regexp.Regexp.Find*", "regexp.Regexp.ReplaceAll*", "regexp.Regexp.Split", "regexp.Match*") {
				pattern := call.Args[0]
				if receiver := p.Receiver(call); receiver != nil {
					origins := p.Origins(receiver)
					if len(origins) != 1 || !p.Calls(origins[0], "regexp.Compile", "regexp.MustCompile") {
						continue
					}
					pattern = facts.AsCall(origins[0]).Args[0]
				}
				if function := literalSearch(p, call, p.Resolve(pattern)); function != "" {
					p.Report(rule.Match{
						Node: call, Claims: []rule.Claim{p.Claim(call, rule.Directly("regexp.").Unless(rule.Under("regexp.compile")))},
						Judge: rule.Say(
							"The pattern "+p.Show(p.Resolve(pattern))+" is a fixed text, and needs no regular expression.",
							"Use "+function+", which is several times faster. Leave out the pattern's backslashes."),
					}, call)
				}
			}
		},
	}
}

// literalSearch names what does the work of a call if its pattern is a fixed text, or returns "".
func literalSearch(p *rule.Pass, call *ast.CallExpr, pattern ast.Expr) string {
	text, ok := p.String(pattern)
	if p.Calls(pattern, "regexp.QuoteMeta") {
		text, ok = "text", true
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if !ok || err != nil {
		return ""
	}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	atStart, atEnd := parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if atStart {
		parts = parts[1:]
	}
	if atEnd {
		parts = parts[:len(parts)-1]
	}
	if len(parts) != 1 || parts[0].Op != syntax.OpLiteral || parts[0].Flags&syntax.FoldCase != 0 {
		return ""
	}
	pkg, method := "bytes.", p.ShowCallee(call)
	if strings.Contains(method, "String") || strings.HasSuffix(method, "Split") {
		pkg = "strings."
	}
	switch {
	case atStart && atEnd:
		return "a comparison"
	case atStart:
		return pkg + "HasPrefix"
	case atEnd:
		return pkg + "HasSuffix"
	case strings.Contains(method, "Replace"):
		return pkg + "ReplaceAll"
	case strings.Contains(method, "Split"):
		return pkg + "Split"
	case strings.Contains(method, "Find"):
		return pkg + "Index"
	}
	return pkg + "Contains"
}
