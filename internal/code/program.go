// Package code answers questions about typed Go source: what a name means, where
// a value comes from and goes to, and what running a piece of code may change.
//
// Rules use the answers to give advice, and rewrites to prove that a change is
// safe. So each function says which way it errs when it cannot tell.
package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gotool"
)

// A Program is some packages that type-check. It is not safe for concurrent use.
type Program struct {
	Fset  *token.FileSet
	Files []*File
	*types.Info
	// Broken has the first error of each package that was left out.
	Broken []error

	sizes   types.Sizes
	files   map[*token.File]*File
	parents map[ast.Node]ast.Node
	// Objects go by where they are declared, as generic code and the test
	// variants of a package have several objects for one declaration.
	names   map[token.Pos]*ast.Ident
	uses    map[token.Pos][]*ast.Ident
	notes   map[fileLine][]gotool.Note
	writes  map[*types.Var][]Write
	effects map[*ast.FuncDecl]*Effects
	callers map[ast.Node]callers

	// What other builds have, as far as it has been asked for.
	packages   map[string]*packages.Package // by path, with the dependencies
	unread     map[*packages.Package]map[string]bool
	declared   map[*packages.Package]*declarations
	varies     map[qualifiedName]bool
	specific   map[ast.Node]ast.Expr
	everyBuild *Program

	structs  []*ast.CompositeLit     // those without field names
	fields   map[string][]*ast.Ident // their declarations, by name
	abstract map[string]bool         // the names of the methods of interfaces
}

// A File is a source file of a Program.
type File struct {
	Path    string
	Text    []byte
	Syntax  *ast.File
	Package *packages.Package
	// IsExcluded marks a file of another build. It has no Text and no types, and is not among the Files.
	IsExcluded bool
}

// IsTest reports whether only tests are built with the file.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Path, "_test.go") }

type fileLine struct {
	file string
	line int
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
	p := &Program{
		Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
		},
		files: map[*token.File]*File{}, parents: map[ast.Node]ast.Node{},
		names: map[token.Pos]*ast.Ident{}, uses: map[token.Pos][]*ast.Ident{}, notes: map[fileLine][]gotool.Note{},
		writes: map[*types.Var][]Write{}, effects: map[*ast.FuncDecl]*Effects{}, unread: map[*packages.Package]map[string]bool{},
		fields: map[string][]*ast.Ident{}, abstract: map[string]bool{}, callers: map[ast.Node]callers{},
		packages: map[string]*packages.Package{}, declared: map[*packages.Package]*declarations{},
		varies: map[qualifiedName]bool{}, specific: map[ast.Node]ast.Expr{},
	}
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
	switch n := n.(type) {
	case *ast.Ident:
		if p.Defs[n] != nil {
			p.names[n.Pos()] = n
		}
		if v, ok := p.Defs[n].(*types.Var); ok && v.IsField() {
			p.fields[n.Name] = append(p.fields[n.Name], n)
		} else if Is[*types.Func](p.Defs[n]) && Is[*ast.Field](p.parents[n]) {
			p.abstract[n.Name] = true
		}
		if used := p.Uses[n]; used != nil && used.Pos().IsValid() {
			p.uses[used.Pos()] = append(p.uses[used.Pos()], n)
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

// File returns the file that n is in.
func (p *Program) File(n ast.Node) *File { return p.files[p.Fset.File(n.Pos())] }

// Text returns n as it is written.
func (p *Program) Text(n ast.Node) string {
	positions := p.Fset.File(n.Pos())
	return string(p.files[positions].Text[positions.Offset(n.Pos()):positions.Offset(n.End())])
}

// Line returns the line of a position, as a profile would give it.
func (p *Program) Line(pos token.Pos) int { return p.Fset.Position(pos).Line }

// Allows reports whether the file of n may use what a Go version, such as "go1.21", brought.
func (p *Program) Allows(n ast.Node, goVersion string) bool {
	file := p.File(n)
	// The type checker raises a file with a go1.N build line to 1.21, so the module's line counts too.
	limits := []string{p.FileVersions[file.Syntax]}
	if module := file.Package.Module; module != nil {
		limits = append(limits, "go"+cmp.Or(module.GoVersion, "1.16")) // what go takes for a go.mod without the line
	}
	return !slices.ContainsFunc(limits, func(limit string) bool {
		return version.IsValid(limit) && version.Compare(version.Lang(limit), goVersion) < 0
	})
}

// Notes returns the compiler's notes on a line.
func (p *Program) Notes(file string, line int) []gotool.Note { return p.notes[fileLine{file, line}] }

// notesIn returns the compiler's notes on n and its parts.
func (p *Program) notesIn(n ast.Node) (notes []gotool.Note) {
	start, end := p.Fset.Position(n.Pos()), p.Fset.Position(n.End())
	for line := start.Line; line <= end.Line; line++ {
		for _, note := range p.Notes(start.Filename, line) {
			if (line > start.Line || note.Column >= start.Column) && (line < end.Line || note.Column < end.Column) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// OnHeap reports whether the compiler says that n, or a part of it, goes to the heap.
func (p *Program) OnHeap(n ast.Node) bool {
	return slices.ContainsFunc(p.notesIn(n), func(note gotool.Note) bool { return note.Kind == gotool.Escapes || note.Kind == gotool.Moved })
}
