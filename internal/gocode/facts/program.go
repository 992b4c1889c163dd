// Package facts answers questions about typed Go source: what a name means, where
// a value comes from and goes to, and what running a piece of code may change.
//
// Rules use the answers to give advice, and rewrites to prove that a change is
// safe. So each function says which way it errs when it cannot tell.
package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/gotool"
)

// A Program is some packages that type-check. It is not safe for concurrent use.
//
// Its knowledge is in layers, each with a file, and each embeds the one that it builds on:
// tree, names, values, builds, variables, callGraph, compiler. On top of them stand
// the analyses that cross functions: Effects, Trace and Origins.
type Program struct {
	compiler
	// Broken has the first error of each package that was left out.
	Broken []error

	fields     map[string][]*ast.Ident // their declarations, by name
	effects    map[*ast.FuncDecl]*Effects
	everyBuild *Program
}

// Options says what Load reads beside the packages' own files.
type Options struct {
	Tests bool
	// Notes asks for the compiler's notes, and TestNotes for those of the test build.
	Notes, TestNotes bool
}

// Load reads the selected packages. It fails only if none of them type-checks.
func Load(ctx context.Context, s gotool.Selection, options Options) (*Program, error) {
	compiled := make(chan []gotool.Note, 1)
	go func() {
		var notes []gotool.Note
		if options.Notes {
			notes, _ = s.Notes(ctx, options.TestNotes) // the type checker reports the same errors
		}
		compiled <- notes
	}()
	loaded, err := s.Load(ctx, options.Tests)
	notes := <-compiled
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	p := newProgram(loaded)
	for _, note := range notes {
		key := fileLine{note.File, note.Line}
		p.notes[key] = append(p.notes[key], note)
	}
	if len(p.Files) == 0 {
		return nil, cmp.Or(append(p.Broken, errors.New("there are no Go files"))...)
	}
	return p, nil
}

func newProgram(loaded gotool.Loaded) *Program {
	p := &Program{fields: map[string][]*ast.Ident{}, effects: map[*ast.FuncDecl]*Effects{}}
	p.files, p.parents = map[*token.File]*File{}, map[ast.Node]ast.Node{}
	p.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	p.declaring, p.uses = map[token.Pos]*ast.Ident{}, map[token.Pos][]*ast.Ident{}
	p.packages, p.unread = map[string]*packages.Package{}, map[*packages.Package]map[string]bool{}
	p.declared, p.varies, p.specific = map[*packages.Package]*declarations{}, map[qualifiedName]bool{}, map[ast.Node]ast.Expr{}
	p.writes, p.abstract, p.callers = map[*types.Var][]Write{}, map[string]bool{}, map[ast.Node]callers{}
	p.methods = map[string][]ast.Node{}
	p.notes = map[fileLine][]gotool.Note{}
	for pkg := range packages.Postorder(loaded.Packages) {
		p.packages[pkg.PkgPath] = pkg
	}
	// Of a package's variants, take the one with its tests unless those are broken.
	variants := slices.Clone(loaded.Packages)
	slices.SortStableFunc(variants, func(a, b *packages.Package) int {
		return cmp.Or(cmp.Compare(a.PkgPath, b.PkgPath), cmp.Compare(len(b.Syntax), len(a.Syntax)))
	})
	taken := map[string]bool{}
	for _, pkg := range variants {
		switch {
		case taken[pkg.PkgPath] || strings.HasSuffix(pkg.ID, ".test"):
		case len(pkg.Errors) == 0 && !pkg.IllTyped:
			taken[pkg.PkgPath] = true
			p.add(pkg, loaded.Texts)
		case pkg.ID == pkg.PkgPath || pkg.PkgPath == "":
			p.Broken = append(p.Broken, cmp.Or(loaded.TooNew[pkg], firstError(pkg)))
		}
	}
	return p
}

func firstError(pkg *packages.Package) (err error) {
	for dependency := range packages.Postorder([]*packages.Package{pkg}) {
		// go's own report of a failed build comes first, and has many lines.
		for _, e := range dependency.Errors {
			if e.Kind != packages.ListError {
				return e
			}
			err = cmp.Or(err, errors.New(strings.Join(strings.Fields(e.Msg), " ")))
		}
	}
	return cmp.Or(err, fmt.Errorf("%s does not type-check", pkg.PkgPath))
}

func (p *Program) add(pkg *packages.Package, texts map[string][]byte) {
	p.Fset, p.sizes = pkg.Fset, pkg.TypesSizes
	maps.Copy(p.Types, pkg.TypesInfo.Types)
	maps.Copy(p.Defs, pkg.TypesInfo.Defs)
	maps.Copy(p.Uses, pkg.TypesInfo.Uses)
	maps.Copy(p.Selections, pkg.TypesInfo.Selections)
	maps.Copy(p.FileVersions, pkg.TypesInfo.FileVersions)
	for _, syntax := range pkg.Syntax {
		positions := p.Fset.File(syntax.FileStart)
		file := &File{Path: positions.Name(), Text: texts[positions.Name()], Syntax: syntax, Package: pkg}
		p.Files, p.files[positions] = append(p.Files, file), file
		ast.PreorderStack(syntax, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				p.parents[n] = stack[len(stack)-1]
			}
			p.index(n)
			return true
		})
	}
}

func (p *Program) index(n ast.Node) {
	if e, ok := n.(ast.Expr); ok && p.isFunctionValue(e) {
		p.functionValues = append(p.functionValues, e)
	}
	switch n := n.(type) {
	case *ast.ArrayType:
		if n.Len != nil {
			p.arrays = append(p.arrays, n)
		}
	case *ast.Ident:
		if p.Defs[n] != nil {
			p.declaring[n.Pos()] = n
		}
		if v, ok := p.Defs[n].(*types.Var); ok && v.IsField() {
			p.fields[n.Name] = append(p.fields[n.Name], n)
		} else if Is[*types.Func](p.Defs[n]) && Is[*ast.Field](p.parents[n]) {
			p.abstract[n.Name] = true
		}
		if used := p.Uses[n]; used != nil && used.Pos().IsValid() {
			p.uses[used.Pos()] = append(p.uses[used.Pos()], n)
		}
	case *ast.FuncDecl:
		if n.Recv != nil {
			p.methods[n.Name.Name] = append(p.methods[n.Name.Name], n)
		}
	case *ast.CompositeLit:
		if len(n.Elts) > 0 && !Is[*ast.KeyValueExpr](n.Elts[0]) && Is[*types.Struct](Deref(p.TypeOf(n)).Underlying()) {
			p.structs = append(p.structs, n)
		}
	}
}

// Guard runs an analysis, and turns its panic into an error. Code that nobody
// foresaw should cost the user one piece of advice, and not the whole report.
func Guard(what string, analyse func()) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s failed on this source, which is a fault in hotpath: %v", what, failure)
		}
	}()
	analyse()
	return nil
}

// ForEveryBuild returns a view of the program that knows only what holds in every build. It
// does not look into a function that has another body elsewhere, or that has a BuildSpecific name.
func (p *Program) ForEveryBuild() *Program {
	if p.everyBuild == nil {
		view := *p
		view.effects, view.callers = map[*ast.FuncDecl]*Effects{}, map[ast.Node]callers{}
		view.isForAll = true
		view.everyBuild, p.everyBuild = &view, &view
	}
	return p.everyBuild
}
