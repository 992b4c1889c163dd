package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// avoidSplit accepts strings.Split, SplitN and Fields where:
//
//   - one loop ranges over the parts without their index (SplitSeq, FieldsSeq);
//   - the parts are joined again at once (ReplaceAll);
//   - only the last part is read, and the separator is one byte (LastIndex);
//   - the first few parts are read where they are known to exist, and the
//     separator is a constant (Cut and Count);
//   - the parts are few, and only read (a slice on the stack);
//   - the first few parts are read anywhere (SplitN, which keeps a panic as it was).
//
// Bytes are refused, as they can change while the parts are in use.
func avoidSplit(d *edit.Draft, call *ast.CallExpr) {
	selector, isQualified := call.Fun.(*ast.SelectorExpr)
	d.Require(isQualified && d.Callee(call) != nil && d.Calls(call, "strings.*") &&
		!facts.Is[*types.Tuple](d.TypeOf(call.Args[0])),
		"only plain calls of package strings are rewritten")
	uses, v := []ast.Expr{call}, d.AssignedTo(call, 0)
	if v != nil {
		assign, isAssign := d.Parent(call).(*ast.AssignStmt)
		isAlone := d.Definition(v) != nil || isAssign && len(assign.Lhs) == 1 // also in the head of an if
		d.Require(isAlone && facts.IsLocal(v) && d.Value(v) == call, "the slice is not a variable of its own")
		uses = d.Refs(v)
	}
	if loop, ok := d.Parent(uses[0]).(*ast.RangeStmt); ok && len(uses) == 1 {
		d.FirstOf(func() { rangeOverSeq(d, call, selector.Sel, loop) },
			func() { collectOnStack(d, call, selector.Sel, uses) })
		return
	}
	if selector.Sel.Name == "Fields" {
		collectOnStack(d, call, selector.Sel, uses)
		return
	}
	if joinAgain(d, call) || takeLastPart(d, call, v, uses) {
		return
	}
	s := split{Draft: d, call: call, uses: uses, limit: -1}
	if selector.Sel.Name == "SplitN" {
		limit, known := d.PortableInt(call.Args[2])
		s.limit = int(limit)
		d.Require(known && limit != 0 && limit != 1, "the number of parts is not a constant")
	}
	d.FirstOf(func() { s.cut(v) }, func() { collectOnStack(d, call, selector.Sel, uses) }, func() {
		needed := s.partsNeeded()
		d.Require(selector.Sel.Name == "Split", "a part may be missing, and Cut would not panic")
		d.Summary = "split off only the parts that are used"
		d.Replace(selector.Sel, "SplitN")
		d.Splice(call.Args[1].End(), call.Args[1].End(), ", "+strconv.Itoa(needed+1))
	})
}

// collectOnStack makes the same slice in room that the compiler can keep on the stack, if nothing holds on to it.
func collectOnStack(d *edit.Draft, call *ast.CallExpr, function *ast.Ident, uses []ast.Expr) {
	d.Require(function.Name != "SplitN", "SplitN has no sequence")
	d.Require(d.Allows(call, "go1.24"), "%sSeq needs Go 1.24", function)
	for _, use := range uses {
		if !isOnlyRead(d, use) {
			d.RefuseAt(use, "the whole slice is needed")
		}
	}
	const stringSize, usual, most = 16, 16, 64
	room := cmp.Or(d.RoomOnStack(stringSize), usual)
	d.Require(room <= most, "there are too many parts for the stack")
	d.Summary = "collect the parts on the stack"
	d.Replace(call, d.Code(call.Pos(), "slices.AppendSeq(make([]string, 0, %d), %sSeq%s)",
		room, call.Fun, facts.Stretch(call.Lparen, call.End())))
}

// isOnlyRead reports whether a use of a slice neither keeps it nor can tell its capacity.
func isOnlyRead(d *edit.Draft, use ast.Expr) bool {
	switch parent := d.Parent(use).(type) {
	case *ast.IndexExpr:
		return d.Access(parent) != facts.Address
	case *ast.SliceExpr:
		return parent.High == nil && isOnlyRead(d, parent)
	case *ast.RangeStmt:
		return true
	}
	call, _ := d.Argument(use)
	return call != nil && !d.IsDelayed(call) &&
		(d.IsBuiltin(call, "len") || d.Calls(call, "strings.Join", "slices.Contains"))
}

func rangeOverSeq(d *edit.Draft, call *ast.CallExpr, function *ast.Ident, loop *ast.RangeStmt) {
	d.Require(d.Allows(call, "go1.24"), "%sSeq needs Go 1.24", function)
	d.Require(facts.IsBlank(loop.Key) && function.Name != "SplitN", "the loop uses the index")
	d.Require(d.Func(loop) == d.Func(call) && d.Loop(loop) == d.Loop(call) && !facts.HasGoto(d.Func(loop)),
		"the loop may run twice, and the sequence only once")
	d.Require(!facts.Has(loop.Body, func(c *ast.CallExpr) bool {
		return d.IsBuiltin(c, "recover") || d.Calls(c, "runtime.Caller*")
	}),
		"the body would become a function of its own, and it looks at the stack")
	spec, isDeclared := d.Parent(call).(*ast.ValueSpec)
	d.Require(!isDeclared || spec.Type == nil, "the variable is declared as a slice")
	d.Summary = "range over the parts, without a slice"
	d.Replace(function, function.Name+"Seq")
	if loop.Value != nil {
		d.Replace(facts.Stretch(loop.Key.Pos(), loop.Value.Pos()), "")
	}
}

// joinAgain rewrites Join(Split(s, a), b), and reports whether a split is in that.
func joinAgain(d *edit.Draft, call *ast.CallExpr) bool {
	join, position := d.Argument(call)
	if position != 0 || d.Callee(join) == nil || !d.Calls(join, "strings.Join") || !d.Calls(call, "strings.Split") {
		return false
	}
	separator, _ := d.String(call.Args[1])
	if separator == "" || !d.IsPortable(call.Args[1]) || !d.IsConstant(join.Args[1]) || d.IsDelayed(join) ||
		!d.Allows(call, "go1.12") {
		return false
	}
	d.Summary = "replace the separators, without a slice"
	d.Replace(join, d.Code(join.Pos(), "strings.ReplaceAll(%s, %s, %s)", call.Args[0], call.Args[1], join.Args[1]))
	return true
}

// takeLastPart rewrites a variable of which only parts[len(parts)-1] is read, and reports whether it is one.
func takeLastPart(d *edit.Draft, call *ast.CallExpr, v *types.Var, uses []ast.Expr) bool {
	separator, _ := d.String(call.Args[1])
	if v == nil || len(call.Args) > 2 || len(separator) != 1 || !d.IsPortable(call.Args[1]) {
		return false
	}
	hasCall := facts.Contains[*ast.CallExpr](call.Args[0])
	if hasCall || !d.Effects(call.Args[0]).IsPure() { // the text will be evaluated twice
		return false
	}
	var lasts []*ast.IndexExpr
	for _, use := range uses {
		index, ok := d.Parent(use).(*ast.IndexExpr)
		isLast := ok && types.ExprString(index.Index) == "len("+v.Name()+") - 1"
		if isLast && d.IsBuiltin(facts.Operands(index.Index, token.SUB)[0], "len") && d.Access(index) == facts.Read {
			lasts = append(lasts, index)
		}
	}
	if 2*len(lasts) != len(uses) {
		return false
	}
	d.Summary = "cut off the last part, without a slice"
	last := d.Code(call.Pos(), "%s[strings.LastIndex(%s, %s)+1:]", d.Operand(call.Args[0]), call.Args[0], call.Args[1])
	if definition := d.Definition(v); len(lasts) == 1 && facts.Is[ast.Stmt](definition) && d.IsSteady(call.Args[0]) &&
		isJustAfter(d, d.Stmt(lasts[0]), definition.(ast.Stmt)) && d.MeansTheSameAt(call, lasts[0].Pos()) &&
		!d.HasComment(definition) {
		d.Remove(definition)
		d.Replace(lasts[0], last)
		return true
	}
	name := d.LocalName(call, d.NameFromUse(lasts[0]), "last", "lastPart")
	d.Replace(cmp.Or(d.Definition(v), d.Parent(call)), name+" := "+last)
	for _, index := range lasts {
		d.Replace(index, name)
	}
	return true
}

// isJustAfter reports whether s is a simple statement that follows another.
func isJustAfter(d *edit.Draft, s, other ast.Stmt) bool {
	list, i := d.Siblings(s)
	return i > 0 && list[i-1] == other && (facts.Is[*ast.AssignStmt](s) || facts.Is[*ast.ReturnStmt](s))
}
