package text

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RegexpLiteral returns the rule regexp-literal.
func RegexpLiteral() rule.Rule {
	return rule.Rule{
		Name:    "regexp-literal",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "A regular expression looks for a fixed text, or for one class of characters",
		Doc: `A pattern that is a plain text, with or without ^ and $, needs no regexp. Nor does one class, as in
[,;] or ^[a-z]+$. Package strings, or a loop over the characters, is several times faster.

	strings.HasPrefix(line, "ERROR")    // for ^ERROR

A backslash in the pattern is no part of the text, and strings.ReplaceAll does not expand $1.`,
		Find: func(p *rule.Pass) {
			for call := range p.EachCall("regexp.Regexp.Match*", "regexp.Regexp.Find*", "regexp.Regexp.ReplaceAll*",
				"regexp.Regexp.Split", "regexp.Match*") {
				source := call.Args[0]
				if receiver := p.Receiver(call); receiver != nil {
					origins := p.Origins(receiver)
					if len(origins) != 1 || !p.Calls(origins[0], "regexp.Compile", "regexp.MustCompile") {
						continue
					}
					source = facts.AsCall(origins[0]).Args[0]
				}
				source = p.Resolve(source)
				text, _ := p.String(source)
				if p.Calls(source, "regexp.QuoteMeta") {
					text = "text"
				}
				found, ok := readPattern(text)
				if !ok || found.class != nil && !strings.Contains(p.CalleeName(call), ".Match") {
					continue
				}
				why, advice := " is one class of characters",
					"Test the characters in a loop, which is several times faster."
				if found.class == nil {
					why = " is a fixed text"
					advice = "Use " + found.function(p.ShowCallee(call)) +
						", which is several times faster. Leave out the pattern's backslashes."
				}
				p.Report(rule.Match{
					Node: call, Rewrite: edit.With(dropRegexp, call),
					Claims: []rule.Claim{p.Claim(call, rule.Directly("regexp.").Unless(rule.Under("regexp.compile")))},
					Judge:  rule.Say("The pattern "+p.Show(source)+why+", and needs no regular expression.", advice),
				}, call)
			}
		},
	}
}

// A pattern is a fixed text, or a run of characters of one class.
type pattern struct {
	atStart, atEnd bool
	text           string
	class          []rune // the first and the last of each range
	fewest, most   int    // characters of the class; most is -1 for any number
	isLazy         bool   // a match has as few of them as it can
}

// readAnchors also returns what stands between the anchors. That is nil if the pattern does not parse.
func readAnchors(source string) (p pattern, parts []*syntax.Regexp) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return p, nil
	}
	parts = []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	p.atStart, p.atEnd = parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if p.atStart {
		parts = parts[1:]
	}
	if p.atEnd {
		parts = parts[:len(parts)-1]
	}
	return p, parts
}

func readPattern(source string) (p pattern, ok bool) {
	p, parts := readAnchors(source)
	if len(parts) != 1 {
		return p, false
	}
	part := parts[0]
	p.isLazy = part.Flags&syntax.NonGreedy != 0
	switch p.fewest, p.most = 1, 1; part.Op {
	case syntax.OpLiteral:
		p.text = string(part.Rune)
		// U+FFFD stands for every byte that is not UTF-8.
		return p, part.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(p.text, utf8.RuneError)
	case syntax.OpStar:
		p.fewest, p.most, part = 0, -1, part.Sub[0]
	case syntax.OpPlus:
		p.most, part = -1, part.Sub[0]
	case syntax.OpRepeat:
		p.fewest, p.most, part = part.Min, part.Max, part.Sub[0]
	}
	const mostRanges = 12
	p.class = part.Rune
	if part.Op != syntax.OpCharClass || len(p.class) == 0 || len(p.class) > 2*mostRanges {
		return p, false
	}
	if p.atStart && p.atEnd { // beyond ASCII, len does not count the characters
		return p, p.class[len(p.class)-1] < utf8.RuneSelf || p.fewest <= 1 && p.most < 0
	}
	return p, !p.atStart && !p.atEnd && p.fewest == 1
}

// function names what does the work of a method of Regexp for a fixed text.
func (p pattern) function(method string) string {
	pkg := "bytes."
	if strings.Contains(method, "String") || strings.HasSuffix(method, "Split") {
		pkg = "strings."
	}
	switch {
	case p.atStart && p.atEnd:
		return "a comparison"
	case p.atStart:
		return pkg + "HasPrefix"
	case p.atEnd:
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
