package facts

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/gotool"
)

// A comment "// ? question: answer" in testdata/facts asks about the function below it.
func TestFacts(t *testing.T) {
	p, err := Load(t.Context(), gotool.Selection{WorkDir: "testdata/facts", Patterns: []string{"."}}, Options{})
	if err != nil || p.Broken != nil {
		t.Fatal(err, p)
	}
	asked := 0
	for _, file := range p.Files {
		for function := range All[*ast.FuncDecl](file.Syntax) {
			if function.Doc == nil {
				continue
			}
			for _, comment := range function.Doc.List {
				question, want, ok := strings.Cut(strings.TrimLeft(comment.Text, "/? "), ":")
				if !ok || !strings.Contains(comment.Text, "?") {
					continue
				}
				asked++
				if got := strings.Join(answer(p.ForEveryBuild(), function, question), " "); got != strings.TrimSpace(want) {
					t.Errorf("%s of %s: got %q, want %q", question, function.Name, got, strings.TrimSpace(want))
				}
			}
		}
	}
	if asked == 0 {
		t.Fatal("no question was found")
	}
}

func answer(p *Program, function *ast.FuncDecl, question string) (words []string) {
	note := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	// locals notes the variables of the function for which something holds.
	locals := func(holds func(*types.Var) bool) {
		for name := range All[*ast.Ident](function) {
			v, ok := p.Defs[name].(*types.Var)
			note(ok && IsLocal(v) && holds(v), name.Name)
		}
	}
	// asked notes the arguments of its calls of ask for which something holds.
	asked := func(holds func(ast.Expr) bool) {
		for call := range All[*ast.CallExpr](function) {
			if p.Calls(call, "facts.ask") {
				for _, arg := range call.Args {
					note(holds(arg), strings.ReplaceAll(p.Text(arg), " ", ""))
				}
			}
		}
	}
	switch question {
	case "effects":
		effects := p.Effects(function)
		for _, place := range effects.Stores {
			note(true, types.ExprString(place))
		}
		note(effects.Opaque, "opaque")
		note(effects.MayPanic && !effects.Opaque, "panics")
		note(effects.Varies, "varies")
	case "trail": // of its first make
		calls := slices.Collect(All[*ast.CallExpr](function))
		trail := p.Trace(calls[slices.IndexFunc(calls, func(call *ast.CallExpr) bool { return p.IsBuiltin(call, "make") })], nil)
		for _, holder := range trail.Holders {
			note(true, holder.Name())
		}
		note(len(trail.Stores) > 0, "stored")
		note(len(trail.Exits) > 0, "exits")
	case "unaliased":
		locals(p.IsUnaliased)
	case "captured":
		locals(p.IsCaptured)
	case "has one value":
		locals(func(v *types.Var) bool { return p.Value(v) != nil })
	case "portable":
		asked(p.IsPortable)
	case "fits a byte":
		asked(p.FitsByte)
	case "has a target":
		asked(func(e ast.Expr) bool { return p.Target(e) != nil })
	case "may recurse":
		note(p.MayRecurse(function.Body), "yes")
	case "callers":
		calls, all := p.Callers(function)
		note(true, fmt.Sprint(len(calls)))
		note(!all, "or more")
	case "counters":
		for loop := range All[*ast.ForStmt](function) {
			if c, ok := p.Counter(loop); ok {
				note(true, c.Var.Name())
			}
		}
	case "jumps": // of its first loop
		for _, jump := range p.Jumps(slices.Collect(All[*ast.RangeStmt](function))[0]) {
			note(true, p.Text(jump)+";")
		}
	case "build-specific":
		if e := p.BuildSpecific(function); e != nil {
			note(true, p.Text(e))
		}
	default:
		note(true, "an unknown question")
	}
	return words
}
