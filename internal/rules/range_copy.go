package rules

import (
	"fmt"
	"go/ast"

	"example.com/hotpath/internal/code"
)

// largeValue is the size from which a copy costs more than following a pointer.
const largeValue = 128

func rangeCopy() Rule {
	return Rule{
		Name:    "range-copy",
		Summary: "A range loop copies a large element in each pass",
		Doc: `The second variable of a range loop is a copy of the element. From 128 bytes, the copy can cost more than the loop's
work. The compiler writes most copies out in place, so a profile shows no call.

	for i := range orders {
		order := &orders[i]

A write through the pointer changes the slice, and a change to the slice shows through the pointer.`,
		Cause: "copy",
		find: func(p *pass) {
			for loop := range each[*ast.RangeStmt](p) {
				if code.IsBlank(loop.Value) || p.passes(loop) == "" || p.Size(p.TypeOf(loop.Value)) < largeValue {
					continue
				}
				element := p.TypeOf(loop.Value)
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
