package once

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// hoistTable accepts a literal of constants that stays in sight and is only read.
// Its elements must hold no reference, or a reader could change what that leads to.
func hoistTable(d *edit.Draft, table ast.Node) {
	literal, ok := table.(*ast.CompositeLit)
	d.Require(ok && literal.Type != nil, "the table is not a literal of its own")
	if !isOnlyRead(d.Program, d.Trace(literal, nil), literal) {
		d.Require(isWrittenOut(d.Program, literal), "other code gets the table, and may change it")
		d.Provided("no writer changes or keeps the bytes that it is given, which io.Writer forbids")
	}
	parts := []types.Type{facts.Element(d.TypeOf(literal))}
	if m := d.Map(literal); m != nil {
		parts = append(parts, m.Key())
	}
	for _, part := range parts {
		d.Require(!facts.Holds(part, isReference), "the table's elements refer to memory that a reader could change")
	}
	d.Summary = "build the table once"
	hoist(d, literal, "Table", d.CopyTo(literal, d.FileScope(literal)))
}

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Struct, *types.Array, *types.Signature:
		return false
	}
	return true
}
