package facts

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"
)

// Files for other systems and tags are not type-checked, so all that this file knows of them is their spelling.

// A declaration is of a package-level name or a method.
type declaration struct {
	ast.Decl
	file *ast.File
	// typed are the parts that decide its type. Two declarations with one spelling have one type, if the names in them do.
	typed    []ast.Expr
	spelling string
}

// declarations are those of a package, by "name" or "Type.method".
type declarations struct {
	built, excluded map[string][]declaration
	excludedByOwner map[string][]ast.Decl // with the methods under their type's name
	excludedFiles   []*File
}

func (p *builds) declarationsOf(pkg *packages.Package) *declarations {
	if known := p.declared[pkg]; known != nil {
		return known
	}
	all := &declarations{
		built: map[string][]declaration{}, excluded: map[string][]declaration{}, excludedByOwner: map[string][]ast.Decl{},
	}
	p.declared[pkg] = all
	ofTests := map[string][]declaration{}
	for _, path := range slices.Concat(pkg.GoFiles, pkg.IgnoredFiles) {
		isBuilt, isTest := slices.Contains(pkg.GoFiles, path), strings.HasSuffix(path, "_test.go")
		if !strings.HasSuffix(path, ".go") || isTest && (isBuilt || pkg.Syntax == nil) {
			continue
		}
		syntax, _ := parser.ParseFile(p.Fset, path, nil, parser.SkipObjectResolution) // a newer Go's syntax leaves a gap
		if syntax == nil || syntax.Name.Name != pkg.Name {                            // such as a generator
			continue
		}
		if isBuilt {
			addDeclarations(all.built, syntax, pkg)
			continue
		}
		file := &File{Path: path, Syntax: syntax, Package: pkg, IsExcluded: true}
		p.files[p.Fset.File(syntax.FileStart)] = file
		if isTest { // it changes nothing in a program, but a new name must not clash with its own
			addDeclarations(ofTests, syntax, pkg)
		} else {
			addDeclarations(all.excluded, syntax, pkg)
			all.excludedFiles = append(all.excludedFiles, file)
		}
	}
	for _, byName := range []map[string][]declaration{all.excluded, ofTests} {
		for name, siblings := range byName {
			owner, _, _ := strings.Cut(name, ".")
			for _, sibling := range siblings {
				all.excludedByOwner[owner] = append(all.excludedByOwner[owner], sibling.Decl)
			}
		}
	}
	return all
}

func addDeclarations(byName map[string][]declaration, file *ast.File, pkg *packages.Package) {
	for _, decl := range file.Decls {
		add := func(name, kind string, typed ...ast.Expr) {
			words := []string{kind}
			for _, e := range typed {
				words = append(words, spell(e, kind == "const", file, pkg))
			}
			if name != "_" && name != "init" { // which nothing can refer to
				byName[name] = append(byName[name], declaration{decl, file, typed, strings.Join(words, " ")})
			}
		}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name := decl.Name.Name
			for _, receiver := range fieldTypes(decl.Recv) {
				owner, _, _ := strings.Cut(strings.Trim(types.ExprString(receiver), "(*)"), "[")
				name = owner + "." + name
			}
			inputs := fieldTypes(decl.Recv, decl.Type.TypeParams, decl.Type.Params)
			add(name, "func"+strings.Repeat(",", len(inputs)), append(inputs, fieldTypes(decl.Type.Results)...)...)
		case *ast.GenDecl:
			var typed []ast.Expr // a constant may repeat the one before it
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec.Name.Name, map[bool]string{true: "alias", false: "type"}[spec.Assign.IsValid()], spec.Type)
				case *ast.ValueSpec:
					if spec.Type != nil || spec.Values != nil {
						typed = typedParts(spec)
					}
					for _, name := range spec.Names {
						add(name.Name, decl.Tok.String(), typed...)
					}
				}
			}
		}
	}
}

// spell writes an expression with the paths of its packages, which two files may import under one
// name. For a constant, only the kind of a literal is written, as its value does not decide the type.
func spell(e ast.Expr, isConstant bool, file *ast.File, pkg *packages.Package) string {
	var words []string
	for n := range ast.Preorder(e) {
		word := fmt.Sprintf("%T", n)
		switch n := n.(type) {
		case *ast.Ident:
			word = cmp.Or(importPath(n, file, pkg), n.Name)
			if word == "true" {
				word = "false"
			}
		case *ast.BasicLit:
			word = n.Kind.String()
			if !isConstant {
				word += n.Value
			}
		case *ast.BinaryExpr:
			word = n.Op.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// fieldTypes has a type for each name, so that it does not matter how the names are grouped.
func fieldTypes(lists ...*ast.FieldList) (all []ast.Expr) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			all = append(all, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
		}
	}
	return all
}

// typedParts leaves out what has no bearing on the types of a specification, such as the value of a literal.
func typedParts(spec *ast.ValueSpec) (parts []ast.Expr) {
	if spec.Type != nil {
		return []ast.Expr{spec.Type}
	}
	for _, value := range spec.Values {
		switch e := value.(type) {
		case *ast.BasicLit:
			value = &ast.BasicLit{Kind: e.Kind}
		case *ast.CompositeLit:
			value = e.Type
		case *ast.FuncLit:
			value = e.Type
		}
		parts = append(parts, value)
	}
	return parts
}

// ExcludedFiles returns the Go files of a package that this build leaves out, but for tests.
func (p *builds) ExcludedFiles(pkg *packages.Package) []*File {
	return p.declarationsOf(pkg).excludedFiles
}

// ExcludedDeclarations returns what those files and the excluded tests declare under a name, with the methods of a type of that name.
func (p *builds) ExcludedDeclarations(pkg *packages.Package, name string) []ast.Decl {
	return p.declarationsOf(pkg).excludedByOwner[name]
}

// IsInUnreadFile reports whether a package's files for other builds, or its assembly, have a word.
func (p *builds) IsInUnreadFile(pkg *packages.Package, word string) bool {
	if p.unread[pkg] == nil {
		p.unread[pkg] = map[string]bool{}
		for _, path := range slices.Concat(pkg.IgnoredFiles, pkg.OtherFiles) {
			text, _ := os.ReadFile(path) // go has just read it
			for field := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				p.unread[pkg][field] = true
			}
		}
	}
	return p.unread[pkg][word]
}

// IsAlwaysBuilt reports whether a file has no build constraint, in its text or in its name.
func (f *File) IsAlwaysBuilt() bool {
	for _, group := range f.Syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.Syntax.Package && (constraint.IsGoBuild(comment.Text) || constraint.IsPlusBuild(comment.Text)) {
				return false
			}
		}
	}
	// No system's name matches that of an empty context.
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", filepath.Base(f.Path))
	return matches && slices.Contains(f.Package.GoFiles, f.Path) // else cgo wrote it
}
