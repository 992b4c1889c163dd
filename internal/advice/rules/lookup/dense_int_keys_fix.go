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

// mapToSlice accepts a map with integer keys that starts empty, stays in sight, and is
// only indexed, measured, ranged over and deleted from. It becomes a pointer to a
// small type over a slice, in every variable, field and parameter that holds it.
func mapToSlice(d *edit.Draft, made ast.Expr) {
	spelled, trail := madeType(d, made), d.Trace(made, nil)
	for _, exit := range trail.Exits {
		d.RefuseAt(exit, "other code gets the map")
	}
	d.Require(len(trail.Holders) > 0 && len(trail.Returns) == 0, "the map is returned")
	held := trail.Holders[0].Name()
	t := table{
		Draft: d, mapUses: sortMapUses(d, trail.Uses), spelled: spelled,
		name: d.GlobalName(made, nil, strings.ToLower(held[:1])+held[1:]+"Table"),
	}
	d.Summary = "index a slice in place of the map"
	d.Condition = "no key of " + held + " is negative, or above a few million"

	if slices.ContainsFunc(trail.Holders, (*types.Var).IsField) {
		d.Condition += ", and nothing prints or compares its struct by reflection"
	}

	d.Replace(made, "&"+t.name+"{}")
	for _, holder := range trail.Holders {
		t.retype(holder, made, trail.Holders)
	}
	t.rewriteUses()
	t.declareType(made)
}

type table struct {
	*edit.Draft
	mapUses
	spelled *ast.MapType
	name    string
	updates bool // some store reads too
}

func (t *table) retype(holder *types.Var, made ast.Expr, all []*types.Var) {
	isOurs := func(e ast.Expr) bool {
		return ast.Unparen(e) == made || t.Types[e].IsNil() || slices.Contains(all, t.Var(e))
	}
	t.Require(t.File(t.Name(holder)).Package == t.File(made).Package, "another package gets the map")
	for _, w := range t.Writes(holder) {
		if w.Access != facts.Set || w.Value != nil && !isOurs(w.Value) {
			t.RefuseAt(w.At, "%s gets another map", holder.Name())
		}
	}
	if holder.Kind() == types.ParamVar {
		calls, isAll := t.Callers(t.Func(t.Name(holder)))
		t.Require(isAll, "other code may pass a map as %s", holder.Name())
		for _, call := range calls {
			for i, arg := range call.Args {
				if t.Parameter(call, i) == holder && !isOurs(arg) {
					t.RefuseAt(arg, "%s gets another map", holder.Name())
				}
			}
		}
	}
	var spelled ast.Expr
	var names int
	switch parent := t.Parent(t.Name(holder)).(type) {
	case *ast.Field:
		spelled, names = parent.Type, len(parent.Names)
	case *ast.ValueSpec:
		spelled, names = parent.Type, len(parent.Names)
	}
	if spelled != nil {
		t.Require(names == 1 && facts.Is[*ast.MapType](spelled), "%s shares its type with something else", holder.Name())
		t.Replace(spelled, "*"+t.name)
	}
}

// callOn turns "m[k]" into "m.method(k)". It leaves m and k to their own edits.
func (t *table) callOn(index *ast.IndexExpr, method string) {
	t.RequireSameReads(index, index)
	t.Splice(index.Lbrack, index.Lbrack+1, "."+method+"(")
	t.Splice(index.Rbrack, index.Rbrack+1, ")")
}

func (t *table) rewriteUses() {
	for _, index := range t.reads {
		t.callOn(index, "get")
	}
	for _, index := range t.lookups {
		t.callOn(index, "lookup")
	}
	for _, index := range t.stores {
		t.rewriteStore(index)
	}
	for _, call := range t.lengths {
		t.Replace(call, t.Text(call.Args[0])+".len()")
	}
	for _, call := range t.deletes {
		t.Replace(facts.Stretch(call.Pos(), call.Args[1].Pos()), t.Text(call.Args[0])+".delete(")
	}
	for _, loop := range t.loops {
		t.Require(t.Effects(loop.X).IsPure() && t.LeavesAlone(loop.Body, loop.X) && t.MeansTheSameAt(loop.X, loop.Body.Lbrace+1),
			"a loop over the map may change it")
		t.RequireNoRedeclaration(loop)
		i, m := t.LocalName(loop, "i", "index"), t.Text(loop.X)
		t.Replace(facts.Stretch(loop.Pos(), loop.Body.Lbrace), "for "+i+" := range "+m+".slots() ")
		key := t.CopyTo(t.spelled.Key, loop.Body.Lbrace) + "(" + i + ")"
		t.InsertAtTop(loop.Body,
			"if !"+m+".entries["+i+"].present {\ncontinue\n}"+loopVariables(t.Draft, loop, key, m+".entries["+i+"].value"))
	}
}

func (t *table) rewriteStore(index *ast.IndexExpr) {
	s := t.Stmt(index)
	assign, isAssign := s.(*ast.AssignStmt)
	t.Require(index.Pos() == s.Pos(), "a store is in parentheses")
	t.Splice(index.Lbrack, index.Lbrack+1, ".set(")
	if isAssign && assign.Tok == token.ASSIGN {
		t.Require(t.IsAlone(index) || t.IsSteady(index.Index), "a call in the same statement might change %s", index.Index)
		t.Replace(facts.Stretch(index.Rbrack, assign.Rhs[0].Pos()), ", ")
		t.Splice(s.End(), s.End(), ")")
		return
	}
	keyReadsMap := facts.Has(index.Index, func(inner *ast.IndexExpr) bool { return slices.Contains(t.reads, inner) })
	t.Require(t.Effects(index.X, index.Index).IsPure() && t.IsAlone(index) && !keyReadsMap,
		"%s cannot be worked out twice", ast.Expr(index))
	t.updates = true
	old := ", " + t.Text(index.X) + ".get(" + t.Text(index.Index) + ") "
	if !isAssign {
		t.Replace(facts.Stretch(index.Rbrack, s.End()), old+s.(*ast.IncDecStmt).Tok.String()[:1]+" 1)")
		return
	}
	open, end := "", ")"
	if facts.Is[*ast.BinaryExpr](assign.Rhs[0]) {
		open, end = "(", "))"
	}
	t.Replace(facts.Stretch(index.Rbrack, assign.Rhs[0].Pos()), old+strings.TrimSuffix(assign.Tok.String(), "=")+" "+open)
	t.Splice(s.End(), s.End(), end)
}

// declareType writes just the methods that are used. Like a map, a nil one can be read.
func (t *table) declareType(made ast.Expr) {
	declarations := []string{`// %[1]s is a map[%[2]s]%[3]s whose keys are small and not negative.
	type %[1]s struct {
		entries []%[4]s
		count   int
	}

	type %[4]s struct {
		value   %[3]s
		present bool
	}

	func (t *%[1]s) set(key %[2]s, value %[3]s) {
		if missing := int(key) + 1 - len(t.entries); missing > 0 {
			t.entries = append(t.entries, make([]%[4]s, missing)...)
		}
		if !t.entries[key].present {
			t.count++
		}
		t.entries[key] = %[4]s{value, true}
	}`}
	gets := len(t.reads) > 0 || t.updates
	for _, method := range []struct {
		isUsed bool
		text   string
	}{
		{gets || len(t.lookups)+len(t.deletes) > 0, `lookup(key %[2]s) (value %[3]s, present bool) {
			if t == nil || uint64(key) >= uint64(len(t.entries)) {
				return value, false
			}
			return t.entries[key].value, t.entries[key].present
		}`},
		{gets, `get(key %[2]s) %[3]s {
			value, _ := t.lookup(key)
			return value
		}`},
		{len(t.deletes) > 0, `delete(key %[2]s) {
			if _, present := t.lookup(key); present {
				t.entries[key] = %[4]s{}
				t.count--
			}
		}`},
		{len(t.lengths) > 0, `len() int {
			if t == nil {
				return 0
			}
			return t.count
		}`},
		{len(t.loops) > 0, `slots() []%[4]s {
			if t == nil {
				return nil
			}
			return t.entries
		}`},
	} {
		if method.isUsed {
			declarations = append(declarations, "func (t *%[1]s) "+method.text)
		}
	}
	at := t.FileScope(made)
	t.Splice(t.Above(made), t.Above(made), t.Code(at, strings.Join(declarations, "\n\n")+"\n\n",
		t.name, t.CopyTo(t.spelled.Key, at), t.CopyTo(t.spelled.Value, at),
		t.GlobalName(made, nil, strings.TrimSuffix(t.name, "Table")+"Entry")))
}
