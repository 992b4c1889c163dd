package edit

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// Above returns the place above the declaration that n is in, and above its comment.
func (d *Draft) Above(n ast.Node) token.Pos {
	switch decl := d.TopLevel(n).(type) {
	case *ast.FuncDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	case *ast.GenDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	}
	return d.TopLevel(n).Pos()
}

// FileScope returns a position in n's file at which only package-level names are known.
func (d *Draft) FileScope(n ast.Node) token.Pos { return d.File(n).Syntax.Name.End() }

// Declare adds package-level declarations that need no initialisation, for the code at n.
func (d *Draft) Declare(n ast.Node, text string) {
	comments := slices.DeleteFunc(d.Moving, func(comment string) bool { return strings.Contains(text, comment) })
	d.Shares, d.Moving = true, nil
	d.Splice(d.Above(n), d.Above(n), strings.Join(append(comments, text), "\n")+"\n\n")
}

// InsertBelow puts package-level declarations after the one that n is in.
func (d *Draft) InsertBelow(n ast.Node, text string) {
	below := d.pastComment(d.TopLevel(n).End())
	d.Splice(below, below, "\n\n"+text)
}

// AddFile adds a whole Go file of that name to the folder of the code at n.
func (d *Draft) AddFile(n ast.Node, name, text string) {
	d.requireEditable(n.Pos())
	path := filepath.Join(filepath.Dir(d.File(n).Path), name)
	_, err := os.Lstat(path)
	isLoaded := slices.ContainsFunc(d.Files, func(f *facts.File) bool {
		return f.Path == path
	}) // an earlier change may have added it
	d.Require(os.IsNotExist(err) && !isLoaded && d.added[path] == nil, "there is a file %s already", name)
	d.added[path], err = format.Source([]byte(text))
	d.Require(err == nil, "the new file does not parse, which is a fault in hotpath: %v", err)
}

// Initialise adds a package-level variable with a value, for the code at n.
//
// It must be ready before any variable whose own value may run n. Otherwise that one
// would wait for it and change the order of their effects; or, calling through an
// interface, would not wait and find it nil. So it goes before them all, and then
// must not itself wait for another variable.
func (d *Draft) Initialise(n ast.Node, text string) {
	target, needs := d.TopLevel(n), d.Reachable(d.namedIn(text, d.FileScope(n))...)
	d.Require(!slices.Contains(needs, target), "the new variable would depend on the code that uses it")
	first := n
	for _, file := range slices.Concat(d.Files, d.ExcludedFiles(d.File(n).Package)) {
		for _, decl := range file.Syntax.Decls {
			if !facts.IsVariables(decl) || file.Package != d.File(n).Package || !d.MustWaitFor(decl, target) {
				continue
			}
			isEarlier := file == d.File(n) && decl.Pos() < first.Pos() ||
				file != d.File(n) && !file.IsTest() && filepath.Base(file.Path) < filepath.Base(d.File(n).Path)
			if slices.ContainsFunc(needs, facts.IsVariables) || isEarlier && file != d.File(n) {
				d.RefuseAt(decl, "a new variable would upset the order of initialisation")
			} else if isEarlier {
				first = decl
			}
		}
	}
	d.Declare(first, text)
}

// RequireNoInitialiserWaits is for code that starts or stops naming a package-level variable. One whose
// value may run that code waits for what it names, and so could change places with another.
func (d *Draft) RequireNoInitialiserWaits(n ast.Node) {
	for _, file := range slices.Concat(d.Files, d.ExcludedFiles(d.File(n).Package)) {
		for _, decl := range file.Syntax.Decls {
			if facts.IsVariables(decl) && file.Package == d.File(n).Package && d.MustWaitFor(decl, d.TopLevel(n)) {
				d.RefuseAt(decl, "the order of initialisation could change")
			}
		}
	}
}

// namedIn returns the package-level declarations that some new code at pos refers to.
func (d *Draft) namedIn(text string, pos token.Pos) (decls []ast.Node) {
	for _, word := range freeNames(text) {
		if object := d.LookUp(pos, word); object != nil && d.Name(object) != nil {
			decls = append(decls, d.TopLevel(d.Name(object)))
		}
	}
	return decls
}

type helper struct {
	file    *facts.File
	purpose string
}

// Helper returns the name of a function for the code at n. It calls declare only once for each file and purpose.
func (d *Draft) Helper(n ast.Node, purpose string, declare func() (name string)) string {
	key := helper{d.File(n), purpose}
	if d.helpers[key] == "" {
		d.helpers[key] = declare()
	}
	return d.helpers[key]
}

// Function returns the name of a function for the code at n, and declares it below that code unless the
// package has it from an earlier change. The source is a format for Code, in which %[1]s is the name.
func (d *Draft) Function(n ast.Node, name, source string) string {
	file := d.File(n)
	isSame := func(decl *ast.FuncDecl) bool {
		written := d.Program.Text(facts.Stretch(d.Above(decl), decl.End()))
		return SameTokens(written, fmt.Sprintf(source, decl.Name.Name))
	}
	found := d.Helper(n, source, func() string {
		if object := file.Package.Types.Scope().Lookup(name); object != nil && d.Name(object) != nil {
			decl, ok := d.Parent(d.Name(object)).(*ast.FuncDecl)
			if ok && isSame(decl) && (d.File(decl) == file || d.File(decl).IsAlwaysBuilt() && !d.File(decl).IsTest()) {
				return name
			}
		}
		fresh := d.GlobalName(n, nil, name)
		d.InsertBelow(n, d.Code(d.FileScope(n), source, fresh))
		return fresh
	})
	// A rewrite may move the declaration of a variable up to n.
	isLocal := func(other *ast.Ident) bool { return other.Name == found && d.Local(other) != nil }
	isHidden := d.LookUp(n.Pos(), found) != d.LookUp(d.FileScope(n), found) || facts.Has(d.TopLevel(n), isLocal)
	d.Require(!isHidden, "the name %s means something else here", found)
	return found
}
