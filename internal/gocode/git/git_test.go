package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := git(t.Context(), dir, "", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func read(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// repository commits some files, out of reach of the user's configuration.
func repository(t *testing.T, files map[string]string) string {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	write(t, dir, files)
	run(t, dir, "init")
	run(t, dir, "add", ".")
	run(t, dir, "-c", "maintenance.auto=false", "commit", "-m", "first")
	return dir
}

func TestExportHasTheCommitAndWhatIsIgnored(t *testing.T) {
	want := map[string]string{"p/p.go": "old", "kept.txt": "x", ".gitattributes": "kept.txt export-ignore", ".gitignore": "*.gen\nvendor\n"}
	dir := repository(t, want)
	write(t, dir, map[string]string{"p/p.go": "staged", "untracked.go": "x", "p/table.gen": "made", "vendor/v.go": "x"})
	run(t, dir, "add", "p/p.go")
	before := read(t, dir)
	t.Setenv("GIT_DIR", filepath.Join(dir, "elsewhere")) // as in a hook

	tree, err := Export(t.Context(), filepath.Join(dir, "p"), "HEAD", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	want["p/table.gen"] = "made"
	if got := read(t, tree.Dir); !maps.Equal(got, want) || tree.Commit != run(t, dir, "rev-parse", "HEAD") {
		t.Errorf("%s has %q, want %q", tree.Commit, got, want)
	}
	if !maps.Equal(read(t, dir), before) {
		t.Error("the checkout or its repository has changed")
	}
}

func TestExportNamesTheSubmodulesThatItLacks(t *testing.T) {
	dir := repository(t, map[string]string{"a": "a"})
	for _, name := range []string{"here", "gone"} {
		if err := os.Rename(repository(t, map[string]string{"s": name}), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		run(t, dir, "add", name)
	}
	run(t, dir, "commit", "-m", "second")
	if err := os.RemoveAll(filepath.Join(dir, "gone")); err != nil {
		t.Fatal(err)
	}
	tree, err := Export(t.Context(), dir, "HEAD", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if got := read(t, tree.Dir); !maps.Equal(got, map[string]string{"a": "a", "here/s": "here"}) || !slices.Equal(tree.Lacking, []string{"gone"}) {
		t.Errorf("it has %q, and lacks %q", got, tree.Lacking)
	}
}

func TestThreeDotsNameTheMergeBase(t *testing.T) {
	dir := repository(t, map[string]string{"a": "fork"})
	fork := run(t, dir, "rev-parse", "HEAD")
	for _, branch := range []string{"trunk", "topic"} {
		run(t, dir, "checkout", "-b", branch, fork)
		write(t, dir, map[string]string{"a": branch})
		run(t, dir, "commit", "-am", branch)
	}
	for revision, want := range map[string]string{
		"trunk": "trunk", "trunk...": "fork", "...trunk": "fork", "trunk...topic": "fork", "topic...": "topic",
	} {
		tree, err := Export(t.Context(), dir, revision, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if got := read(t, tree.Dir)["a"]; got != want {
			t.Errorf("%s has the file of %s, want that of %s", revision, got, want)
		}
	}
}

func TestExportSaysWhatIsWrong(t *testing.T) {
	dir, outside := repository(t, map[string]string{"a": "a"}), t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(outside))
	unrelated := run(t, dir, "commit-tree", "-m", "unrelated", "HEAD^{tree}")
	for _, test := range []struct{ dir, revision, want string }{
		{dir, unrelated + "...", "have no commit in common"},
		{dir, "nowhere...", `has no commit "nowhere"`},
		{dir, "nowhere", `has no commit "nowhere"`},
		{dir, "--all", `has no commit "--all"`},
		{dir, "HEAD:a", `has no commit "HEAD:a"`},
		{outside, "HEAD", "is not in a git checkout"},
	} {
		if _, err := Export(t.Context(), test.dir, test.revision, t.TempDir()); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s gives %v, want %q", test.revision, err, test.want)
		}
	}
}

// A link stands for another case of the name, which Linux does not have.
func TestACheckoutIsSpelledAsGoSpellsIt(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"src/p/p.go": ""})
	root, typed := filepath.Join(dir, "src"), filepath.Join(dir, "SRC")
	if err := os.Symlink(root, typed); err != nil && !os.IsExist(err) {
		t.Skip(err)
	}
	if got := spelledAs(root, filepath.Join(typed, "p")); got != typed {
		t.Errorf("got %s", got)
	}
	if got := spelledAs(root, t.TempDir()); got != root {
		t.Errorf("from elsewhere, got %s", got)
	}
}

func TestHeadInAHook(t *testing.T) {
	dir := repository(t, map[string]string{"p/p.go": "old"})
	want := run(t, dir, "rev-parse", "HEAD")
	t.Setenv("GIT_DIR", ".git")
	t.Setenv("GIT_INDEX_FILE", ".git/another")
	for _, text := range []string{"old", "new"} {
		write(t, dir, map[string]string{"p/p.go": text, "untracked.go": text})
		if commit, modified := Head(t.Context(), filepath.Join(dir, "p")); commit != want || modified != (text == "new") {
			t.Errorf("with the %s text, Head = %q, %t; the commit is %s", text, commit, modified, want)
		}
	}
}
