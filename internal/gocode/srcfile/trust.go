package srcfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
)

// A Reach says which files a profile can make a Finder read. The text that a
// recording has kept is within any. What a recording claims of its folders widens none.
type Reach int

const (
	// Anywhere is any source file, as in pprof's -list.
	Anywhere Reach = iota
	// Nearby is for the user's own screen: the project, Go's installations and the module
	// cache. Where there is no project, it is also a Go file that has the function.
	Nearby
	// Project is for a file that is passed on: the project, the modules that it
	// requires, and Go's installations.
	Project
)

// ErrOutside is in the error for a file that is out of reach.
const ErrOutside refusal = "not read, as it is outside this project and the source path"

// reaches reports whether a path may be read. It goes by where links lead.
func (f *Finder) reaches(path string) bool {
	switch t := f.toolchain; {
	case f.options.Reach == Anywhere, f.InProject(path), isBelowAny(path, t().roots):
		return true
	case !isBelowAny(path, []string{t().moduleCache}):
		return false
	}
	target, _ := filepath.EvalSymlinks(path)
	return f.options.Reach == Nearby || f.checkout().uses(parseProvenance(target, Hint{}).module)
}

// hasNoProject reports whether there is no project to keep to.
func (f *Finder) hasNoProject() bool {
	return f.options.Reach == Nearby && len(f.checkout().roots) == 0
}

// matchesProfile is the last word on a file that was found for a function.
func (f *Finder) matchesProfile(file *File, hint Hint) bool {
	if !f.hasNoProject() || file.kept || f.reaches(file.Path) {
		return true
	}
	_, last := file.Extent(hint)
	return last > 0 || hint == Hint{} && file.isGo()
}

// InProject reports whether a path lies on the search path, in the working directory
// itself, or in a repository, workspace or module around those or named by their go.mod.
func (f *Finder) InProject(path string) bool {
	dirs := f.userDirs()
	// Not all below the working directory, which may be a home directory.
	return isBelowAny(path, slices.Concat(dirs[:len(dirs)-1], f.checkout().roots)) || isDirectlyIn(path, f.dir())
}

// findRoots lists the folders that hold nothing but the project. A home directory
// that is under version control holds much more.
func (p *project) findRoots() (roots []string) {
	for _, dir := range p.dirs {
		if exists(filepath.Join(dir, ".git")) || exists(filepath.Join(dir, "go.work")) {
			roots = append(roots, dir)
		}
	}
	for _, m := range p.localModules() {
		roots = append(roots, m.dir)
	}
	home, _ := os.UserHomeDir()
	return slices.DeleteFunc(roots, func(dir string) bool { return dir == home })
}

func (p *project) uses(module string) bool {
	return p.required[module] != "" || slices.ContainsFunc(p.replacements, func(r replacement) bool {
		return r.New.Path == module
	})
}

func isBelowAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return filepath.IsLocal(realRel(dir, path)) })
}

func isDirectlyIn(path, dir string) bool { return realRel(dir, path) == filepath.Base(path) }

// realRel is filepath.Rel of where links lead, or "" if either does not exist.
func realRel(dir, path string) string {
	dir, dirErr := filepath.EvalSymlinks(dir)
	path, err := filepath.EvalSymlinks(path)
	if dirErr != nil || err != nil {
		return ""
	}
	relative, _ := filepath.Rel(dir, path)
	return relative
}

// IsLibrary reports whether the names of a Go function and of its file in a
// profile show it to be from the standard library or from a dependency.
func IsLibrary(function, file string) bool {
	name := parseFunctionName(function)
	pkg := name.pkg
	switch from := parseProvenance(file, Hint{Function: function}); {
	case name.isNested() && !origin.InGoRoot(pkg) && parseProvenance(file, Hint{}).standard != "" &&
		!strings.Contains(file, "cmd/"):
		return true // a closure is named after the function that it was inlined into
	case pkg == "main", strings.HasPrefix(pkg, "cmd/") && !strings.HasPrefix(pkg, "cmd/vendor/"):
		return false
	case from.isLibrary(), strings.Contains("/"+from.name, "/vendor/"):
		return true
	}
	return !strings.Contains(slashed(file), "/") && origin.InGoRoot(pkg) // there is only the function's name to go by
}

// Extent returns the first and last line of a function, or zeros if they are not known.
func (f *File) Extent(hint Hint) (first, last int) {
	if at := f.place(hint); at.last > 0 {
		return at.first, at.last
	}
	return 0, 0
}
