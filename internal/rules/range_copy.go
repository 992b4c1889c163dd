package rules

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
)

// largeValue is the size from which a copy costs more than following a pointer.
const largeValue = 128

func rangeCopy() Rule {
	return Rule{
		Name:    "range-copy",
		Summary: "A range loop copies a large element in each pass",
		Doc: `The second variable of a range loop is a copy of the element. From 128 bytes, the copy can cost more than the loop's
work. The compiler writes most copies out in place, so a profile shows no call. The rule is silent if the loop changes its copy.

	for i := range orders {
		order := &orders[i]

A write through the pointer changes the slice, and a change to the slice shows through the pointer.`,
		Cause: "copy",
		find: func(p *pass) {
			for loop := range each[*ast.RangeStmt](p) {
				if code.IsBlank(loop.Value) || p.passes(loop) == "" || p.isChanged(p.Var(loop.Value)) {
					continue
				}
				element := p.largestElement(loop)
				if p.Size(element) < largeValue {
					continue
				}
				advice := "Range over the indices, and use &" + p.show(loop.X) + "[i]. A write through that pointer changes the element, where it changed only the copy."
				if p.Map(loop.X) != nil {
					advice = "Keep pointers in the map, or indices into a slice. A write then changes the element, where it changed only the copy."
				}
				p.report(Match{Node: loop, Claims: []Claim{p.claim(loop, copying())}, Judge: say(
					fmt.Sprintf("Each pass copies a whole %s, of %d bytes, into %s.", p.showType(element, loop), p.Size(element), p.show(loop.Value)), advice)}, loop)
			}
		},
	}
}

// isChanged reports whether code writes to a part of its copy, which it then needs.
func (p *pass) isChanged(v *types.Var) bool {
	return v != nil && slices.ContainsFunc(p.Writes(v), func(w code.Write) bool { return w.Access == code.Update })
}

// largestElement returns the type of a loop's elements. In generic code, it is the largest that a caller gives.
func (p *pass) largestElement(loop *ast.RangeStmt) types.Type {
	element := p.TypeOf(loop.Value)
	if code.Holds(element, code.IsTypeParam) {
		for _, origin := range p.Origins(loop.X) {
			if given := code.Element(p.TypeOf(origin)); p.Size(given) > p.Size(element) {
				element = given
			}
		}
	}
	return element
}
