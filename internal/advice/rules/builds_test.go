package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/hotpath/internal/gotool"
)

// A function named Miss is safe to rewrite in this build, but not in another, and must be
// refused. The others stand beside them, and must still be rewritten.
func TestAFactHoldsInEveryBuild(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/builds.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := module(t, "1.26")
	for _, file := range archive.Files {
		write(t, filepath.Join(dir, file.Name), string(file.Data))
	}
	path := filepath.Join(dir, "p.go")
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, func(_, file string) bool { return file == path })
	now := functions(t, string(f.edits[path]))
	for name, text := range functions(t, read(t, path)) {
		isMiss := strings.HasPrefix(name, "Miss")
		isRefused := slices.ContainsFunc(f.refusals[path], func(refusal string) bool { return strings.HasPrefix(refusal, name+": ") })
		if isMiss && (now[name] != text || !isRefused) || !isMiss && now[name] == text {
			t.Errorf("got %s\nwith the refusals %q", now[name], f.refusals[path])
		}
	}
}

func TestABuildLineDoesNotRaiseTheModulesVersion(t *testing.T) {
	for _, line := range []string{"go1.18", "go1.21"} {
		dir := module(t, "1.18")
		path := filepath.Join(dir, "p.go")
		write(t, path, "//go:build "+line+"\n\npackage p\n\nimport \"os\"\n\nfunc F() string {\n\tname, _ := os.Hostname()\n\treturn name\n}\n")
		f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, everywhere)
		if got := string(f.edits[path]); !strings.Contains(got, "sync.Once\n") || strings.Contains(got, "OnceValue") {
			t.Errorf("with %s, got\n%s", line, got)
		}
	}
}
