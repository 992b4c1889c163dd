package growth

import (
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// extendInPlace accepts these statements, and changes only the first two:
//
//	grown := make([]T, len(old)+n)
//	copy(grown, old)
//	...
//	old = grown
func extendInPlace(d *edit.Draft, made *ast.CallExpr) {
	const other = "it is not a make of the old length and more, followed by a copy"
	grown := d.AssignedTo(made, 0)
	definition, ok := d.Definition(grown).(*ast.AssignStmt)
	d.Require(ok && d.IsBuiltin(made, "make") && len(made.Args) == 2 && d.Value(grown) == made, other)
	list, i := d.Siblings(definition)
	d.Require(i+1 < len(list), other)
	copying, isCall := list[i+1].(*ast.ExprStmt)
	sum, isSum := ast.Unparen(made.Args[1]).(*ast.BinaryExpr)
	d.Require(isCall && d.IsBuiltin(copying.X, "copy") && isSum && sum.Op == token.ADD, other)
	_, args := d.Builtin(copying.X)
	name, measured := d.Builtin(sum.X)
	d.Require(len(args) == 2 && d.Var(args[0]) == grown && name == "len" && d.Same(measured[0], args[1]), other)
	old := args[1]
	d.Require(types.Identical(d.TypeOf(old), grown.Type()) && d.Effects(sum).IsPure(), other)
	more, isFixed := d.PortableInt(sum.Y)
	d.Require(isFixed && more >= 0 || d.IsBuiltin(sum.Y, "len"), "%s may be negative", sum.Y)
	d.Require(!d.HasComment(copying) && !facts.HasGoto(d.Func(made)), "the copy cannot be removed by itself")
	requireOldUnread(d, list[i+2:], old, grown)

	d.Summary = "grow " + types.ExprString(old) + " with append"
	d.Provided("no other slice shares the memory of %s, and nil may stand for an empty one", types.ExprString(old))
	d.Replace(made, d.Code(made.Pos(), "append(%s, make(%s, %s)...)", old, made.Args[0], sum.Y))
	d.Remove(copying)
}

// requireOldUnread refuses if the old elements could be read before the new slice takes their
// place, as the two may now be one.
func requireOldUnread(d *edit.Draft, rest []ast.Stmt, old ast.Expr, grown *types.Var) {
	for _, s := range rest {
		if assign, ok := s.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && d.Same(assign.Lhs[0], old) &&
			d.Var(assign.Rhs[0]) == grown {
			return
		}
		mayRead := facts.Has(s, func(e ast.Expr) bool {
			return d.Target(e) != nil || d.Same(e, old) && !d.IsBuiltin(d.Parent(e), "len")
		})
		d.Require(!mayRead && !d.Effects(s).Opaque && !facts.Contains[*ast.BlockStmt](s),
			"%s is used while its copy is changed", old)
	}
	d.Refuse("the copy does not take the place of %s", old)
}
