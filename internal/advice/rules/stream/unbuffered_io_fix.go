package stream

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/origin"
)

// bufferWrites accepts a loop that only writes to a stream, itself or through
// helpers that take an io.Writer, and that waits for no channel. It is flushed
// after the loop and before each return in it.
func bufferWrites(d *edit.Draft, write *ast.CallExpr) {
	stream := streamOf(d, write)
	d.Require(stream != nil, "only writes to a named stream are buffered")
	for depth := 0; d.Loop(stream) == nil; depth++ {
		stream = soleArgumentFor(d, stream)
		d.Require(stream != nil && depth < 2, "the writes are not in one loop, so there is no place to flush them")
	}
	d.Require(facts.TypeName(facts.Deref(d.TypeOf(stream))) != "bufio.Writer", "%s has a buffer already", stream)
	d.Require(hasTransfer(d.TypeOf(stream), "Write"), "%s is not an io.Writer", stream)
	d.Require(!d.Var(stream).Embedded() && !hasSecondWay(d.TypeOf(stream)), "%s can be written to in two ways", stream)
	var loop ast.Stmt
	for outer := d.Loop(stream); outer != nil && d.SeemsInvariant(stream, outer); outer = d.Loop(outer) {
		loop = outer
	}
	d.Require(loop != nil && d.Effects(stream).IsPure() && !isRedirected(d, stream, loop),
		"%s may differ from one pass to the next", stream)
	d.Require(d.CanFinish(loop) && !facts.Has(loop, func(n ast.Node) bool { return waits(d, n) }),
		"the loop waits, and what is buffered would wait with it")
	d.RequirePlainExits(loop, nil)
	requireNoOtherWriter(d, stream, loop)
	d.Summary = "buffer the writes, and flush after the loop"
	d.Condition = "nothing needs the writes to " + types.ExprString(stream) + " one by one, before the loop ends " +
		"or after a panic or an exit in what it calls, nothing else writes there meanwhile, " +
		"and an error may come later, in other words, and end all writing"
	if types.IsInterface(d.TypeOf(stream)) { // NewWriter would hand a bufio.Writer back, and the flush empty it
		d.Provided("%s is no bufio.Writer and has no WriteString that differs from its Write", types.ExprString(stream))
	}
	requireAtHand(d, stream, loop)

	b := buffering{Draft: d, loop: loop, name: d.LocalName(loop, "bw", "buffered")}
	b.flushErr = d.LocalName(loop, "flushErr")
	for use := range facts.All[ast.Expr](loop) {
		if facts.Is[*ast.ParenExpr](use) || d.Var(use) != d.Var(stream) || d.Uses[nameOf(use)] == nil {
			continue
		} else if !d.Same(use, stream) {
			d.Require(!facts.Is[*ast.SelectorExpr](use), "%s may be the same stream as %s", use, stream)
			continue
		}
		call, errs := requireWrite(d, use, d.Func(loop), 3)
		d.Require(!facts.Is[*ast.ReturnStmt](d.Stmt(use)), "a write is part of a return")
		d.Replace(use, b.name)
		b.writes = append(b.writes, call)
		if errs != dropped {
			h, ok := handlerOf(d, call)
			d.Require(errs == returned && ok, unhandled)
			h.hasOwnErrors = streamOf(d, call) != use || d.Calls(call, "encoding/binary.Write")
			b.handlers = append(b.handlers, h)
		}
	}
	d.InsertBefore(loop, d.Code(loop.Pos(), "%s := bufio.NewWriter(%s)", b.name, d.CopyTo(stream, loop.Pos())))
	b.flush()
}

// A fate is what becomes of the errors of some writes.
type fate int

const (
	dropped  fate = iota
	returned      // by the call, for its caller to handle
	handled       // inside a helper, or only some of them returned
)

// requireWrite refuses unless a use of a stream in a function is a write, or goes to a helper that only writes to it.
func requireWrite(d *edit.Draft, use ast.Expr, function ast.Node, depth int) (*ast.CallExpr, fate) {
	call, position := d.Argument(use)
	call = cmp.Or(call, d.MethodCall(use))
	isPlain := call != nil && d.Func(use) == function && !d.IsDelayed(call)
	errs := returned
	if !isPlain || streamOf(d, call) != use {
		if !isPlain || depth == 0 || d.Parameter(call, position) == nil || facts.TypeName(d.Wanted(use)) != "io.Writer" {
			d.RefuseAt(use, "%s is used for more than writing", use)
		}
		errs = dropped
		for i, ref := range d.Refs(d.Parameter(call, position)) {
			write, inner := requireWrite(d, ref, d.Target(call), depth-1)
			if inner == returned && !isPassedOn(d, write) || i > 0 && inner != errs {
				inner = handled
			}
			errs = inner
		}
	}
	if errs == returned && isIgnored(d, call) {
		return call, dropped
	}
	return call, errs
}

// isIgnored reports whether no result of a write is used. Its count too would show a failure.
func isIgnored(d *edit.Draft, write *ast.CallExpr) bool {
	if assign, ok := d.Parent(write).(*ast.AssignStmt); ok {
		return !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !facts.IsBlank(e) })
	}
	return facts.Is[*ast.ExprStmt](d.Parent(write))
}

// requireAtHand is for a stream behind a pointer, which is now read before the loop, and also if that never uses it.
func requireAtHand(d *edit.Draft, stream ast.Expr, loop ast.Stmt) {
	if !d.Effects(stream).MayPanic {
		return
	}
	isOnTheWay := func(e ast.Expr) bool {
		return facts.Has(stream, func(part ast.Expr) bool { return part != stream && d.Same(part, e) })
	}
	for test := range facts.All[*ast.BinaryExpr](loop) {
		if c, ok := facts.Compared(test, isOnTheWay); ok && d.Types[c.Y].IsNil() {
			d.RefuseAt(test, "%s may be nil", c.X)
		}
	}
	d.Provided("%s can be read before the loop without a panic", types.ExprString(stream))
}

// isRedirected reports whether a loop, or a function that it calls by name, sets a pointer on the way to
// a stream. It leaves out unknown code, as every write is that.
func isRedirected(d *edit.Draft, stream ast.Expr, loop ast.Stmt) bool {
	return d.MayChange(facts.Effects{Stores: d.Effects(loop).Stores}, stream)
}

// requireNoOtherWriter refuses if the code that a loop calls can reach the stream's variable.
func requireNoOtherWriter(d *edit.Draft, stream ast.Expr, loop ast.Stmt) {
	v := d.Var(stream)
	d.Require(!facts.IsLocal(v) || d.IsUnaliased(v) && !d.IsCaptured(v), "a closure or a pointer refers to %s", stream)
	reached := d.Reachable(loop)
	for _, decl := range reached[1:] {
		if function, ok := decl.(*ast.FuncDecl); ok && d.Mentions(function, v) {
			d.RefuseAt(function.Name, "%s is also used by %s", stream, function.Name)
		}
	}
	for call := range facts.All[*ast.CallExpr](reached...) {
		switch name := types.ExprString(d.Resolve(stream)); {
		case name == "os.Stdout" && d.Calls(call, "fmt.Print*"), name == "os.Stderr" && d.Calls(call, "log.Print*"):
			d.RefuseAt(call, "%s is also written to", stream)
		case exits(d, call) && (!facts.Within(call, loop) || d.Func(call) != d.Func(loop)):
			d.RefuseAt(call, "what is buffered would be lost in the exit")
		}
	}
}

// hasTransfer reports whether t has a method like Read or Write.
func hasTransfer(t types.Type, name string) bool {
	method := types.NewMethodSet(t).Lookup(nil, name)
	if method == nil {
		return false
	}
	signature := method.Type().(*types.Signature)
	return signature.Params().Len() == 1 && signature.Results().Len() == 2 &&
		facts.IsKind(facts.Element(signature.Params().At(0).Type()), types.Byte)
}

// hasSecondWay reports whether a type from outside the standard library has
// a WriteString, which may do something else, or has its Write from a field.
func hasSecondWay(t types.Type) bool {
	if named, ok := types.Unalias(facts.Deref(t)).(*types.Named); ok && origin.IsStandard(named.Obj().Pkg().Path()) {
		return false
	}
	writeString, _, _ := types.LookupFieldOrMethod(t, true, nil, "WriteString")
	_, path, _ := types.LookupFieldOrMethod(t, true, nil, "Write")
	return writeString != nil || len(path) > 1
}

func nameOf(e ast.Expr) *ast.Ident {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := e.(*ast.Ident)
	return name
}

// streamOf returns the variable or field that a call writes to, or nil.
func streamOf(d *edit.Draft, call *ast.CallExpr) (stream ast.Expr) {
	switch callee := d.Callee(call); {
	case callee == nil:
	case d.Calls(call, "fmt.Fprint*", "io.WriteString", "encoding/binary.Write"):
		stream = ast.Unparen(call.Args[0])
	case callee.Name() == "Write" || callee.Name() == "WriteString":
		stream = d.Receiver(call)
	}
	if stream == nil || d.Var(stream) == nil {
		return nil
	}
	return stream
}

// soleArgumentFor returns what the one caller outside the tests passes for a parameter, or nil.
func soleArgumentFor(d *edit.Draft, parameter ast.Expr) ast.Expr {
	calls, _ := d.Callers(d.Func(parameter))
	calls = slices.DeleteFunc(calls, func(call *ast.CallExpr) bool { return d.File(call).IsTest() })
	if len(calls) == 1 {
		for i, arg := range calls[0].Args {
			if d.Parameter(calls[0], i) == d.Var(parameter) && d.Var(arg) != nil {
				return ast.Unparen(arg)
			}
		}
	}
	return nil
}

func waits(d *edit.Draft, n ast.Node) bool {
	ranged, isRange := n.(*ast.RangeStmt)
	return facts.IsReceive(n) || facts.Is[*ast.SelectStmt](n) ||
		d.Calls(n, "time.Sleep", "sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.Locker.Lock") ||
		isRange && facts.Is[*types.Chan](facts.Core(d.TypeOf(ranged.X)))
}
