package once

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"text/template/parse"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// hoistTemplate accepts one chain of calls, New(name).Parse(text), with Funcs,
// Option and Delims in between and Must around it. Its strings must be constants
// or variables that are never set, and its functions must capture nothing. The
// template must stay in sight, and only be executed.
//
// If the text is seen to parse, the template becomes a variable. Otherwise it is
// made on first use, so that an error or a panic comes when it did before.
func hoistTemplate(d *edit.Draft, call *ast.CallExpr) {
	whole := call
	d.Require(d.Callee(whole) != nil && d.Callee(whole).Name() == "Parse",
		"its files may change, or it is not a plain call")
	pkg, at := d.Callee(whole).Pkg().Path(), d.FileScope(call)
	chain, parses := templateChain(d, whole, pkg)
	must, _ := d.Argument(whole)
	isMust := d.Calls(must, pkg+".Must") && d.Callee(must) != nil
	if isMust {
		whole, chain = must, d.CopyTo(must.Fun, at)+"("+chain+")"
	}
	d.Require(!d.IsDelayed(whole), "it is not a plain call")
	requireOnlyCalls(d, d.Trace(whole, nil), "template", func(call *ast.CallExpr) bool {
		// html/template escapes on first use, and after a failure there treats a set's other templates differently.
		return d.Calls(call, pkg+".Template.Execute", "text/template.Template.ExecuteTemplate", pkg+".Template.Name")
	})
	d.Summary = "parse the template once"

	result := "*" + d.ImportName(at, pkg) + ".Template"
	if parses && isMust {
		hoist(d, whole, "Template", chain)
		return
	}
	dropUnused(d, whole)
	switch {
	case parses:
		replaceInfallible(d, whole, global(d, whole, "Template", d.ImportName(at, pkg)+".Must("+chain+")"))
	case isMust:
		once(d, whole, d.NameAfterFunc(call, "Template"), chain, result)
	default:
		d.Require(d.Allows(call, "go1.21") || !strings.Contains(chain, ".Funcs(") && !strings.Contains(chain, ".Option("),
			"only sync.OnceValues, of Go 1.21, would repeat a panic")
		once(d, whole, d.NameAfterFunc(call, "Template"), chain, result, "error")
	}
}

// templateChain spells the calls at package level, and reports whether they surely succeed.
func templateChain(d *edit.Draft, call *ast.CallExpr, pkg string) (text string, succeeds bool) {
	isStep := d.Calls(call, pkg+".New", pkg+".Template.Parse", pkg+".Template.Funcs",
		pkg+".Template.Option", pkg+".Template.Delims")
	d.Require(d.Callee(call) != nil && isStep && !call.Ellipsis.IsValid(),
		"the template is not made in one expression")
	function := d.Callee(call).Name()
	if receiver := d.Receiver(call); receiver != nil {
		text, succeeds = templateChain(d, facts.AsCall(receiver), pkg)
		text += "." + function
	} else {
		text, succeeds = d.CopyTo(call.Fun, d.FileScope(call)), true
	}
	var args []string
	for _, arg := range call.Args {
		spelled, value, isConstant := constantText(d, arg)
		switch {
		case function == "Funcs":
			spelled = fixedFuncs(d, arg)
		case !isConstant:
			v := d.Var(arg)
			d.Require(v != nil && v.Kind() == types.PackageVar && d.IsPrivate(v) && len(d.Writes(v)) == 1 && (d.Value(v) == nil || d.IsConstant(d.Value(v))),
				"%s may differ from one time to the next", arg)
			spelled = d.CopyTo(arg, d.FileScope(call))
		}
		args, succeeds = append(args, spelled), succeeds && isConstant && (function == "New" || function == "Parse" && value != nil && parsesAlone(*value))
	}
	return text + "(" + strings.Join(args, ", ") + ")", succeeds
}

// parsesAlone reports whether a text parses with the built-in functions, in any version of Go.
func parsesAlone(text string) bool {
	functions := map[string]any{}
	for name := range strings.FieldsSeq("and call html index js len not or print printf println urlquery eq ge gt le lt ne") {
		functions[name] = true
	}
	trees, err := parse.Parse("", text, "", "", functions)
	return err == nil && len(trees) == 1 &&
		!slices.ContainsFunc([]string{"define", "block", "break", "continue", "else with"},
			func(word string) bool { return strings.Contains(text, word) })
}

// fixedFuncs spells a FuncMap whose functions are the same on every call.
func fixedFuncs(d *edit.Draft, e ast.Expr) string {
	literal, ok := d.Resolve(e).(*ast.CompositeLit)
	d.Require(ok, "%s may differ from one time to the next", e)
	trail := d.Trace(literal, nil)
	d.Require(len(trail.Exits) == 0 && !slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
		call, _ := d.Argument(use)
		return !d.Calls(call, "text/template.Template.Funcs", "html/template.Template.Funcs")
	}), "%s may be changed", e)
	for _, element := range literal.Elts {
		pair := element.(*ast.KeyValueExpr)
		named, isNamed := d.Object(pair.Value).(*types.Func)
		d.Require(d.IsConstant(pair.Key) && (facts.Is[*ast.FuncLit](pair.Value) || isNamed && named.Signature().Recv() == nil),
			"%s may differ from one time to the next", pair.Value)
	}
	if v := d.Var(e); v != nil && v.Kind() == types.PackageVar {
		return d.CopyTo(e, d.FileScope(e))
	}
	return d.CopyTo(literal, d.FileScope(e))
}
