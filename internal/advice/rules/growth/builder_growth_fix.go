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

// growBuilder gives a builder room for the text that its loop goes through, or else for what it was measured to need.
// That is kept only if each pass writes, as the room is then in proportion to the result.
func growBuilder(d *edit.Draft, v *types.Var) {
	isBuffer := facts.TypeName(facts.Deref(v.Type())) == "bytes.Buffer"
	for _, ref := range d.Refs(v) {
		trail := facts.Trail{Uses: []ast.Expr{ref}}
		if pointer := pointerAt(d, ref); pointer != nil {
			trail = d.Trace(pointer, nil)
		} else {
			d.Require(d.MethodCall(ref) != nil, "%s is copied or replaced", ref)
		}
		requireRoomUnseen(d, v, trail)
	}
	if isBuffer {
		d.Provided("nothing tells a nil result from an empty one")
	}
	d.Summary = "give the builder room before it is written to"
	d.FirstOf(func() {
		loop, text := loopOverText(d.Program, v)
		d.Require(d.Var(text) != nil && d.MeansTheSameAt(text, loop.Pos()), "no loop gives its size")
		d.Require(d.Effects(text).IsPure(), "%s cannot be worked out twice", text)
		d.Require(d.Effects(text).IsInert() || facts.Is[*ast.RangeStmt](loop), "the loop could panic earlier")
		if d.Breaks(loop) || !alwaysWrites(d, facts.Body(loop).List, v) || !isOnlyFinished(d, v, loop) {
			d.Provided("the result is usually about as long as %s", d.Program.Text(text))
		}
		first, more := writesAround(d, v, loop)
		if !d.MeansTheSameAt(text, first.Pos()) || !d.IsUnaliased(d.Local(text)) ||
			d.WrittenIn(d.Local(text), facts.Stretch(first.Pos(), loop.Pos())) {
			first = loop
		}
		d.Require(!isSharedBefore(d, v, first), "another goroutine may have it by then")
		room := d.Code(first.Pos(), "len(%s)", text)
		if more > 0 {
			room += " + " + strconv.Itoa(more)
		}
		d.InsertBefore(first, v.Name()+".Grow("+room+")")
	}, func() {
		const most = 1 << 10
		definition, isStatement := d.Definition(v).(ast.Stmt)
		room := d.RoomOnStack(1)
		d.Require(isStatement, "it is declared in a group")
		d.Require(room > 0 && room <= most, "its size is not known")
		d.Provided("the result usually has about %d bytes, or is not kept for long", room/2)
		d.InsertAfter(definition, v.Name()+".Grow("+strconv.FormatInt(room, 10)+")")
	})
}

// pointerAt returns the pointer to a builder that a reference hands on, or nil.
func pointerAt(d *edit.Draft, ref ast.Expr) ast.Expr {
	if facts.AddressOf(d.Parent(ref)) != nil {
		return d.Parent(ref).(ast.Expr)
	} else if call, _ := d.Argument(ref); call != nil && facts.Is[*types.Pointer](d.TypeOf(ref)) {
		return ref
	}
	return nil
}

// isPrintedTo reports whether a pointer goes to a function that only writes to it.
func isPrintedTo(d *edit.Draft, pointer ast.Expr) bool {
	call, position := d.Argument(pointer)
	return position == 0 && d.Calls(call, "fmt.Fprint*", "io.WriteString")
}

// requireRoomUnseen refuses if code could tell that v has been grown: a Builder then panics in a copy, even if
// it is empty. What is out of sight becomes a condition.
func requireRoomUnseen(d *edit.Draft, v *types.Var, trail facts.Trail) {
	isInSight := len(trail.Exits) == 0
	for _, use := range trail.Uses {
		method := methodOf(d.Program, use)
		d.Require(method != "Cap" && !strings.HasPrefix(method, "Available"), "the room of %s matters", use)
		d.Require(!facts.Is[*ast.StarExpr](d.Parent(use)), "%s is copied or replaced", use)
		isInSight = isInSight && (method != "" || isPrintedTo(d, use))
	}
	if !isInSight {
		d.Provided("nothing that gets %s copies it or asks for its capacity", v.Name())
	}
}

// isSharedBefore reports whether a closure, or a function that could keep it, gets v before a statement.
func isSharedBefore(d *edit.Draft, v *types.Var, s ast.Stmt) bool {
	return slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		pointer := pointerAt(d, ref)
		isWritten := d.MethodCall(ref) != nil || pointer != nil && isPrintedTo(d, pointer)
		return ref.Pos() < s.Pos() && (!isWritten || d.Func(ref) != d.Func(s))
	})
}

// writesAround returns the first statement that writes a constant to v beside a loop, or else the loop,
// and the bytes of all those constants.
func writesAround(d *edit.Draft, v *types.Var, loop ast.Stmt) (first ast.Stmt, size int) {
	first = loop
	siblings, _ := d.Siblings(loop)
	for _, ref := range d.Refs(v) {
		call, s := d.MethodCall(ref), d.Stmt(ref)
		if !strings.HasPrefix(methodOf(d.Program, ref), "Write") || !d.IsConstant(call.Args[0]) ||
			!facts.Is[*ast.ExprStmt](s) || !slices.Contains(siblings, s) {
			continue
		}
		text, _ := d.String(call.Args[0])
		if size += max(len(text), 1); s.Pos() < first.Pos() {
			first = s
		}
	}
	return first, size
}

// isOnlyFinished reports whether a loop never empties a builder, as it would to make several short texts.
func isOnlyFinished(d *edit.Draft, v *types.Var, loop ast.Stmt) bool {
	return !slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		return facts.Within(ref, loop) && slices.Contains([]string{"Reset", "String", "Bytes"}, methodOf(d.Program, ref))
	})
}

// alwaysWrites reports whether each way through some statements writes to v, or ends the function.
func alwaysWrites(d *edit.Draft, list []ast.Stmt, v *types.Var) bool {
	for _, s := range list {
		if writes(d, s, v) {
			return true
		} else if facts.Has(s, func(branch *ast.BranchStmt) bool { return branch.Tok != token.FALLTHROUGH }) &&
			!isHandled(d, s, v) {
			return false
		}
	}
	return false
}

// isHandled reports whether s is an "if" that writes before it skips the rest of the pass.
func isHandled(d *edit.Draft, s ast.Stmt, v *types.Var) bool {
	choice, ok := s.(*ast.IfStmt)
	return ok && choice.Else == nil && writes(d, choice.Body, v)
}

func writes(d *edit.Draft, s ast.Stmt, v *types.Var) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.ExprStmt, *ast.AssignStmt:
		return facts.Has(s, func(call *ast.CallExpr) bool {
			isWrite := d.Callee(call) != nil && strings.HasPrefix(d.Callee(call).Name(), "Write")
			return (isWrite || d.Calls(call, "fmt.Fprint*")) && d.Mentions(call, v)
		})
	case *ast.BlockStmt:
		return alwaysWrites(d, s.List, v)
	case *ast.IfStmt:
		return writes(d, s.Body, v) && writes(d, s.Else, v)
	case *ast.SwitchStmt:
		isDefault := func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil }
		skips := func(clause ast.Stmt) bool { return !alwaysWrites(d, clause.(*ast.CaseClause).Body, v) }
		return slices.ContainsFunc(s.Body.List, isDefault) && !slices.ContainsFunc(s.Body.List, skips)
	}
	return false
}
