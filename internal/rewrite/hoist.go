package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// These functions serve the rewrites that make a value once, at package level.

// constantText spells a string at package level, if it is a constant or a local variable
// that holds one. The value is known only if it is the same on every system.
func (d *draft) constantText(e ast.Expr) (text string, value *string, ok bool) {
	for v := d.Local(e); v != nil && d.Value(v) != nil; v = d.Local(e) {
		e = d.Value(v)
	}
	constant, ok := d.String(e)
	if !ok {
		return "", nil, false
	}
	if d.IsPortable(e) {
		value = &constant
	}
	named, isNamed := d.Object(e).(*types.Const)
	switch parts := code.Operands(e, token.ADD); {
	case d.meansTheSameAt(e, d.fileScope(e)):
		return d.Text(e), value, true
	case isNamed && d.Name(named) != nil:
		if spelled, _ := d.Assigned(d.Name(named)); spelled != nil && isPlainString(named.Type()) {
			return d.constantText(spelled)
		}
	case len(parts) > 1:
		texts := make([]string, len(parts))
		for i, part := range parts {
			if texts[i], _, ok = d.constantText(part); !ok {
				return "", nil, false
			}
		}
		return strings.Join(texts, " + "), value, true
	}
	return "", nil, false
}

// dropUnused removes the declarations of the local names that only the moved code uses.
// Their comments go with the next package-level declaration.
func (d *draft) dropUnused(moved ast.Node) {
	seen := map[types.Object]bool{}
	for name := range code.All[*ast.Ident](moved) {
		used := d.Object(name)
		if used == nil || seen[used] || d.Name(used) == nil || d.Func(d.Name(used)) == nil || code.DeclaredIn(used, moved) ||
			slices.ContainsFunc(d.Refs(used), func(ref ast.Expr) bool { return !code.Within(ref, moved) }) {
			continue
		}
		seen[used] = true
		s := d.Stmt(d.Name(used))
		if v, ok := used.(*types.Var); ok && v.Kind() == types.LocalVar {
			d.require(d.definition(v) != nil, "%s would be left unused", name)
		} else if decl, ok := s.(*ast.DeclStmt); !ok || !code.Is[*types.Const](used) || len(decl.Decl.(*ast.GenDecl).Specs) > 1 || len(d.Parent(d.Name(used)).(*ast.ValueSpec).Names) > 1 {
			continue
		}
		whole := d.withComments(s)
		for _, comment := range d.commentsIn(whole) {
			d.moving = append(d.moving, comment.Text)
		}
		d.remove(whole)
		d.dropUnused(s)
	}
}

// hoist replaces e with a package-level variable that has a value. If e only
// declares a local variable, that declaration moves.
func (d *draft) hoist(e ast.Expr, kind, value string) {
	d.dropUnused(e)
	v := d.AssignedTo(e, 0)
	if s := d.definition(v); s != nil && d.Value(v) == e && !d.hasComment(s) && types.Identical(v.Type(), d.TypeOf(e)) {
		names := []string{d.nameAfterFunc(e, kind)}
		if len(v.Name()) > len(kind) && !token.IsExported(v.Name()) { // it says more than "re" or "tmpl"
			names = slices.Insert(names, 0, v.Name())
		}
		name := d.globalName(e, v, names...)
		d.initialise(e, "var "+name+" = "+value)
		d.inline(v, s, name)
		return
	}
	d.require(!code.Is[*ast.ExprStmt](d.Parent(e)), "the result is not used")
	d.replace(e, d.global(e, kind, value))
}

// inline puts a package-level name in the place of a local variable that would only copy it.
func (d *draft) inline(v *types.Var, definition ast.Stmt, name string) {
	d.remove(definition)
	for _, ref := range d.Refs(v) {
		d.replace(ref, name)
	}
}

// global declares a variable with a value for the code at n, and returns its name.
func (d *draft) global(n ast.Node, kind, value string) string {
	name := d.globalName(n, nil, d.nameAfterFunc(n, kind))
	d.initialise(n, "var "+name+" = "+value)
	return name
}

// replaceInfallible replaces a call that returns a value and an error with the
// value alone, for a call that cannot fail.
func (d *draft) replaceInfallible(call *ast.CallExpr, value string) {
	assign, isAssign := d.Parent(call).(*ast.AssignStmt)
	switch {
	case code.Is[*ast.ReturnStmt](d.Parent(call)):
		d.replace(call, d.write(call.Pos(), "%s, nil", value))
		return
	case !isAssign:
		d.refuse("its results are not assigned")
	}
	check := d.errorCheck(assign)
	if !code.IsBlank(assign.Lhs[1]) && check == nil {
		d.replace(call, d.write(call.Pos(), "%s, error(nil)", value))
		return
	}
	operator := "="
	if name, ok := assign.Lhs[0].(*ast.Ident); ok && d.Defs[name] != nil && !code.IsBlank(name) {
		operator = ":="
	}
	if check != nil {
		d.remove(check)
	}
	if _, index := d.Siblings(assign); index >= 0 && operator == ":=" && token.IsIdentifier(value) && d.Value(d.Var(assign.Lhs[0])) != nil && !d.hasComment(assign) {
		d.inline(d.Var(assign.Lhs[0]), assign, value)
	} else {
		d.replace(assign, d.Text(assign.Lhs[0])+" "+operator+" "+value)
	}
}

// errorCheck returns the "if err != nil" after "v, err := ...", if removing both leaves nothing unused.
func (d *draft) errorCheck(assign *ast.AssignStmt) *ast.IfStmt {
	list, index := d.Siblings(assign)
	err := d.Var(assign.Lhs[1])
	if index < 0 || index+1 == len(list) || err == nil || !code.DeclaredIn(err, assign) {
		return nil
	}
	check, ok := list[index+1].(*ast.IfStmt)
	if !ok || check.Init != nil || check.Else != nil || !d.isErrorTest(check.Cond, err) || len(d.commentsIn(check)) > 0 {
		return nil
	}
	if code.Has(check, func(name *ast.Ident) bool {
		used := d.Object(name)
		v, isVar := used.(*types.Var)
		if !isVar || v.Kind() != types.LocalVar || code.DeclaredIn(v, check) {
			imported, isImport := d.Uses[name].(*types.PkgName) // one that is dropped no longer initialises itself
			return code.Is[*types.Label](used) || isImport && !slices.Contains([]string{"errors", "fmt", "log", "log/slog", "net/http", "os"}, imported.Imported().Path())
		}
		if v == err {
			return slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool { return !code.Within(ref, check) })
		}
		return !slices.ContainsFunc(d.Reads(v), func(ref ast.Expr) bool { return !code.Within(ref, check) })
	}) {
		return nil
	}
	return check
}

func (d *draft) isErrorTest(condition ast.Expr, err *types.Var) bool {
	test, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && err != nil && d.Var(test.X) == err && d.Types[test.Y].IsNil()
}

// once replaces a call with one that makes its results on first use, and then
// repeats them. results spells their types.
func (d *draft) once(call *ast.CallExpr, name, body string, results ...string) {
	at, list := d.fileScope(call), strings.Join(results, ", ")
	name = d.globalName(call, nil, name)
	d.replace(call, name+"()")
	switch {
	case len(results) == 1:
		d.require(d.Allows(call, "go1.21"), "only sync.OnceValue, of Go 1.21, would repeat a panic")
		d.initialise(call, d.write(at, "var %s = sync.OnceValue(func() %s {\nreturn %s\n})", name, list, body))
	case d.Allows(call, "go1.21") && len(call.Args) == 0:
		d.initialise(call, d.write(at, "var %s = sync.OnceValues(%s)", name, d.copyTo(call.Fun, at)))
	case d.Allows(call, "go1.21"):
		d.initialise(call, d.write(at, "var %s = sync.OnceValues(func() (%s) {\nreturn %s\n})", name, list, body))
	default:
		kept := d.globalName(call, nil, name+"Result")
		d.declare(call, d.write(at, `var %[1]s struct {
			once  sync.Once
			value %[2]s
			err   error
		}

		func %[3]s() (%[2]s, error) {
			%[1]s.once.Do(func() { %[1]s.value, %[1]s.err = %[4]s })
			return %[1]s.value, %[1]s.err
		}`, kept, results[0], name, body))
	}
}

// requireOnlyCalls refuses unless a value stays in sight, and only methods that are accepted are called on it.
func (d *draft) requireOnlyCalls(trail code.Trail, what string, accepted func(*ast.CallExpr) bool) {
	for _, exit := range trail.Exits {
		d.refuseAt(exit, "the %s could be changed by code that gets it", what)
	}
	for _, use := range trail.Uses {
		if call := d.MethodCall(use); !code.Is[*ast.BinaryExpr](d.Parent(use)) && (call == nil || !accepted(call)) {
			d.refuseAt(use, "the %s may be changed", what)
		}
	}
}

// requireNeverOverwritten refuses if the program assigns through a pointer to a
// type whose methods all leave it as it is.
func (d *draft) requireNeverOverwritten(typeName string) {
	for _, file := range d.Files {
		for star := range code.All[*ast.StarExpr](file.Syntax) {
			if d.Types[star].IsValue() && code.TypeName(d.TypeOf(star)) == typeName && d.Access(star) != code.Read {
				d.refuseAt(star, "a %s is overwritten", typeName)
			}
		}
	}
}
