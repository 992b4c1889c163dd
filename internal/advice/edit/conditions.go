package edit

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// RequireSameReads refuses if moving the evaluation of operands within the statement of e could change them.
func (d *Draft) RequireSameReads(e ast.Expr, operands ...ast.Expr) {
	d.Require(d.IsAlone(e) || !slices.ContainsFunc(operands, func(operand ast.Expr) bool { return !d.IsSteady(operand) }),
		"a call in the same statement might change what %s reads", e)
}

// hasDefer reports whether a function could go on to return its named results after a panic.
func hasDefer(function ast.Node) bool {
	return facts.Contains[*ast.DeferStmt](function)
}

// RequirePlainExits refuses if a loop can end other than at its foot or by a
// return that names all it returns. Code after the loop can then finish off v.
func (d *Draft) RequirePlainExits(loop ast.Stmt, v *types.Var) {
	isResult := v != nil && v.Kind() == types.ResultVar
	d.Require(!isResult || !hasDefer(d.Func(loop)), "a deferred call could let the function return its result half made")
	for _, jump := range d.Jumps(loop) {
		branch, isBranch := jump.(*ast.BranchStmt)
		if isBranch && (branch.Tok == token.GOTO || d.BranchTarget(branch) != loop) ||
			!isBranch && isResult && len(jump.(*ast.ReturnStmt).Results) == 0 {
			d.RefuseAt(jump, "the loop is left")
		}
	}
}

// RequireNoRedeclaration refuses a body that declares a loop's variable again, as both would be in one block.
func (d *Draft) RequireNoRedeclaration(loop *ast.RangeStmt) {
	scope := d.File(loop).Package.TypesInfo.Scopes[loop.Body]
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		d.Require(facts.IsBlank(e) || scope.Lookup(d.Text(e)) == nil, "the loop declares %s twice", e)
	}
}

// MostElements returns how many values of these types, one of each, take at most some bytes. It is a power of two.
func (d *Draft) MostElements(bytes int64, parts ...types.Type) int64 {
	size := int64(0)
	for _, part := range parts {
		d.Require(d.HasFixedSize(part),
			"the memory that it sets aside needs a bound, and the size of a %s is not known", part)
		size += d.Size(part)
	}
	d.Require(size <= bytes/2, "its elements are too large to set memory aside for")
	return 1 << (bits.Len64(uint64(bytes/max(size, 1))) - 1)
}

// NameRanged puts what a loop ranges over in a variable just before it, and returns its name.
func (d *Draft) NameRanged(loop *ast.RangeStmt) string {
	name := "items"
	if element, ok := loop.Value.(*ast.Ident); ok && len(element.Name) > 2 && !strings.HasSuffix(element.Name, "s") {
		name = element.Name + "s"
	}
	name = d.LocalName(loop, name, "items")
	d.InsertBefore(loop, name+" := "+d.Text(loop.X))
	d.Splice(loop.X.Pos(), loop.X.End(), name)
	return name
}

// RequireOneWayToPanic refuses if it could matter which operand is evaluated first. Every nil pointer gives the same panic.
func (d *Draft) RequireOneWayToPanic(operands []ast.Expr) {
	risky := slices.DeleteFunc(slices.Clone(operands), func(e ast.Expr) bool { return !d.Effects(e).MayPanic })
	allCalls := !slices.ContainsFunc(risky, func(e ast.Expr) bool { return d.Callee(e) == nil })
	onlyNil := !slices.ContainsFunc(risky, func(e ast.Expr) bool {
		return facts.Has(e, func(part ast.Expr) bool {
			return !facts.Is[*ast.Ident](part) && !facts.Is[*ast.SelectorExpr](part) && d.Converted(part) == nil
		})
	})
	sameElement := !slices.ContainsFunc(risky, func(e ast.Expr) bool { return !d.Same(owner(e), owner(risky[0])) })
	d.Require(len(risky) < 2 || allCalls || onlyNil || sameElement,
		"several arguments may panic, and which does first could change")
}

// owner returns the x of x.a.b.
func owner(e ast.Expr) ast.Expr {
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		return owner(facts.Owner(selector))
	}
	return e
}

// RoomOnStack returns a count of elements of a size that holds most of what the place was seen to
// allocate. It is a power of two, or 0 if nothing was measured.
func (d *Draft) RoomOnStack(elementSize int64) int64 {
	if d.ObjectSize == 0 {
		return 0
	}
	const margin = 1.5 // sizes vary around their mean
	return 1 << bits.Len64(uint64(margin*d.ObjectSize)/uint64(elementSize))
}
