package origin

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
)

// IsWithin reports whether a path with slashes is tree or lies below it.
func IsWithin(path, tree string) bool {
	rest, ok := strings.CutPrefix(path, tree)
	return ok && (rest == "" || rest[0] == '/')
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
			return IsWithin(file, filepath.ToSlash(prefix))
		}
		return strings.Contains(folder, "/"+strings.ToLower(strings.Trim(prefix, "./"))+"/")
	})
}

// IsTestFile reports whether a file is compiled only into tests.
func IsTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// PackageOf counts a package's external tests as part of it.
func PackageOf(function string) string {
	pkg, _ := funcname.Split(function)
	return strings.TrimSuffix(pkg, "_test")
}

// isBorrowed reports whether a function with a name in pkg is a closure from the
// standard library, which got that name when it was inlined.
func isBorrowed(pkg, file, goroot string) bool {
	folder, inGoroot := strings.CutPrefix(path.Dir(file), goroot)
	return inGoroot && IsStandard(folder) && !IsStandard(pkg)
}

// isStandardCode also looks at the file, as a module may be called "index" or "image/tool".
func isStandardCode(pkg, file, goroot string) bool {
	return IsStandard(pkg) && (file == "" || strings.HasPrefix(file, goroot))
}

// IsStandard reports whether an import path is in the standard library.
func IsStandard(pkg string) bool {
	const roots = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors" +
		" expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect" +
		" regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique" +
		" unsafe uuid vendor weak "
	root, _, _ := strings.Cut(pkg, "/")
	return strings.Contains(roots, " "+root+" ")
}

// InGoRoot is IsStandard for a folder below GOROOT/src, where the toolchain's commands are too.
func InGoRoot(folder string) bool { return IsStandard(folder) || IsWithin(folder, "cmd") }

// IsBelow is IsWithin for paths on this machine. Nothing is below "".
func IsBelow(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return dir != "" && err == nil && filepath.IsLocal(relative)
}

// IsLibrary reports whether a function is the standard library's or a dependency's, by its own name and file alone.
func IsLibrary(function, file string) bool {
	pkg := PackageOf(function)
	return pkg != "main" && (IsStandard(pkg) || isDependency(file))
}
