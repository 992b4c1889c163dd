package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// EarlyValue returns the rule early-value.
func EarlyValue() rule.Rule {
	return rule.Rule{
		Name:    "early-value",
		Family:  rule.Alloc,
		Fix:     rule.ConditionalFix,
		Summary: "A message or another value is built on every call, and seldom used",
		Doc: `Go works out a declaration where it stands, and the arguments before a call. The rule knows a variable that only
error paths use, the arguments of an assertion or a debug line that does nothing, and the target of errors.As.

	if page.id != id {
		panic(fmt.Sprintf("page %d has the id %d", id, page.id))
	}

The value is then made later or never, so making it must have no effects.`,
		Find: func(p *rule.Pass) {
			for n := range rule.Each[ast.Node](p) {
				switch n := n.(type) {
				case *ast.Ident:
					reportEarlyVariable(p, n)
				case *ast.CallExpr:
					reportEagerArguments(p, n)
					reportErrorTarget(p, n)
				}
			}
		},
	}
}

// An earlyVariable is one that only some cold branches use.
type earlyVariable struct {
	v        *types.Var
	branches []ast.Node
}

func reportEarlyVariable(p *rule.Pass, name *ast.Ident) {
	v := p.Local(name)
	if p.Defs[name] == nil || p.Definition(v) == nil || !isBuilt(p, p.Value(v)) {
		return
	}
	early := earlyVariable{v: v}
	for _, ref := range p.Refs(v) {
		branch := coldBranch(p, ref)
		if !isInBody(ref, branch) || facts.Within(name, branch) || p.Func(ref) != p.Func(name) {
			return
		}
		if !slices.Contains(early.branches, branch) {
			early.branches = append(early.branches, branch)
		}
	}
	isSeldom := func(rule.Measured) bool {
		return !slices.ContainsFunc(early.branches, func(branch ast.Node) bool { return hasSamples(p, statementsOf(branch)) })
	}
	if len(early.branches) > 0 {
		p.Report(rule.Match{
			Node: name, Rewrite: edit.With(sinkVariable, early), Claims: []rule.Claim{p.Claim(p.Value(v), rule.Anything)},
			Judge: rule.SayIf(isSeldom,
				v.Name()+" is built every time, and only the path at "+p.Where(early.branches[0])+" uses it, which has no samples.",
				"Build it on that path."),
		}, name)
	}
}

// isBuilt reports whether e, which may be nil, makes a text, an error or an object, and does nothing else.
func isBuilt(p *rule.Pass, e ast.Expr) bool {
	if e == nil || p.IsConstant(e) {
		return false
	}
	sum, isSum := ast.Unparen(e).(*ast.BinaryExpr)
	return p.Calls(e, "fmt.Sprint*", "fmt.Errorf", "errors.New", "strings.Join", "strconv.Quote", "strconv.Itoa") ||
		isSum && p.IsString(sum) || p.Converted(e) != nil && p.IsString(e) && !p.IsString(p.Converted(e)) ||
		facts.Is[*ast.CompositeLit](facts.AddressOf(e)) && p.OnHeap(e)
}

// A guardedCall is one of a function that does nothing unless a condition holds.
type guardedCall struct {
	call      *ast.CallExpr
	condition ast.Expr
	isNegated bool
}

func reportEagerArguments(p *rule.Pass, call *ast.CallExpr) {
	function, ok := p.Target(call).(*ast.FuncDecl)
	if !ok || len(function.Body.List) == 0 || !facts.Is[*ast.ExprStmt](p.Parent(call)) {
		return
	}
	list := function.Body.List
	test, ok := list[0].(*ast.IfStmt)
	if !ok || test.Init != nil || test.Else != nil || len(test.Body.List) == 0 {
		return
	}
	guarded, work := guardedCall{call: call, condition: test.Cond}, test.Body.List
	if r, ok := test.Body.List[0].(*ast.ReturnStmt); ok && len(r.Results) == 0 && len(list) > 1 {
		guarded.isNegated, work = true, list[1:]
	} else if len(list) > 1 {
		return
	}
	speaks := facts.Has(function, func(inner *ast.CallExpr) bool {
		return p.IsBuiltin(inner, "panic") || p.IsLogging(inner) || p.Calls(inner, "fmt.*", "log.*")
	})
	var claims []rule.Claim
	for i, arg := range call.Args {
		isBoxed := facts.IsInterface(p.Wanted(arg)) && p.NeedsBox(p.TypeOf(arg)) && !p.IsConstant(arg)
		if v := p.Parameter(call, i); (isBuilt(p, arg) || isBoxed) && (v == nil || !p.Mentions(test.Cond, v)) {
			building := rule.Either(rule.Directly("fmt.", "strconv.", "strings.", "errors."),
				rule.Allocating("convT", "concatstring", "slicebytetostring", "newobject", "mallocgc"))
			claims = append(claims, p.Claim(arg, building), p.Claim(call, building))
		}
	}
	if speaks && claims != nil && !isGuarded(p, guarded) {
		p.Report(rule.Match{
			Node: call, Rewrite: edit.With(guardCall, guarded), Group: function, Claims: claims,
			Judge: rule.SayIf(func(rule.Measured) bool { return !hasSamples(p, work) },
				"The arguments of "+p.Show(call.Fun)+" are built for every call, though it does nothing with them as a rule.",
				"Test the condition first, and make the call only if it will do something."),
		}, call)
	}
}

// hasSamples leaves out the lines of the braces around some statements, on which their condition has its own.
func hasSamples(p *rule.Pass, list []ast.Stmt) bool {
	return len(list) > 0 && p.IsHot(facts.Stretch(list[0].Pos(), list[len(list)-1].End()))
}

// isGuarded reports whether the call is all that an if statement does.
func isGuarded(p *rule.Pass, g guardedCall) bool {
	block, ok := p.Parent(p.Stmt(g.call)).(*ast.BlockStmt)
	return ok && len(block.List) == 1 && facts.Is[*ast.IfStmt](p.Parent(block))
}

// reportErrorTarget is for errors.As where there is no error as a rule. Its target always escapes.
func reportErrorTarget(p *rule.Pass, call *ast.CallExpr) {
	if !p.Calls(call, "errors.As") || len(call.Args) != 2 {
		return
	}
	err, target := p.Var(call.Args[0]), p.Local(facts.AddressOf(call.Args[1]))
	if err == nil || target == nil || target.Kind() != types.LocalVar {
		return
	}
	isTested := facts.Has(p.Func(call), func(e *ast.BinaryExpr) bool {
		test, ok := p.ComparedVar(e, err)
		return ok && e.End() < target.Pos() && e.Pos() > err.Pos() &&
			(test.Op == token.EQL || facts.Within(call, p.Parent(e)))
	})
	if name := p.Name(target); !isTested {
		p.Report(rule.Match{
			Node: name, Claims: []rule.Claim{p.Claim(name, rule.Making())},
			Rewrite: func(d *edit.Draft) { d.Refuse("errors.As would need a test around it") },
			Judge: rule.Say(name.Name+" is allocated for errors.As, also when there is no error.",
				"Declare it, and call errors.As, only once "+err.Name()+" is known not to be nil."+
					p.Since("go1.26", call, " errors.AsType needs no variable.", "")),
		}, name)
	}
}
