package attribute

import (
	"go/ast"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
)

// Directives can scatter a function over several files, as goyacc does with its parser and the
// grammar's actions. Go's profiles have one file for each function, that of its first sample, and
// give it to all its lines. Only the generated source tells which file a line is in.

// A scattering lists, for the functions of a package that have directives, the files that have code on a line.
type scattering map[functionLine][]string

type functionLine struct {
	function string // without its package or receiver
	line     int
}

// FilesOf returns the files in which a node's function has code on its line, with the profile's
// first if that is among them. It returns nothing for code without directives.
func (a *Charger) FilesOf(n report.Node) (files []string) {
	if n.Line == 0 || !a.mayBeScattered(n.Symbol) {
		return nil
	}
	_, name := funcname.Split(funcname.Short(n.Name))
	for function := range strings.SplitSeq(strings.ReplaceAll(name, "[…]", ""), ".") { // a closure is in its declaration
		for _, file := range a.scatteringOf(origin.PackageOf(n.Name))[functionLine{function, int(n.Line)}] {
			if path.Base(file) == path.Base(n.File) {
				files = slices.Insert(files, 0, n.File)
			} else {
				files = append(files, file)
			}
		}
	}
	return slices.Compact(files)
}

func (a *Charger) mayBeScattered(s report.Symbol) bool {
	if origin.IsRenamed(s.File) {
		return true
	}
	if strings.HasPrefix(s.Name, "cmd/") { // reading all the toolchain's files would double the time
		return false
	}
	if _, known := a.hasDirectives[s.File]; !known {
		file, err := a.Finder.Open(s.File, srcfile.Hint{})
		a.hasDirectives[s.File] = err != nil || hasDirective(file)
	}
	return a.hasDirectives[s.File]
}

func hasDirective(file *srcfile.File) bool {
	return slices.ContainsFunc(file.Lines, func(line string) bool { return strings.HasPrefix(line, "//line ") })
}

func (a *Charger) scatteringOf(pkg string) scattering {
	if a.scatterings[pkg] != nil {
		return a.scatterings[pkg]
	}
	found := scattering{}
	a.scatterings[pkg] = found
	for _, name := range a.GoFilesOf(pkg) {
		if file, err := a.Finder.Open(name, srcfile.Hint{}); err == nil && hasDirective(file) {
			found.add(file)
		}
	}
	return found
}

func (s scattering) add(file *srcfile.File) {
	positions, syntax := file.Syntax()
	if syntax == nil {
		return
	}
	for _, decl := range syntax.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		for n := range ast.Preorder(function) {
			at := positions.Position(n.Pos())
			name := at.Filename
			// The parser puts the file's folder before a relative name, and the compiler does not.
			if relative, err := filepath.Rel(filepath.Dir(file.Path), name); err == nil && name != file.Path && filepath.IsLocal(relative) {
				name = relative
			}
			if key, name := (functionLine{function.Name.Name, at.Line}), filepath.ToSlash(name); !slices.Contains(s[key], name) {
				s[key] = append(s[key], name)
			}
		}
	}
}

// WhichFile states the doubt about a line that its function has in several files.
func (a *Charger) WhichFile(s *Site) string {
	files := a.FilesOf(s.Node)
	if len(files) < 2 {
		return ""
	}
	return "The profile has one file for each function, so this may also be the same line of " + path.Base(files[1]) + "."
}
