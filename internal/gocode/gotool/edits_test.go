package gotool

import (
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestEditsAddAndHideFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module p\ngo 1.24\n", "a.go": "package p\nconst A = B\n", "b.go": "package p\nconst B = 1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	dir = packages[0].Dir
	edits := Edits{filepath.Join(dir, "b.go"): nil, filepath.Join(dir, "c.go"): []byte("package p\nconst B = 2\n")}
	p, err := packages[0].Relisted(t.Context(), edits)
	if err != nil || !slices.Equal(p.GoFiles, []string{"a.go", "c.go"}) {
		t.Fatal(p.GoFiles, err)
	}
	if _, err := p.ReadFile("b.go"); !os.IsNotExist(err) {
		t.Errorf("reading the hidden file: %v", err)
	}
	loaded, err := p.Selection().Load(t.Context(), false)
	if err != nil || loaded.Packages[0].IllTyped {
		t.Fatal(loaded.Packages[0].Errors, err)
	}
	if got := loaded.Packages[0].Types.Scope().Lookup("A").(*types.Const).Val().String(); got != "2" {
		t.Errorf("A is %s", got)
	}
}
