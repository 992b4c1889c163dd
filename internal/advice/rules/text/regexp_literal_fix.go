package text

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// dropRegexp accepts some methods of a package's own variable, which is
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

	d.Summary = "do without the regexp"
	d.Replace(call, enclosed(call, withoutRegexp(d, call, text)))
	isNeeded := slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool { return !d.IsRemoved(ref) })
	if !isNeeded && len(d.Parent(d.Name(v)).(*ast.ValueSpec).Names) == 1 {
		decl := d.TopLevel(source).(*ast.GenDecl)
		var unused ast.Node = decl
		if len(decl.Specs) > 1 {
			unused = d.Parent(d.Name(v))
		}
		d.Remove(d.WithComments(unused))
	}
}

func withoutRegexp(d *edit.Draft, call *ast.CallExpr, source string) string {
	const goesBack = "the pattern has no ^, or the next character does not always tell how it goes on"
	p, isSimple := readPattern(source)
	switch {
	case d.Callee(call).Name() == "FindStringSubmatch":
		r, ok := readRuns(source, true)
		d.Require(ok, goesBack)
		return d.Function(call, nameFor(d, call, "find"), r.function(source)) + "(" + d.Text(call.Args[0]) + ")"
	case isSimple && p.class != nil:
		return withClass(d, call, p, source)
	case isSimple:
		return withText(d, call, p)
	}
	d.Require(d.Callee(call).Name() == "MatchString", "%s is not rewritten for such a pattern", d.Callee(call).Name())
	function, ok := choiceFunction(source)
	if !ok {
		r, ok := readRuns(source, false)
		d.Require(ok, goesBack)
		function = r.function(source)
	}
	return d.Function(call, nameFor(d, call, "matches"), function) + "(" + d.Text(call.Args[0]) + ")"
}

// nameFor returns a name such as "matchesWord" for a method of wordRe.
func nameFor(d *edit.Draft, call *ast.CallExpr, verb string) string {
	name := d.Program.Text(d.Receiver(call))
	for _, suffix := range []string{"Regexp", "Regex", "Re", "RE"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return verb + edit.Capitalised(cmp.Or(name, "pattern"))
}

// withText spells a call for a pattern that is a fixed text.
func withText(d *edit.Draft, call *ast.CallExpr, p pattern) string {
	at, subject, method := call.Pos(), call.Args[0], d.Callee(call).Name()
	switch isWhole, isAnywhere := p.atStart && p.atEnd, !p.atStart && !p.atEnd; {
	case method == "MatchString" && isWhole:
		d.RequireSameReads(call, subject)
		comparison := d.Operand(subject) + " == " + quoted(p.text)
		if parent, ok := d.Parent(call).(ast.Expr); ok && !facts.Is[*ast.CallExpr](parent) {
			return "(" + comparison + ")"
		}
		return comparison
	case method == "MatchString":
		return d.Code(at, p.function(method)+"(%s, %s)", subject, quoted(p.text))
	case method == "Match" && !isWhole:
		return d.Code(at, p.function(method)+"(%s, []byte(%s))", subject, quoted(p.text))
	case isAnywhere && replacesLiterally(d, call) && d.Allows(call, "go1.12"):
		return d.Code(at, "strings.ReplaceAll(%s, %s, %s)", subject, quoted(p.text), call.Args[1])
	case isAnywhere && method == "Split" && wantsAll(d, call):
		return d.Code(at, "strings.Split(%s, %s)", subject, quoted(p.text))
	}
	d.Refuse("%s is not rewritten for such a pattern", method)
	return ""
}

// replacesLiterally reports whether a call replaces all matches in a string with a text that is not expanded.
func replacesLiterally(d *edit.Draft, call *ast.CallExpr) bool {
	if d.Callee(call).Name() != "ReplaceAllString" {
		return d.Callee(call).Name() == "ReplaceAllLiteralString"
	}
	replacement, _ := d.String(call.Args[1])
	return d.IsPortable(call.Args[1]) && !strings.Contains(replacement, "$")
}

// wantsAll reports whether the count that a call ends in is negative.
func wantsAll(d *edit.Draft, call *ast.CallExpr) bool {
	count, _ := d.Int(call.Args[1])
	return d.IsInlinable(call.Args[1]) && count < 0
}
