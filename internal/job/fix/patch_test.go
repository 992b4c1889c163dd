package fix

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/gotool"
)

func TestAPatchMayAddAFile(t *testing.T) {
	const before, after, added, theirs = "package p\n", "package p\n\nvar a = b\n", "package p\n\nvar b int\n", "package p // mine\n"
	for name, test := range map[string]struct {
		apply        func(r *Report, newPath string) error
		fails        bool
		wantA, wantB string
	}{
		"git apply": {func(r *Report, _ string) error {
			git := exec.Command("git", "apply")
			git.Dir, git.Stdin, git.Stderr = r.PatchDir, strings.NewReader(r.Patch), os.Stderr
			return git.Run()
		}, false, after, added},
		"-w": {func(r *Report, _ string) error { return r.Write() }, false, after, added},
		"-w, when the user has made it meanwhile": {func(r *Report, newPath string) error {
			_ = os.WriteFile(newPath, []byte(theirs), 0o666) // it is read back below
			return r.Write()
		}, true, before, theirs},
	} {
		dir := t.TempDir()
		a, b := filepath.Join(dir, "a.go"), filepath.Join(dir, "b.go")
		if err := os.WriteFile(a, []byte(before), 0o666); err != nil {
			t.Fatal(err)
		}
		r := &Report{originals: gotool.Edits{a: []byte(before)}, edits: gotool.Edits{a: []byte(after), b: []byte(added)}}
		r.Patch, r.PatchDir = patch(r.originals, r.edits, dir)
		if !strings.Contains(r.Patch, "--- /dev/null\n+++ b/b.go\n") {
			t.Fatalf("the patch is\n%s", r.Patch)
		}
		err := test.apply(r, b)
		gotA, _ := os.ReadFile(a)
		gotB, _ := os.ReadFile(b)
		entries, _ := os.ReadDir(dir)
		if (err != nil) != test.fails || string(gotA) != test.wantA || string(gotB) != test.wantB || len(entries) != 2 {
			t.Errorf("%s: %v leaves %q and %q in %v", name, err, gotA, gotB, entries)
		}
	}
}
