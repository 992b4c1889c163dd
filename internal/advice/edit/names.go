package edit

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hotpath/internal/gocode/facts"
)

// A reservation is a name that the draft declares in a function, or in a package if that is nil.
type reservation struct {
	name string
	in   ast.Node
}

// Code is fmt.Sprintf for code that will stand at pos. It imports the packages
// that the format names, and sees that its built-in names are not shadowed there.
// An argument that is a node stands for its text.
func (d *Draft) Code(pos token.Pos, format string, args ...any) string {
	var resolved strings.Builder
	done := 0
	paths := []string{
		"bufio", "bytes", "encoding/hex", "math", "regexp", "regexp/syntax", "slices", "strconv", "strings", "sync",
		"time", "unicode/utf8",
	}
	for start, word := range freeNames(format) {
		switch known := slices.IndexFunc(paths, func(p string) bool { return path.Base(p) == word }); {
		case known >= 0 && strings.HasPrefix(format[start:], word+"."):
			resolved.WriteString(format[done:start] + d.ImportName(pos, paths[known]))
			done = start + len(word)
		case types.Universe.Lookup(word) != nil:
			d.Require(d.IsPredeclared(pos, word), "the name %s means something else here", word)
		}
	}
	for i, arg := range args {
		if n, ok := arg.(ast.Node); ok {
			args[i] = d.Text(n)
		}
	}
	return fmt.Sprintf(resolved.String()+format[done:], args...)
}

// freeNames yields the identifiers of some code that do not follow a dot, with their offsets.
func freeNames(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var s scanner.Scanner
		positions := token.NewFileSet().AddFile("", 1, len(text))
		s.Init(positions, []byte(text), nil, 0)
		previous := token.ILLEGAL
		for at, kind, word := s.Scan(); kind != token.EOF; at, kind, word = s.Scan() {
			if kind == token.IDENT && previous != token.PERIOD && !yield(positions.Offset(at), word) {
				return
			}
			previous = kind
		}
	}
}

// LookUp returns what a name means at pos, or nil.
func (d *Draft) LookUp(pos token.Pos, name string) types.Object {
	_, object := d.fileAt(pos).Package.Types.Scope().Innermost(pos).LookupParent(name, pos)
	return object
}

// IsPredeclared reports whether a name means at pos, in every build, what the language gives it.
func (d *Draft) IsPredeclared(pos token.Pos, name string) bool {
	return d.LookUp(pos, name) == types.Universe.Lookup(name) && d.ExcludedDeclarations(d.fileAt(pos).Package, name) == nil
}

// LocalName returns the first of some names that is free in the declaration around n.
func (d *Draft) LocalName(n ast.Node, names ...string) string {
	decl := d.TopLevel(n)
	return d.reserve(decl, names, func(name string) bool {
		return facts.Has(decl, func(used *ast.Ident) bool { return used.Name == name }) || d.LookUp(n.Pos(), name) != nil
	})
}

// GlobalName returns the first of some names that n's package has nowhere but in except.
func (d *Draft) GlobalName(n ast.Node, except types.Object, names ...string) string {
	file := d.File(n)
	return d.reserve(nil, names, func(name string) bool {
		return d.IsInUnreadFile(file.Package, name) || slices.ContainsFunc(d.Files, func(other *facts.File) bool {
			return other.Package == file.Package && (d.LookUp(other.Syntax.Name.End(), name) != nil ||
				facts.Has(other.Syntax, func(used *ast.Ident) bool { return used.Name == name && (except == nil || d.Object(used) != except) }))
		})
	})
}

func (d *Draft) reserve(in ast.Node, names []string, isTaken func(string) bool) string {
	for i := 0; ; i++ {
		name := names[min(i, len(names)-1)]
		if i >= len(names) {
			name += strconv.Itoa(i - len(names) + 2)
		}
		if token.IsIdentifier(name) && !isTaken(name) &&
			!slices.ContainsFunc(d.names,
				func(r reservation) bool { return r.name == name && (r.in == in || r.in == nil || in == nil) }) {
			d.names = append(d.names, reservation{name, in})
			return name
		}
	}
}

// NameAfterFunc returns "parseLine" + suffix inside ParseLine, and "urlOf" + suffix inside URLOf.
func (d *Draft) NameAfterFunc(n ast.Node, suffix string) string {
	decl, ok := d.TopLevel(n).(*ast.FuncDecl)
	if !ok {
		return "shared" + suffix
	}
	name := []rune(decl.Name.Name)
	if len(name) > len("newT") && strings.EqualFold(string(name[:3]), "new") && unicode.IsUpper(name[3]) {
		name = name[3:] // a constructor's value belongs to what it makes
	}
	return strings.TrimSuffix(unexported(string(name)), suffix) + suffix
}

// unexported lowers the first word of a name.
func unexported(text string) string {
	name := []rune(text)
	for i := 0; i < len(name) && unicode.IsUpper(name[i]); i++ {
		if i > 0 && i+1 < len(name) && unicode.IsLower(name[i+1]) {
			break
		}
		name[i] = unicode.ToLower(name[i])
	}
	return string(name)
}

// NameFromUse returns what the code calls the value of e, or what it makes of it: the name of the
// variable, field or parameter that takes it. It is "" if there is none.
func (d *Draft) NameFromUse(e ast.Expr) string {
	v := d.AssignedTo(e, 0)
	call, position := d.Argument(e)
	if call != nil {
		v = d.Parameter(call, position)
	}
	index, isIndex := d.Parent(e).(*ast.IndexExpr)
	switch {
	case v != nil && v.Name() != "_":
		return unexported(v.Name())
	case isIndex && d.Map(index.X) != nil:
		return "key"
	case position == 0 && d.Calls(call, "strconv.*", "strings.Trim*", "strings.To*"), d.Converted(call) != nil:
		return d.NameFromUse(call)
	}
	return ""
}

// Capitalised returns a name as the second word of another.
func Capitalised(name string) string {
	runes := []rune(name)
	return string(unicode.ToUpper(runes[0])) + string(runes[1:])
}

// MeansTheSameAt reports whether a copy of n at pos would refer to the same things.
func (d *Draft) MeansTheSameAt(n ast.Node, pos token.Pos) bool {
	return !facts.Has(n, func(name *ast.Ident) bool {
		used := d.Uses[name]
		selector, ok := d.Parent(name).(*ast.SelectorExpr)
		isQualified := ok && selector.Sel == name
		if used == nil || used.Parent() == nil || facts.DeclaredIn(used, n) || isQualified {
			return false
		}
		return d.LookUp(pos, name.Name) != used
	})
}

// CopyTo returns the text of n, for use at pos.
func (d *Draft) CopyTo(n ast.Node, pos token.Pos) string {
	d.Require(d.MeansTheSameAt(n, pos), "%s cannot be moved, as it refers to something local", n)
	return d.Text(n)
}

// Operand returns the text of e as the operand of an operator that binds tightly.
func (d *Draft) Operand(e ast.Expr) string {
	if hasOperator(e) {
		return "(" + d.Text(e) + ")"
	}
	return d.Text(e)
}

// TypeText spells a type for code at pos.
func (d *Draft) TypeText(t types.Type, pos token.Pos) string {
	file := d.fileAt(pos)
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == file.Package.PkgPath {
			return ""
		}
		return pkg.Name()
	})
	meant, err := types.Eval(d.Fset, file.Package.Types, pos, text)
	d.Require(err == nil && meant.IsType() && types.Identical(meant.Type, t), "the type %s has no name here", text)
	return text
}

// Zero spells the zero value of a type.
func (d *Draft) Zero(t types.Type, spelled ast.Expr, pos token.Pos) string {
	switch {
	case facts.IsTypeParam(t):
		return d.Code(pos, "*new(%s)", d.CopyTo(spelled, pos))
	case facts.IsBasic(t, types.IsNumeric):
		return "0"
	case facts.IsBasic(t, types.IsString):
		return `""`
	case facts.IsBasic(t, types.IsBoolean):
		return d.Code(pos, "false")
	case facts.Is[*types.Struct](t.Underlying()), facts.Is[*types.Array](t.Underlying()):
		return d.CopyTo(spelled, pos) + "{}"
	}
	return d.Code(pos, "nil")
}
