package growth

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

func sizeMap(d *edit.Draft, made ast.Expr) {
	d.FirstOf(func() { sizeCopy(d, made) }, func() { sizeLocalMap(d, made) })
}

// sizeCopy accepts a variable or a field that the very next statement copies another map into.
func sizeCopy(d *edit.Draft, made ast.Expr) {
	const other = "the next statement does not copy a map into it"
	target := d.Destination(made, 0)
	assign, ok := d.Parent(made).(*ast.AssignStmt)
	d.Require(ok && len(assign.Lhs) == 1 && d.Var(target) != nil && d.Effects(made, target).IsPure(), other)
	list, i := d.Siblings(assign)
	d.Require(i >= 0 && i+1 < len(list), other)
	var source ast.Expr
	switch next := list[i+1].(type) {
	case *ast.ExprStmt:
		call := facts.AsCall(next.X)
		d.Require(d.Callee(call) != nil && d.Calls(call, "maps.Copy") && len(call.Args) == 2 &&
			d.Same(call.Args[0], target), other)
		source = call.Args[1]
	case *ast.RangeStmt:
		d.Require(d.Var(target).IsField() && storesEachKey(d, next, d.Var(target)), other)
		source = next.X
	}
	d.Require(source != nil && d.Var(source) != nil && (d.Map(source) != nil || d.Slice(source) != nil) &&
		d.Effects(source).IsPure() && !d.Same(source, target), other)
	// If the source's owner is nil, the panic now comes before the assignment.
	d.Require(!d.Effects(source).MayPanic || isUnseenAfterPanic(d, target), "a panic could come earlier")
	d.Summary = "give the map its size"
	d.Replace(made, d.Code(made.Pos(), "make(%s, len(%s))", spelledType(made), d.CopyTo(source, made.Pos())))
}

// isUnseenAfterPanic reports whether a place is in a local variable, of which no address was taken before.
func isUnseenAfterPanic(d *edit.Draft, place ast.Expr) bool {
	v := d.Variable(place)
	return facts.IsLocal(v) && v.Kind() != types.ResultVar && !d.IsCaptured(v) &&
		!slices.ContainsFunc(d.Writes(v), func(w facts.Write) bool {
			return w.Access == facts.Address && facts.Within(w.At, d.Until(v, place))
		})
}

func spelledType(made ast.Expr) ast.Expr {
	if literal, ok := made.(*ast.CompositeLit); ok {
		return literal.Type
	}
	return facts.AsCall(made).Args[0]
}

// sizeLocalMap accepts a local map that is made empty, and filled by a later loop of
// the same block whose length is that of a collection. A map's size cannot be observed.
//
// The declaration moves down to the loop, since the collection may be guarded by
// a lock that is taken in between.
func sizeLocalMap(d *edit.Draft, made ast.Expr) {
	v := d.AssignedTo(made, 0)
	definition := d.Definition(v)
	d.Require(facts.Within(made, definition) && d.Map(d.Name(v)) != nil, "the map is not a local variable of its own")
	d.Require(!facts.IsKind(d.Map(made).Key(), types.Byte), "it can have only 256 keys")
	declaration := d.Stmt(definition) // more than the definition, in a "var (...)" group
	d.Require(!d.Mentions(declaration, v), "the map is not filled by the next loop")
	list, start := d.Siblings(declaration)
	end := slices.IndexFunc(list, func(s ast.Stmt) bool { return s.Pos() > made.End() && d.Mentions(s, v) })
	d.Require(end >= 0 && facts.Body(list[end]) != nil, "the map is not filled by the next loop")
	loop := list[end]

	var collection ast.Expr
	if ranged, ok := loop.(*ast.RangeStmt); ok && (d.Slice(ranged.X) != nil || d.Map(ranged.X) != nil) {
		collection = ranged.X
	} else if c, ok := d.Counter(loop); ok && d.IsBuiltin(c.To, "len") && d.IsConstant(c.From) {
		collection = facts.AsCall(c.To).Args[0]
	}
	d.Require(collection != nil && !d.Mentions(collection, v) && !hasCallOrReceive(collection),
		"the length of the loop is not known before it")
	spelled := spelledType(made)
	for _, ref := range d.Refs(v) {
		if facts.Within(ref, loop) && !isOnlyLookedAt(d, ref, loop) { // to range over a map takes as long as it has room
			d.RefuseAt(ref, "the loop does more with %s than fill it", ref)
		}
	}
	d.Summary = "give the map its size before the loop"
	prelude, room := "", d.Code(loop.Pos(), "len(%s)", d.CopyTo(collection, loop.Pos()))
	if !storesEachKey(d, loop, v) {
		requireNoRecursion(d, loop)
		// A map's table has up to twice the slots that were asked for.
		prelude, room = atMost(d, loop, room, d.MostElements(mostGuessed/2, d.Map(made).Key(), d.Map(made).Elem()))
		if slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool { return !isOnlyLookedAt(d, ref, loop) }) {
			if prelude == "" {
				name := d.LocalName(loop, "size", "room")
				prelude, room = name+" := "+room+"\n", name
			}
			shrinkAfter(d, loop, v, spelled, room)
		}
	}
	sized := d.Code(loop.Pos(), "make(%s, %s)", d.CopyTo(spelled, loop.Pos()), room)
	if end == start+1 && declaration == definition {
		d.Require(d.MeansTheSameAt(collection, made.Pos()), "the map hides a name that the loop uses")
		if prelude != "" {
			d.InsertBefore(declaration, strings.TrimSuffix(prelude, "\n"))
		}
		d.Replace(made, sized)
		return
	}
	whole := d.WithComments(definition)
	d.Require(d.MeansTheSameAt(definition, loop.Pos()), "the declaration of the map cannot move to the loop")
	d.Remove(whole)
	prelude += d.Text(facts.Stretch(whole.Pos(), definition.Pos())) // its comment
	if declaration != definition {
		prelude += "var "
	}
	d.InsertBefore(loop, prelude+d.Text(facts.Stretch(definition.Pos(), made.Pos()))+
		sized+d.Text(facts.Stretch(made.End(), whole.End())))
}

// shrinkAfter moves the entries to a smaller map if a guess was far too large.
func shrinkAfter(d *edit.Draft, loop ast.Stmt, m *types.Var, spelled ast.Expr, guess string) {
	d.RequirePlainExits(loop, m)
	d.InsertAfter(loop, d.Code(loop.Pos(), `if len(%[1]s) < %[2]s/4 { // give back what was not needed
		%[3]s := make(%[4]s, len(%[1]s))
		for %[5]s, %[6]s := range %[1]s {
			%[3]s[%[5]s] = %[6]s
		}
		%[1]s = %[3]s
	}`, m.Name(), guess, d.LocalName(loop, "smaller"), d.CopyTo(spelled, loop.Pos()),
		d.LocalName(loop, "key", "k"), d.LocalName(loop, "value", "v")))
}

// storesEachKey reports whether a loop over a collection puts all its keys or indexes in
// a map, and leaves them there. Any other keys may repeat.
func storesEachKey(d *edit.Draft, loop ast.Stmt, m *types.Var) bool {
	ranged, ok := loop.(*ast.RangeStmt)
	if !ok || facts.IsBlank(ranged.Key) || d.Local(ranged.Key) == nil ||
		len(d.Writes(d.Local(ranged.Key))) > 1 || mayDelete(d, loop) {
		return false
	}
	return facts.Has(ranged.Body, func(store *ast.IndexExpr) bool {
		return d.Var(store.X) == m && d.Var(store.Index) == d.Var(ranged.Key) && d.Access(store) != facts.Read &&
			isExact(d, passes{isLength: true, isFixed: true, itemSize: itemSize(d, ranged.X)},
				d.Stmt(store), loop, itemSize(d, store.X))
	})
}
