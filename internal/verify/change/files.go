package change

import (
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/unit"
)

// A scope is the packages that were named, with all that they import on either side.
type scope struct {
	named     []string          // import paths
	owners    map[string]string // the import path of each folder
	embedders map[string]string // likewise, of each embedded file
	built     map[string]int    // on how many sides each Go file is
}

func newScope(c Change, sides ...*side) scope {
	in := scope{owners: map[string]string{}, embedders: map[string]string{}, built: map[string]int{}}
	for _, p := range c.Packages {
		in.named = append(in.named, p.ImportPath)
	}
	for _, s := range sides {
		for path, p := range s.packages {
			if c.IsWhole && !p.DepOnly {
				in.named = append(in.named, path) // the change may add or remove it
			}
		}
		for _, path := range closure(in.named, func(path string) []string { return s.packages[path].Imports }) {
			p := s.packages[path]
			in.owners[p.Dir] = path
			for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
				in.built[filepath.Join(p.Dir, name)]++
			}
			for _, name := range p.EmbedFiles {
				in.embedders[filepath.Join(p.Dir, name)] = path
			}
		}
	}
	return in
}

// tester returns the package in whose testdata folder a file lies, and whether it lies in any.
func (in scope) tester(path string) (importPath string, isTestData bool) {
	for dir := filepath.Dir(path); in.owners[dir] == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "testdata" {
			return in.owners[filepath.Dir(dir)], true
		}
	}
	return "", false
}

// sortFiles returns the import paths of the edited packages. Each changed
// file that no comparison of Go functions accounts for becomes a gap, or is named in a warning.
func (a *Analysis) sortFiles(c Change, before, after *side) (edited []string) {
	var leftOut []string
	in := newScope(c, before, after)
	mentioned := sync.OnceValue(func() map[string]bool { return after.fileNames(in.named) })
	for _, path := range a.Files {
		dir, name, reason := filepath.Dir(path), filepath.Base(path), ""
		owner := in.owners[dir]
		switch tester, isTestData := in.tester(path); {
		case in.embedders[path] != "":
			edited, reason = append(edited, in.embedders[path]), "it is embedded, and only Go source is compared"
		case name == "go.sum", name == "go.work.sum", isTestData && !c.Old.Has(path):
		case isTestData && (tester != "" || c.IsWhole):
			edited = append(edited, tester)
			reason = "the tests' data is changed, so they do not show that the results are as before"
		case strings.HasSuffix(name, "_test.go"):
			edited = append(edited, owner)
		case name == "go.work", name == "go.mod" && after.hasModule(dir):
			reason = c.unlessComments(path, "it can change the dependencies, and the meaning of the language")
			if reason != "" {
				edited = append(edited, in.named...)
			}
		case in.built[path] > 0:
			edited, reason = append(edited, owner), c.beyondDeclarations(path, in.built[path] == 2)
		case owner == "" && !c.IsWhole && !mentioned()[name], isSource(name) && c.isIgnored(path):
			leftOut = append(leftOut, path)
		case strings.HasSuffix(name, ".go"), name == "go.mod":
			reason = c.unlessComments(path, "it is for another platform, build tag or module than the one at hand")
		case isSource(name):
			edited, reason = append(edited, owner), "it is not Go, and only Go source is compared"
		case mentioned()[name], mentioned()[filepath.Base(dir)+"/*"]:
			reason = "the source names it, and may read it as it runs"
		default:
			leftOut = append(leftOut, path)
		}
		if reason != "" {
			a.Gaps = append(a.Gaps, Gap{File: path, Reason: reason})
		}
	}
	if len(leftOut) > 0 {
		a.Warnings.Add("not-built", "these changed files are in none of the packages compared: %s", somePaths(leftOut))
	}
	slices.Sort(edited)
	return slices.DeleteFunc(slices.Compact(edited), func(path string) bool { return path == "" })
}

// warnOfOtherBuilds names the files with which the changed functions of a package may do something else.
func (a *Analysis) warnOfOtherBuilds(c Change, p gotool.Package) {
	var others []string
	for _, name := range p.IgnoredGoFiles {
		if path := filepath.Join(p.Dir, name); !strings.HasSuffix(name, "_test.go") && !c.isIgnored(path) {
			others = append(others, path)
		}
	}
	if len(others) > 0 {
		a.Warnings.Add("other-builds", "the verdicts are for this build, which leaves out %s", somePaths(others))
	}
}

// isSource reports whether go compiles or links a file of that name.
func isSource(name string) bool {
	const extensions = ".go .s .S .sx .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .F .for .f90 .swig .swigcxx .syso"
	return slices.Contains(strings.Fields(extensions), filepath.Ext(name))
}

func (s *side) hasModule(dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.packages)), func(p gotool.Package) bool {
		return p.Module != nil && p.Module.Dir == dir
	})
}

// fileNames returns what the strings of some packages may name: "a.txt" for a file, and "dir/*" for a pattern.
func (s *side) fileNames(importPaths []string) map[string]bool {
	names, pattern := map[string]bool{}, regexp.MustCompile(`["/]([\w-]+/\*|[\w-]*\.[\w.-]+")`)
	for _, importPath := range slices.Compact(slices.Sorted(slices.Values(importPaths))) {
		p := s.packages[importPath]
		for _, file := range p.GoFiles {
			text, _ := p.ReadFile(file)
			for _, match := range pattern.FindAllSubmatch(text, -1) {
				names[strings.TrimSuffix(string(match[1]), `"`)] = true
			}
		}
	}
	return names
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
			if isPreamble || slices.Contains(strings.Fields("//go:build //go:embed //go:linkname //go:debug"), name) {
				list = append(list, comment.Text)
			}
		}
	}
	return list
}

func somePaths(paths []string) string {
	var names []string
	for _, path := range paths {
		names = append(names, finding.DisplayPath(path))
	}
	return unit.Some(names)
}
