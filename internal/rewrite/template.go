package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"text/template/parse"

	"example.com/hotpath/internal/code"
)

// hoistTemplate accepts one chain of calls, New(name).Parse(text), with Funcs,
// Option and Delims in between and Must around it. Its strings must be constants
// or variables that are never set, and its functions must capture nothing. The
// template must stay in sight, and only be executed.
//
// If the text is seen to parse, the template becomes a variable. Otherwise it is
// made on first use, so that an error or a panic comes when it did before.
func hoistTemplate(d *draft, n ast.Node) {
	whole := n.(*ast.CallExpr)
	d.require(d.Callee(whole) != nil && d.Callee(whole).Name() == "Parse", "its files may change, or it is not a plain call")
	pkg, at := d.Callee(whole).Pkg().Path(), d.fileScope(n)
	chain, parses := d.templateChain(whole, pkg)
	must, _ := d.Argument(whole)
	isMust := d.Calls(must, pkg+".Must") && d.Callee(must) != nil
	if isMust {
		whole, chain = must, d.copyTo(must.Fun, at)+"("+chain+")"
	}
	d.require(!d.IsDelayed(whole), "it is not a plain call")
	d.requireOnlyCalls(d.Trace(whole, nil), "template", func(call *ast.CallExpr) bool {
		// html/template escapes on first use, and after a failure there treats a set's other templates differently.
		return d.Calls(call, pkg+".Template.Execute", "text/template.Template.ExecuteTemplate", pkg+".Template.Name")
	})
	d.Summary = "parse the template once"

	result := "*" + d.importName(at, pkg) + ".Template"
	if parses && isMust {
		d.hoist(whole, "Template", chain)
		return
	}
	d.dropUnused(whole)
	switch {
	case parses:
		d.replaceInfallible(whole, d.global(whole, "Template", d.importName(at, pkg)+".Must("+chain+")"))
	case isMust:
		d.once(whole, d.nameAfterFunc(n, "Template"), chain, result)
	default:
		d.require(d.Allows(n, "go1.21") || !strings.Contains(chain, ".Funcs(") && !strings.Contains(chain, ".Option("), "only sync.OnceValues, of Go 1.21, would repeat a panic")
		d.once(whole, d.nameAfterFunc(n, "Template"), chain, result, "error")
	}
}

// templateChain spells the calls at package level, and reports whether they surely succeed.
func (d *draft) templateChain(call *ast.CallExpr, pkg string) (text string, succeeds bool) {
	d.require(d.Callee(call) != nil && d.Calls(call, pkg+".New", pkg+".Template.Parse", pkg+".Template.Funcs", pkg+".Template.Option", pkg+".Template.Delims") && !call.Ellipsis.IsValid(),
		"the template is not made in one expression")
	function := d.Callee(call).Name()
	if receiver := d.Receiver(call); receiver != nil {
		text, succeeds = d.templateChain(code.AsCall(receiver), pkg)
		text += "." + function
	} else {
		text, succeeds = d.copyTo(call.Fun, d.fileScope(call)), true
	}
	var args []string
	for _, arg := range call.Args {
		spelled, value, isConstant := d.constantText(arg)
		switch {
		case function == "Funcs":
			spelled = d.fixedFuncs(arg)
		case !isConstant:
			v := d.Var(arg)
			d.require(v != nil && v.Kind() == types.PackageVar && d.IsPrivate(v) && len(d.Writes(v)) == 1 && (d.Value(v) == nil || d.IsConstant(d.Value(v))),
				"%s may differ from one time to the next", arg)
			spelled = d.copyTo(arg, d.fileScope(call))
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
	return err == nil && len(trees) == 1 && !slices.ContainsFunc([]string{"define", "block", "break", "continue", "else with"}, func(word string) bool { return strings.Contains(text, word) })
}

// fixedFuncs spells a FuncMap whose functions are the same on every call.
func (d *draft) fixedFuncs(e ast.Expr) string {
	literal, ok := d.Resolve(e).(*ast.CompositeLit)
	d.require(ok, "%s may differ from one time to the next", e)
	trail := d.Trace(literal, nil)
	d.require(len(trail.Exits) == 0 && !slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
		call, _ := d.Argument(use)
		return !d.Calls(call, "text/template.Template.Funcs", "html/template.Template.Funcs")
	}), "%s may be changed", e)
	for _, element := range literal.Elts {
		pair := element.(*ast.KeyValueExpr)
		named, isNamed := d.Object(pair.Value).(*types.Func)
		d.require(d.IsConstant(pair.Key) && (code.Is[*ast.FuncLit](pair.Value) || isNamed && named.Signature().Recv() == nil), "%s may differ from one time to the next", pair.Value)
	}
	if v := d.Var(e); v != nil && v.Kind() == types.PackageVar {
		return d.copyTo(e, d.fileScope(e))
	}
	return d.copyTo(literal, d.fileScope(e))
}
