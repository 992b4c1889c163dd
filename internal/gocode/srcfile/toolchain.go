package srcfile

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	modpath "golang.org/x/mod/module"
)

// A toolchain is where Go keeps other people's code on this machine.
type toolchain struct {
	roots       []string // the GOROOT in use comes first
	moduleCache string
}

func findToolchain() *toolchain {
	setting := goSettings()
	home, _ := os.UserHomeDir()
	t := &toolchain{moduleCache: setting("GOMODCACHE")}
	if t.moduleCache == "" {
		gopath, _, _ := strings.Cut(setting("GOPATH"), string(filepath.ListSeparator))
		t.moduleCache = filepath.Join(cmp.Or(gopath, filepath.Join(home, "go")), "pkg", "mod")
	}
	for _, root := range slices.Concat(
		[]string{setting("GOROOT"), rootOnPath(), "/usr/local/go"},
		foldersIn(filepath.Join(t.moduleCache, "golang.org"), "toolchain@"),
		foldersIn(filepath.Join(home, "sdk"), "go"),
	) {
		if filepath.IsAbs(root) && !slices.Contains(t.roots, root) && exists(filepath.Join(root, "src", "runtime")) {
			t.roots = append(t.roots, root)
		}
	}
	return t
}

// goSettings returns a look-up in the environment and then the file of `go env -w`.
func goSettings() func(key string) string {
	file := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(dir, "go", "env")
	}
	var text string
	if file != "off" {
		text, _ = readRegular(file) // most people have none
	}
	return func(key string) string {
		if value := os.Getenv(key); value != "" {
			return value
		}
		for line := range strings.Lines(text) {
			if value, found := strings.CutPrefix(line, key+"="); found {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
}

func rootOnPath() string {
	command, err := exec.LookPath("go")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(command))
}

// foldersIn lists the entries of dir that start with prefix, the last in order first.
func foldersIn(dir, prefix string) []string {
	entries, _ := os.ReadDir(dir)
	var folders []string
	for _, entry := range slices.Backward(entries) {
		if strings.HasPrefix(entry.Name(), prefix) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

// standardPaths lists the copies of a file of the standard library, those of
// the release that its name mentions first.
func (t *toolchain) standardPaths(o provenance) []string {
	if o.standard == "" {
		return nil
	}
	var same, others []string
	for _, root := range t.roots {
		path := filepath.Join(root, "src", o.standard)
		if o.goVersion != "" && releaseOf(root) == o.goVersion {
			same = append(same, path)
		} else {
			others = append(others, path)
		}
	}
	return append(same, others...)
}

func releaseOf(root string) string {
	text, _ := readRegular(filepath.Join(root, "VERSION"))
	release, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(release)
}

// cachedPaths returns where the module cache has a file, if the names are valid.
func (t *toolchain) cachedPaths(module, version, inModule string) []string {
	module, err := modpath.EscapePath(module)
	if err != nil {
		return nil
	}
	if version, err = modpath.EscapeVersion(version); err != nil {
		return nil
	}
	return []string{filepath.Join(t.moduleCache, module+"@"+version, inModule)}
}
