package rules

import (
	"go/ast"
	"regexp/syntax"
	"strings"

	"example.com/hotpath/internal/code"
)

func regexpLiteral() Rule {
	return Rule{
		Name:    "regexp-literal",
		Summary: "A regular expression looks for a fixed text",
		Doc: `A pattern that is a plain text, with or without ^ and $, needs no regexp. Package strings is several times faster.

	strings.HasPrefix(line, "ERROR")    // for ^ERROR

A backslash in the pattern is no part of the text, and strings.ReplaceAll does not expand $1.`,
		find: func(p *pass) {
			for call := range p.calls("regexp.Regexp.Match*", "regexp.Regexp.Find*", "regexp.Regexp.ReplaceAll*", "regexp.Regexp.Split", "regexp.Match*") {
				pattern := call.Args[0]
				if receiver := p.Receiver(call); receiver != nil {
					origins := p.Origins(receiver)
					if len(origins) != 1 || !p.Calls(origins[0], "regexp.Compile", "regexp.MustCompile") {
						continue
					}
					pattern = code.AsCall(origins[0]).Args[0]
				}
				if function := p.literalSearch(call, p.Resolve(pattern)); function != "" {
					p.report(Match{Node: call, Claims: []Claim{p.claim(call, directly("regexp.").unless(under("regexp.compile")))}, Judge: say(
						"The pattern "+p.show(p.Resolve(pattern))+" is a fixed text, and needs no regular expression.",
						"Use "+function+", which is several times faster. Leave out the pattern's backslashes.")}, call)
				}
			}
		},
	}
}

// literalSearch names what does the work of a call if its pattern is a fixed text, or returns "".
func (p *pass) literalSearch(call *ast.CallExpr, pattern ast.Expr) string {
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
	pkg, method := "bytes.", p.calleeName(call)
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
