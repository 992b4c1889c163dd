package git

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// spelled gives the names from dir, and "absent" for nil.
func spelled(files map[string][]byte, dir string) map[string]string {
	texts := map[string]string{}
	for path, text := range files {
		name := filepath.ToSlash(strings.TrimPrefix(path, dir)[1:])
		if texts[name] = string(text); text == nil {
			texts[name] = "absent"
		}
	}
	return texts
}

func TestChangesSince(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"edited": "old", "a b/gone": "was", "touched": "same", "unstaged": "same", "filled": "",
		".gitignore": "ignored",
	})
	do := func(args ...string) {
		args = append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)
		if _, err := git(t.Context(), dir, "", args...); err != nil {
			t.Fatal(err)
		}
	}
	do("init", "-q")
	do("add", ".")
	do("commit", "-qm", "base")
	writeFiles(t, dir, map[string]string{"edited": "x", "staged": "x", "untracked": "x", "ignored": "x", "filled": "x"})
	do("add", "staged")
	do("rm", "-q", "a b/gone")
	do("rm", "-q", "--cached", "unstaged")
	if err := os.Chtimes(filepath.Join(dir, "touched"), time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	index, _ := os.ReadFile(filepath.Join(dir, ".git", "index"))

	changes, err := ChangesSince(t.Context(), dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"edited": "old", "a b/gone": "was", "filled": "", "staged": "absent", "untracked": "absent",
	}
	if got := spelled(changes.Before, dir); !maps.Equal(got, want) || changes.Others != nil {
		t.Errorf("got %q and %q, want %q", got, changes.Others, want)
	}
	if after, _ := os.ReadFile(filepath.Join(dir, ".git", "index")); string(after) != string(index) {
		t.Error("the index was written")
	}
}

func TestApply(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"p/a.go": "one\ntwo\n", "p/b.go": "moved\n", "p/c.go": "gone\n"})
	const edit = "--- a/p/a.go\n+++ b/p/a.go\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, _ := encoder.String(strings.ReplaceAll(edit, "\n", "\r\n"))
	apply := func(patch string) (map[string]string, error) {
		files, err := Apply(t.Context(), []byte(patch), filepath.Join(root, "p"), root)
		return spelled(files, root), err
	}
	for form, patch := range map[string]string{
		"plain":                 edit,
		"from PowerShell":       utf16,
		"with no last newline":  strings.TrimSpace(edit),
		"among other text":      "Subject: faster\n\n" + edit + "\nThanks\n",
		"from the first folder": strings.ReplaceAll(edit, "/p/", "/"),
		"with no prefixes":      strings.NewReplacer(" a/", " ", " b/", " ").Replace(edit),
	} {
		if got, err := apply(patch); err != nil || !maps.Equal(got, map[string]string{"p/a.go": "one\nthree\n"}) {
			t.Errorf("%s: got %q, %v", form, got, err)
		}
	}
	got, err := apply("diff --git a/p/b.go b/p/d.go\nrename from p/b.go\nrename to p/d.go\n" +
		"diff --git a/p/c.go b/p/c.go\ndeleted file mode 100644\n--- a/p/c.go\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n")
	want := map[string]string{"p/b.go": "absent", "p/c.go": "absent", "p/d.go": "moved\n"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for patch, want := range map[string]string{
		strings.ReplaceAll(edit, "one", "uno"):                            "p/a.go",
		strings.NewReplacer("-two", "-2", "+three", "+two").Replace(edit): "applied already",
		strings.ReplaceAll(edit, "a.go", "z.go"):                          "not there",
		strings.ReplaceAll(edit, "p/a.go", "../a.go"):                     "../a.go",
		"words\n": "no unified diff",
	} {
		if got, err := apply(patch); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v for %q; want an error with %q", got, err, patch, want)
		}
	}
}
