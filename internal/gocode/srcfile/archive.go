package srcfile

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
)

// An Archive is the user's source as it was when it was profiled: the files that have
// samples, and what it takes to type-check their packages again.
type Archive struct {
	Texts map[string]string // by the path that each had, with slashes
	Paths map[string]string // of the files that the profiles name, by that name
}

// Keep reads the source of those functions that are in the project around some folders.
// It returns nil if there is none. Without checksums, it also does if the source does not
// fit: a service may run another version than the one that is checked out.
func Keep(functions []profile.Function, dirs []string, checksums map[string]string) *Archive {
	a := &Archive{Texts: map[string]string{}, Paths: map[string]string{}}
	foreign := map[string]bool{}
	for _, dir := range dirs {
		f := NewFinder(Options{Dir: dir, Checksums: checksums, Reach: Project})
		for _, function := range functions {
			if foreign[function.File] {
				continue
			}
			file, err := f.Open(function.File, Hint{function.Name, int(function.StartLine)})
			if err != nil || file.changed {
				continue
			}
			if foreign[function.File] = !f.isEditable(file.Path); foreign[function.File] {
				continue
			}
			if checksums == nil && file.Drift(function.Name, int(function.StartLine), nil) != "" {
				return nil
			}
			path := filepath.ToSlash(file.Path)
			a.Paths[function.File], a.Texts[path] = path, file.text
		}
	}
	if len(a.Paths) == 0 {
		return nil
	}
	keep := func(path string, read func(string) (string, error)) string {
		text, err := read(path)
		if _, known := a.Texts[filepath.ToSlash(path)]; err == nil && !known {
			a.Texts[filepath.ToSlash(path)] = text
		}
		return text
	}
	var sampled []string
	for _, path := range a.Paths {
		sampled = append(sampled, filepath.FromSlash(path))
	}
	walkImports(sampled, func(dir string, withTests bool) (texts []string) {
		if root := moduleRoot(dir); root != "" && a.Texts[filepath.ToSlash(filepath.Join(root, "go.mod"))] == "" {
			keep(filepath.Join(root, "go.mod"), readRegular)
			keep(filepath.Join(root, "go.sum"), readRegular)
		}
		for _, path := range goFilesIn(dir, withTests) {
			texts = append(texts, keep(path, readSource))
		}
		return texts
	})
	return a
}

// isEditable tells the user's files from other people's, which may lie in the project too.
func (f *Finder) isEditable(path string) bool {
	t := f.toolchain()
	return !isBelowAny(path, append(slices.Clip(t.roots), t.moduleCache)) &&
		!strings.Contains(filepath.ToSlash(path), "/vendor/")
}

// walkImports visits the folders of some files, and then those of the project's packages that
// they import. A visit returns the texts of a folder's Go files. Tests count only beside the
// given files, and only if one of those is a test.
func walkImports(files []string, visit func(dir string, withTests bool) []string) {
	var dirs []string
	for _, file := range files {
		dirs = append(dirs, filepath.Dir(file))
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	given, hasTests, modules := len(dirs), slices.ContainsFunc(files, origin.IsTestFile), findProject(dirs).localModules()
	seen := map[string]bool{}
	for i := 0; i < len(dirs); i++ {
		if seen[dirs[i]] {
			continue
		}
		seen[dirs[i]] = true
		for _, text := range visit(dirs[i], hasTests && i < given) {
			for _, path := range importsOf(text) {
				for _, m := range modules {
					if rest, found := strings.CutPrefix(path+"/", m.path+"/"); found && filepath.IsLocal("./"+rest) {
						dirs = append(dirs, filepath.Join(m.dir, rest))
					}
				}
			}
		}
	}
}

func importsOf(text string) (paths []string) {
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly|parser.SkipObjectResolution)
	for _, spec := range syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, path)
	}
	return paths
}

func goFilesIn(dir string, withTests bool) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && (withTests || !origin.IsTestFile(name)) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// moduleRoot returns the folder of the go.mod that is nearest above dir, or "".
func moduleRoot(dir string) string {
	for root := range upFrom(dir) {
		if exists(filepath.Join(root, "go.mod")) {
			return root
		}
	}
	return ""
}

// Files lists the paths of the archive's texts, in order.
func (a *Archive) Files() []string { return slices.Sorted(maps.Keys(a.Texts)) }
