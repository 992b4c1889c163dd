package stream

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

// A handler is the "if err != nil" for the error of a write.
type handler struct {
	*ast.IfStmt
	write *ast.CallExpr
	err   *types.Var

	hasOwnErrors bool // the write is by a helper or an encoder, which may fail though the stream does not
}

// afterWrite returns the local variable that takes the error of a write, and the statement that comes next.
func afterWrite(d *edit.Draft, write *ast.CallExpr) (err *types.Var, next ast.Node) {
	assign, ok := d.Parent(write).(*ast.AssignStmt)
	if !ok || len(assign.Rhs) > 1 {
		return nil, nil
	}
	next = d.Parent(assign)
	if list, index := d.Siblings(assign); index >= 0 && index+1 < len(list) {
		next = list[index+1]
	}
	return d.Local(assign.Lhs[len(assign.Lhs)-1]), next
}

// handlerOf accepts only a handler that ends the function or the program, as a buffer fails for good.
func handlerOf(d *edit.Draft, write *ast.CallExpr) (handler, bool) {
	err, next := afterWrite(d, write)
	test, ok := next.(*ast.IfStmt)
	if !ok || err == nil || !d.IsErrorTest(test.Cond, err) || len(test.Body.List) == 0 {
		return handler{}, false
	}
	isNext := test.Init == nil || facts.Within(write, test.Init)
	ends := isExit(d, test.Body.List[len(test.Body.List)-1]) && !facts.Contains[*ast.BranchStmt](test.Body)
	return handler{IfStmt: test, write: write, err: err}, isNext && ends
}

// isExit accepts a return, and a call that does not return.
func isExit(d *edit.Draft, s ast.Stmt) bool {
	call, ok := s.(*ast.ExprStmt)
	return facts.Is[*ast.ReturnStmt](s) ||
		ok && (exits(d, call.X) || d.IsBuiltin(call.X, "panic") || d.Calls(call.X, "log.Panic*"))
}

// exits goes by name, as each logging library has its own Fatal.
func exits(d *edit.Draft, call ast.Expr) bool {
	callee := d.Callee(call)
	return d.Calls(call, "os.Exit", "log.Fatal*") || callee != nil && callee.Signature().Results().Len() == 0 &&
		funcname.HasPrefix(callee.Name(), "Fatal", "Exit", "Goexit")
}

// isPassedOn reports whether a helper gives the error of a write to its caller, and does nothing else about it.
func isPassedOn(d *edit.Draft, write *ast.CallExpr) bool {
	if !returnsError(d, d.Func(write)) || facts.Contains[*ast.DeferStmt](d.Func(write)) {
		return false
	}
	if r, ok := d.Parent(write).(*ast.ReturnStmt); ok {
		return ast.Unparen(r.Results[len(r.Results)-1]) == write
	}
	err, next := afterWrite(d, write)
	if h, ok := handlerOf(d, write); ok {
		next = h.Body.List[0]
	}
	return err != nil && returns(d, next, err) && !d.IsCaptured(err)
}

// returns reports whether a statement returns an error, at most wrapped in some words.
func returns(d *edit.Draft, s ast.Node, err *types.Var) bool {
	r, ok := s.(*ast.ReturnStmt)
	if !ok || !returnsError(d, d.Func(r)) {
		return false
	} else if len(r.Results) == 0 {
		return err.Kind() == types.ResultVar
	}
	last := r.Results[len(r.Results)-1]
	if !d.Calls(last, "fmt.Errorf") {
		return d.Var(last) == err
	}
	args := facts.AsCall(last).Args
	format, _ := d.String(args[0])
	isNoError := func(arg ast.Expr) bool { return !facts.HasMethod(d.TypeOf(arg), "Error") }
	errs := slices.DeleteFunc(slices.Clone(args), isNoError)
	return strings.Contains(strings.ReplaceAll(format, "%%", ""), "%w") && len(errs) == 1 && d.Var(errs[0]) == err
}

func returnsError(d *edit.Draft, function ast.Node) bool {
	results := d.Signature(function).Results()
	return results.Len() > 0 && facts.TypeName(results.At(results.Len()-1).Type()) == "error"
}

// requireOneHandling refuses unless all writes drop their errors, or all handle them
// alike but for the words around the error. Any of them may now fail in the place of another.
func (b buffering) requireOneHandling() {
	for _, h := range b.handlers {
		text, objects := b.action(h)
		firstText, firstObjects := b.action(b.handlers[0])
		isAlike := edit.SameTokens(text, firstText) && slices.Equal(objects, firstObjects)
		b.Require(isAlike && len(b.handlers) == len(b.writes), "the errors of the writes are handled in different ways")
	}
}

// action returns the code of a handler without the error that it passes on, and what that takes from outside.
func (b buffering) action(h handler) (text string, objects []types.Object) {
	var code ast.Node = h.Body
	if r, ok := h.Body.List[0].(*ast.ReturnStmt); ok && len(r.Results) > 0 && returns(b.Draft, r, h.err) {
		code = facts.Stretch(r.Pos(), r.Results[len(r.Results)-1].Pos())
	}
	if h.err.Kind() == types.ResultVar { // a bare return reads it
		objects = append(objects, h.err)
	}
	for name := range facts.All[*ast.Ident](h.Body) {
		object := b.Uses[name]
		if object != nil && object != h.err && facts.Within(name, code) && !facts.DeclaredIn(object, code) {
			objects = append(objects, object)
		}
	}
	return b.Program.Text(code), objects
}

// onlyReports accepts a library's call that makes an error, logs or exits. The program's own may read anything.
func (b buffering) onlyReports(call *ast.CallExpr) bool {
	callee := b.Callee(call)
	if callee == nil {
		return b.Converted(call) != nil || b.IsBuiltin(call, "panic", "len")
	}
	if exits(b.Draft, call) || callee.Name() == "Error" && len(call.Args) == 0 {
		return true
	}
	return b.Target(call) == nil && callee.Pkg() != nil &&
		slices.Contains([]string{"errors", "fmt", "log", "slog", "strconv"}, callee.Pkg().Name())
}

// canStandAt reports whether a part of a handler would do the same at a later place.
// It must use nothing that the loop works on, as that has moved on since the write.
func (b buffering) canStandAt(h handler, part ast.Node, at token.Pos) bool {
	isVisible := b.LookUp(at, h.err.Name()) == h.err
	isOnlyResult := isVisible && h.err.Kind() == types.ResultVar && b.Signature(b.Func(b.loop)).Results().Len() == 1
	hasResults := b.Signature(b.Func(b.loop)).Results().Len() > 0
	return (isVisible || facts.DeclaredIn(h.err, b.loop)) && !facts.Has(part, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			return len(n.Results) == 0 && hasResults && !isOnlyResult
		case *ast.CallExpr:
			return !b.onlyReports(n)
		case *ast.Ident:
			v := b.Var(n)
			isOwn := v == h.err || v != nil && facts.DeclaredIn(v, h.Body)
			return !isOwn && (!b.MeansTheSameAt(n, at) || v != nil && b.isWorkedOn(v))
		}
		return false
	})
}

// isWorkedOn reports whether the loop may change a variable, or what that refers to.
func (b buffering) isWorkedOn(v *types.Var) bool {
	if facts.IsBasic(v.Type(), types.IsConstType) && b.IsUnaliased(v) {
		return b.WrittenIn(v, b.loop)
	}
	return slices.ContainsFunc(b.Refs(v), func(ref ast.Expr) bool {
		return facts.Within(ref, b.loop) && (!b.isInHandler(ref) || isRedirected(b.Draft, ref, b.loop))
	})
}
