package main

import (
	"bytes"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
)

const testVersion = "v0.1.0"

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// run returns the standard output of a command that must succeed.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	// In a git hook, git's variables would lead back to the real repository.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }), env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// copyOfSource copies the tree as it is, which may not be a git checkout, without what is built in it.
func copyOfSource(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || slices.Contains([]string{".git", "dist", "hotpath", "hotpath.exe"}, path):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			write(t, filepath.Join(dir, path), read(t, filepath.Join("..", path)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// installEnv has the flags of a release. The tests here run in turn, so that each finds
// in go's cache what the last one compiled.
func installEnv(bin string) []string {
	return []string{"GOBIN=" + bin, "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0", "GOWORK=off"}
}

func TestInstallFromGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	origin, clone, bin := copyOfSource(t), t.TempDir(), t.TempDir()
	git := func(args ...string) string {
		return run(t, origin, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "all")
	git("tag", testVersion)
	git("clone", fileURL(origin), clone)
	run(t, clone, installEnv(bin), "go", "install", ".")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}

	hotpath := filepath.Join(bin, "hotpath")
	if got, commit := run(t, bin, nil, hotpath, "version", "-json"), strings.TrimSpace(git("rev-parse", "HEAD")); !strings.Contains(got, `"commit": "`+commit) {
		t.Errorf("the commit %s is not in %s", commit, got)
	}
	useOnAnotherModule(t, hotpath)
}

func TestInstallFromModuleZip(t *testing.T) {
	source, proxy, bin := copyOfSource(t), t.TempDir(), t.TempDir()
	var zipped bytes.Buffer
	if err := modzip.CreateFromDir(&zipped, module.Version{Path: mainPackage, Version: testVersion}, source); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"list":                []byte(testVersion + "\n"),
		testVersion + ".info": []byte(`{"Version": "` + testVersion + `"}`),
		testVersion + ".mod":  read(t, filepath.Join(source, "go.mod")),
		testVersion + ".zip":  zipped.Bytes(),
	} {
		write(t, filepath.Join(proxy, mainPackage, "@v", name), data)
	}

	// The made-up version must stay out of the user's module cache, which serves the dependencies.
	settings := strings.Split(run(t, "", nil, "go", "env", "GOMODCACHE", "GOPROXY", "GOROOT"), "\n")
	proxies := []string{fileURL(proxy), fileURL(filepath.Join(settings[0], "cache", "download")), settings[1]}
	env := append(installEnv(bin), "GOMODCACHE="+t.TempDir(), "GOPROXY="+strings.Join(proxies, ","), "GONOPROXY=none", "GOSUMDB=off", "GOTOOLCHAIN=local")
	run(t, bin, env, filepath.Join(settings[2], "bin", "go"), "install", mainPackage+"@"+testVersion)
	useOnAnotherModule(t, filepath.Join(bin, "hotpath"))
}

// useOnAnotherModule needs what the binary embeds: the probe, the page and a shell's script.
func useOnAnotherModule(t *testing.T, hotpath string) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), []byte("module example.com/other\n\ngo 1.21\n"))
	write(t, filepath.Join(dir, "main.go"), []byte(`package main

import "os"

func main() {
	line := ""
	for i := 0; i < 20000; i++ {
		line += os.Args[1]
	}
	println(len(line))
}
`))
	env := []string{"HOTPATH_CACHE=" + t.TempDir()}
	for _, c := range []struct{ args, want string }{
		{"version", "hotpath " + testVersion + ", "},
		{"completion bash", "complete "},
		{"explain . -- ab", "string-concat-loop"},
		{"view -o report.html", ""},
	} {
		if got := run(t, dir, env, hotpath, strings.Fields(c.args)...); !strings.Contains(got, c.want) {
			t.Errorf("hotpath %s does not print %q:\n%s", c.args, c.want, got)
		}
	}
	if page := read(t, filepath.Join(dir, "report.html")); !bytes.Contains(page, read(t, "../internal/web/bundle/style.css")) {
		t.Error("the page lacks the workbench's style")
	}
}
