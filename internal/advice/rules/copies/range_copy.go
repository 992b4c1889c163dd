package copies

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// RangeCopy returns the rule range-copy.
func RangeCopy() rule.Rule {
	return rule.Rule{
		Name:    "range-copy",
		Family:  rule.Copies,
		Fix:     rule.SafeFix,
		Summary: "A range loop copies a large element in each pass",
		Doc: `The second variable of a range loop is a copy of the element. From 128 bytes, the copy can cost more than the loop's
work. The compiler writes most copies out in place, so a profile shows no call. The rule is silent if the loop changes its copy.

	for i := range orders {
		order := &orders[i]

A write through the pointer changes the slice, and a change to the slice shows through the pointer.`,
		Cause: "copy",
		Find: func(p *rule.Pass) {
			for loop := range rule.Each[*ast.RangeStmt](p) {
				if facts.IsBlank(loop.Value) || p.ShowPasses(loop) == "" || isChanged(p, p.Var(loop.Value)) {
					continue
				}
				element := largestElement(p, loop)
				if p.Size(element) < rule.LargeValue {
					continue
				}
				advice := "Range over the indices, and use &" + p.Show(loop.X) +
					"[i]. A write through that pointer changes the element, where it changed only the copy."
				if p.Map(loop.X) != nil {
					advice = "Keep pointers in the map, or indices into a slice. A write then changes the element, where it changed only the copy."
				}
				p.Report(rule.Match{
					Node: loop, Rewrite: edit.With(rangeByPointer, loop), Claims: []rule.Claim{p.Claim(loop, rule.Copying())},
					Judge: rule.Say(
						fmt.Sprintf("Each pass copies a whole %s, of %d bytes, into %s.", p.ShowType(element, loop), p.Size(element), p.Show(loop.Value)), advice),
				}, loop)
			}
		},
	}
}

// isChanged reports whether code writes to a part of its copy, which it then needs.
func isChanged(p *rule.Pass, v *types.Var) bool {
	return v != nil && slices.ContainsFunc(p.Writes(v), func(w facts.Write) bool { return w.Access == facts.Update })
}

// largestElement returns the type of a loop's elements. In generic code, it is the largest that a caller gives.
func largestElement(p *rule.Pass, loop *ast.RangeStmt) types.Type {
	element := p.TypeOf(loop.Value)
	if facts.Holds(element, facts.IsTypeParam) {
		for _, origin := range p.Origins(loop.X) {
			if given := facts.Element(p.TypeOf(origin)); p.Size(given) > p.Size(element) {
				element = given
			}
		}
	}
	return element
}
