package text

import (
	"fmt"
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// shadow keeps a Builder beside a string that other code may read or change at any time, such as
// a field. String does not copy, and comparing a string with itself takes no time. So the string can be
// up to date after every addition, and the Builder starts again whenever it finds another.
func shadow(d *edit.Draft, a addition) {
	target, loop := ast.Unparen(a.Lhs[0]), d.OutermostLoop(a.AssignStmt)
	d.Require(loop != nil, "%s outlasts the call, and no loop of this function adds to it", target)
	d.Require(isPath(d, target) && (d.Local(target) == nil || !facts.DeclaredIn(d.Local(target), loop)),
		"%s may be another string in each pass", target)
	d.RequireListed(a.AssignStmt)
	operands := a.text.operands()
	d.Require(d.Effects(facts.Nodes(operands)...).ChangesNothing(), "a call in the same statement might change %s",
		target)
	d.RequireOneWayToPanic(append(operands, target))
	d.Summary = "grow the string in a strings.Builder"
	builder := d.Helper(loop, fmt.Sprint(loop.Pos(), types.ExprString(target)), func() string {
		name := d.LocalName(loop, "b", "sb", "builder")
		d.InsertBefore(loop, d.Code(loop.Pos(), "var %s strings.Builder", name))
		return name
	})
	d.Replace(a.AssignStmt, fmt.Sprintf(`if %[1]s.String() != %[2]s { // it was set elsewhere
			%[1]s.Reset()
			%[1]s.WriteString(%[2]s)
		}
		%[3]s
		%[4]s = %[5]s`,
		builder, plainText(d, target), written(d, a, builder, true),
		d.Text(target), typed(d, target, builder+".String()")))
}
