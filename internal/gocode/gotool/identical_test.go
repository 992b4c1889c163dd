package gotool

import (
	"os"
	"path/filepath"
	"testing"
)

func TestIdenticalSourcesFindTheSameData(t *testing.T) {
	t.Parallel()
	const test = `package p
import _ "m/unrelated"
var paths = []string{"../../fixtures/in.json", "samples", "../*.csv", "*"}`
	for changed, wanted := range map[string]bool{
		"README.md": true, "a/other/o.go": true, "unrelated/data": true, "a/p/sub/s.go": true, "a/p/go.sum": true,
		"fixtures/deep/in.json": false, "a/p/samples/1.go": false, "a/rows.csv": false, "a/p/go.json": false,
		"a/p/testdata/1": false, "linked/1": false,
	} {
		var sides [2]Sources
		var root string
		for i, content := range []string{"new", "old"} {
			root = t.TempDir()
			for name, text := range map[string]string{"a/p/p_test.go": test, "a/p/testdata/0": "", changed: content} {
				path := filepath.Join(root, name)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			dir := filepath.Join(root, "a", "p")
			for name, target := range map[string]string{"link": "../../../linked", "circle": "."} {
				if err := os.Symlink(filepath.FromSlash(target), filepath.Join(dir, "testdata", name)); err != nil {
					t.Skip(err)
				}
			}
			sides[i] = Sources{dir: dir, packages: []sourcePackage{{Dir: dir, GoFiles: []string{"p_test.go"}}}}
		}
		if got := sides[1].Identical(sides[0], root); got != wanted {
			t.Errorf("after a change of %s, Identical = %v", changed, got)
		}
	}
}

func TestSourcesThatRunProgramsAreNeverIdentical(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := Sources{
		dir: dir, packages: []sourcePackage{{Dir: dir, GoFiles: []string{"p_test.go"}}},
		edits: Edits{filepath.Join(dir, "p_test.go"): []byte(`package p; import "os/exec"`)},
	}
	if s.Identical(s, dir) {
		t.Error("it may build a program that has changed")
	}
}
