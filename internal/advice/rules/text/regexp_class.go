package text

import (
	"fmt"
	"go/ast"
	"strings"

	"example.com/hotpath/internal/advice/edit"
)

// withClass spells a call for a pattern that is one class of characters, and declares its function.
func withClass(d *edit.Draft, call *ast.CallExpr, p pattern, source string) string {
	method, subject := d.Callee(call).Name(), d.Text(call.Args[0])
	findsEach := !p.atStart && !p.isLazy && p.most == 1
	findsRuns := !p.atStart && !p.isLazy && p.most < 0
	switch {
	case method == "MatchString":
		return d.Function(call, nameFor(d, call, "matches"), p.loop(source)) + "(" + subject + ")"
	case (findsEach || findsRuns) && replacesLiterally(d, call) && d.Allows(call, "go1.10"):
		name := d.Function(call, nameFor(d, call, "replace"), p.replacer(source))
		return name + "(" + subject + ", " + d.Text(call.Args[1]) + ")"
	case findsRuns && method == "FindAllString" && wantsAll(d, call):
		return d.Function(call, nameFor(d, call, "findAll"), p.finder(source)) + "(" + subject + ")"
	case (findsEach || findsRuns) && method == "Split" && wantsAll(d, call):
		return d.Function(call, nameFor(d, call, "splitAt"), p.splitter(source)) + "(" + subject + ")"
	}
	d.Refuse("%s is not rewritten for such a pattern", method)
	return ""
}

// loop returns the source of a function that matches a class, for Draft.Function. A range
// gives U+FFFD for a byte that is not UTF-8, as package regexp does.
func (p pattern) loop(source string) string {
	test, early, last := classTest("r", p.class), "true", "false"
	if p.atStart {
		test, early = opposite(test), "false"
		switch {
		case p.fewest == p.most:
			last = fmt.Sprint("len(s) == ", p.most)
		case p.most >= 0:
			last = fmt.Sprint(p.fewest, " <= len(s) && len(s) <= ", p.most)
		case p.fewest > 0:
			last = fmt.Sprint("len(s) > ", p.fewest-1)
		default:
			last = "true"
		}
	}
	return matcher(source, fmt.Sprintf("for _, r := range s {\nif %s {\nreturn %s\n}\n}\nreturn %s", test, early, last))
}

// eachMatch spells a loop that runs some statements where a match begins, at s[i]. The last one ended at s[done].
func (p pattern) eachMatch(statements string) string {
	if p.most < 0 {
		statements = "if done == 0 || done < i { // a match begins\n" + statements + "\n}"
	}
	return `done := 0
		for i, r := range s {
			if ` + classTest("r", p.class) + ` {
				` + statements + `
				_, size := utf8.DecodeRuneInString(s[i:])
				done = i + size
			}
		}
		`
}

// replacer is loop for ReplaceAllLiteralString.
func (p pattern) replacer(source string) string {
	return functionFor(source, "replaces each match of %#q in s", "(s, with string) string", "var b strings.Builder\n"+
		p.eachMatch("b.Grow(len(s) - done)\nb.WriteString(s[done:i])\nb.WriteString(with)")+
		"if done == 0 {\nreturn s\n}\nb.WriteString(s[done:])\nreturn b.String()")
}

// splitter is loop for Split.
func (p pattern) splitter(source string) string {
	return functionFor(source, "returns the parts of s between the matches of %#q", "(s string) (parts []string)",
		p.eachMatch("parts = append(parts, s[done:i])")+"return append(parts, s[done:])")
}

// finder is loop for FindAllString.
func (p pattern) finder(source string) string {
	return functionFor(source, "returns the matches of %#q in s, or nil", "(s string) []string",
		`found := strings.FieldsFunc(s, func(r rune) bool { return `+opposite(classTest("r", p.class))+` })
		if len(found) == 0 {
			return nil
		}
		return found`)
}

// matcher is functionFor a test of s.
func matcher(source, body string) string {
	return functionFor(source, "reports whether s matches %#q", "(s string) bool", body)
}

// functionFor puts a function in the form that Draft.Function takes. Its comment is a format for the pattern.
func functionFor(source, comment, signature, body string) string {
	escape := strings.NewReplacer("%", "%%").Replace
	return "// %[1]s " + escape(fmt.Sprintf(comment, source)) +
		".\nfunc %[1]s" + signature + " {\n" + escape(body) + "\n}"
}
