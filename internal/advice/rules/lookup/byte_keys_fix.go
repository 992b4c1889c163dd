package lookup

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// mapToArray accepts a local map that starts empty, whose keys all surely fit a
// byte, and that is only indexed, measured, ranged over and deleted from. Where a
// missing key can be told from a zero value, a second array marks those present.
// A loop then takes the keys in rising order, which is one that a map may take.
func mapToArray(d *edit.Draft, made ast.Expr) {
	v := d.AssignedTo(made, 0)
	d.Require(d.Definition(v) != nil && d.Value(v) == made && d.Map(d.Name(v)) != nil,
		"the map is not a local variable of its own")
	a := array{Draft: d, mapUses: sortMapUses(d, d.Refs(v)), v: v, spelled: madeType(d, made)}
	const largestElement = 64
	element := d.Map(made).Elem()
	d.Require(d.HasFixedSize(element) && d.Size(element) <= largestElement, "an array of its values would be large")
	if _, args := d.Builtin(made); len(args) > 1 {
		d.Require(d.Effects(args[1]).IsInert() && (d.IsConstant(args[1]) || d.IsBuiltin(args[1], "len")),
			"the size of the map might panic")
	}
	d.Require(!d.MayRecurse(made), "the function may call itself, and each call would have the array on its stack")
	a.requireByteKeys()
	d.Summary = "use an array in place of the map"

	at := made.Pos()
	declaration := d.Code(at, "var %s [256]%s", v.Name(), a.spelled.Value)
	if len(a.lookups)+len(a.lengths)+len(a.loops)+len(a.deletes) == 0 {
		d.Replace(d.Definition(v), declaration)
		return
	}
	if a.isSet = d.Text(a.spelled.Value) == "struct{}" && len(a.reads) == 0; a.isSet {
		a.present, declaration = v.Name(), d.Code(at, "var %s [256]bool", v.Name())
	} else {
		a.present = d.LocalName(made, "in"+edit.Capitalised(v.Name()))
		declaration += d.Code(at, "\nvar %s [256]bool", a.present)
	}
	if len(a.lengths) > 0 {
		a.count = d.LocalName(made, v.Name()+"Len")
		declaration += "\n" + a.count + " := 0"
	}
	d.Replace(d.Definition(v), declaration)
	a.markPresence()
	a.askPresence()
}

type array struct {
	*edit.Draft
	mapUses
	v              *types.Var
	spelled        *ast.MapType
	present, count string
	isSet          bool // there are no values, so the one array is the marks
}

func (a array) requireByteKeys() {
	for _, index := range slices.Concat(a.reads, a.lookups, a.stores) {
		a.Require(a.FitsByte(index.Index), "%s may not fit a byte", index.Index)
		a.Require(a.IsAlone(index) || a.IsOutOfReach(index.Index),
			"a call in the same statement might change %s", index.Index)
	}
	var changes []ast.Node
	for _, store := range a.stores {
		changes = append(changes, store)
		if assign, ok := a.Parent(store).(*ast.AssignStmt); ok {
			a.RequireOneWayToPanic(append(a.partsBeside(assign.Rhs[0], store), store.Index))
		}
	}
	for _, call := range a.deletes {
		a.Require(a.FitsByte(call.Args[1]), "%s may not fit a byte", call.Args[1])
		changes = append(changes, call)
	}
	for _, change := range changes {
		a.Require(facts.DeclaredIn(a.v, a.Func(change)), "a closure changes the map")
		a.Require(!slices.ContainsFunc(a.loops, func(loop *ast.RangeStmt) bool { return facts.Within(change, loop) }),
			"a loop over the map changes it")
	}
}

// partsBeside returns the parts of e that do not read the element which a store is to.
func (a array) partsBeside(e ast.Expr, store *ast.IndexExpr) (parts []ast.Expr) {
	isElement := func(part ast.Expr) bool { return a.Same(part, store) }
	ast.Inspect(e, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if ok && !facts.Has(part, isElement) {
			parts = append(parts, part)
			return false
		}
		return !ok || !isElement(part)
	})
	return parts
}

// keyOf returns the text of a key that is about to be evaluated more than once.
func (a array) keyOf(key ast.Expr) string {
	a.Require(a.Effects(key).IsPure() && !a.Mentions(key, a.v), "%s cannot be worked out twice", key)
	return a.Text(key)
}

func (a array) markPresence() {
	for _, store := range a.stores {
		s, mark := a.Stmt(store), a.present+"["+a.keyOf(store.Index)+"]"
		text := a.Code(s.Pos(), "%s = true", mark)
		if a.count != "" {
			text = "if !" + mark + " {\n" + text + "\n" + a.count + "++\n}"
		}
		if a.isSet {
			a.RequireListed(s)
			a.Require(a.Effects(s.(*ast.AssignStmt).Rhs[0]).IsInert(), "what is stored has effects")
			a.Replace(s, text)
		} else {
			a.InsertAfter(s, text)
		}
	}
	for _, call := range a.deletes {
		key, at := a.keyOf(call.Args[1]), call.Pos()
		a.RequireListed(a.Stmt(call))
		text := a.Code(at, "%s[%s] = false", a.present, key)
		if !a.isSet {
			text += "\n" + a.v.Name() + "[" + key + "] = " + a.Zero(a.TypeOf(a.spelled.Value), a.spelled.Value, at)
		}
		if a.count != "" {
			text = "if " + a.present + "[" + key + "] {\n" + text + "\n" + a.count + "--\n}"
		}
		a.Replace(call, text)
	}
}

func (a array) askPresence() {
	for _, call := range a.lengths {
		a.Replace(call, a.count)
	}
	for _, lookup := range a.lookups {
		assign, ok := a.Parent(lookup).(*ast.AssignStmt)
		a.Require(ok && !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !facts.Is[*ast.Ident](e) }),
			"a lookup is not assigned to plain variables")
		a.Require(facts.IsBlank(assign.Lhs[1]) || facts.TypeName(a.TypeOf(assign.Lhs[1])) == "",
			"%s has a type of its own", assign.Lhs[1])
		mark := a.present + "[" + a.keyOf(lookup.Index) + "]"
		if facts.IsBlank(assign.Lhs[0]) {
			a.Replace(assign, a.Text(assign.Lhs[1])+" "+assign.Tok.String()+" "+mark)
		} else {
			a.Require(!a.isSet, "the values are used")
			a.Splice(assign.End(), assign.End(), ", "+mark)
		}
	}
	for _, loop := range a.loops {
		a.Require(!a.isSet || facts.IsBlank(loop.Value), "the values are used")
		a.RequireNoRedeclaration(loop)
		i := a.LocalName(loop, "i", "b", "index")
		key := a.CopyTo(a.spelled.Key, loop.Body.Lbrace) + "(" + i + ")"
		a.Require(a.MeansTheSameAt(loop.X, loop.Body.Lbrace+1), "the loop's variable hides the map")
		a.Replace(facts.Stretch(loop.Pos(), loop.Body.Lbrace), "for "+i+" := range "+a.present+" ")
		a.InsertAtTop(loop.Body,
			"if !"+a.present+"["+i+"] {\ncontinue\n}"+loopVariables(a.Draft, loop, key, a.v.Name()+"["+i+"]"))
	}
}
