package text

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// dropRegexp accepts MatchString, Match and ReplaceAllString on a package's own variable, which is
// compiled from a constant and only ever has its methods called.
func dropRegexp(d *edit.Draft, call *ast.CallExpr) {
	receiver := d.Receiver(call)
	v := d.Var(receiver)
	d.Require(facts.Is[*ast.Ident](receiver) && v.Kind() == types.PackageVar &&
		d.Calls(d.Value(v), "regexp.MustCompile"),
		"the regexp is not an unexported variable that is set once")
	d.Require(!d.IsDelayed(call) && !facts.Is[*ast.ExprStmt](d.Parent(call)) &&
		!facts.Is[*types.Tuple](d.TypeOf(call.Args[0])),
		"it is not a plain call")
	source := facts.AsCall(d.Value(v)).Args[0]
	text, _ := d.String(source)
	found, ok := readPattern(text)
	d.Require(ok && d.IsPortable(source) && (d.File(source) == d.File(call) || d.File(source).IsAlwaysBuilt()),
		"the pattern is not the same in every build")
	for _, ref := range d.Refs(v) {
		if method := d.MethodCall(ref); method == nil || d.Calls(method, "regexp.Regexp.Unmarshal*") {
			d.RefuseAt(ref, "%s may be changed", ref)
		}
	}
	d.RequireNoInitialiserWaits(call)

	d.Summary = "test the text without a regexp"
	d.Replace(call, enclosed(call, withoutRegexp(d, call, found, text)))
	if decl := d.TopLevel(source).(*ast.GenDecl); len(d.Refs(v)) == 1 &&
		len(d.Parent(d.Name(v)).(*ast.ValueSpec).Names) == 1 {
		var unused ast.Node = decl
		if len(decl.Specs) > 1 {
			unused = d.Parent(d.Name(v))
		}
		d.Remove(d.WithComments(unused))
	}
}

func withoutRegexp(d *edit.Draft, call *ast.CallExpr, p pattern, source string) string {
	at, subject, method := call.Pos(), call.Args[0], d.Callee(call).Name()
	replacement, _ := d.String(call.Args[len(call.Args)-1])
	switch isWhole := p.atStart && p.atEnd; {
	case method == "MatchString" && p.class != nil:
		name := strings.TrimSuffix(strings.TrimSuffix(d.Text(d.Receiver(call)), "Regexp"), "Regex")
		name = "matches" + edit.Capitalised(cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, "Re"), "RE"), "pattern"))
		return d.Function(call, name, p.loop(source)) + "(" + d.Text(subject) + ")"
	case method == "MatchString" && isWhole:
		d.RequireSameReads(call, subject)
		comparison := d.Operand(subject) + " == " + quoted(p.text)
		if parent, ok := d.Parent(call).(ast.Expr); ok && !facts.Is[*ast.CallExpr](parent) {
			return "(" + comparison + ")"
		}
		return comparison
	case method == "MatchString":
		return d.Code(at, p.function(method)+"(%s, %s)", subject, quoted(p.text))
	case method == "Match" && p.class == nil && !isWhole:
		return d.Code(at, p.function(method)+"(%s, []byte(%s))", subject, quoted(p.text))
	case method == "ReplaceAllString" && d.IsPortable(call.Args[1]) && !strings.Contains(replacement, "$"):
		d.Require(!p.atStart && !p.atEnd && d.Allows(call, "go1.12"), "the pattern has an anchor")
		return d.Code(at, "strings.ReplaceAll(%s, %s, %s)", subject, quoted(p.text), call.Args[1])
	}
	d.Refuse("%s is not rewritten for such a pattern", method)
	return ""
}

// loop returns the source of a function that matches a class, for Draft.Function. A range
// gives U+FFFD for a byte that is not UTF-8, as package regexp does.
func (p pattern) loop(source string) string {
	bound := func(r rune) string {
		if !utf8.ValidRune(r) {
			return fmt.Sprintf("%#x", r)
		}
		return strconv.QuoteRune(r)
	}
	var ranges []string
	for pair := range slices.Chunk(p.class, 2) {
		switch pair[1] {
		case pair[0]:
			ranges = append(ranges, "r == "+bound(pair[0]))
		case unicode.MaxRune:
			ranges = append(ranges, "r >= "+bound(pair[0]))
		default:
			ranges = append(ranges, bound(pair[0])+" <= r && r <= "+bound(pair[1]))
		}
	}
	test, early, last := strings.Join(ranges, " || "), "true", "false"
	if p.atStart {
		test, early = "!("+test+")", "false"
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
	escape := strings.NewReplacer("%", "%%").Replace
	return "// %[1]s reports whether s matches " + escape(fmt.Sprintf("%#q", source)) +
		".\nfunc %[1]s(s string) bool {\n" +
		escape(fmt.Sprintf("for _, r := range s {\nif %s {\nreturn %s\n}\n}\nreturn %s\n}", test, early, last))
}
