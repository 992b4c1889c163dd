package stream

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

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

// A buffering is a loop whose writes now go to a buffer, which each way out of it must flush.
type buffering struct {
	*edit.Draft
	loop   ast.Stmt
	name   string
	writes []*ast.CallExpr
	checks []*ast.IfStmt // of those whose error is not dropped
}

func exits(d *edit.Draft, call ast.Expr) bool {
	return d.Calls(call, "os.Exit", "log.Fatal*", "log.Logger.Fatal*")
}

func (b buffering) flush() {
	for s := range facts.All[ast.Stmt](facts.Body(b.loop)) {
		isHandler := func(check *ast.IfStmt) bool { return facts.Within(s, check.Body) }
		r, returns := s.(*ast.ReturnStmt)
		call, calls := s.(*ast.ExprStmt)
		ends := calls && (exits(b.Draft, call.X) || b.IsBuiltin(call.X, "panic") || b.Calls(call.X, "log.Panic*"))
		if !returns && !ends || b.Func(s) != b.Func(b.loop) || slices.ContainsFunc(b.checks, isHandler) {
			continue
		}
		b.requireNoCleanUp(s)
		if ends || b.fails(r) {
			b.InsertBefore(s, "_ = "+b.name+".Flush() // the failure below comes first")
		} else {
			b.InsertBefore(r, b.checkedFlush(r.Pos()))
		}
	}
	b.InsertAfter(b.loop, b.checkedFlush(b.loop.Pos()))
}

// requireNoCleanUp refuses if the branch that leaves the loop may first give up a lock, or close the stream.
func (b buffering) requireNoCleanUp(exit ast.Stmt) {
	for n := ast.Node(exit); b.Parent(n) != facts.Body(b.loop); n = b.Parent(n) {
		s, ok := n.(ast.Stmt)
		if !ok || facts.Is[*ast.CaseClause](s) {
			continue
		}
		list, index := b.Siblings(s)
		for _, earlier := range list[:max(index, 0)] {
			writes := slices.ContainsFunc(b.writes, func(call *ast.CallExpr) bool { return facts.Within(call, earlier) })
			if !writes && b.Effects(earlier).Opaque {
				b.RefuseAt(earlier, "the flush would come after the call")
			}
		}
	}
}

// fails reports whether a statement surely returns an error.
func (b buffering) fails(r *ast.ReturnStmt) bool {
	if len(r.Results) == 0 || !returnsError(b.Draft, b.Func(b.loop)) {
		return false
	}
	err := r.Results[len(r.Results)-1]
	check, ok := b.Parent(b.Parent(r)).(*ast.IfStmt)
	isTested := ok && len(check.Body.List) == 1 && check.Body.List[0] == r && b.IsErrorTest(check.Cond, b.Var(err))
	return isTested || b.Calls(err, "errors.New", "fmt.Errorf")
}

func returnsError(d *edit.Draft, function ast.Node) bool {
	results := d.Signature(function).Results()
	return results.Len() > 0 && facts.TypeName(results.At(results.Len()-1).Type()) == "error"
}

// checkedFlush handles the error as the loop handles that of a write. If that code cannot stand at
// the flush and does nothing but return the error, it returns it.
func (b buffering) checkedFlush(at token.Pos) string {
	if len(b.checks) == 0 {
		return "_ = " + b.name + ".Flush() // its error is dropped, as those of the writes are"
	}
	for _, check := range b.checks {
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
	doesMore := func(check *ast.IfStmt) bool {
		if len(check.Body.List) != 1 {
			return true
		}
		r, ok := check.Body.List[0].(*ast.ReturnStmt)
		return !ok || !b.fails(r)
	}
	b.Require(!slices.ContainsFunc(b.checks, doesMore), "the error of the flush cannot be handled as that of a write is")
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
