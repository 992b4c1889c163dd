package growth

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A size is a bet unless the loop surely uses all of it, and memory is behaviour.
// So a size that may be too large is held to about mostGuessed bytes, and what
// is left over is given back after the loop, as a program may keep many results.
const mostGuessed = 32 << 10

// passes describes, for code just before a loop, how often the loop runs at most.
type passes struct {
	bound  string // an integer
	offset int64  // the count is bound + offset, if that is positive
	// isLength says that the bound is the length of something that is in memory
	// already. Any other may be a generous limit, or come from outside.
	isLength bool
	// isFixed says that the loop runs so often unless it is left.
	isFixed bool
	// itemSize is the bytes of each item of that, or 0 if it is not known.
	itemSize int64
	// isNamed says that the bound uses a variable that is declared just before the loop.
	isNamed bool
	// most is the bound's value if it is a constant, or else negative.
	most int64
}

func (p passes) count() string {
	return p.bound + map[int64]string{1: " + 1", -1: " - 1"}[p.offset]
}

// runs spells a test of whether the loop runs at all.
func (p passes) runs() string { return p.bound + " > " + strconv.FormatInt(-p.offset, 10) }

func (p passes) mayBeNegative() bool { return p.offset < 0 || !p.isLength && p.most < 0 }

func passesOf(d *edit.Draft, loop ast.Stmt) passes {
	p := passes{most: -1}
	var bound ast.Expr
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		if bound = ranged.X; !facts.IsBasic(d.TypeOf(bound), types.IsInteger) {
			p.bound, p.isNamed = lengthOf(d, ranged)
			p.isLength, p.itemSize = true, itemSize(d, bound)
			p.isFixed = !d.IsString(bound) && (d.Map(bound) == nil || !mayDelete(d, loop)) // a string has fewer runes than bytes
			return p
		}
		p.isFixed = true
	} else if c, ok := d.Counter(loop); ok {
		first, known := d.PortableInt(c.From)
		d.Require(known && 0 <= first && first <= 1, "the loop does not count from 0 or 1")
		bound, p.offset = c.To, -first
		if c.Inclusive {
			p.offset++
		}
		keepsLength := d.IsBuiltin(bound, "len") && d.SeemsInvariant(bound, loop) && !mayDelete(d, loop)
		p.isFixed = keepsLength || d.LeavesAlone(facts.Body(loop), bound)
	}
	d.Require(bound != nil && isCount(d, bound, p.offset) && d.Effects(bound).IsPure(),
		"the length of the loop is not known before it")
	p.bound, p.isLength = d.CopyTo(bound, loop.Pos()), d.IsBuiltin(bound, "len")
	if p.isLength {
		p.itemSize = itemSize(d, facts.AsCall(bound).Args[0])
	}
	if value, ok := d.PortableInt(bound); ok {
		p.most = value
	}
	return p
}

// isCount accepts an int, and a count as a decoder reads it, if its type has room for the limits
// that it is compared with.
func isCount(d *edit.Draft, bound ast.Expr, offset int64) bool {
	t := d.TypeOf(bound)
	isWide := facts.IsBasic(t, types.IsInteger) && !facts.IsTypeParam(t) &&
		(d.Size(t) >= 4 || facts.IsKind(t, types.Uint16))
	return facts.IsInt(t) || isWide && offset == 0
}

func itemSize(d *edit.Draft, collection ast.Expr) int64 {
	if m := d.Map(collection); m != nil {
		return d.Size(m.Key()) + d.Size(m.Elem())
	}
	if d.IsString(collection) {
		return 1
	}
	return d.Size(facts.Element(d.TypeOf(collection)))
}

// mayDelete reports whether a loop, or a function that it names, takes entries out of any map.
func mayDelete(d *edit.Draft, loop ast.Stmt) bool {
	return slices.ContainsFunc(d.Reachable(loop), func(n ast.Node) bool {
		return facts.Has(n, func(call *ast.CallExpr) bool {
			return d.IsBuiltin(call, "delete", "clear") || d.Calls(call, "maps.DeleteFunc")
		})
	})
}

// isExact reports whether a statement of a loop, which adds some bytes, runs just as often as the passes say.
func isExact(d *edit.Draft, p passes, s, loop ast.Stmt, bytes int64) bool {
	if !p.isFixed || d.Parent(s) != facts.Body(loop) || len(d.Jumps(loop)) > 0 {
		return false
	}
	// A decoder may rely on a panic when its input is bad. That wastes little if the result is in proportion to the input.
	const fewTimes = 8
	isInProportion := p.isLength && bytes <= fewTimes*p.itemSize
	return isInProportion || !d.Effects(facts.Body(loop)).MayPanic
}

// isOnlyLookedAt reports whether a use of a slice or a map, in the function of a loop, takes no more than an element or the length.
func isOnlyLookedAt(d *edit.Draft, use ast.Expr, loop ast.Stmt) bool {
	if d.Func(use) != d.Func(loop) {
		return false
	}
	if index, ok := d.Parent(use).(*ast.IndexExpr); ok {
		return d.Access(index) != facts.Address
	}
	return d.IsBuiltin(d.Parent(use), "len")
}

// atMost spells the smaller of a length and a limit. Where Go lacks min, that takes statements before s.
func atMost(d *edit.Draft, s ast.Stmt, length string, limit int64) (statements, smaller string) {
	if d.Allows(s, "go1.21") && d.IsPredeclared(s.Pos(), "min") {
		return "", d.Code(s.Pos(), "min(%s, %d)", length, limit)
	}
	name := d.LocalName(s, "size", "room")
	return d.Code(s.Pos(), "%[1]s := %[2]s\nif %[1]s > %[3]d {\n%[1]s = %[3]d\n}\n", name, length, limit), name
}

// lengthOf names what a loop ranges over first, if evaluating that twice would cost or change anything.
func lengthOf(d *edit.Draft, loop *ast.RangeStmt) (length string, isNamed bool) {
	isArrayVariable := facts.Is[*types.Array](facts.Core(d.TypeOf(loop.X))) && d.Var(loop.X) != nil
	d.Require(d.Slice(loop.X) != nil || d.Map(loop.X) != nil || d.IsString(loop.X) || isArrayVariable,
		"the length of the loop is not known before it")
	if !hasCallOrReceive(loop.X) && !facts.Contains[*ast.CompositeLit](loop.X) {
		return d.Code(loop.Pos(), "len(%s)", loop.X), false
	}
	return d.Code(loop.Pos(), "len(%s)", d.NameRanged(loop)), true
}

func hasCallOrReceive(e ast.Expr) bool {
	return facts.Contains[*ast.CallExpr](e) || facts.Has(e, facts.IsReceive)
}

func requireNoRecursion(d *edit.Draft, loop ast.Stmt) {
	d.Require(!d.MayRecurse(loop),
		"the size would be a guess, and the function may call itself and make one guess after another")
}
