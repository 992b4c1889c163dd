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
//   - the first few parts are read where they are known to exist, and the
//     separator is a constant (Cut);
//   - only the last part is read, and the separator is one byte (LastIndex);
//   - the first few parts are read anywhere (SplitN, which keeps a panic as it was).
//
// Bytes are refused, as they can change while the parts are in use.
func avoidSplit(d *edit.Draft, call *ast.CallExpr) {
	selector, isQualified := call.Fun.(*ast.SelectorExpr)
	d.Require(isQualified && d.Callee(call) != nil && d.Calls(call, "strings.*") && !facts.Is[*types.Tuple](d.TypeOf(call.Args[0])),
		"only plain calls of package strings are rewritten")
	uses, v := []ast.Expr{call}, d.AssignedTo(call, 0)
	if v != nil {
		assign, isAssign := d.Parent(call).(*ast.AssignStmt)
		isAlone := d.Definition(v) != nil || isAssign && len(assign.Lhs) == 1 // also in the head of an if
		d.Require(isAlone && facts.IsLocal(v) && d.Value(v) == call, "the slice is not a variable of its own")
		uses = d.Refs(v)
	}
	if loop, ok := d.Parent(uses[0]).(*ast.RangeStmt); ok && len(uses) == 1 {
		rangeOverSeq(d, call, selector.Sel, loop)
		return
	}
	d.Require(selector.Sel.Name != "Fields", "Fields has no shorter form")
	if takeLastPart(d, call, v, uses) {
		return
	}
	s := split{Draft: d, call: call, uses: uses, limit: -1}
	if selector.Sel.Name == "SplitN" {
		limit, known := d.PortableInt(call.Args[2])
		s.limit = int(limit)
		d.Require(known && limit != 0 && limit != 1, "the number of parts is not a constant")
	}
	separator, _ := d.String(call.Args[1])
	needed := s.partsNeeded()
	if separator != "" && d.IsPortable(call.Args[1]) && d.Allows(call, "go1.18") && s.areAllPresent() && s.cut(v) {
		d.Summary = "cut the string, without a slice"
		return
	}
	d.Require(s.limit < 0 && selector.Sel.Name == "Split", "a part may be missing, and Cut would not panic")
	d.Summary = "split off only the parts that are used"
	d.Replace(selector.Sel, "SplitN")
	d.Splice(call.Args[1].End(), call.Args[1].End(), ", "+strconv.Itoa(needed+1))
}

func rangeOverSeq(d *edit.Draft, call *ast.CallExpr, function *ast.Ident, loop *ast.RangeStmt) {
	d.Require(d.Allows(call, "go1.24"), "%sSeq needs Go 1.24", function)
	d.Require(facts.IsBlank(loop.Key) && function.Name != "SplitN", "the loop uses the index")
	d.Require(d.Func(loop) == d.Func(call) && d.Loop(loop) == d.Loop(call) && !facts.HasGoto(d.Func(loop)),
		"the loop may run twice, and the sequence only once")
	d.Require(!facts.Has(loop.Body, func(c *ast.CallExpr) bool { return d.IsBuiltin(c, "recover") || d.Calls(c, "runtime.Caller*") }),
		"the body would become a function of its own, and it looks at the stack")
	spec, isDeclared := d.Parent(call).(*ast.ValueSpec)
	d.Require(!isDeclared || spec.Type == nil, "the variable is declared as a slice")
	d.Summary = "range over the parts, without a slice"
	d.Replace(function, function.Name+"Seq")
	if loop.Value != nil {
		d.Replace(facts.Stretch(loop.Key.Pos(), loop.Value.Pos()), "")
	}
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
	name := d.LocalName(call, "last", "lastPart")
	d.Replace(cmp.Or(d.Definition(v), d.Parent(call)), d.Code(call.Pos(),
		"%s := %s[strings.LastIndex(%s, %s)+1:]", name, d.Operand(call.Args[0]), call.Args[0], call.Args[1]))
	for _, index := range lasts {
		d.Replace(index, name)
	}
	return true
}
