// Package origin says whose code a function of a profile is: the user's, a dependency's or the
// standard library's. Names and paths are mostly all there is to go by, as the source may be elsewhere.
package origin

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Code tells the user's code from everyone else's.
type Code struct {
	Names    []string // what to call it
	Contains func(function, file string) bool
	Folder   func(pkg string) string // where it was built, or ""; may be nil
}

// A Package is one of the user's, and where it was built.
type Package struct {
	ImportPath, Dir   string
	Module, ModuleDir string // if all of the module is the user's
}

// OfPackages is some packages and their modules; isProgram says that the first is "main". It goes
// by files: a library's closure that was inlined into the user's function has a
// name in the user's package. Where a //line directive may have named the file, the package counts too.
func OfPackages(packages []Package, isProgram bool) Code {
	var names, trees, folders []string
	for _, p := range packages {
		// A -trimpath build has import paths in place of folders.
		folders = append(folders, filepath.ToSlash(p.Dir), p.ImportPath)
		if p.Module != "" {
			names, trees = append(names, p.Module), append(trees, filepath.ToSlash(p.ModuleDir), p.Module)
		} else {
			names = append(names, p.ImportPath)
		}
	}
	return Code{distinct(names), func(function, file string) bool {
		folder := path.Dir(file)
		if mayBeRenamed(function, file) && folderOf(packages, isProgram, PackageOf(function)) != "" {
			return true
		}
		return slices.Contains(folders, folder) || slices.Contains(folders, withoutVersion(folder)) ||
			slices.ContainsFunc(trees, func(tree string) bool {
				return IsWithin(folder, tree) && !isDependency(file[len(tree):]) && !inNestedModule(folder, tree)
			})
	}, func(pkg string) string { return folderOf(packages, isProgram, pkg) }}
}

// folderOf returns the folder of one of the user's packages, or "" for any other.
func folderOf(packages []Package, isProgram bool, pkg string) string {
	for _, p := range packages {
		if pkg == p.ImportPath || pkg == "main" && isProgram {
			return filepath.ToSlash(p.Dir)
		}
		if root := filepath.ToSlash(p.ModuleDir); p.Module != "" && IsWithin(pkg, p.Module) {
			folder := root + pkg[len(p.Module):]
			// A module such as m/v2 has no folder here. On another machine, none has.
			if (Exists(folder) || !Exists(root)) && !inNestedModule(folder, root) {
				return folder
			}
		}
	}
	return ""
}

// inNestedModule reports whether a folder below a module's root has a module of its own.
func inNestedModule(folder, root string) bool {
	for ; len(folder) > len(root); folder = path.Dir(folder) {
		if Exists(folder + "/go.mod") {
			return true
		}
	}
	return false
}

// Exists reports whether a file or a folder is on this machine.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// OfPrefixes is the packages at or below some import paths. A prefix may also
// reach into a function's name, or be an absolute folder.
func OfPrefixes(prefixes []string, goroot string) Code {
	// These may be pieces of a profile, which a watch must not keep alive.
	prefixes, goroot = slices.Clone(prefixes), strings.Clone(goroot)
	for i, prefix := range prefixes {
		prefixes[i] = strings.Clone(prefix)
	}
	// Inferred ones can be as many as the functions, but they have few lengths.
	isPrefix, lengths := map[string]bool{}, []int(nil)
	for _, prefix := range prefixes {
		prefix = strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(prefix), "..."), "/")
		isPrefix[prefix] = true
		if !slices.Contains(lengths, len(prefix)) {
			lengths = append(lengths, len(prefix))
		}
	}
	return Code{Names: prefixes, Contains: func(function, file string) bool {
		pkg := PackageOf(function)
		isNamed := slices.ContainsFunc(lengths, func(n int) bool {
			begins := func(name string) bool { return n <= len(name) && isPrefix[name[:n]] }
			byPackage := begins(pkg) && IsWithin(pkg, pkg[:n]) && !strings.Contains(pkg[n:], "/vendor/")
			byFunction := n > len(pkg) && begins(function)
			byFolder := begins(file) && filepath.IsAbs(file[:n]) && IsWithin(file, file[:n])
			return byPackage || byFunction || byFolder
		})
		if !isNamed || isBorrowed(pkg, file, goroot) {
			return false
		}
		return !IsClosure(function) || !isDependency(file) || isFetchedAs(file, append(slices.Clip(prefixes), pkg))
	}}
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
