package stream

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
		"or after a panic in it, nothing else writes there meanwhile, and errors may come later"

	b := buffering{Draft: d, loop: loop, name: d.LocalName(loop, "bw", "buffered")}
	for use := range facts.All[ast.Expr](loop) {
		if facts.Is[*ast.ParenExpr](use) || d.Var(use) != d.Var(stream) ||
			d.Uses[nameOf(use)] == nil || !d.Same(use, stream) {
			continue
		}
		call, _ := d.Argument(use)
		call = cmp.Or(call, d.MethodCall(use))
		isPlainCall := call != nil && d.Func(use) == d.Func(loop) && !d.IsDelayed(call)
		goesToHelper := isPlainCall && d.Target(call) != nil && facts.TypeName(d.Wanted(use)) == "io.Writer"
		if isWrite := isPlainCall && streamOf(d, call) == use; !isWrite && !goesToHelper {
			d.RefuseAt(use, "%s is used for more than writing", use)
		}
		d.Require(!facts.Is[*ast.ReturnStmt](d.Stmt(use)), "a write is part of a return")
		d.Replace(use, b.name)
		if streamOf(d, call) == use {
			b.checks = append(b.checks, checkOf(d, call))
		}
	}
	d.InsertBefore(loop, d.Code(loop.Pos(), "%s := bufio.NewWriter(%s)", b.name, d.CopyTo(stream, loop.Pos())))
	b.flush()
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
	for _, decl := range d.Reachable(loop)[1:] {
		if function, ok := decl.(*ast.FuncDecl); ok && d.Mentions(function, v) {
			d.RefuseAt(function.Name, "%s is also used by %s", stream, function.Name)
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
	return facts.IsReceive(n) || facts.Is[*ast.SelectStmt](n) || d.Calls(n, "time.Sleep") ||
		isRange && facts.Is[*types.Chan](facts.Core(d.TypeOf(ranged.X)))
}

// checkOf returns the "if err != nil" for the error of a write, or nil.
func checkOf(d *edit.Draft, write *ast.CallExpr) *ast.IfStmt {
	assign, ok := d.Parent(write).(*ast.AssignStmt)
	if !ok {
		return nil
	}
	check, ok := d.Parent(assign).(*ast.IfStmt)
	if list, index := d.Siblings(assign); index >= 0 && index+1 < len(list) {
		check, ok = list[index+1].(*ast.IfStmt)
	}
	if ok && d.IsErrorTest(check.Cond, d.Var(assign.Lhs[len(assign.Lhs)-1])) {
		return check
	}
	return nil
}

type buffering struct {
	*edit.Draft
	loop   ast.Stmt
	name   string
	checks []*ast.IfStmt // of the writes; nil where the error is dropped
}

func (b buffering) flush() {
	for s := range facts.All[ast.Stmt](facts.Body(b.loop)) {
		r, returns := s.(*ast.ReturnStmt)
		call, calls := s.(*ast.ExprStmt)
		switch {
		case b.Func(s) != b.Func(b.loop) || slices.ContainsFunc(b.checks, func(check *ast.IfStmt) bool {
			return check != nil && facts.Within(s, check.Body)
		}):
		case returns && b.fails(r),
			calls &&
				(b.IsBuiltin(call.X, "panic") ||
					b.Calls(call.X, "os.Exit", "log.Fatal*", "log.Panic*", "log.Logger.Fatal*")):
			b.InsertBefore(s, "_ = "+b.name+".Flush() // the failure below comes first")
		case returns:
			b.InsertBefore(r, b.checkedFlush(r.Pos()))
		}
	}
	b.InsertAfter(b.loop, b.checkedFlush(b.loop.Pos()))
}

// fails reports whether a statement surely returns an error.
func (b buffering) fails(r *ast.ReturnStmt) bool {
	if len(r.Results) == 0 || !b.returnsError() {
		return false
	}
	err := r.Results[len(r.Results)-1]
	check, ok := b.Parent(b.Parent(r)).(*ast.IfStmt)
	isTested := ok && len(check.Body.List) == 1 && check.Body.List[0] == r && b.IsErrorTest(check.Cond, b.Var(err))
	return isTested || b.Calls(err, "errors.New", "fmt.Errorf")
}

func (b buffering) returnsError() bool {
	results := b.Signature(b.Func(b.loop)).Results()
	return results.Len() > 0 && facts.TypeName(results.At(results.Len()-1).Type()) == "error"
}

// checkedFlush handles the error as the loop handles that of a write, or else returns it.
func (b buffering) checkedFlush(at token.Pos) string {
	for _, check := range b.checks {
		if check == nil {
			continue
		}
		test, _ := facts.Compared(check.Cond, func(side ast.Expr) bool { return b.Var(side) != nil })
		err := b.Var(test.X)
		if !facts.Has(check.Body, func(n ast.Node) bool {
			name, ok := n.(*ast.Ident)
			return facts.Is[*ast.BranchStmt](n) || ok && b.Object(name) != err && !b.MeansTheSameAt(name, at)
		}) {
			if b.LookUp(at, err.Name()) != err {
				return b.Code(at, "if %[1]s := %[2]s.Flush(); %[1]s != nil %[3]s", err.Name(), b.name, check.Body)
			}
			// A bare return may need the variable, and a flush that succeeds must leave an earlier error in it.
			body := strings.TrimSpace(b.Text(facts.Stretch(check.Body.Lbrace+1, check.Body.Rbrace)))
			return b.Code(at, "if %[1]s := %[2]s.Flush(); %[1]s != nil {\n%[3]s = %[1]s\n%[4]s\n}",
				b.LocalName(check, "flushErr"), b.name, err.Name(), body)
		}
	}
	if !b.returnsError() {
		b.Require(!slices.ContainsFunc(b.checks, func(check *ast.IfStmt) bool { return check != nil }),
			"the error of the flush cannot be handled as that of a write is")
		return "_ = " + b.name + ".Flush() // like the writes, it has no way to report an error"
	}
	var results []string
	for _, field := range b.resultFields() {
		for range max(1, len(field.Names)) {
			results = append(results, b.Zero(b.TypeOf(field.Type), field.Type, at))
		}
	}
	results[len(results)-1] = "err"
	return b.Code(at, "if err := %s.Flush(); err != nil {\nreturn %s\n}", b.name, strings.Join(results, ", "))
}

func (b buffering) resultFields() []*ast.Field {
	if decl, ok := b.Func(b.loop).(*ast.FuncDecl); ok {
		return decl.Type.Results.List
	}
	return b.Func(b.loop).(*ast.FuncLit).Type.Results.List
}
