package origin

import (
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/profile"
)

// Infer returns the code at or below some prefixes or, without any, what the functions show to be
// the program's own. In a program that is not Go, that is all of it.
func Infer(functions []profile.Function, prefixes []string) Code {
	switch {
	case len(prefixes) > 0:
	case IsGo(functions), !slices.ContainsFunc(functions, func(f profile.Function) bool { return f.Name != "" }):
		prefixes = Projects(functions)
	default:
		return Code{Contains: func(string, string) bool { return true }}
	}
	return OfPrefixes(prefixes, findGoroot(functions))
}

// findGoroot returns what comes before the import path in the names of the
// standard library's files. That is nothing after a -trimpath build.
func findGoroot(functions []profile.Function) string {
	for _, f := range functions {
		if pkg := PackageOf(f.Name); slices.Contains([]string{"runtime", "testing", "net/http", "sync", "fmt"}, pkg) {
			if goroot, ok := strings.CutSuffix(path.Dir(f.File), pkg); ok && strings.HasSuffix(goroot, "/src/") {
				return goroot
			}
		}
	}
	return ""
}

// IsGo reports whether the functions are those of a Go program.
func IsGo(functions []profile.Function) bool {
	return slices.ContainsFunc(functions, func(f profile.Function) bool {
		return strings.HasSuffix(f.File, ".go") || f.File == "" && funcname.HasPrefix(f.Name, "runtime.", "main.")
	})
}

// Projects works out which import paths are the program's own. It returns
// none if all the code belongs to the standard library and to dependencies.
func Projects(functions []profile.Function) []string {
	functions = oneOfEachKind(functions)
	goroot := findGoroot(functions)
	var local, tested, fetched, renamed []string
	var mainFile string
	// A file with its name from a //line directive does not show that it was fetched; its neighbours do.
	isFetched := map[string]bool{}
	for _, f := range functions {
		if pkg := PackageOf(f.Name); isDependency(f.File) && !IsClosure(f.Name) {
			isFetched[pkg] = true
		}
	}
	for _, f := range functions {
		pkg := PackageOf(f.Name)
		switch {
		case pkg == "", !strings.HasSuffix(f.File, ".go") && f.File != "" && !IsRenamed(f.File):
		case IsRenamed(f.File):
			if !IsStandard(pkg) && !isFetched[pkg] && !isForeign(f.File) {
				renamed = append(renamed, projectOf(pkg))
			}
		case IsTestFile(f.File) && (isStandardCode(pkg, f.File, goroot) || isDependency(f.File)):
			tested = append(tested, pkg)
		case isStandardCode(pkg, f.File, goroot) || isBorrowed(pkg, f.File, goroot) || path.Base(f.File) == "_testmain.go":
		case pkg == "main":
			if mainFile == "" || f.Name == "main.main" {
				mainFile = f.File
			}
			local = append(local, pkg)
		case isDependency(f.File), isFetched[pkg]:
			fetched = append(fetched, projectOf(pkg))
		default:
			local = append(local, projectOf(pkg))
		}
	}
	local = append(local, slices.DeleteFunc(renamed, func(project string) bool {
		return slices.Contains(fetched, project)
	})...)

	// With modules, whatever was not fetched is the user's. That says nothing in a
	// GOPATH or in Go's own tree, or of a program from "go install path@version".
	// There, the folder of package main shows which project is the program.
	if len(fetched) == 0 || isDependency(mainFile) {
		folder := "/" + strings.ToLower(strings.ReplaceAll(withoutVersion(path.Dir(mainFile)), "!", "")) + "/"
		for _, project := range distinct(slices.Concat(local, fetched)) {
			if strings.Contains(project, "/") && strings.Contains(folder, "/"+strings.ToLower(project)+"/") {
				return []string{project, "main"}
			}
		}
	}
	return distinct(append(local, tested...))
}

// oneOfEachKind drops the functions that tell no more of whose code this is than an earlier one.
func oneOfEachKind(functions []profile.Function) (kept []profile.Function) {
	type kind struct {
		pkg, file         string
		isClosure, isMain bool
	}
	seen := map[kind]bool{}
	for _, f := range functions {
		if k := (kind{PackageOf(f.Name), f.File, IsClosure(f.Name), f.Name == "main.main"}); !seen[k] {
			seen[k] = true
			kept = append(kept, f)
		}
	}
	return kept
}

// isForeign reports whether a file is of the C code in a Go program, whose names may have dots too.
func isForeign(file string) bool {
	return slices.Contains([]string{".c", ".h", ".cc", ".cpp", ".hpp", ".S", ".rs"}, path.Ext(file))
}

// projectOf cuts an import path to the part that names a repository.
func projectOf(pkg string) string {
	elements := strings.Split(pkg, "/")
	keep := 1
	switch host := elements[0]; {
	case slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}, host):
		keep = 3
	case strings.Contains(host, ".") || host == "cmd":
		keep = 2
	}
	return strings.Join(elements[:min(keep, len(elements))], "/")
}
