package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// The parser and the type checker are those of the Go that built hotpath, and
// the user's Go may be newer. They then refuse a module for its go line alone,
// and a dependency for declarations that the module never uses. This file gets
// past both, so that only code that really uses a new feature is left out.

// A TooNewError is about a package that the user's Go compiles, and hotpath cannot read.
type TooNewError struct {
	Package string
	Go      string // the user's, as in go1.27
	Cause   error
}

func (e *TooNewError) Error() string {
	return fmt.Sprintf("%s uses a feature of %s that this hotpath, built with %s, cannot read (%v); install hotpath again with %[2]s",
		e.Package, e.Go, languageOf(runtime.Version()), e.Cause)
}

// languageOf returns go1.27 for "go1.27.3 X:experiment" and for "go1.27-devel_1a2b".
func languageOf(toolchain string) string {
	name, _, _ := strings.Cut(toolchain, " ")
	return version.Lang(name)
}

// newerGo returns the language of the selection's toolchain if that is newer than ours, or "".
func (s Selection) newerGo(ctx context.Context) string {
	out, _ := runGo(ctx, "", s.WorkDir, offline(), "env", "GOVERSION")
	theirs, ours := languageOf(strings.TrimSpace(string(out))), languageOf(runtime.Version())
	if ours == "" || version.Compare(theirs, ours) <= 0 {
		return ""
	}
	return theirs
}

// reconsider goes over the errors of a load that a newer Go has listed.
func (s Selection) reconsider(ctx context.Context, loaded Loaded, withTests bool, newer string) (_ Loaded, err error) {
	for p := range packages.Postorder(loaded.Packages) {
		if len(p.Syntax) == 0 && len(p.Errors) > 0 && compiles(p) { // its export data is beyond us
			if loaded, err = s.load(ctx, withTests, loaded.Texts); err != nil {
				return loaded, err
			}
			break
		}
	}
	loaded.TooNew = map[*packages.Package]error{}
	for _, p := range loaded.Packages {
		if !compiles(p) {
			continue
		}
		if cause := unreadable(p); cause != nil {
			p.IllTyped, loaded.TooNew[p] = true, &TooNewError{p.PkgPath, newer, cause}
		} else {
			p.IllTyped = false
		}
	}
	// Of a real fault, only go's own account is free of such errors.
	for p := range packages.Postorder(loaded.Packages) {
		p.Errors = slices.DeleteFunc(p.Errors, func(e packages.Error) bool { return e.Kind != packages.ListError })
	}
	return loaded, nil
}

// compiles reports whether go itself has no objection to a package and its imports.
func compiles(root *packages.Package) bool {
	for p := range packages.Postorder([]*packages.Package{root}) {
		if slices.ContainsFunc(p.Errors, func(e packages.Error) bool { return e.Kind == packages.ListError }) {
			return false
		}
	}
	return true
}

// unreadable returns the first thing in a package that compiles which was not understood, or nil.
func unreadable(p *packages.Package) error {
	for _, e := range p.Errors {
		if !strings.Contains(e.Msg, " requires newer Go version ") && !strings.HasPrefix(e.Msg, "This application uses version ") {
			return e
		}
	}
	// The checker is silent about the uses of a declaration that it has given up on.
	var first *ast.Ident
	for name, object := range p.TypesInfo.Uses {
		if hasInvalidType(object) && (first == nil || name.Pos() < first.Pos()) {
			first = name
		}
	}
	if first != nil {
		return fmt.Errorf("%s: the type of %s is unknown", p.Fset.Position(first.Pos()), first.Name)
	}
	return nil
}

func hasInvalidType(object types.Object) bool {
	switch object.(type) {
	case *types.Var, *types.Const, *types.TypeName, *types.Func:
		return strings.Contains(object.Type().Underlying().String(), "invalid type")
	}
	return false // packages, labels and built-in functions have no type
}

// parseDeclarations returns what a file of a dependency declares, without the
// bodies of functions, and without the generic methods of Go 1.27.
func parseDeclarations(files *token.FileSet, path string, text []byte) *ast.File {
	file, _ := parser.ParseFile(files, path, text, parser.AllErrors|parser.SkipObjectResolution) // a gap shows where it is used
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		function, ok := decl.(*ast.FuncDecl)
		if !ok {
			return false
		}
		function.Body = nil
		// An older parser skips a method's type parameters, so only the text has them.
		positions := files.File(file.FileStart)
		afterName := text[positions.Offset(function.Name.End()):positions.Offset(function.Type.Params.Opening)]
		return function.Recv != nil && slices.Contains(afterName, '[')
	})
	return file
}
