package compute

import (
	"go/ast"
	"iter"

	"example.com/hotpath/internal/advice/rule"
)

// sorts yields the calls that sort their first argument in place.
func sorts(p *rule.Pass) iter.Seq[*ast.CallExpr] {
	return p.EachCall("sort.Sort", "sort.Stable", "sort.Slice", "sort.SliceStable", "sort.Ints", "sort.Strings",
		"sort.Float64s", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc")
}

// sorted returns the slice that such a call sorts.
func sorted(p *rule.Pass, call *ast.CallExpr) ast.Expr {
	if from := p.Converted(call.Args[0]); from != nil {
		return from
	}
	return call.Args[0]
}
