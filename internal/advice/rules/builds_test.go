package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/hotpath/internal/gocode/gotool"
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

// rewritten forces all rewrites on p.go, among other files, and returns it with the refusals.
func rewritten(t *testing.T, files map[string]string) (string, []string) {
	dir := module(t, "1.26")
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, everywhere)
	return string(f.edits[filepath.Join(dir, "p.go")]), f.refusals[filepath.Join(dir, "p.go")]
}

func TestANameOfAnExcludedTestIsNotUsed(t *testing.T) {
	got, refusals := rewritten(t, map[string]string{
		"p.go":      "package p\n\nfunc F(s string) int {\n\tbuf := make([]byte, len(s))\n\treturn copy(buf, s)\n}\n",
		"p_test.go": "//go:build integration\n\npackage p\n\nfunc clear() {}\n",
	})
	if got != "" || !slices.Equal(refusals, []string{"F: the name clear means something else here"}) {
		t.Errorf("got %q and the refusals %q", got, refusals)
	}
}

func TestAPackageThatRegistersKeepsItsPlaceInInitialisation(t *testing.T) {
	files := map[string]string{
		"registry/r.go": "package registry\n\nvar Names []string\n",
		"init.go":       "package p\n\nimport \"example.com/m/registry\"\n\nfunc init() { registry.Names = append(registry.Names, \"p\") }\n",
		"p.go":          "package p\n\nimport \"fmt\"\n\nfunc F(n int) string { return fmt.Sprintf(\"#%d\", n) }\n",
	}
	if got, _ := rewritten(t, files); !strings.Contains(got, `_ "fmt"`) || !strings.Contains(got, "strconv.Itoa") {
		t.Errorf("got\n%s", got)
	}
	files["p.go"] = "package p\n\nfunc F(all []string) (s string) {\n\tfor _, one := range all {\n\t\ts += one\n\t}\n\treturn s\n}\n"
	if got, refusals := rewritten(t, files); got != "" || len(refusals) != 1 || !strings.Contains(refusals[0], "importing strings") {
		t.Errorf("got %q and the refusals %q", got, refusals)
	}
}

func TestAnImportThatGaveOnlyAConstantIsStillInitialised(t *testing.T) {
	dir := module(t, "1.26")
	write(t, filepath.Join(dir, "columns/c.go"), "package columns\n\nconst Name = 0\n")
	path := filepath.Join(dir, "p.go")
	write(t, path, "package p\n\nimport (\n\t\"strings\"\n\n\t\"example.com/m/columns\"\n)\n\n"+
		"func F(line string) string {\n\tparts := strings.Split(line, \",\")\n\treturn parts[columns.Name]\n}\n")
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./..."}}, everywhere)
	if got := string(f.edits[path]); !strings.Contains(got, `_ "example.com/m/columns"`) {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyAVariableThatMayRunCodeHoldsBackANewOne(t *testing.T) {
	const source = "package p\n\ntype si struct{}\n\nfunc (si) parse(s string) int {\n" +
		"\tunits := map[string]int{\"kB\": 1e3, \"MB\": 1e6, \"GB\": 1e9}\n\treturn units[s]\n}\n"
	for earlier, isRefused := range map[string]bool{
		"//go:build pro\n\npackage p\n\nvar size = si{}.parse(\"kB\")\n": true,
		"package p\n\nvar size = si{}.parse(\"kB\")\n":                   true,
		"package p\n\nvar parser, names = si{}, make([]string, 4)\n":     false,
	} {
		if got, refusals := rewritten(t, map[string]string{"a.go": earlier, "p.go": source}); (got == "") != isRefused {
			t.Errorf("after\n%s\ngot\n%s\nwith the refusals %q", earlier, got, refusals)
		}
	}
}

func TestAnExcludedVariableThatReadsAnotherHoldsBackANewOne(t *testing.T) {
	got, _ := rewritten(t, map[string]string{
		"a.go": "//go:build pro\n\npackage p\n\nvar defaults = []any{parse, level}\n",
		"p.go": "package p\n\nvar level int\n\nfunc parse(s string) int {\n" +
			"\tunits := map[string]int{\"kB\": 1e3, \"MB\": 1e6, \"GB\": 1e9}\n\treturn units[s]\n}\n",
	})
	if got != "" {
		t.Errorf("got\n%s", got)
	}
}
