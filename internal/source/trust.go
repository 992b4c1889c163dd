package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// Vouches reports whether there is more reason to show a function's file than that
// a profile names it. Either it is Go in which the function has an Extent, which
// is then all to show, or it lies in the user's project or among Go's own files.
// A page that is passed on must not hold a stranger's pick of, say, a settings.py.
func (f *Finder) Vouches(file *File, hint Hint) bool {
	if _, last := file.Extent(hint); last > 0 || f.InProject(file.Path) {
		return true
	}
	return isBelowAny(file.Path, append(slices.Clip(f.toolchain().roots), f.toolchain().moduleCache))
}

// InProject reports whether a path lies on the search path, or in the repository,
// workspace or module around that or around the working directory.
func (f *Finder) InProject(path string) bool {
	dirs := f.userDirs()
	trusted := slices.Clip(dirs[:len(dirs)-1]) // the working directory may be a home directory
	for _, top := range findProject(dirs).tops {
		if slices.ContainsFunc([]string{"go.mod", "go.work", ".git"}, func(name string) bool { return exists(filepath.Join(top, name)) }) {
			trusted = append(trusted, top)
		}
	}
	return isBelowAny(path, trusted)
}

// isBelowAny goes by where links lead.
func isBelowAny(path string, dirs []string) bool {
	path, err := filepath.EvalSymlinks(path)
	return err == nil && slices.ContainsFunc(dirs, func(dir string) bool {
		dir, err := filepath.EvalSymlinks(dir)
		if err == nil {
			dir, err = filepath.Rel(dir, path)
		}
		return err == nil && filepath.IsLocal(dir)
	})
}

// IsLibrary reports whether the names of a Go function and of its file in a
// profile show it to be from the standard library or from a dependency.
func IsLibrary(function, file string) bool {
	name := parseFunctionName(function)
	pkg := name.pkg
	switch origin := parseOrigin(file, Hint{Function: function}); {
	case name.isNested() && !isStandardPath(pkg) && parseOrigin(file, Hint{}).standard != "" && !strings.Contains(file, "cmd/"):
		return true // a closure is named after the function that it was inlined into
	case pkg == "main", strings.HasPrefix(pkg, "cmd/") && !strings.HasPrefix(pkg, "cmd/vendor/"):
		return false
	case origin.isLibrary(), strings.Contains("/"+origin.name, "/vendor/"):
		return true
	}
	return !strings.Contains(slashed(file), "/") && isStandardPath(pkg) // there is only the function's name to go by
}

// Extent returns the first and last line of a function, or zeros if they are not known.
func (f *File) Extent(hint Hint) (first, last int) {
	if at := f.place(hint); at.last > 0 {
		return at.first, at.last
	}
	return 0, 0
}
