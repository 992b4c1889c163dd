package alloc

import (
	"go/ast"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// DiscardedError returns the rule discarded-error.
func DiscardedError() rule.Rule {
	return rule.Rule{
		Name:    "discarded-error",
		Family:  rule.Alloc,
		Summary: "Errors are built only to be tested and thrown away",
		Doc: `An error costs an allocation or several, for its text and for a copy of the input. That counts where failure
is the usual answer, as when code tries one format after another. The rule speaks if the profile shows errors being
made.

	if len(s) > 0 && '0' <= s[0] && s[0] <= '9' {
		n, err := strconv.Atoi(s)

A test beforehand must let through all that the call accepts: here, it forgets a sign.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				if p.Callee(call) == nil || !isErrorDropped(p, call) {
					continue
				}
				failing, name := p.Into(call).And(makesError), p.ShowCallee(call)
				claims := []rule.Claim{p.Claim(call, failing).WithCallees().As("errors")}
				why := name + " often fails, and builds an error that is thrown away."
				advice := "Rule out the usual failure before the call, with a test that lets through all that it accepts."
				if p.Target(call) != nil {
					advice = "Give " + name + " a variant that answers with a boolean, or let it return an error that is made once."
				} else if loop := p.Loop(call); loop != nil && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
					return p.IsString(arg) && !p.IsConstant(arg) && p.SeemsInvariant(arg, loop)
				}) {
					claims = append(claims, p.Claim(call, p.Into(call)))
					why = "The loop tries " + name +
						" until it succeeds. Each failure reads the text, and builds an error that is thrown away."
					advice = "Pick what to try from the text's length or shape, or start with what succeeded last. " +
						"If several can succeed, the order matters."
				}
				fails := func(m rule.Measured) bool { return m.Parts["errors"].Largest() > 0 }
				p.Report(rule.Match{Node: call, Group: p.Func(call), Claims: claims, Judge: rule.SayIf(fails, why, advice)}, call)
			}
		},
	}
}

// isErrorDropped reports whether a call's error is never used, or only compared with nil on the way to something else.
func isErrorDropped(p *rule.Pass, call *ast.CallExpr) bool {
	results := p.Callee(call).Signature().Results()
	if results.Len() == 0 || facts.TypeName(results.At(results.Len()-1).Type()) != "error" || p.File(call).IsTest() {
		return false
	}
	target := p.Destination(call, results.Len()-1)
	if facts.IsBlank(target) {
		return target != nil || facts.Is[*ast.BinaryExpr](p.Parent(call))
	}
	err := p.Local(target)
	if err == nil {
		return false
	}
	until := p.Parent(p.Stmt(call)).End() // a later use has at most the last of many errors
	for _, w := range p.Writes(err) {
		if w.At.Pos() > call.End() {
			until = min(until, w.At.Pos())
		}
	}
	reads := slices.DeleteFunc(p.Reads(err), func(read ast.Expr) bool {
		return !facts.Within(read, facts.Stretch(call.End(), until))
	})
	isReturned := !facts.DeclaredIn(err, facts.Body(p.Func(call))) && p.Loop(call) == nil
	return len(reads) > 0 && !isReturned && !slices.ContainsFunc(reads, func(read ast.Expr) bool {
		test, ok := p.ComparedVar(p.Parent(read), err)
		return !ok || !p.Types[test.Y].IsNil()
	})
}

// makesError goes by the names of the functions below the call, such as fmt.Errorf and time.newParseError.
func makesError(s rule.Sample) bool {
	allocates := s.Kind == rule.OnHeap || rule.Under("runtime.mallocgc")(s)
	return (allocates || rule.Under("fmt.Errorf")(s)) && slices.ContainsFunc(s.Calls, func(function string) bool {
		pkg, name := funcname.Split(function)
		isMaker := strings.HasSuffix(name, "Error") || strings.HasSuffix(strings.ToLower(name), "errorf")
		return isMaker || strings.HasSuffix(pkg, "errors") && funcname.HasPrefix(name, "New", "Wrap", "With")
	})
}
