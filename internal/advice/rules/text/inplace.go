package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// isPath reports whether e only names memory, and so may be evaluated once for each piece.
func isPath(d *edit.Draft, e ast.Expr) bool {
	return !facts.Has(e, func(part ast.Expr) bool {
		return facts.Is[*ast.CallExpr](part) || facts.Is[*ast.IndexExpr](part) || facts.Is[*ast.CompositeLit](part)
	}) && d.Effects(e).IsPure()
}

// requireInPlace refuses unless the pieces can go to a sink one by one, from the statement s. If the sink
// cannot outlast a panic, isLost is set.
func (c compiler) requireInPlace(to ast.Expr, s ast.Stmt, isLost bool) {
	c.Require(len(c.steps) > 0 || c.isConverted(), "the text is one piece")
	c.Require(isPath(c.Draft, to), "%s cannot be evaluated twice", to)
	c.RequireListed(s)
	operands := c.operands()
	if isPrivate(c.Draft, to, s) && !slices.ContainsFunc(operands, func(e ast.Expr) bool {
		return c.Mentions(e, c.Var(to))
	}) {
		return
	}
	requireOneWayToPanic(c.Draft, c.text, to)
	later := c.pieces
	isFixed := c.IsOwnAddress(c.sink.to) || c.Effects(facts.Nodes(operands)...).ChangesNothing()
	isImmutable := later[0].kind == asBytes && typeOrPointee(c.Program, to) == "strings.Builder"
	if isFixed && !facts.Is[*ast.SliceExpr](c.sink.to) && (!readsLate(c.Draft, later[0]) || isImmutable) {
		later = later[1:] // it is evaluated before anything is written
	}
	requireUnseen(c.Draft, later, isLost)
}

// writeInPlace accepts a write to a Builder or a Buffer whose results are dropped.
func (c compiler) writeInPlace() {
	s := c.Stmt(c.sink.call)
	assign, isAssign := s.(*ast.AssignStmt)
	isDropped := facts.Is[*ast.ExprStmt](s) ||
		isAssign && !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !facts.IsBlank(e) })
	c.Require(isDropped && c.Parent(c.sink.call) == s, "its results are used")
	buffer := ast.Unparen(cmp.Or(facts.AddressOf(c.sink.to), c.sink.to))
	c.requireInPlace(buffer, s, false)
	address := c.Operand(buffer)
	if !facts.Is[*types.Pointer](c.TypeOf(buffer).Underlying()) {
		address = "&" + address
	}
	c.Summary = "write the pieces one by one"
	c.Replace(s, c.writes(c.Operand(buffer), address, c.pieces))
}

// appendInPlace accepts "b = append(b, …)", also of b[:0], and "return append(b, …)". Those own the spare
// capacity of b. Any other slice may share it, and count on an append that is too long to touch it.
func (c compiler) appendInPlace() {
	call, to := c.sink.call, c.sink.to
	if emptied, ok := to.(*ast.SliceExpr); ok && emptied.Low == nil && !emptied.Slice3 && emptied.High != nil &&
		c.IsZero(emptied.High) {
		to = ast.Unparen(emptied.X)
	}
	v, s := c.Local(to), c.Stmt(call)
	isLost := c.IsUnaliased(v) && !c.IsCaptured(v) &&
		(v.Kind() != types.ResultVar || !facts.Contains[*ast.DeferStmt](c.Func(s)))
	assign, isAssign := c.Parent(call).(*ast.AssignStmt)
	returned, isReturn := c.Parent(call).(*ast.ReturnStmt)
	switch {
	case isAssign:
		c.Require(assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && c.Same(assign.Lhs[0], to),
			"another slice takes the result")
		c.Require(v == nil || !slices.ContainsFunc(c.Writes(v), func(w facts.Write) bool {
			return c.Var(w.Value) != nil && c.Var(w.Value).Kind() == types.PackageVar
		}), "%s may share its spare capacity", to)
	case isReturn:
		isOwn := isLost && (v.Kind() == types.ParamVar || isPrivate(c.Draft, to, s))
		c.Require(isOwn && types.Identical(v.Type(), byteSlice()), "%s may share its spare capacity", to)
		c.Require(!slices.ContainsFunc(returned.Results, func(e ast.Expr) bool {
			return ast.Unparen(e) != call && !c.IsConstant(e) && !c.Types[e].IsNil()
		}), "more is returned")
	default:
		c.Refuse("another slice takes the result")
	}
	c.requireInPlace(to, s, isLost)

	name, pieces, lines := c.Text(to), c.pieces, []string{}
	if to != c.sink.to {
		lines = append(lines, name+" = "+c.Text(c.sink.to))
	}
	result := name
	if last := len(pieces) - 1; isReturn && pieces[last].kind != asList {
		pieces, result = pieces[:last], c.appended(name, c.code("len(%s)", name), pieces[last])
	}
	if len(pieces) > 0 {
		lines = append(lines, c.appends(name, pieces))
	}
	if isReturn {
		before, after := facts.Stretch(s.Pos(), call.Pos()), facts.Stretch(call.End(), s.End())
		lines = append(lines, c.Text(before)+result+c.Text(after))
	}
	c.Summary = "append the pieces one by one"
	c.Replace(s, strings.Join(lines, "\n"))
}

// requireUnseen refuses if an operand could see the sink half written, or leave it so by a panic that matters.
func requireUnseen(d *edit.Draft, pieces []piece, mayPanic bool) {
	for _, p := range pieces {
		if p.kind == literal {
			continue
		}
		effects := d.Effects(p.value)
		d.Require(effects.ChangesNothing() && (mayPanic || !effects.MayPanic) && !mayReadBuffer(d, p),
			"%s might see the text half written, or leave it so", p.value)
	}
}

func mayReadBuffer(d *edit.Draft, p piece) bool {
	isOwnMethod := p.isStringer && readsLate(d, p)
	return isOwnMethod || facts.Has(p.value, func(e ast.Expr) bool {
		t := d.TypeOf(e)
		holdsBytes := t != nil && d.Types[e].IsValue() && facts.IsKind(facts.Element(t), types.Byte)
		return holdsBytes || facts.Is[*ast.StarExpr](e) || d.Target(e) != nil || d.Calls(e, "strings.Builder.*")
	})
}

// isPrivate reports whether, up to the statement s, only that function has had a buffer that it made itself.
func isPrivate(d *edit.Draft, buffer ast.Expr, s ast.Stmt) bool {
	v := d.Local(buffer)
	if d.Definition(v) == nil || d.IsCaptured(v) || facts.HasGoto(d.Func(s)) {
		return false
	}
	initial, _ := d.Assigned(d.Name(v))
	if address := facts.AddressOf(initial); address != nil {
		initial = address
	}
	isMade := initial == nil || facts.Is[*ast.CompositeLit](initial) || d.IsBuiltin(initial, "make") ||
		d.IsBuiltin(initial, "new") && d.Types[facts.AsCall(initial).Args[0]].IsType()
	end := s.End()
	for loop := d.Loop(s); loop != nil && !facts.DeclaredIn(v, facts.Body(loop)); loop = d.Loop(loop) {
		end = loop.End()
	}
	return isMade && !slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		return ref.Pos() < end && !onlyFills(d, ref, v)
	})
}

// onlyFills reports whether a reference to a buffer leaves nobody with a way to its memory.
func onlyFills(d *edit.Draft, ref ast.Expr, v *types.Var) bool {
	if method := d.MethodCall(ref); method != nil {
		return !d.IsDelayed(method) && !d.Calls(method, "bytes.Buffer.WriteTo") && d.Calls(method, "strings.Builder.*",
			"bytes.Buffer.Write*", "bytes.Buffer.Len", "bytes.Buffer.String", "bytes.Buffer.Grow", "bytes.Buffer.Reset")
	}
	if value, _ := d.Assigned(ref); d.Access(ref) == facts.Set {
		return isAppend(d, value) && d.Var(facts.AsCall(value).Args[0]) == v
	}
	if address := facts.AddressOf(d.Parent(ref)); address != nil {
		ref = d.Parent(ref).(ast.Expr)
	}
	call, position := d.Argument(ref)
	if position != 0 || d.IsDelayed(call) {
		return false
	}
	return d.IsBuiltin(call, "len") || d.Calls(call, "fmt.Fprint*", "io.WriteString") ||
		isAppend(d, call) && d.Var(d.Destination(call, 0)) == v
}

func isAppend(d *edit.Draft, e ast.Expr) bool {
	return d.IsBuiltin(e, "append") ||
		d.Callee(e) != nil && d.Calls(e, "strconv.Append*", "fmt.Append*", "time.Time.AppendFormat")
}
