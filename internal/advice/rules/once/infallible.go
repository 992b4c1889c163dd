package once

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// replaceInfallible replaces a call that returns a value and an error with the
// value alone, for a call that cannot fail.
func replaceInfallible(d *edit.Draft, call *ast.CallExpr, value string) {
	assign, isAssign := d.Parent(call).(*ast.AssignStmt)
	switch {
	case facts.Is[*ast.ReturnStmt](d.Parent(call)):
		d.Replace(call, d.Code(call.Pos(), "%s, nil", value))
		return
	case !isAssign:
		d.Refuse("its results are not assigned")
	}
	check := errorCheck(d, assign)
	if !facts.IsBlank(assign.Lhs[1]) && check == nil && !dropErrorTest(d, assign) {
		d.Replace(call, d.Code(call.Pos(), "%s, error(nil)", value))
		return
	}
	operator := "="
	if name, ok := assign.Lhs[0].(*ast.Ident); ok && d.Defs[name] != nil && !facts.IsBlank(name) {
		operator = ":="
	}
	if check != nil {
		d.Remove(check)
	}
	_, index := d.Siblings(assign)
	isAlias := index >= 0 && operator == ":=" && token.IsIdentifier(value)
	if isAlias && d.Value(d.Var(assign.Lhs[0])) != nil && !d.HasComment(assign) {
		inline(d, d.Var(assign.Lhs[0]), assign, value)
	} else {
		d.Replace(assign, d.Text(assign.Lhs[0])+" "+operator+" "+value)
	}
}

// errorCheck returns the "if err != nil" after "v, err := ...", if removing both leaves nothing unused.
func errorCheck(d *edit.Draft, assign *ast.AssignStmt) *ast.IfStmt {
	list, index := d.Siblings(assign)
	err := d.Var(assign.Lhs[1])
	if index < 0 || index+1 == len(list) || err == nil || !facts.DeclaredIn(err, assign) {
		return nil
	}
	check, ok := list[index+1].(*ast.IfStmt)
	if !ok || check.Init != nil || check.Else != nil || !d.IsErrorTest(check.Cond, err) || len(d.CommentsIn(check)) > 0 {
		return nil
	}
	if facts.Has(check, func(name *ast.Ident) bool {
		used := d.Object(name)
		v, isVar := used.(*types.Var)
		if !isVar || v.Kind() != types.LocalVar || facts.DeclaredIn(v, check) {
			imported, isImport := d.Uses[name].(*types.PkgName) // one that is dropped no longer initialises itself
			return facts.Is[*types.Label](used) ||
				isImport &&
					!slices.Contains([]string{"errors", "fmt", "log", "log/slog", "net/http", "os"}, imported.Imported().Path())
		}
		if v == err {
			return slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool { return !facts.Within(ref, check) })
		}
		return !slices.ContainsFunc(d.Reads(v), func(ref ast.Expr) bool { return !facts.Within(ref, check) })
	}) {
		return nil
	}
	return check
}

// dropErrorTest turns "err == nil && ok" and "err != nil || !ok" into their other halves,
// if the error of "ok, err := ..." is used in just one such condition.
func dropErrorTest(d *edit.Draft, assign *ast.AssignStmt) bool {
	err := d.Var(assign.Lhs[1])
	if err == nil || !facts.DeclaredIn(err, assign) || len(d.Refs(err)) != 1 {
		return false
	}
	test, isTest := d.Parent(d.Refs(err)[0]).(*ast.BinaryExpr)
	if !isTest || !d.Types[test.Y].IsNil() {
		return false
	}
	both, ok := d.Parent(test).(*ast.BinaryExpr)
	if !ok || both.Op != map[token.Token]token.Token{token.EQL: token.LAND, token.NEQ: token.LOR}[test.Op] {
		return false
	}
	// Go evaluates && in its turn among the calls of a statement, but may read a bare operand after them.
	if outer, ok := d.Parent(both).(*ast.BinaryExpr); !d.IsAlone(both) && (!ok || outer.Op != both.Op) {
		return false
	}
	if both.X == test {
		d.Replace(facts.Stretch(test.Pos(), both.Y.Pos()), "")
	} else {
		d.Replace(facts.Stretch(both.X.End(), test.End()), "")
	}
	return true
}
