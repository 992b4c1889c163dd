package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

const smallSetSource = `// A %[1]s is a set that allocates nothing for its first items, and no map for a few dozen.
type %[1]s[T comparable] struct {
	count int
	first [3]T
	more  *%[1]sOverflow[T]
}

type %[1]sOverflow[T comparable] struct {
	items []T        // with the first
	index map[T]bool // of the items, once they are many
}

func (s *%[1]s[T]) len() int {
	if s == nil {
		return 0
	}
	return s.count
}

func (s *%[1]s[T]) all() []T {
	if s == nil {
		return nil
	}
	if s.more != nil {
		return s.more.items
	}
	first := s.first // a copy, as a loop may replace the set
	return first[:s.count]
}

func (s *%[1]s[T]) has(item T) bool {
	if s.len() > 32 {
		return s.more.index[item]
	}
	for _, other := range s.all() {
		if other == item {
			return true
		}
	}
	return false
}

func (s *%[1]s[T]) add(item T) {
	if s.has(item) {
		return
	}
	s.count++
	if s.count <= len(s.first) {
		s.first[s.count-1] = item
		return
	}
	if s.more == nil {
		s.more = &%[1]sOverflow[T]{items: append(make([]T, 0, 8), s.first[:]...)}
	}
	s.more.items = append(s.more.items, item)
	if s.count > 32 {
		if s.more.index == nil {
			s.more.index = map[T]bool{}
		}
		for _, added := range s.more.items[len(s.more.index):] {
			s.more.index[added] = true
		}
	}
}`

// setToSlice accepts maps that only ever get true or struct{}{}, and lose nothing. A loop over the
// slice misses what is added meanwhile, as one over a map may. A set that grows large gets a map again.
func setToSlice(d *edit.Draft, made ast.Expr) {
	r := newRetyping(d, made)
	requirePlainKeys(d, d.Map(made).Key())
	d.Require(len(r.deletes) == 0, "items are deleted from the set")
	d.Require(facts.TypeName(d.Map(made).Elem()) == "", "the values have a type of their own")
	d.Summary = "keep the set in a slice while it is small"
	if len(r.Holders) > 1 || d.Value(r.Holders[0]) != made || !facts.IsLocal(r.Holders[0]) {
		d.Provided("nothing adds to %s while it is nil", r.held)
	}

	r.respell(!r.canBeHeldByValue(), func(old *ast.MapType) string {
		d.Require(d.Allows(old, "go1.18") || d.Same(old.Key, r.spelled.Key), "the type of the items has two spellings")
		return d.Instance(made, "smallSet", smallSetSource, old.Key)
	})
	r.rewriteLengths()
	for _, index := range r.reads {
		d.Require(facts.IsKind(d.TypeOf(index), types.Bool), "a value of the set is read")
		r.callOn(index, "has")
	}
	for _, index := range r.lookups {
		value, present := d.Destination(index, 0), d.Destination(index, 1)
		d.Require(value != nil && facts.IsBlank(value), "a value of the set is read")
		d.Require(!facts.IsBlank(present) && facts.TypeName(d.TypeOf(present)) == "", "the result of a lookup is no bool")
		d.Splice(value.Pos(), present.Pos(), "")
		r.callOn(index, "has")
	}
	for _, index := range r.stores {
		assign, ok := d.Parent(index).(*ast.AssignStmt)
		d.Require(ok && assign.Tok == token.ASSIGN && assign.Lhs[0] == index && isMember(d, assign.Rhs[0]),
			"the set gets a value other than true")
		r.callOn(index, "add")
		d.Replace(facts.Stretch(index.End(), assign.End()), "")
	}
	for _, loop := range r.loops {
		d.Require(facts.IsBlank(loop.Value), "a value of the set is read")
		if loop.Key != nil {
			d.Splice(loop.Key.Pos(), loop.TokPos, "_, "+d.Text(loop.Key)+" ")
		}
		d.Splice(loop.X.End(), loop.X.End(), ".all()")
	}
}

func isMember(d *edit.Draft, value ast.Expr) bool {
	return facts.Is[*ast.CompositeLit](value) || d.Object(value) == types.Universe.Lookup("true")
}

// canBeHeldByValue reports whether each set has one place for all its life, which saves allocating it.
func (r *retyping) canBeHeldByValue() bool {
	isPlain := func(e ast.Expr) bool { // a literal cannot stand in the head of an if or a for
		_, index := r.Siblings(r.Stmt(e))
		return index >= 0 && !facts.Contains[*ast.BlockStmt](r.Stmt(e)) && !slices.Contains(r.Uses, e)
	}
	mayMove := func(v *types.Var) bool {
		if !types.Identical(v.Type(), r.TypeOf(r.spelled)) { // a slice of sets
			return false
		}
		return v.Kind() == types.ParamVar || v.IsField() && (r.MayBeCopied(r.StructOf(v)) || r.NeedsAlignment(r.StructOf(v)))
	}
	return !r.IsAliased && !r.nilTests && !slices.ContainsFunc(r.Holders, mayMove) &&
		!slices.ContainsFunc(r.Made, func(e ast.Expr) bool { return !isPlain(e) })
}
