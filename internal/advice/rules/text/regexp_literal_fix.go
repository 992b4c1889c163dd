package text

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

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
	d.Require(d.IsPortable(source) && (d.File(source) == d.File(call) || d.File(source).IsAlwaysBuilt()),
		"the pattern is not the same in every build")
	for _, ref := range d.Refs(v) {
		if method := d.MethodCall(ref); method == nil || d.Calls(method, "regexp.Regexp.Unmarshal*") {
			d.RefuseAt(ref, "%s may be changed", ref)
		}
	}
	d.RequireNoInitialiserWaits(call)

	d.Summary = "test the text without a regexp"
	d.Replace(call, enclosed(call, withoutRegexp(d, call, text)))
	if decl := d.TopLevel(source).(*ast.GenDecl); len(d.Refs(v)) == 1 &&
		len(d.Parent(d.Name(v)).(*ast.ValueSpec).Names) == 1 {
		var unused ast.Node = decl
		if len(decl.Specs) > 1 {
			unused = d.Parent(d.Name(v))
		}
		d.Remove(d.WithComments(unused))
	}
}

func withoutRegexp(d *edit.Draft, call *ast.CallExpr, source string) string {
	at, subject, method := call.Pos(), call.Args[0], d.Callee(call).Name()
	replacement, _ := d.String(call.Args[len(call.Args)-1])
	name := strings.TrimSuffix(strings.TrimSuffix(d.Program.Text(d.Receiver(call)), "Regexp"), "Regex")
	name = "matches" + edit.Capitalised(cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, "Re"), "RE"), "pattern"))
	p, isSimple := readPattern(source)
	switch isWhole := p.atStart && p.atEnd; {
	case !isSimple:
		r, ok := readRuns(source)
		d.Require(method == "MatchString", "only MatchString is rewritten for such a pattern")
		d.Require(ok, "the pattern is more than some classes after a ^, each of which takes all that it can")
		return d.Function(call, name, r.function(source)) + "(" + d.Text(subject) + ")"
	case method == "MatchString" && p.class != nil:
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
	test, early, last := classTest("r", p.class), "true", "false"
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
	return matcher(source, fmt.Sprintf("for _, r := range s {\nif %s {\nreturn %s\n}\n}\nreturn %s", test, early, last))
}
