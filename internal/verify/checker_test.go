package verify

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

func TestOnlyANewDiagnosticCounts(t *testing.T) {
	const before = "# p\na.go:3:2: unreachable code\nb.go:9:1: self-assignment of x\n"
	for now, want := range map[string]string{
		"a.go:7:2: unreachable code\n":                             "",
		"a.go:7:2: unreachable code\na.go:9:2: unreachable code\n": "unreachable code",
		"b.go:9:1: self-assignment of y\n":                         "self-assignment of y",
	} {
		if got := newDiagnostic(before, now); got != want {
			t.Errorf("got %q for %q, want %q", got, now, want)
		}
	}
}

// checker returns one for a package that vet already objects to, and the package's folder.
func checker(t *testing.T) (*Checker, string) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":    "module p\ngo 1.24\n",
		"old.go":    "package p\nfunc old(x int) { x = x }\n",
		"p.go":      "package p\nfunc Two() int { return 2 }\n",
		"p_test.go": "package p\nimport \"testing\"\nfunc TestTwo(t *testing.T) { if Two() != 2 { t.Fail() } }\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return NewChecker(packages, 0, notice.Quiet()), packages[0].Dir
}

func TestAFailureNamesItsCheck(t *testing.T) {
	c, dir := checker(t)
	path := filepath.Join(dir, "p.go")
	for body, want := range map[string]*Failure{
		"return 1 + 1":       nil,
		"return two":         {Check: Build, Output: "undefined: two"},
		"return 2; return 2": {Check: Vet, Output: "unreachable code"},
		"return 3":           {Check: Test, Output: "--- FAIL: TestTwo"},
	} {
		edits := gotool.Edits{path: []byte("package p\nfunc Two() int { " + body + " }\n")}
		got, err := c.Here(t.Context(), edits, []string{path}, false)
		if err != nil || (got == nil) != (want == nil) {
			t.Errorf("%s: got %+v, %v; want %+v", body, got, err, want)
		} else if got != nil && (got.Check != want.Check || !strings.Contains(got.Output, want.Output)) {
			t.Errorf("%s: got %+v, %v; want %+v", body, got, err, want)
		}
	}
}

func TestAddedFilesAreChecked(t *testing.T) {
	c, dir := checker(t)
	edits := gotool.Edits{
		filepath.Join(dir, "p.go"):    []byte("package p\nfunc Two() int { return two }\n"),
		filepath.Join(dir, "two.go"):  []byte("package p\nconst two = 2\n"),
		filepath.Join(dir, "fast.go"): []byte("//go:build fast\n\npackage p\nvar _ = three\n"),
	}
	changed := slices.Collect(maps.Keys(edits))
	if failures, err := c.Here(t.Context(), edits, changed, false); failures != nil || err != nil {
		t.Errorf("got %+v, %v", failures, err)
	}
	want := Failure{Check: Types, Target: gotool.Target{Tags: "fast"}, Output: "undefined: three"}
	if got, err := c.Elsewhere(t.Context(), edits, changed); got == nil || *got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestImportersAreTested(t *testing.T) {
	c, dir := checker(t)
	const test = "package user\nimport (\"p\"; \"testing\")\n" +
		"func TestUser(t *testing.T) { if p.Two() != 2 { t.Fail() } }\n"
	if err := os.CopyFS(dir, fstest.MapFS{"user/user_test.go": {Data: []byte(test)}}); err != nil {
		t.Fatal(err)
	}
	edits := gotool.Edits{filepath.Join(dir, "p.go"): []byte("package p\nfunc Two() int { return 3 }\n")}
	_, failure, err := c.Compare(t.Context(), nil, edits, time.Second)
	if err != nil || failure == nil || !strings.Contains(failure.Output, "TestUser") {
		t.Errorf("got %+v, %v", failure, err)
	}
}

func TestManyTestsThatAreSetAsideAreCounted(t *testing.T) {
	c, _ := checker(t)
	var tests Tests
	for i := range 800 {
		tests.SetAside = append(tests.SetAside, FailedTest{Package: "p", Name: fmt.Sprint("Test", i)})
	}
	c.failureOf(Test, tests)
	if got := c.Warnings; len(got) != 6 || !strings.HasPrefix(got[5].Message, "800 tests") {
		t.Errorf("got %v", got)
	}
}
