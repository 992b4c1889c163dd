package srcfile

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A restoration is an Archive laid over the checkout on this machine.
type restoration struct {
	texts map[string]string // by path on this machine
	paths map[string]string // by name in the profiles
}

func (f *Finder) restore() restoration {
	r, a := restoration{map[string]string{}, map[string]string{}}, f.options.Archive
	if a == nil {
		return r
	}
	homes := map[string]string{} // of each module, by the folder that it had
	for name, text := range a.Texts {
		if path.Base(name) == "go.mod" {
			homes[path.Dir(name)] = f.homeOf(modfile.ModulePath([]byte(text)), path.Dir(name))
		}
	}
	local := func(name string) string {
		for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
			if home, isRoot := homes[dir]; isRoot {
				return filepath.Join(home, name[len(dir):])
			}
		}
		return filepath.FromSlash(name)
	}
	for name, text := range a.Texts {
		r.texts[local(name)] = text
	}
	for name, kept := range a.Paths {
		r.paths[name] = local(kept)
	}
	return r
}

// homeOf returns the checkout of a module that differs least from the archive. The one
// that the user is in comes first, and without any it is the folder that the module had.
func (f *Finder) homeOf(modulePath, oldDir string) string {
	home, most := filepath.FromSlash(oldDir), -1
	for _, m := range slices.Concat(f.project().localModules(), f.nestedModules(), []module{{modulePath, home}}) {
		if m.path != modulePath || isShare(m.dir) {
			continue
		}
		same := 0
		for _, name := range f.options.Archive.Paths {
			if rest, found := strings.CutPrefix(name, oldDir+"/"); found && isOnDisk(filepath.Join(m.dir, rest), f.options.Archive.Texts[name]) {
				same++
			}
		}
		if same > most {
			home, most = m.dir, same
		}
	}
	return home
}

func isOnDisk(path, text string) bool {
	now, err := readRegular(path)
	return err == nil && withUnixLineEnds(now) == withUnixLineEnds(text)
}

// Edits returns what go must see in place of the disk, by path, to build the packages as the
// archive has them. Go files that the archive lacks are hidden. That undoes additions, and
// keeps a stranger's archive from having the compiler speak of code that it does not hold.
func (f *Finder) Edits() map[string][]byte {
	const hidden = "//go:build ignore\n\npackage hidden\n"
	r, edits, textsIn := f.restored(), map[string][]byte{}, map[string][]string{}
	roots := slices.Collect(maps.Values(r.paths))
	for path, text := range r.texts {
		isGo := strings.HasSuffix(path, ".go")
		if isGo {
			textsIn[filepath.Dir(path)] = append(textsIn[filepath.Dir(path)], text)
			if !f.InProject(filepath.Dir(path)) {
				roots = append(roots, path) // a profile may name it, whatever the archive says
			}
		}
		switch {
		case isOnDisk(path, text):
		case isGo && slices.Contains(importsOf(text), "C"): // it could include any file
			edits[path] = []byte(hidden)
		case isGo, r.mayRestoreModule(path):
			edits[path] = []byte(text)
		}
	}
	walkImports(roots, func(dir string, withTests bool) []string {
		for _, path := range goFilesIn(dir, withTests) {
			if _, isKept := r.texts[path]; !isKept {
				edits[path] = []byte(hidden)
			}
		}
		return textsIn[dir]
	})
	return edits
}

// mayRestoreModule reports whether path is a go.mod or go.sum that can stand in for today's.
// A vendor folder fits only today's, and a replace line could lead to any folder.
func (r restoration) mayRestoreModule(path string) bool {
	dir, name := filepath.Split(path)
	if name != "go.mod" && name != "go.sum" || exists(filepath.Join(dir, "vendor")) {
		return false
	}
	now := findProject([]string{filepath.Clean(dir)}).replacements
	old, err := modfile.Parse("go.mod", []byte(r.texts[filepath.Join(dir, "go.mod")]), nil)
	return err == nil && !slices.ContainsFunc(old.Replace, func(line *modfile.Replace) bool {
		return line.New.Version == "" &&
			!slices.ContainsFunc(now, func(other replacement) bool { return other.Old == line.Old && other.New == line.New })
	})
}

// KeepsFolder reports whether the archive has the Go files of a folder on this machine.
func (f *Finder) KeepsFolder(dir string) bool {
	for path := range f.restored().texts {
		if filepath.Dir(path) == dir && strings.HasSuffix(path, ".go") {
			return true
		}
	}
	return false
}
