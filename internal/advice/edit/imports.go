package edit

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/facts"
)

// A newImport is one that a file needs for its edits.
type newImport struct {
	file       *facts.File
	name, path string
}

// ImportName returns the name by which code at pos can refer to a package of the standard library.
func (d *Draft) ImportName(pos token.Pos, importPath string) string {
	file := d.fileAt(pos)
	d.Require(file.Package.PkgPath != importPath, "package %s cannot import itself", importPath)
	for _, spec := range file.Syntax.Imports {
		if name := file.Package.TypesInfo.PkgNameOf(spec); name != nil && name.Imported().Path() == importPath && d.LookUp(pos, name.Name()) == name {
			return name.Name()
		}
	}
	d.Require(dependsOn(file.Package, importPath) || !d.isOrderSeen(file.Package),
		"importing %s could move the package's initialisation past that of another", importPath)
	name := path.Base(importPath)
	if d.LookUp(pos, name) != nil || d.ExcludedDeclarations(file.Package, name) != nil {
		name = "std" + name
		d.Require(d.LookUp(pos, name) == nil, "the name %s means something else here", importPath)
	}
	if needed := (newImport{file, name, importPath}); !slices.Contains(d.imports, needed) {
		d.imports = append(d.imports, needed)
	}
	return name
}

// withImports returns the whole file formatted, with the imports that it now needs.
func (d *Draft) withImports(file *facts.File, text string) (string, error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, "", text, parser.ParseComments)
	if err != nil {
		return "", err
	}
	for _, needed := range d.imports {
		if needed.file == file && needed.name == path.Base(needed.path) {
			astutil.AddImport(positions, syntax, needed.path)
		} else if needed.file == file {
			astutil.AddNamedImport(positions, syntax, needed.name, needed.path)
		}
	}
	for _, spec := range file.Syntax.Imports {
		imported, alias := file.Package.TypesInfo.PkgNameOf(spec), ""
		if spec.Name != nil {
			alias = spec.Name.Name
		}
		if alias != "_" && alias != "." && !facts.Has(syntax, func(selector *ast.SelectorExpr) bool {
			name, ok := selector.X.(*ast.Ident)
			return ok && name.Name == imported.Name() && name.Obj == nil // and so is declared nowhere in the file
		}) {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			astutil.DeleteNamedImport(positions, syntax, alias, importPath)
			// A package outside the standard library may be imported for its initialisation too.
			if d.isOrderSeen(file.Package) || file.Package.Imports[importPath].Module != nil {
				astutil.AddNamedImport(positions, syntax, "_", importPath)
			}
		}
	}
	if len(file.Syntax.Imports) == 1 && len(syntax.Imports) == 1 && !file.Syntax.Decls[0].(*ast.GenDecl).Lparen.IsValid() {
		syntax.Decls[0].(*ast.GenDecl).Lparen = token.NoPos // one import has taken the place of another
	}
	var printed bytes.Buffer
	if err := format.Node(&printed, positions, syntax); err != nil {
		return "", err
	}
	formatted, err := format.Source(printed.Bytes())
	return string(formatted), err
}

// isOrderSeen reports whether a package's place in the order of initialisation may matter. Go takes
// the first package, by path, whose imports are ready. So one import more or less can move a
// package past another, which shows if both register something. Package main is always last.
func (d *Draft) isOrderSeen(pkg *packages.Package) bool {
	return pkg.Name != "main" && d.Registers(pkg)
}

// dependsOn reports whether a package imports another, itself or through others.
func dependsOn(root *packages.Package, path string) bool {
	for pkg := range packages.Postorder([]*packages.Package{root}) {
		if pkg.PkgPath == path {
			return true
		}
	}
	return false
}
