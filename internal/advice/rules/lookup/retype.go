package lookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A retyping gives all the maps of a web another type, whose methods do what was done with them.
type retyping struct {
	*edit.Draft
	facts.Web
	mapUses
	spelled  *ast.MapType // where the first is made
	held     string       // the name that the user knows them by
	nilTests bool
	updates  bool // some store reads too
}

// newRetyping accepts maps that start empty, stay in sight and in their package, and
// are only indexed, measured, ranged over, deleted from and compared with nil.
func newRetyping(d *edit.Draft, made ast.Expr) *retyping {
	r := &retyping{Draft: d, spelled: madeType(d, made), Web: d.Web(made)}
	for _, exit := range r.Exits {
		d.RefuseAt(exit, "other code gets the map")
	}
	d.Require(len(r.Holders) > 0, "the map has no name")
	r.held = r.Holders[0].Name()
	for _, holder := range r.Holders {
		home := d.File(d.Name(holder))
		d.Require(home.Package == d.File(made).Package, "another package gets the map")
		d.Require(home == d.File(made) || d.File(made).IsAlwaysBuilt(), "the map is made in a file that some builds lack")
	}
	r.requireSizesDroppable()
	uses := slices.DeleteFunc(slices.Clone(r.Uses), func(e ast.Expr) bool {
		return facts.Is[*ast.BinaryExpr](d.Parent(e))
	})
	r.mapUses, r.nilTests = sortMapUses(d, uses), len(uses) < len(r.Uses)
	return r
}

// requireSizesDroppable refuses if a variable is read only for the sizes of the maps, as those are dropped.
// So is any panic in working one out.
func (r *retyping) requireSizesDroppable() {
	for _, made := range r.Made {
		if _, args := r.Builtin(made); len(args) > 1 && r.Effects(args[1]).MayPanic {
			r.Provided("working out %s never panics", types.ExprString(args[1]))
		}
	}
	isKept := func(read ast.Expr) bool {
		return !slices.ContainsFunc(r.Made, func(made ast.Expr) bool { return facts.Within(read, made) })
	}
	for name := range facts.All[*ast.Ident](facts.Nodes(r.Made)...) {
		if v := r.Local(name); v != nil && v.Kind() == types.LocalVar {
			r.Require(slices.ContainsFunc(r.Reads(v), isKept), "%s would be left unused", name)
		}
	}
}

// respell writes the new type wherever the old one was. Like a map, a pointer to one is shared by its copies.
func (r *retyping) respell(isPointer bool, name func(old *ast.MapType) string) {
	spelling, making := "%s", "%s{}"
	if isPointer {
		spelling, making = "*%s", "new(%s)"
	}
	for _, holder := range r.Holders {
		if holder.IsField() {
			r.RequireUnreflected(r.StructOf(holder))
		}
	}
	for _, old := range r.Spellings {
		r.Replace(old, r.Code(old.Pos(), spelling, name(old)))
	}
	for _, e := range r.Made {
		r.Replace(e, r.Code(e.Pos(), making, name(madeType(r.Draft, e))))
	}
}

// callOn turns "m[k]" into "m.method(k)". It leaves m and k to their own edits.
func (r *retyping) callOn(index *ast.IndexExpr, method string) {
	r.RequireCallable(index, index)
	r.Splice(index.Lbrack, index.Lbrack+1, "."+method+"(")
	r.Splice(index.Rbrack, index.Rbrack+1, ")")
}

func (r *retyping) rewriteLengths() {
	for _, call := range r.lengths {
		r.RequireSameReads(call, call)
		r.Replace(call, r.Text(call.Args[0])+".len()")
	}
}

// rewriteAsTable rewrites all uses but the loops, for a type with the methods get, lookup, set, delete and len.
func (r *retyping) rewriteAsTable() {
	for _, index := range r.reads {
		r.callOn(index, "get")
	}
	for _, index := range r.lookups {
		r.callOn(index, "lookup")
	}
	for _, index := range r.stores {
		r.rewriteStore(index)
	}
	for _, call := range r.deletes {
		r.Replace(facts.Stretch(call.Pos(), call.Args[1].Pos()), r.Text(call.Args[0])+".delete(")
	}
	r.rewriteLengths()
}

func (r *retyping) rewriteStore(index *ast.IndexExpr) {
	s := r.Stmt(index)
	assign, isAssign := s.(*ast.AssignStmt)
	r.Require(index.Pos() == s.Pos(), "a store is in parentheses")
	r.Splice(index.Lbrack, index.Lbrack+1, ".set(")
	if isAssign && assign.Tok == token.ASSIGN {
		r.Require(r.IsAlone(index) || r.IsSteady(index.Index), "a call in the same statement might change %s", index.Index)
		isSetOnce := r.Var(index.X) != nil && len(r.Writes(r.Var(index.X))) <= 1
		r.Require(isSetOnce || !r.MayChange(r.Effects(assign.Rhs[0]), index.X),
			"a call in the same statement might change %s", index.X)
		r.Replace(facts.Stretch(index.Rbrack, assign.Rhs[0].Pos()), ", ")
		r.Splice(s.End(), s.End(), ")")
		return
	}
	keyReadsMap := facts.Has(index.Index, func(inner ast.Expr) bool { return slices.Contains(r.Uses, inner) })
	r.Require(r.Effects(index.X, index.Index).IsPure() && r.IsAlone(index) && !keyReadsMap,
		"%s cannot be worked out twice", ast.Expr(index))
	r.updates = true
	old := ", " + r.Text(index.X) + ".get(" + r.Text(index.Index) + ") "
	if !isAssign {
		r.Replace(facts.Stretch(index.Rbrack, s.End()), old+s.(*ast.IncDecStmt).Tok.String()[:1]+" 1)")
		return
	}
	open, end := "", ")"
	if facts.Is[*ast.BinaryExpr](assign.Rhs[0]) {
		open, end = "(", "))"
	}
	r.Replace(facts.Stretch(index.Rbrack, assign.Rhs[0].Pos()), old+strings.TrimSuffix(assign.Tok.String(), "=")+" "+open)
	r.Splice(s.End(), s.End(), end)
}

// A tableSource has %[1]s for the table, %[2]s and %[3]s for the types of key and value, and %[4]s for an entry.
// The table has a field count. A method is "" if the declaration has it, or no use can need it.
type tableSource struct{ declaration, lookup, delete, slots string }

// becomeTable retypes the maps, and declares the type with just the methods that are used. A nil one can be read.
func (r *retyping) becomeTable(source tableSource) {
	stem := strings.ToLower(r.held[:1]) + r.held[1:]
	name := r.GlobalName(r.spelled, nil, stem+"Table")
	r.respell(true, func(*ast.MapType) string { return name })
	r.rewriteAsTable()

	declarations, gets := []string{source.declaration}, len(r.reads) > 0 || r.updates
	addIf := func(isUsed bool, method string) {
		if isUsed && method != "" {
			declarations = append(declarations, "func (t *%[1]s) "+method)
		}
	}
	addIf(gets || len(r.lookups)+len(r.deletes) > 0, source.lookup)
	addIf(gets, "get(key %[2]s) %[3]s {\nvalue, _ := t.lookup(key)\nreturn value\n}")
	addIf(len(r.deletes) > 0, source.delete)
	addIf(len(r.lengths) > 0, "len() int {\nif t == nil {\nreturn 0\n}\nreturn t.count\n}")
	addIf(len(r.loops) > 0, source.slots)
	at, above := r.FileScope(r.spelled), r.Above(r.spelled)
	r.Splice(above, above, r.Code(at, strings.Join(declarations, "\n\n")+"\n\n",
		name, r.CopyTo(r.spelled.Key, at), r.CopyTo(r.spelled.Value, at), r.GlobalName(r.spelled, nil, stem+"Entry")))
}
