package explain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/funcname"
)

// ownCode tells the user's code from everyone else's.
type ownCode struct {
	names    []string // what to call it
	contains func(function, file string) bool
	folder   func(pkg string) string // where it was built, or ""; may be nil
}

// ownPackages is the packages that were measured, and the user's modules. It goes
// by files: a library's closure that was inlined into the user's function has a
// name in the user's package. Where a //line directive may have named the file, the package counts too.
func ownPackages(r *recording.Recording) ownCode {
	var names, trees, folders []string
	for _, p := range slices.Concat(r.Packages, r.Workspace) {
		// A -trimpath build has import paths in place of folders.
		folders = append(folders, filepath.ToSlash(p.Dir), p.ImportPath)
		if p.Module != "" {
			names, trees = append(names, p.Module), append(trees, filepath.ToSlash(p.ModuleDir), p.Module)
		} else {
			names = append(names, p.ImportPath)
		}
	}
	return ownCode{distinct(names), func(function, file string) bool {
		folder := path.Dir(file)
		if mayBeRenamed(function, file) && folderOf(r, packageOf(function)) != "" {
			return true
		}
		return slices.Contains(folders, folder) || slices.Contains(folders, withoutVersion(folder)) ||
			slices.ContainsFunc(trees, func(tree string) bool {
				return isWithin(folder, tree) && !isDependency(file[len(tree):]) && !inNestedModule(folder, tree)
			})
	}, func(pkg string) string { return folderOf(r, pkg) }}
}

// folderOf returns the folder of one of the user's packages, or "" for any other.
func folderOf(r *recording.Recording, pkg string) string {
	for _, p := range slices.Concat(r.Packages, r.Workspace) {
		if pkg == p.ImportPath || pkg == "main" && r.Kind == recording.Program {
			return filepath.ToSlash(p.Dir)
		}
		if root := filepath.ToSlash(p.ModuleDir); p.Module != "" && isWithin(pkg, p.Module) {
			folder := root + pkg[len(p.Module):]
			// A module such as m/v2 has no folder here. On another machine, none has.
			if (exists(folder) || !exists(root)) && !inNestedModule(folder, root) {
				return folder
			}
		}
	}
	return ""
}

// inNestedModule reports whether a folder below a module's root has a module of its own.
func inNestedModule(folder, root string) bool {
	for ; len(folder) > len(root); folder = path.Dir(folder) {
		if exists(folder + "/go.mod") {
			return true
		}
	}
	return false
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// withoutVersion turns "example.com/m@v1.2.3/pkg" into "example.com/m/pkg".
func withoutVersion(folder string) string {
	module, rest := splitVersion(folder)
	_, below, _ := strings.Cut(rest, "/")
	return path.Join(module, below)
}

// splitVersion cuts a path in the module cache at the "@" before its version.
func splitVersion(name string) (module, rest string) {
	for i := range len(name) {
		if version, ok := strings.CutPrefix(name[i:], "@v"); ok {
			if minor := strings.TrimLeft(version, "0123456789"); minor != version && strings.HasPrefix(minor, ".") {
				return name[:i], name[i+1:]
			}
		}
	}
	return name, ""
}

// isDependency reports whether a file is in the module cache or a vendor folder.
func isDependency(file string) bool {
	_, version := splitVersion(file)
	return version != "" || strings.Contains(file, "/vendor/") || strings.HasPrefix(file, "vendor/")
}

// ownPrefixes is the packages at or below some import paths. A prefix may also
// reach into a function's name, or be an absolute folder.
func ownPrefixes(prefixes []string, goroot string) ownCode {
	// Inferred ones can be as many as the functions, but they have few lengths.
	isPrefix, lengths := map[string]bool{}, []int(nil)
	for _, prefix := range prefixes {
		prefix = strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(prefix), "..."), "/")
		if isPrefix[strings.Clone(prefix)] = true; !slices.Contains(lengths, len(prefix)) {
			lengths = append(lengths, len(prefix))
		}
	}
	goroot = strings.Clone(goroot) // like the prefixes, a piece of a profile, which a watch must not keep alive
	return ownCode{names: prefixes, contains: func(function, file string) bool {
		pkg := packageOf(function)
		if isBorrowed(pkg, file, goroot) {
			return false
		}
		isNamed := slices.ContainsFunc(lengths, func(n int) bool {
			begins := func(name string) bool { return n <= len(name) && isPrefix[name[:n]] }
			return begins(pkg) && isWithin(pkg, pkg[:n]) && !strings.Contains(pkg[n:], "/vendor/") || n > len(pkg) && begins(function) ||
				begins(file) && filepath.IsAbs(file[:n]) && isWithin(file, file[:n])
		})
		if isNamed && isClosure(function) && isDependency(file) {
			return isFetchedAs(file, append(slices.Clip(prefixes), pkg))
		}
		return isNamed
	}}
}

// isFetchedAs reports whether a dependency's file lies below one of some import paths or folders.
// If not, a closure in it has the name of the user's function only from being inlined.
func isFetchedAs(file string, prefixes []string) bool {
	folder := path.Dir(file)
	if i := strings.LastIndex(folder, "/vendor/"); i >= 0 {
		folder = folder[i+len("/vendor"):]
	}
	folder = "/" + strings.ToLower(strings.ReplaceAll(withoutVersion(folder), "!", "")) + "/"
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		if filepath.IsAbs(prefix) {
			return isWithin(file, filepath.ToSlash(prefix))
		}
		return strings.Contains(folder, "/"+strings.ToLower(strings.Trim(prefix, "./"))+"/")
	})
}

// packageOf counts a package's external tests as part of it.
func packageOf(function string) string {
	pkg, _ := funcname.Split(function)
	return strings.TrimSuffix(pkg, "_test")
}

// isBorrowed reports whether a function with a name in pkg is a closure from the
// standard library, which got that name when it was inlined.
func isBorrowed(pkg, file, goroot string) bool {
	folder, inGoroot := strings.CutPrefix(path.Dir(file), goroot)
	return inGoroot && isStandard(folder) && !isStandard(pkg)
}

// isStandardCode also looks at the file, as a module may be called "index" or "image/tool".
func isStandardCode(pkg, file, goroot string) bool {
	return isStandard(pkg) && (file == "" || strings.HasPrefix(file, goroot))
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// isStandard reports whether an import path is in the standard library.
func isStandard(pkg string) bool {
	const roots = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors" +
		" expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect" +
		" regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique" +
		" unsafe uuid vendor weak "
	root, _, _ := strings.Cut(pkg, "/")
	return strings.Contains(roots, " "+root+" ")
}
