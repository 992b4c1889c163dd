package rules

import (
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/gotool"
)

var update = flag.Bool("update", false, "write the golden files and docs/rules.md") //nolint:gochecknoglobals // package flag must see it before the tests run

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// module makes a module in a folder without symbolic links, as go reports it.
func module(t *testing.T, goVersion string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "go.mod"), "module example.com/m\n\ngo "+goVersion+"\n")
	return dir
}

// functions returns the text of each function of a file, by its name.
func functions(t *testing.T, text string) map[string]string {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, "", text, 0)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, decl := range syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil {
			texts[f.Name.Name] = text[f.Pos()-1 : f.End()-1]
		}
	}
	return texts
}

// Each rewrite has a file of cases, named after its rule. Its golden file has the
// patch, and the reason for each refusal. No function named Miss may change.
// Then the old and the new code run on the same inputs.
func TestCases(t *testing.T) {
	goVersions := []string{"1.26", "1.21", "1.18"}
	if testing.Short() {
		goVersions = goVersions[:1]
	}
	for _, goVersion := range goVersions {
		t.Run(goVersion, func(t *testing.T) {
			t.Parallel()
			dir := module(t, goVersion)
			// Each file is a package, so that one round of force takes all the rules.
			var names []string
			for _, r := range All() {
				if r.Fix != rule.NoFix {
					names = append(names, r.Name)
					text := read(t, "testdata/cases/"+r.Name+".go")
					write(t, filepath.Join(dir, "old", r.Name, r.Name+".go"), text)
					write(t, filepath.Join(dir, "new", r.Name, r.Name+".go"), text)
				}
			}
			f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./new/..."}}, func(rule, file string) bool { return filepath.Base(file) == rule+".go" })
			var imports, pairs []string
			for path, text := range f.edits {
				if _, err := os.Stat(path); err != nil {
					write(t, path, string(text))
				}
			}
			for i, name := range names {
				path := filepath.Join(dir, "new", name, name+".go")
				before, after := read(t, path), string(f.edits[path])
				if after == "" && goVersion == "1.18" { // the rewrite takes a newer library
					after = before
				}
				if formatted, err := format.Source([]byte(after)); after == "" || err != nil || string(formatted) != after {
					t.Errorf("%s is not changed, or not formatted (%v)", name, err)
					continue
				}
				write(t, path, after)
				if !strings.Contains(before, "\npackage main\n") { // a program has a test of its own
					imports = append(imports, importBoth(i, name))
				}
				now := functions(t, after)
				for function, text := range functions(t, before) {
					if strings.HasPrefix(strings.ToLower(function), "miss") && now[function] != text {
						t.Errorf("a near miss has changed:\n%s", now[function])
					}
					if token.IsExported(function) {
						pairs = append(pairs, fmt.Sprintf("{%q, old%d.%[1]s, new%[2]d.%[1]s},\n", function, i))
					}
				}
				if goVersion == "1.26" {
					refusals := slices.Compact(f.refusals[path])
					compareGolden(t, "testdata/golden/"+name+".txt",
						strings.Join(append(refusals, string(diff.Diff("old", []byte(before), "new", []byte(after)))), "\n"))
				}
			}

			differ(t, dir, imports, pairs)
			if goVersion == "1.21" { // the oldest for which vet knows what the library had
				vet := exec.Command("go", "vet", "-stdversion", "./new/...")
				vet.Dir = dir
				if out, err := vet.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			}
		})
	}
}

func importBoth(i int, name string) string {
	return fmt.Sprintf("import old%d \"example.com/m/old/%s\"\nimport new%[1]d \"example.com/m/new/%[2]s\"\n", i, name)
}

// differ runs pairs of an old and a new function on the same inputs.
func differ(t *testing.T, dir string, imports, pairs []string) {
	write(t, filepath.Join(dir, "differ.go"), read(t, "testdata/differ.go"))
	write(t, filepath.Join(dir, "pairs.go"), "package main\n\n"+strings.Join(imports, "")+"\nvar pairs = []pair{\n"+strings.Join(pairs, "")+"}\n")
	run := exec.Command("go", "run", ".")
	run.Dir = dir
	if out, err := run.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), fmt.Sprintln(len(pairs), "agree")) {
		t.Errorf("%v\n%s", err, out)
	}
}

func compareGolden(t *testing.T, path, got string) {
	if *update {
		write(t, path, got)
	}
	if want := strings.ReplaceAll(read(t, path), "\r\n", "\n"); got != want {
		t.Errorf("run with -update if this is right:\n%s", diff.Diff(path, []byte(want), "now", []byte(got)))
	}
}

func TestTheFileKeepsItsWays(t *testing.T) {
	const (
		before = "package p\n\nimport \"fmt\"\n\nvar  untidy=1 // stays\n\nfunc F(n int) string {\n\treturn fmt.Sprintf(\"#%d\", n) // stays too\n}\n"
		after  = "package p\n\nimport \"strconv\"\n\nvar  untidy=1 // stays\n\nfunc F(n int) string {\n\treturn \"#\" + strconv.Itoa(n) // stays too\n}\n"
	)
	for name, vary := range map[string]func(string) string{
		"untidy":           func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"no last line end": strings.TrimSpace,
		"build constraint": func(s string) string { return "//go:build !plan9\n\n" + s },
		"imports in a list": func(s string) string {
			return regexp.MustCompile(`import (".*")`).ReplaceAllString(s, "import (\n\t_ \"embed\"\n\t$1\n)")
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := module(t, "1.26")
			path := filepath.Join(dir, "p.go")
			write(t, path, vary(before))
			f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, everywhere)
			if got := string(f.edits[path]); got != vary(after) {
				t.Errorf("got %q\nwant %q", got, vary(after))
			}
		})
	}
}

func TestGeneratedFilesAreLeftAlone(t *testing.T) {
	dir := module(t, "1.26")
	path := filepath.Join(dir, "p.go")
	write(t, path, "// Code generated by hand. DO NOT EDIT.\n\npackage p\n\nimport \"fmt\"\n\nfunc F(n int) string { return fmt.Sprintf(\"#%d\", n) }\n")
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, everywhere)
	if len(f.edits) > 0 || !slices.Equal(f.refusals[path], []string{"F: the file is generated"}) {
		t.Errorf("got %q and the refusals %q", f.edits, f.refusals)
	}
}
