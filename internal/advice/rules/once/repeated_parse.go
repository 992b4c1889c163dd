package once

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// RepeatedParse returns the rule repeated-parse.
func RepeatedParse() rule.Rule {
	return rule.Rule{
		Name:    "repeated-parse",
		Family:  rule.Once,
		Summary: "A library parses a stored text again for each use",
		Doc: `An address, a version, a query or an expression that is kept as text is parsed each time that it is needed.
The rule knows a call of another package that spends its time in a parser, whose only input is a text from a constant,
a receiver or a package's variable.

	type guard struct{ allowed netip.Prefix }    // not a string

A result that is kept is shared, so nothing may change it. An error in the text then shows at the start.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				text := soleText(p, call)
				if text == nil || !isLibraryFunction(p, call) || p.RunsOnce(call) || p.File(call).IsTest() ||
					!mayBeSetting(p, text, 3) || isCached(p, call) {
					continue
				}
				parsing := p.Claim(call, p.Into(call).And(isInParser)).As("parsing")
				parses := func(m rule.Measured) bool { return m.Parts["parsing"].Largest() > m.Largest()/4 }
				p.Report(rule.Match{
					Node:   call,
					Claims: []rule.Claim{p.Claim(call, p.Into(call)), parsing},
					Judge: rule.SayIf(parses, p.ShowCallee(call)+" parses "+p.Show(text)+" anew on every call.",
						"If the same texts recur, parse each once and keep the result, beside the text or in a map "+
							"by it. Nothing may then change it."),
				}, call)
			}
		},
	}
}

// soleText returns the string that a call gets, if no other argument could bring it a text, or nil.
func soleText(p *rule.Pass, call *ast.CallExpr) ast.Expr {
	inputs := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool {
		t := p.TypeOf(arg)
		return !p.IsString(arg) && p.Slice(arg) == nil && !facts.IsInterface(t) && !facts.HasMethod(t, "Read") &&
			!p.Types[arg].IsNil()
	})
	if len(inputs) != 1 || !p.IsString(inputs[0]) {
		return nil
	}
	return inputs[0]
}

// isLibraryFunction accepts a function of a package that was not read, which returns something.
// A number is parsed faster than it is looked up.
func isLibraryFunction(p *rule.Pass, call *ast.CallExpr) bool {
	callee := p.Callee(call)
	return callee != nil && p.Target(call) == nil && p.Receiver(call) == nil &&
		callee.Signature().Results().Len() > 0 && !p.Calls(call, "strconv.*")
}

// mayBeSetting reports whether e is a constant, or is read from a receiver or a package's variable on some way there.
func mayBeSetting(p *rule.Pass, e ast.Expr, depth int) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return mayBeSetting(p, e.X, depth)
	case *ast.SelectorExpr:
		// What the measured code sets is its input, as a lexer's token is.
		isSetHere := func(w facts.Write) bool { return p.IsHot(p.Func(w.At)) && !p.File(w.At).IsTest() }
		if v := p.Var(e); v != nil && v.IsField() {
			return !slices.ContainsFunc(p.Writes(v), isSetHere) && mayBeSetting(p, e.X, depth)
		}
	case *ast.Ident:
		v := p.Local(e)
		if v == nil || v.Kind() == types.RecvVar {
			return true
		} else if v.Kind() == types.ParamVar {
			return false
		} else if loop, ok := p.Parent(p.Name(v)).(*ast.RangeStmt); ok {
			return mayBeSetting(p, loop.X, depth)
		}
		return depth > 0 && slices.ContainsFunc(p.Writes(v), func(w facts.Write) bool {
			return w.Value != nil && !p.IsConstant(w.Value) && mayBeSetting(p, w.Value, depth-1)
		})
	}
	return p.IsConstant(e)
}

// isInParser goes by the names of the functions below the call.
func isInParser(s rule.Sample) bool {
	return slices.ContainsFunc(s.Calls, func(function string) bool {
		_, name := funcname.Split(function)
		name = strings.ToLower(name)
		return strings.Contains(name, "parse") || strings.Contains(name, "compile")
	})
}
