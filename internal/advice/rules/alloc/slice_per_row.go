package alloc

import (
	"go/ast"
	"go/token"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// SlicePerRow returns the rule slice-per-row.
func SlicePerRow() rule.Rule {
	return rule.Rule{
		Name:    "slice-per-row",
		Family:  rule.Alloc,
		Fix:     rule.ConditionalFix,
		Summary: "Each row of a table is allocated by itself, though all have one length",
		Doc: `One block for all the rows is one allocation, and keeps them next to each other in memory.

	cells := make([]int, len(rows)*width)
	for i := range rows {
		rows[i], cells = cells[:width:width], cells[width:]
	}

One row that is kept then holds the whole block.`,
		Find: func(p *rule.Pass) {
			for made := range rule.Each[*ast.CallExpr](p) {
				row, ok := p.Destination(made, 0).(*ast.IndexExpr)
				if !ok || !p.IsBuiltin(made, "make") || p.Slice(made) == nil || p.Slice(row.X) == nil {
					continue
				}
				loop := p.Loop(made)
				if loop == nil || p.ShowPasses(loop) == "" || !p.SeemsInvariant(made, loop) || p.RunsOnce(loop) {
					continue
				}
				p.Report(rule.Match{
					Node: made, Rewrite: edit.With(cutRows, made), Claims: []rule.Claim{p.Claim(made, rule.Making())},
					Judge: rule.Say("Each row of "+p.Show(row.X)+" is an allocation of its own, and all have one length.",
						"Allocate one block, and cut the rows from it. "+
							"If only the last few rows are read, keep just those."),
				}, made)
			}
		},
	}
}

// cutRows accepts "rows[i] = make([]T, n)" as the first statement of a loop that has a pass for each row.
func cutRows(d *edit.Draft, made *ast.CallExpr) {
	loop, rows := d.Loop(made), d.Destination(made, 0).(*ast.IndexExpr).X
	assign, ok := d.Stmt(made).(*ast.AssignStmt)
	d.Require(ok && len(assign.Lhs) == 1 && len(made.Args) == 2, "it is no plain store of a whole row")
	d.Require(facts.Body(loop).List[0] == assign && len(d.Jumps(loop)) == 0, "some passes may make no row")
	d.Require(d.Effects(assign.Lhs[0].(*ast.IndexExpr).Index, rows).IsPure(), "a call could change the length")
	d.Require(goesThrough(d, loop, rows), "the loop may have more or fewer passes than there are rows")
	length := made.Args[1]
	d.Require(facts.IsInt(d.TypeOf(length)) && d.IsSteady(length), "the length cannot be worked out before the loop")

	at, width, prelude := loop.Pos(), d.CopyTo(length, loop.Pos()), ""
	if d.IsConstant(length) {
		width = d.Operand(length)
	} else if !facts.Is[*ast.Ident](length) {
		name := d.LocalName(made, "width", "rowLength")
		prelude, width = name+" := "+width+"\n", name
	}
	cells := d.LocalName(made, "cells", "block")
	d.Summary = "cut the rows from one block"
	d.Provided("the rows of %s live about equally long, as one that is kept holds them all", d.Program.Text(rows))
	d.InsertBefore(loop, prelude+d.Code(at, "%s := make(%s, len(%s)*%s)",
		cells, d.CopyTo(made.Args[0], at), d.CopyTo(rows, at), width))
	d.Replace(assign, d.Code(at, "%[1]s, %[2]s = %[2]s[:%[3]s:%[3]s], %[2]s[%[3]s:]", assign.Lhs[0], cells, width))
}

// goesThrough reports whether a loop has just as many passes as a slice has elements when it starts.
func goesThrough(d *edit.Draft, loop ast.Stmt, list ast.Expr) bool {
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return d.Same(ranged.X, list) && ranged.Tok == token.DEFINE
	}
	c, ok := d.Counter(loop)
	v := d.Local(list)
	if !ok || !d.IsZero(c.From) || c.Inclusive || !d.IsUnaliased(v) || d.Value(v) == nil {
		return false
	}
	if name, args := d.Builtin(c.To); name == "len" && d.Var(args[0]) == v {
		return true
	}
	name, args := d.Builtin(d.Value(v))
	return name == "make" && d.Same(args[1], c.To) && d.IsSteady(c.To) &&
		d.Loop(loop) == d.Loop(d.Value(v)) && d.SeemsInvariant(c.To, facts.Stretch(v.Pos(), loop.End()))
}
