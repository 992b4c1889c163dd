package compute

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// NeedlessSort returns the rule needless-sort.
func NeedlessSort() rule.Rule {
	return rule.Rule{
		Name:    "needless-sort",
		Family:  rule.Compute,
		Summary: "A slice is sorted again after each addition, or only for its first or last element",
		Doc: `A sort compares each element many times. One new element needs only a binary search and a move, and the
least or the greatest needs one pass.

	i, _ := slices.BinarySearch(sorted, x)
	sorted = slices.Insert(sorted, i, x)

Among equal elements, another may then come first.`,
		Find: func(p *rule.Pass) {
			for call := range sorts(p) {
				list := sorted(p, call)
				var why, advice string
				switch {
				case p.Var(list) == nil:
					continue
				case followsAddition(p, call, list):
					why = "All of " + p.Show(list) + " is sorted again after each element that is added."
					advice = "Sort it once when it is complete, or insert each element in its place with a binary search. " +
						"If only the least is ever taken, use a heap."
				case isOnlyForAnEnd(p, call, p.Local(list)):
					why = "All of " + p.Show(list) + " is sorted, and only its first or last element is used."
					advice = "Find that one in a single pass. Among equal elements it may be another."
				default:
					continue
				}
				claims := []rule.Claim{p.Claim(call, rule.Directly("sort.", "slices.")).WithCallees()}
				p.Report(rule.Match{Node: call, Claims: claims, Judge: rule.Say(why, advice)}, call)
			}
		},
	}
}

// followsAddition reports whether the statement before a sort adds one element to a list that lasts longer than both.
func followsAddition(p *rule.Pass, call *ast.CallExpr, list ast.Expr) bool {
	statements, i := p.Siblings(p.Stmt(call))
	if i < 1 || !outlasts(p, list, call) {
		return false
	}
	assign, ok := statements[i-1].(*ast.AssignStmt)
	if !ok || !p.Same(assign.Lhs[0], list) {
		return false
	}
	added := facts.AsCall(assign.Rhs[0])
	return added != nil && p.AppendsToItself(added) != nil && len(added.Args) == 2 && !added.Ellipsis.IsValid()
}

// outlasts reports whether the next run of a sort, in its loop or in the next call, finds the list as this one left it.
func outlasts(p *rule.Pass, list ast.Expr, call *ast.CallExpr) bool {
	root := list
	if field, ok := list.(*ast.SelectorExpr); ok {
		root = facts.Owner(field)
	}
	v, repeating := p.Var(root), ast.Node(p.Loop(call))
	switch {
	case v == nil || v.IsField():
		return false
	case p.Loop(call) == nil && (v.Kind() == types.RecvVar || v.Kind() == types.PackageVar):
		repeating = p.Func(call)
	case p.Loop(call) == nil || facts.DeclaredIn(v, repeating):
		return false
	}
	isRestart := func(w facts.Write) bool { return facts.Within(w.At, repeating) && !p.IsBuiltin(w.Value, "append") }
	return !slices.ContainsFunc(p.Writes(p.Var(list)), isRestart)
}

// isOnlyForAnEnd reports whether all that is read of a function's own slice, after its sort, is one of its ends.
func isOnlyForAnEnd(p *rule.Pass, call *ast.CallExpr, v *types.Var) bool {
	if v == nil || !p.IsFresh(v) || p.Loop(call) != p.Loop(p.Name(v)) || v.Kind() == types.ResultVar {
		return false
	}
	isInClosure := func(ref ast.Expr) bool { return p.Func(ref) != p.Func(call) && !facts.Within(ref, call) }
	trail := p.TraceVar(v, nil)
	if len(trail.Stores) > 0 || len(trail.Holders) > 1 || slices.ContainsFunc(p.Refs(v), isInClosure) {
		return false
	}
	later := slices.DeleteFunc(p.Refs(v), func(ref ast.Expr) bool {
		return ref.Pos() < call.End() || p.IsBuiltin(p.Parent(ref), "len")
	})
	return len(later) > 0 && !slices.ContainsFunc(later, func(ref ast.Expr) bool {
		index, ok := p.Parent(ref).(*ast.IndexExpr)
		return !ok || !p.IsZero(index.Index) && types.ExprString(index.Index) != "len("+v.Name()+") - 1"
	})
}
