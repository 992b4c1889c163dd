package change

import (
	"bytes"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
)

// sortFiles returns the import paths of the edited packages. Each changed
// file that no comparison of Go functions accounts for becomes a gap, or is named in a warning.
func (a *Analysis) sortFiles(c Change, before, after *side) (edited []string) {
	var named, leftOut []string
	for _, p := range c.Packages {
		named = append(named, p.ImportPath)
	}
	owners, built, embedders := map[string]string{}, map[string]int{}, map[string]string{}
	for _, s := range []*side{before, after} {
		for path, p := range s.packages {
			if c.IsWhole && !p.DepOnly {
				named = append(named, path) // the change may add or remove it
			}
		}
		for _, path := range closure(named, func(path string) []string { return s.packages[path].Imports }) {
			p := s.packages[path]
			owners[p.Dir] = path
			for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
				built[filepath.Join(p.Dir, name)]++
			}
			for _, name := range p.EmbedFiles {
				embedders[filepath.Join(p.Dir, name)] = path
			}
		}
	}
	for _, path := range a.Files {
		owner, name, reason := owners[filepath.Dir(path)], filepath.Base(path), ""
		isTestData := slices.Contains(strings.Split(filepath.ToSlash(strings.TrimPrefix(path, after.root())), "/"), "testdata")
		switch {
		case embedders[path] != "":
			edited, reason = append(edited, embedders[path]), "it is embedded, and only Go source is compared"
		case slices.Contains([]string{"go.sum", "go.work.sum"}, name):
		case isTestData && owner == "":
			if c.Old.Has(path) || c.New[path] != nil && filepath.Ext(path) != ".go" {
				reason = "the tests' data is changed, so they do not show that the results are as before"
			}
		case strings.HasSuffix(name, "_test.go"):
			edited = append(edited, owner)
		case name == "go.mod" || name == "go.work":
			if c.IsWhole || before.governs(path) || after.governs(path) {
				reason = c.unlessComments(path, "it can change the dependencies, and the meaning of the language")
			}
			if reason != "" {
				edited = append(edited, named...)
			}
		case built[path] > 0:
			edited, reason = append(edited, owner), c.beyondDeclarations(path, built[path] == 2)
		case isSource(name) && c.isIgnored(path), isSource(name) && owner == "" && !c.IsWhole:
			leftOut = append(leftOut, path)
		case strings.HasSuffix(name, ".go"):
			reason = c.unlessComments(path, "it is for another platform, build tag or module than the one at hand")
		case isSource(name):
			edited, reason = append(edited, owner), "it is not Go, and only Go source is compared"
		case after.mentions(named, path):
			reason = "the source names it, and may read it as it runs"
		default:
			leftOut = append(leftOut, path)
		}
		if reason != "" {
			a.Gaps = append(a.Gaps, Gap{File: path, Reason: reason})
		}
	}
	if len(leftOut) > 0 {
		a.Warnings.Add("not-built", "no package at hand is built from these changed files, so they were not compared: %s", someOf(leftOut))
	}
	slices.Sort(edited)
	return slices.DeleteFunc(slices.Compact(edited), func(path string) bool { return path == "" })
}

func someOf(paths []string) string {
	const most = 5
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, finding.DisplayPath(path))
	}
	if len(paths) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}

// isSource reports whether go compiles or links a file of that name.
func isSource(name string) bool {
	const extensions = ".go .s .S .sx .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .F .for .f90 .swig .swigcxx .syso"
	return slices.Contains(strings.Fields(extensions), filepath.Ext(name))
}

// root returns a folder above which the names of folders mean nothing to go.
func (s *side) root() string {
	dir, _ := filepath.Abs(s.module.WorkDir)
	return gotool.ModuleRoot(dir)
}

// governs reports whether a go.mod or go.work file can bear on the build.
func (s *side) governs(path string) bool {
	for _, p := range s.packages {
		if p.Module != nil && p.Module.Dir == filepath.Dir(path) {
			return true
		}
	}
	return filepath.Base(path) == "go.work"
}

// mentions reports whether a string in some packages ends in the name of a file, or begins with that of its folder.
func (s *side) mentions(importPaths []string, path string) bool {
	folder := `"` + filepath.Base(filepath.Dir(path))
	signs := []string{filepath.Base(path) + `"`, folder + `/*`}
	for _, importPath := range importPaths {
		p := s.packages[importPath]
		for _, name := range p.GoFiles {
			text, _ := p.ReadFile(name)
			if slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
				return true
			}
		}
	}
	return false
}

// texts returns a file on both sides. Where it is missing, it is empty.
func (c Change) texts(path string) (before, after []byte) {
	before, _ = c.Old.ReadFile(path)
	after, _ = c.New.ReadFile(path)
	return before, after
}

// isIgnored reports whether a file is in no build, as a generator is.
func (c Change) isIgnored(path string) bool {
	before, after := c.texts(path)
	return !slices.ContainsFunc([][]byte{before, after}, func(text []byte) bool {
		return len(text) > 0 && !slices.Contains(directives(text), "//go:build ignore")
	})
}

// unlessComments returns the reason, or "" if a file differs only in comments and layout.
func (c Change) unlessComments(path, reason string) string {
	before, after := c.texts(path)
	isSame := slices.EqualFunc(words(before), words(after), func(a, b word) bool { return a.text == b.text })
	if isSame && slices.Equal(directives(before), directives(after)) {
		return ""
	}
	return reason
}

// beyondDeclarations says what has changed in a Go file of the build that its declarations do not show, or returns "".
func (c Change) beyondDeclarations(path string, isBuiltOnBoth bool) string {
	before, after := c.texts(path)
	was, now := directives(before), directives(after)
	if len(before) == 0 || len(after) == 0 {
		isConstraint := func(directive string) bool { return strings.HasPrefix(directive, "//go:build") }
		was, now = slices.DeleteFunc(was, isConstraint), slices.DeleteFunc(now, isConstraint)
	} else if !isBuiltOnBoth {
		return "its build constraint is changed"
	}
	if !slices.Equal(was, now) {
		return "its build constraint, its C code or a directive to the compiler is changed"
	}
	return ""
}

// directives returns the comments of a file that can change what is built. With cgo, any may.
func directives(text []byte) (list []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	preambleEnd := token.NoPos
	for _, spec := range file.Imports {
		if spec.Path.Value == `"C"` {
			preambleEnd = spec.Pos()
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			name, _, _ := strings.Cut(comment.Text, " ")
			isPreamble := file.Package < comment.Pos() && comment.Pos() < preambleEnd
			if isPreamble || slices.Contains([]string{"//go:build", "//go:embed", "//go:linkname", "//go:debug"}, name) {
				list = append(list, comment.Text)
			}
		}
	}
	return list
}
