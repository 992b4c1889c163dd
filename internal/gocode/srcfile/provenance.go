package srcfile

import (
	"path"
	"strings"

	modpath "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"example.com/hotpath/internal/gocode/origin"
)

// A provenance is what a file's name in a profile says about where the file is from.
type provenance struct {
	name string // cleaned, with slashes

	// Of a file in a module that has a version:
	module, version, inModule string
	cached                    bool // the compiler read it from a module cache

	// Of a file in the standard library:
	standard  string // its path below GOROOT/src
	goVersion string // such as go1.26.8, if the name has it
}

func slashed(name string) string {
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

// isRooted reports whether a name with slashes is absolute on any system.
func isRooted(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}

func parseProvenance(name string, hint Hint) provenance {
	o := provenance{name: slashed(name)}
	before, after, _ := strings.Cut(o.name, "@v")
	version, inModule, _ := strings.Cut("v"+after, "/")
	if inModule != "" && semver.IsValid(version) {
		if strings.HasSuffix(before, "golang.org/toolchain") {
			// The version is like v0.0.1-go1.26.8.linux-amd64.
			_, release, _ := strings.Cut(version, "-")
			o.goVersion = strings.TrimSuffix(release, path.Ext(release))
			o.standard = strings.TrimPrefix(inModule, "src/")
			return o
		}
		o.module, o.version, o.inModule, o.cached = before, version, inModule, isRooted(before)
		if o.cached {
			o.module = cachedModule(before)
			if unescaped, err := modpath.UnescapeVersion(version); err == nil {
				o.version = unescaped
			}
		}
		if o.module != "" {
			return o
		}
	}
	if standard := belowGoRoot(o.name); standard != "" && mayBeStandard(o.name, standard, hint) {
		o.standard = standard
	}
	return o
}

// cachedModule returns the module path at the end of a path into a module cache.
func cachedModule(dir string) string {
	if _, after, found := strings.Cut(dir, "/pkg/mod/"); found {
		dir = after
	}
	for ; dir != ""; _, dir, _ = strings.Cut(dir, "/") {
		if module, err := modpath.UnescapePath(dir); err == nil {
			return module
		}
	}
	return ""
}

// isLibrary reports whether the file is known not to be the user's own.
func (o provenance) isLibrary() bool { return o.module != "" || o.standard != "" }

// isAt reports whether a path on this machine is that of the library file.
func (o provenance) isAt(local string) bool {
	local = slashed(local)
	if o.standard != "" {
		return strings.HasSuffix(local, "/src/"+o.standard)
	}
	return local == o.name || strings.HasSuffix(local, "@"+o.version+"/"+o.inModule)
}

// belowGoRoot returns the end of name that could be a path below GOROOT/src, or "".
func belowGoRoot(name string) string {
	if !isRooted(name) && origin.InGoRoot(name) && strings.Contains(name, "/") {
		return name
	}
	if i := strings.LastIndex(name, "/src/"); i >= 0 && origin.InGoRoot(name[i+len("/src/"):]) {
		return name[i+len("/src/"):]
	}
	return ""
}

// mayBeStandard tells the standard library from a project with a folder src/log.
func mayBeStandard(name, standard string, hint Hint) bool {
	if function := parseFunctionName(hint.Function); function.pkg != "" {
		return origin.InGoRoot(function.pkg)
	}
	root := strings.TrimSuffix(name, standard)
	if root == "" {
		return !strings.HasPrefix(name, "cmd/") && !strings.HasPrefix(name, "vendor/")
	}
	return strings.Contains(strings.ToLower(root), "go")
}
