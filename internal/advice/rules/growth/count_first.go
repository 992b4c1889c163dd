package growth

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// countFirst accepts a local slice that each pass of a range loop adds several elements to. A copy of
// the loop counts them, so the size is exact, and a nil stays nil if there are none.
func countFirst(d *edit.Draft, v *types.Var, loop ast.Stmt) {
	const unknown = "the number of elements is not known"
	spelled, _ := requireResizable(d, v, loop)
	ranged, ok := loop.(*ast.RangeStmt)
	d.Require(ok && ranged.Tok != token.ASSIGN && len(d.Jumps(loop)) == 0, unknown)
	d.Require(isCollection(d, ranged.X) && d.Var(ranged.X) != nil && d.Effects(ranged.X).IsPure(), unknown)
	d.Require(!mayDelete(d, loop), unknown)

	var terms []string
	var sources []ast.Node
	fixed := 0
	for _, s := range ranged.Body.List {
		if !d.WrittenIn(v, s) {
			continue
		}
		source, factor := addedBy(d, s, v)
		d.Require(factor > 0, unknown)
		if source == nil {
			fixed += factor
			continue
		}
		requireCountable(d, source, v, ranged)
		term := d.Code(loop.Pos(), "len(%s)", source)
		if factor > 1 {
			term = strconv.Itoa(factor) + "*" + term
		}
		terms, sources = append(terms, term), append(sources, source)
	}
	if fixed > 0 {
		terms = append(terms, strconv.Itoa(fixed))
	}

	at, sum := loop.Pos(), strings.Join(terms, " + ")
	size := d.LocalName(loop, "n", "size")
	counting := d.Code(at, "%s := len(%s) * %s", size, ranged.X, parenthesised(sum, len(terms) > 1))
	if key, value := nameIfUsed(d, ranged.Key, sources...), nameIfUsed(d, ranged.Value, sources...); key+value != "__" {
		names := strings.TrimSuffix(key+", "+value, ", _")
		counting = d.Code(at, "%[1]s := 0\nfor %[2]s := range %[3]s {\n%[1]s += %[4]s\n}", size, names, ranged.X, sum)
	}
	d.InsertBefore(loop, counting+d.Code(at, "\nif %[1]s > 0 {\n%[2]s = make(%[3]s, 0, %[1]s)\n}",
		size, v.Name(), d.CopyTo(spelled, at)))
}

func isCollection(d *edit.Draft, e ast.Expr) bool { return d.Slice(e) != nil || d.Map(e) != nil }

// addedBy says that a statement appends factor × len(source) elements to v, or just factor if source is nil.
// The factor is 0 if it is not known.
func addedBy(d *edit.Draft, s ast.Stmt, v *types.Var) (source ast.Expr, factor int) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		call := facts.AsCall(s.Rhs[0])
		switch {
		case len(s.Lhs) > 1 || d.Var(s.Lhs[0]) != v || !d.IsBuiltin(call, "append") || d.Var(call.Args[0]) != v:
		case call.Ellipsis.IsValid():
			return call.Args[1], 1
		default:
			return nil, len(call.Args) - 1
		}
	case *ast.RangeStmt:
		if !isCollection(d, s.X) || len(d.Jumps(s)) > 0 {
			return nil, 0
		}
		for _, inner := range s.Body.List {
			if !d.WrittenIn(v, inner) {
				continue
			}
			spread, count := addedBy(d, inner, v)
			if spread != nil || count == 0 {
				return nil, 0
			}
			factor += count
		}
		return s.X, factor
	}
	return nil, 0
}

// requireCountable refuses unless the length of source can be taken before the loop, for each of its passes.
func requireCountable(d *edit.Draft, source ast.Expr, v *types.Var, loop *ast.RangeStmt) {
	isMade := hasCallOrReceive(source) || facts.Contains[*ast.CompositeLit](source) || d.Types[source].IsNil() ||
		facts.Is[*ast.BinaryExpr](ast.Unparen(source))
	d.Require(!isMade, "the length of %s is not known before the loop", source)
	isOfPass := func(name *ast.Ident) bool { return d.Uses[name] != nil && facts.DeclaredIn(d.Uses[name], loop.Body) }
	d.Require(!d.Mentions(source, v) && d.SeemsInvariant(source, loop.Body) && !facts.Has(source, isOfPass),
		"the loop sets %s", source)

	// Other code in the loop may be what makes the source, or waits for it.
	effects := d.Effects(loop.Body)
	isShared := func(store ast.Expr) bool {
		if d.IsBuiltin(store, "append") {
			return d.Var(facts.AsCall(store).Args[0]) != v
		}
		return !d.IsUnaliased(d.Variable(store))
	}
	d.Require(!effects.Opaque && !slices.ContainsFunc(effects.Stores, isShared), "the loop may change %s", source)

	if nameIfUsed(d, loop.Key, source)+nameIfUsed(d, loop.Value, source) == "__" {
		// A product can be far more than there is memory for.
		d.Require(!effects.MayPanic, "the loop may panic long before it has added all that")
	} else if d.Effects(source).MayPanic {
		// Every nil pointer gives the same panic, and the slice is lost in it.
		mayPanicOtherwise := func(e ast.Expr) bool {
			isPath := facts.Is[*ast.SelectorExpr](e) || facts.Is[*ast.ParenExpr](e) || facts.Is[*ast.KeyValueExpr](e)
			return !isPath && !d.IsBuiltin(e, "append") && d.Effects(e).MayPanic
		}
		d.Require(len(loop.Body.List) == 1 && isSimplyAdding(loop.Body.List[0]) && !d.IsCaptured(v) &&
			!facts.Has(loop.Body, mayPanicOtherwise), "a panic could come earlier")
	}
}

// isSimplyAdding accepts an assignment, or a loop that is nothing else.
func isSimplyAdding(s ast.Stmt) bool {
	body := facts.Body(s)
	return body == nil || len(body.List) == 1
}

// nameIfUsed returns the name of a loop's variable if one of the nodes needs it, and else "_".
func nameIfUsed(d *edit.Draft, variable ast.Expr, nodes ...ast.Node) string {
	isUser := func(n ast.Node) bool { return d.Mentions(n, d.Var(variable)) }
	if facts.IsBlank(variable) || !slices.ContainsFunc(nodes, isUser) {
		return "_"
	}
	return d.Text(variable)
}

func parenthesised(code string, isNeeded bool) string {
	if isNeeded {
		return "(" + code + ")"
	}
	return code
}
