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

// An index is a map that stands beside a slice for the length of a loop, which may append to the slice.
type index struct {
	*edit.Draft
	list    ast.Expr
	search  ast.Node
	loop    ast.Stmt
	appends []*ast.AssignStmt
}

// newIndex takes the outermost loop around a search in which the slice's keys stay as they are.
// The key, if it is not nil, is what the search reads of each element.
func newIndex(d *edit.Draft, search ast.Node, list, key ast.Expr) (x index) {
	d.Require(d.Loop(search) != nil, "no loop of the function repeats the search")
	d.Require(d.Slice(list) != nil && d.Var(list) != nil && d.Effects(list).IsPure(), "%s is not a plain slice", list)
	for loop := d.Loop(search); loop != nil; loop = d.Loop(loop) {
		wider := index{Draft: d, list: list, search: search, loop: loop}
		if !wider.findAppends() || wider.mayGoStale(key) {
			break
		}
		x = wider
	}
	d.Require(x.loop != nil, "the loop around the search may change %s", list)
	d.Summary = "index " + types.ExprString(list) + " before the loop"
	if d.Effects(list).MayPanic {
		d.Provided("%s can be read before the loop without a panic", types.ExprString(list))
	}
	if x.isBehindPointer(key) {
		d.Provided("%s meets no nil pointer in any element", types.ExprString(key))
	}
	return x
}

func (x index) isBehindPointer(key ast.Expr) bool {
	return key != nil && facts.Has(key, func(field *ast.SelectorExpr) bool {
		return x.Selections[field] != nil && x.Selections[field].Indirect() && !x.Same(field, x.list)
	})
}

// findAppends reports whether the loop does nothing to the slice's variable but append single elements.
func (x *index) findAppends() bool {
	v := x.Local(x.list)
	if !x.IsUnaliased(v) {
		return x.SeemsInvariant(x.list, x.loop)
	}
	for _, w := range x.Writes(v) {
		if !facts.Within(w.At, x.loop) {
			continue
		}
		assign, ok := x.Parent(w.At).(*ast.AssignStmt)
		name, args := x.Builtin(w.Value)
		if !ok || len(assign.Lhs) > 1 || name != "append" || len(args) != 2 || x.Var(args[0]) != v ||
			facts.AsCall(w.Value).Ellipsis.IsValid() || facts.Within(assign, x.search) || !isListed(x.Draft, assign) {
			return false
		}
		x.appends = append(x.appends, assign)
	}
	return !facts.DeclaredIn(v, x.loop)
}

func (x index) mayGoStale(key ast.Expr) bool {
	effects := x.Effects(x.loop)
	effects.Stores = slices.DeleteFunc(effects.Stores, func(store ast.Expr) bool {
		return slices.ContainsFunc(x.appends, func(a *ast.AssignStmt) bool { return store == a.Lhs[0] || store == a.Rhs[0] })
	})
	return x.MayChange(effects, x.list) || !x.isPrivate() && x.MayChangeElements(effects, x.list) ||
		x.isBehindPointer(key) && (x.MayChange(effects, key) || x.mayAppendOwnVariable())
}

// mayAppendOwnVariable reports whether an element could point to a variable of the loop. Effects leaves
// out the stores to those.
func (x index) mayAppendOwnVariable() bool {
	return len(x.appends) > 0 && facts.Has(x.loop, func(name *ast.Ident) bool {
		v := x.Local(name)
		return v != nil && facts.DeclaredIn(v, x.loop) && x.IsAddressed(v)
	})
}

// isPrivate reports whether no other code can get at the slice's elements until the loop is over.
func (x index) isPrivate() bool {
	v := x.Local(x.list)
	if !x.IsFresh(v) || x.IsCaptured(v) {
		return false
	}
	until := x.Until(v, x.loop)
	return !slices.ContainsFunc(x.Reads(v), func(ref ast.Expr) bool {
		switch parent := x.Parent(ref).(type) {
		case *ast.RangeStmt, *ast.ReturnStmt:
			return false
		case *ast.IndexExpr:
			return x.Access(parent) != facts.Read && facts.Within(ref, until)
		case *ast.CallExpr:
			isOwnAppend := x.IsBuiltin(parent, "append") && x.Var(x.Destination(parent, 0)) == v
			return parent != x.search && !x.IsBuiltin(parent, "len") && !isOwnAppend && facts.Within(ref, until)
		}
		return facts.Within(ref, until)
	})
}

// declare makes the map before the loop and keeps it in step. enter spells how an element gets into it.
func (x index) declare(name, mapType string, enter func(element, position string) string) {
	start := x.loop
	if label, ok := x.Parent(start).(*ast.LabeledStmt); ok {
		start = label
	}
	at := start.Pos()
	list := x.CopyTo(x.list, at)
	if x.startsEmpty(start) {
		x.InsertBefore(start, name+" := "+mapType+"{}")
	} else {
		i := x.LocalName(x.loop, "i", "j", "position")
		x.InsertBefore(start, x.Code(at, "%s := make(%s, len(%s))\nfor %s := range %[3]s {\n%[5]s\n}",
			name, mapType, list, i, enter(list+"["+i+"]", i)))
	}
	for _, assign := range x.appends {
		last, added := x.Code(assign.Pos(), "len(%s)-1", list), facts.AsCall(assign.Rhs[0]).Args[1]
		element := list + "[" + last + "]"
		if x.IsUnaliased(x.Local(added)) {
			element = x.Local(added).Name()
		}
		x.InsertAfter(assign, enter(element, last))
	}
}

func (x index) startsEmpty(start ast.Stmt) bool {
	v := x.Local(x.list)
	if !x.IsFresh(v) || x.Mentions(facts.Stretch(v.Pos(), start.Pos()), v) || x.Loop(start) != x.Loop(x.Name(v)) ||
		x.Func(start) != x.Func(x.Name(v)) {
		return false
	}
	value, _ := x.Assigned(x.Name(v))
	if literal, ok := value.(*ast.CompositeLit); ok {
		return len(literal.Elts) == 0
	}
	name, args := x.Builtin(value)
	return value == nil || name == "make" && x.IsZero(args[1])
}

// searchInSet accepts slices.Contains, or a function that is just that, on a fixed list, or on a slice
// that the loop around it only appends to.
func searchInSet(d *edit.Draft, call *ast.CallExpr, list, sought ast.Expr) {
	d.Require(!facts.Is[*ast.ExprStmt](d.Parent(call)) && !d.IsDelayed(call), "the result is not used")
	if fixedList(d.Program, list) != nil {
		d.RequireSameReads(call, sought)
		d.Replace(call, membership(d, list, sought))
		return
	}
	x := newIndex(d, call, ast.Unparen(list), nil)
	requirePlainKeys(d, d.Slice(list).Elem())
	d.RequireSameReads(call, sought)
	name := d.LocalName(call, "in"+edit.Capitalised(d.Var(list).Name()))
	d.Replace(call, name+"["+d.Text(sought)+"]")
	x.declare(name, d.Code(x.loop.Pos(), "map[%s]bool", d.TypeText(d.Slice(list).Elem(), x.loop.Pos())),
		func(element, _ string) string { return d.Code(x.loop.Pos(), "%s[%s] = true", name, element) })
}

func indexCall(d *edit.Draft, call *ast.CallExpr) {
	d.Require(d.Callee(call) != nil && d.Calls(call, "slices.Contains"), "it takes more than a set")
	searchInSet(d, call, call.Args[0], call.Args[1])
}

// A sliceScan is a loop that searches, with the hot calls of its function.
type sliceScan struct {
	scan
	calls []*ast.CallExpr
}

func indexScan(d *edit.Draft, s sliceScan) {
	body := facts.Body(s.loop)
	isPlain := facts.Is[*ast.BinaryExpr](s.comparison) && facts.Within(s.item, s.comparison)
	d.Require(isPlain && s.comparison == s.conditions[0], "its first test is not a plain comparison")
	skip, _ := lastOf(s.test.Body).(*ast.BranchStmt)
	d.Require(body.List[0] == s.test && s.test.Init == nil && (s.found != body || skip.Label == nil),
		"the loop does something for every element")
	d.Require(types.Identical(d.TypeOf(s.item), d.TypeOf(s.sought)), "%s is not of the type of the keys", s.sought)
	switch {
	case fixedList(d.Program, s.collection) != nil:
		searchFixedList(d, s.scan)
	case d.Loop(s.loop) == nil:
		indexCallers(d, s)
	default:
		visitMatches(d, s.scan)
	}
}

// indexCallers accepts a function that is slices.Contains by another name, and rewrites the calls that it can.
func indexCallers(d *edit.Draft, s sliceScan) {
	function, ok := d.Func(s.loop).(*ast.FuncDecl)
	returns := func(list []ast.Stmt, value string) bool {
		r, ok := list[len(list)-1].(*ast.ReturnStmt)
		return ok && len(r.Results) == 1 && d.Object(r.Results[0]) == types.Universe.Lookup(value)
	}
	const other = "no loop of the function repeats the search, and it is more than a test for an element"
	d.Require(ok && function.Recv == nil && len(function.Body.List) == 2 && function.Body.List[0] == s.loop, other)
	loop, isRange := s.loop.(*ast.RangeStmt)
	d.Require(isRange && loop.Tok == token.DEFINE && !facts.IsBlank(loop.Value) && d.Var(s.item) == d.Var(loop.Value),
		other)
	d.Require(len(s.conditions) == 1 && s.found == s.test.Body && len(s.found.List) == 1 &&
		returns(s.found.List, "true") && returns(function.Body.List, "false"), other)
	signature := d.Signature(function)
	parameters := slices.Collect(signature.Params().Variables())
	list, sought := slices.Index(parameters, d.Var(loop.X)), slices.Index(parameters, d.Var(s.sought))
	d.Require(len(parameters) == 2 && list >= 0 && sought >= 0 && !signature.Variadic() &&
		types.Identical(signature.Results().At(0).Type(), types.Typ[types.Bool]), other)

	done := 0
	for _, call := range s.calls {
		d.FirstOf(func() {
			d.Require(d.Target(call) == function && len(call.Args) == 2 && d.BuildSpecific(call) == nil, other)
			searchInSet(d, call, call.Args[list], call.Args[sought])
			done++
		}, func() {})
	}
	d.Require(done > 0, "no caller searches one slice in a loop that only appends to it")
	if object := d.Defs[function.Name]; done == len(d.Refs(object)) && d.IsPrivate(object) {
		d.Splice(d.Above(function), function.End(), "")
	}
}

// visitMatches makes an inner loop visit only the positions of the elements that have the key. Its body stays as it is.
func visitMatches(d *edit.Draft, s scan) {
	position, element := scanVariables(d, s)
	root := s.item
	for facts.Is[*ast.SelectorExpr](root) && d.Var(root) != nil {
		root = root.(*ast.SelectorExpr).X
	}
	_, isIndexed := root.(*ast.IndexExpr)
	d.Require(isIndexed || element != nil && d.Var(root) == element && facts.Is[*ast.Ident](root),
		"the key is not a field")
	path, body := d.Program.Text(facts.Stretch(root.End(), s.item.End())), facts.Body(s.loop)
	requirePlainKeys(d, d.TypeOf(s.item))
	d.Require(d.Effects(s.sought).IsPure() && d.SeemsInvariant(s.sought, s.loop) &&
		!d.MayChange(d.Effects(body), s.sought),
		"%s may differ from one element to the next", s.sought)
	x := newIndex(d, s.loop, ast.Unparen(s.collection), s.item)

	name := d.Var(s.collection).Name()
	by := "Value"
	if path != "" {
		by = edit.Capitalised(path[strings.LastIndex(path, ".")+1:])
	}
	name, list := d.LocalName(s.loop, strings.ToLower(name[:1])+name[1:]+"By"+by), d.Program.Text(s.collection)
	if position == "" {
		position = d.LocalName(s.loop, "at")
	}
	head := "for _, " + position + " := range " + name + "[" + d.CopyTo(s.sought, s.loop.Pos()) + "] "
	if d.Effects(s.sought).MayPanic { // with no elements, the scan never worked it out
		d.RequireListed(s.loop)
		head = d.Code(s.loop.Pos(), "if len(%s) > 0 {\n", list) + head
		d.InsertAfter(s.loop, "}")
	}
	d.Replace(facts.Stretch(s.loop.Pos(), body.Lbrace), head)
	if element != nil {
		d.Require(d.MeansTheSameAt(s.collection, body.Lbrace+1), "the loop hides %s", s.collection)
		d.InsertAtTop(body, element.Name()+" := "+list+"["+position+"]")
	}
	at := x.loop.Pos()
	x.declare(name, d.Code(at, "map[%s][]int", d.TypeText(d.TypeOf(s.item), at)), func(element, position string) string {
		return d.Code(at, "%[1]s[%[2]s] = append(%[1]s[%[2]s], %[3]s)", name, element+path, position)
	})
}

// scanVariables returns the name of the position, or "", and the variable for the element, or nil.
func scanVariables(d *edit.Draft, s scan) (position string, element *types.Var) {
	var counter *types.Var
	if loop, ok := s.loop.(*ast.RangeStmt); ok {
		d.Require(loop.Tok == token.DEFINE && d.Same(loop.X, s.collection), "the loop does not range over %s", s.collection)
		d.RequireNoRedeclaration(loop)
		if !facts.IsBlank(loop.Key) {
			counter = d.Var(loop.Key)
		}
		if !facts.IsBlank(loop.Value) {
			element = d.Var(loop.Value)
		}
	} else {
		c, ok := d.Counter(s.loop)
		name, args := d.Builtin(c.To)
		d.Require(ok && d.IsZero(c.From) && !c.Inclusive && name == "len" && d.Same(args[0], s.collection),
			"the loop does not go through all of %s", s.collection)
		counter = c.Var
	}
	for _, v := range []*types.Var{counter, element} {
		d.Require(v == nil || d.IsUnaliased(v) && !d.IsCaptured(v), "something refers to the variables of the loop")
	}
	if counter != nil {
		position = counter.Name()
	}
	return position, element
}
