package gotool

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestGonePackages(t *testing.T) {
	t.Parallel()
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	files := fstest.MapFS{"go.mod": file("module m\n"), "a/kept/p.go": file("package p")}
	write := func() string {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		} else if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	c := Copy{Original: write()}
	files["a/gone/p.go"], files["unmatched/p.go"] = file("package p"), file("package p")
	c.Dir = write()

	patterns := []string{filepath.Join(c.Original, "a", "...")}
	today, err := List(t.Context(), patterns)
	if err != nil {
		t.Fatal(err)
	}
	gone, err := c.Gone(t.Context(), patterns, today)
	if err != nil || len(gone) != 1 || gone[0].ImportPath != "m/a/gone" {
		t.Errorf("got %+v, %v", gone, err)
	}
}
