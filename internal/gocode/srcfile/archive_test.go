package srcfile

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

const hotText = "package hot\n\nimport \"m/model\"\n\nfunc Work() { model.Use() }\n"

// shop writes a module in which only hot.go has samples, and keeps it.
func shop(t *testing.T, dir string) *Archive {
	for name, text := range map[string]string{
		"go.mod": "module m\n", "hot/hot.go": hotText, "hot/cold.go": "package hot\n", "hot/hot_test.go": "package hot\n",
		"model/model.go": "package model\n\nfunc Use() {}\n", "billing/keys.go": "package billing\n", "hot/.env": "KEY=1\n",
	} {
		write(t, filepath.Join(dir, name), text)
	}
	return Keep([]profile.Function{{Name: "m/hot.Work", File: "m/hot/hot.go", StartLine: 5}}, []string{dir}, nil)
}

func below(dir string, paths []string) string {
	return strings.ReplaceAll(filepath.ToSlash(strings.Join(slices.Sorted(slices.Values(paths)), " ")), filepath.ToSlash(dir)+"/", "")
}

func TestAnArchiveHasWhatTheSampledPackagesNeed(t *testing.T) {
	dir := t.TempDir()
	if got := below(dir, shop(t, dir).Files()); got != "go.mod hot/cold.go hot/hot.go model/model.go" {
		t.Errorf("it has %s", got)
	}
	outside := filepath.Join(t.TempDir(), "main.go")
	write(t, outside, goFile("main", "main()"))
	for why, f := range map[string]profile.Function{
		"is outside the project": {Name: "main.main", File: outside, StartLine: 3},
		"is of another version":  {Name: "m/hot.Work", File: "m/hot/hot.go", StartLine: 9},
	} {
		if a := Keep([]profile.Function{f}, []string{dir}, nil); a != nil {
			t.Errorf("a service's file %s, and is kept: %v", why, a.Files())
		}
	}
}

func TestAnArchiveUndoesEditsInAnyCheckout(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	archive := shop(t, first)
	shop(t, second)
	if edits := NewFinder(Options{Dir: second, Archive: archive}).Edits(); len(edits) > 0 {
		t.Errorf("nothing has changed, and there are edits: %q", edits)
	}
	if err := errors.Join(os.RemoveAll(first), os.Rename(filepath.Join(second, "hot/hot.go"), filepath.Join(second, "hot/fast.go"))); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(second, "model/model.go"), "package model\n")
	write(t, filepath.Join(second, "go.mod"), "module m\n\ngo 1.26\n")
	f := NewFinder(Options{Dir: second, Archive: archive, Reach: Project})
	file, err := f.Open("m/hot/hot.go", Hint{"m/hot.Work", 5})
	if err != nil || file.text != hotText || !file.Outdated() || file.Path != filepath.Join(second, "hot/hot.go") {
		t.Fatalf("got %+v, %v", file, err)
	}
	edits := f.Edits()
	if got := below(second, slices.Collect(maps.Keys(edits))); got != "go.mod hot/fast.go hot/hot.go model/model.go" ||
		!strings.Contains(string(edits[filepath.Join(second, "hot/fast.go")]), "go:build ignore") {
		t.Errorf("the edits are %q", edits)
	}
}

func TestAnArchiveShowsTheCompilerOnlyWhatItHolds(t *testing.T) {
	dir := t.TempDir()
	archive := shop(t, dir)
	root := filepath.ToSlash(dir)
	archive.Texts[root+"/hot/hot.go"] = "package hot\n\nimport \"m/billing\"\n\nvar _ int = billing.Key\n"
	archive.Texts[root+"/hot/cold.go"] = "package hot\n\n// #include \"/etc/passwd\"\nimport \"C\"\n"
	archive.Texts[root+"/go.mod"] = "module m\n\nreplace secret => /home/u/secret\n"
	write(t, filepath.Join(dir, "vault/keys.go"), "package vault\n")
	archive.Texts[root+"/vault/probe.go"] = "package vault\n\nvar _ int = key\n"
	edits := NewFinder(Options{Dir: t.TempDir(), Archive: archive}).Edits()
	for name, isHidden := range map[string]bool{"billing/keys.go": true, "vault/keys.go": true, "hot/cold.go": true, "hot/hot.go": false} {
		if text := string(edits[filepath.Join(dir, name)]); strings.Contains(text, "go:build ignore") != isHidden {
			t.Errorf("%s is %q", name, text)
		}
	}
	if text := edits[filepath.Join(dir, "go.mod")]; text != nil {
		t.Errorf("go.mod is %q", text)
	}
}
