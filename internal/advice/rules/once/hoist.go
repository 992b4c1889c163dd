package once

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// These functions serve the rewrites that make a value once, at package level.

// constantText spells a string at package level, if it is a constant or a local variable
// that holds one. The value is known only if it is the same on every system.
func constantText(d *edit.Draft, e ast.Expr) (text string, value *string, ok bool) {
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
	switch parts := facts.Operands(e, token.ADD); {
	case d.MeansTheSameAt(e, d.FileScope(e)):
		return d.Text(e), value, true
	case isNamed && d.Name(named) != nil:
		if spelled, _ := d.Assigned(d.Name(named)); spelled != nil && facts.IsPlainString(named.Type()) {
			return constantText(d, spelled)
		}
	case len(parts) > 1:
		texts := make([]string, len(parts))
		for i, part := range parts {
			if texts[i], _, ok = constantText(d, part); !ok {
				return "", nil, false
			}
		}
		return strings.Join(texts, " + "), value, true
	}
	return "", nil, false
}

// dropUnused removes the declarations of the local names that only the moved code uses.
// Their comments go with the next package-level declaration.
func dropUnused(d *edit.Draft, moved ast.Node) {
	seen := map[types.Object]bool{}
	for name := range facts.All[*ast.Ident](moved) {
		used := d.Object(name)
		if used == nil || seen[used] || d.Name(used) == nil || d.Func(d.Name(used)) == nil || facts.DeclaredIn(used, moved) ||
			slices.ContainsFunc(d.Refs(used), func(ref ast.Expr) bool { return !facts.Within(ref, moved) }) {
			continue
		}
		seen[used] = true
		var s ast.Node = d.Stmt(d.Name(used))
		if v, ok := used.(*types.Var); ok && v.Kind() == types.LocalVar {
			s = d.Definition(v)
			d.Require(s != nil, "%s would be left unused", name)
		} else if decl, ok := s.(*ast.DeclStmt); !ok || !facts.Is[*types.Const](used) ||
			len(decl.Decl.(*ast.GenDecl).Specs) > 1 || len(d.Parent(d.Name(used)).(*ast.ValueSpec).Names) > 1 {
			continue
		}
		whole := d.WithComments(s)
		for _, comment := range d.CommentsIn(whole) {
			d.Moving = append(d.Moving, comment.Text)
		}
		d.Remove(whole)
		dropUnused(d, s)
	}
}

// hoist replaces e with a package-level variable that has a value. If e only
// declares a local variable, that declaration moves.
func hoist(d *edit.Draft, e ast.Expr, kind, value string) {
	dropUnused(d, e)
	v := d.AssignedTo(e, 0)
	if s := d.Definition(v); s != nil && d.Value(v) == e && !d.HasComment(s) && types.Identical(v.Type(), d.TypeOf(e)) {
		names := []string{d.NameAfterFunc(e, kind)}
		if len(v.Name()) > len(kind) && !token.IsExported(v.Name()) { // it says more than "re" or "tmpl"
			names = slices.Insert(names, 0, v.Name())
		}
		name := d.GlobalName(e, v, names...)
		d.Initialise(e, "var "+name+" = "+value)
		inline(d, v, s, name)
		return
	}
	d.Require(!facts.Is[*ast.ExprStmt](d.Parent(e)), "the result is not used")
	d.Replace(e, global(d, e, kind, value))
}

// inline puts a package-level name in the place of a local variable that would only copy it.
func inline(d *edit.Draft, v *types.Var, definition ast.Node, name string) {
	d.Remove(definition)
	for _, ref := range d.Refs(v) {
		d.Replace(ref, name)
	}
}

// global declares a variable with a value for the code at n, and returns its name.
func global(d *edit.Draft, n ast.Node, kind, value string) string {
	name := d.GlobalName(n, nil, d.NameAfterFunc(n, kind))
	d.Initialise(n, "var "+name+" = "+value)
	return name
}

// once replaces a call with one that makes its results on first use, and then
// repeats them. results spells their types.
func once(d *edit.Draft, call *ast.CallExpr, name, body string, results ...string) {
	at, list := d.FileScope(call), strings.Join(results, ", ")
	name = d.GlobalName(call, nil, name)
	d.Replace(call, name+"()")
	switch {
	case len(results) == 1:
		d.Require(d.Allows(call, "go1.21"), "only sync.OnceValue, of Go 1.21, would repeat a panic")
		d.Initialise(call, d.Code(at, "var %s = sync.OnceValue(func() %s {\nreturn %s\n})", name, list, body))
	case d.Allows(call, "go1.21") && len(call.Args) == 0:
		d.Initialise(call, d.Code(at, "var %s = sync.OnceValues(%s)", name, d.CopyTo(call.Fun, at)))
	case d.Allows(call, "go1.21"):
		d.Initialise(call, d.Code(at, "var %s = sync.OnceValues(func() (%s) {\nreturn %s\n})", name, list, body))
	default:
		kept := d.GlobalName(call, nil, name+"Result")
		d.Declare(call, d.Code(at, `var %[1]s struct {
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
func requireOnlyCalls(d *edit.Draft, trail facts.Trail, what string, accepted func(*ast.CallExpr) bool) {
	for _, exit := range trail.Exits {
		d.RefuseAt(exit, "the %s could be changed by code that gets it", what)
	}
	for _, use := range trail.Uses {
		if call := d.MethodCall(use); !facts.Is[*ast.BinaryExpr](d.Parent(use)) && (call == nil || !accepted(call)) {
			d.RefuseAt(use, "the %s may be changed", what)
		}
	}
}

// requireNeverOverwritten refuses if the program assigns through a pointer to a
// type whose methods all leave it as it is.
func requireNeverOverwritten(d *edit.Draft, typeName string) {
	for _, file := range d.Files {
		for star := range facts.All[*ast.StarExpr](file.Syntax) {
			if d.Types[star].IsValue() && facts.TypeName(d.TypeOf(star)) == typeName && d.Access(star) != facts.Read {
				d.RefuseAt(star, "a %s is overwritten", typeName)
			}
		}
	}
}

// firstWords returns "TooShort" for "parse: too short".
func firstWords(text string) (name string) {
	const mostWords = 4
	if _, rest, ok := strings.Cut(text, ": "); ok {
		text = rest
	}
	words := strings.FieldsFunc(strings.ReplaceAll(text, "'", ""), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range words[:min(len(words), mostWords)] {
		name += edit.Capitalised(word)
	}
	return name
}
