package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// sizeMap accepts a local map that is made empty, and filled by a later loop of
// the same block whose length is that of a collection. A map's size cannot be observed.
//
// The declaration moves down to the loop, since the collection may be guarded by
// a lock that is taken in between.
func sizeMap(d *draft, n ast.Node) {
	made := n.(ast.Expr)
	v := d.AssignedTo(made, 0)
	definition := d.definition(v)
	d.require(code.Within(made, definition) && d.Map(d.Name(v)) != nil, "the map is not a local variable of its own")
	d.require(!code.IsKind(d.Map(made).Key(), types.Byte), "it can have only 256 keys")
	list, start := d.Siblings(definition)
	end := slices.IndexFunc(list, func(s ast.Stmt) bool { return s.Pos() > made.End() && d.Mentions(s, v) })
	d.require(end >= 0 && code.Body(list[end]) != nil, "the map is not filled by the next loop")
	loop := list[end]

	var collection ast.Expr
	if ranged, ok := loop.(*ast.RangeStmt); ok && (d.Slice(ranged.X) != nil || d.Map(ranged.X) != nil) {
		collection = ranged.X
	} else if c, ok := d.Counter(loop); ok && d.IsBuiltin(c.To, "len") && d.IsConstant(c.From) {
		collection = code.AsCall(c.To).Args[0]
	}
	d.require(collection != nil && !d.Mentions(collection, v) && !code.Has(collection, func(e ast.Expr) bool { return code.Is[*ast.CallExpr](e) || isReceive(e) }),
		"the length of the loop is not known before it")
	var spelled ast.Expr
	if literal, ok := made.(*ast.CompositeLit); ok {
		spelled = literal.Type
	} else {
		spelled = code.AsCall(made).Args[0]
	}
	d.Summary = "give the map its size before the loop"
	prelude, room := "", d.write(loop.Pos(), "len(%s)", d.copyTo(collection, loop.Pos()))
	if !d.storesEachKey(loop, v) {
		// A map's table has up to twice the slots that were asked for.
		prelude, room = d.atMost(loop, room, d.mostElements(mostGuessed/2, d.Map(made).Key(), d.Map(made).Elem()))
	}
	sized := d.write(loop.Pos(), "make(%s, %s)", d.copyTo(spelled, loop.Pos()), room)
	if end == start+1 {
		d.require(d.meansTheSameAt(collection, made.Pos()), "the map hides a name that the loop uses")
		if prelude != "" {
			d.insertBefore(definition, strings.TrimSuffix(prelude, "\n"))
		}
		d.replace(made, sized)
		return
	}
	whole := d.withComments(definition)
	d.require(d.meansTheSameAt(definition, loop.Pos()), "the declaration of the map cannot move to the loop")
	d.remove(whole)
	d.insertBefore(loop, prelude+d.Text(code.Stretch(whole.Pos(), made.Pos()))+sized+d.Text(code.Stretch(made.End(), whole.End())))
}

// storesEachKey reports whether a loop over a collection puts all its keys or indexes in
// a map, and leaves them there. Any other keys may repeat.
func (d *draft) storesEachKey(loop ast.Stmt, m *types.Var) bool {
	ranged, ok := loop.(*ast.RangeStmt)
	if !ok || code.IsBlank(ranged.Key) || d.Local(ranged.Key) == nil || len(d.Writes(d.Local(ranged.Key))) > 1 || d.mayDelete(loop) {
		return false
	}
	return code.Has(ranged.Body, func(store *ast.IndexExpr) bool {
		return d.Var(store.X) == m && d.Var(store.Index) == d.Var(ranged.Key) && d.Access(store) != code.Read &&
			d.isExact(passes{isLength: true, isFixed: true}, d.Stmt(store), loop)
	})
}
