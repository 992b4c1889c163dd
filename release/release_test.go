package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestArchiveForThisMachine(t *testing.T) {
	host := runtime.GOOS + "/" + runtime.GOARCH
	if _, err := exec.LookPath("tar"); err != nil || !slices.Contains(allTargets(), host) {
		t.Skip("it needs tar, and a system that has a release")
	}
	folder := t.TempDir()
	var printed strings.Builder
	if err := release(folder, []string{host}, &printed); err != nil {
		t.Fatal(err)
	}
	path, _, _ := strings.Cut(printed.String(), "\n")
	if got, want := read(t, filepath.Join(folder, "SHA256SUMS")), fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, path)), filepath.Base(path)); string(got) != want {
		t.Errorf("SHA256SUMS has %q, want %q", got, want)
	}

	run(t, folder, nil, "tar", "-xf", filepath.Base(path))
	unpacked := strings.TrimSuffix(strings.TrimSuffix(path, ".tar.gz"), ".zip")
	binary, err := exec.LookPath(filepath.Join(unpacked, "hotpath"))
	if err != nil {
		t.Fatal(err)
	}
	if version := run(t, folder, nil, binary, "version"); !strings.HasSuffix(version, " for "+host+"\n") {
		t.Errorf("the version is %q", version)
	}

	// The linker's own list of modules is the judge of the notices.
	info, err := buildinfo.ReadFile(binary)
	if err != nil || len(info.Deps) == 0 || !strings.Contains(info.String(), "CGO_ENABLED=0") {
		t.Fatal(err, info)
	}
	notices := string(read(t, filepath.Join(unpacked, "THIRD_PARTY_NOTICES.txt")))
	linked := []string{"Go " + info.GoVersion}
	for _, module := range info.Deps {
		linked = append(linked, module.Path+" "+module.Version)
	}
	for _, name := range linked {
		if !strings.Contains(notices, "=\n"+name+": LICENSE") {
			t.Errorf("the licence of %s is missing", name)
		}
	}
	if strings.Contains(notices, "chromedp") {
		t.Error("the notices have a module that only the tests use")
	}
}

func TestZipUnpacks(t *testing.T) {
	var data bytes.Buffer
	a := archive{folder: "top", isZip: true, files: []file{{"a.exe", 0o755, []byte("first")}, {"b.txt", 0o644, []byte("second")}}}
	if err := a.write(&data); err != nil {
		t.Fatal(err)
	}
	unpacked, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range a.files {
		if got, err := fs.ReadFile(unpacked, "top/"+f.name); !bytes.Equal(got, f.data) {
			t.Errorf("%s has %q: %v", f.name, got, err)
		}
	}
}

func TestNoticesComeFromLinkedPackagesAndAbove(t *testing.T) {
	root := filepath.Join(t.TempDir(), "module")
	for _, name := range []string{"../LICENSE", "LICENSE", "NOTICE.md", "a/Copying", "a/b/license.go", "unused/LICENSE"} {
		write(t, filepath.Join(root, name), nil)
	}
	got := component{root: root, packages: []string{filepath.Join(root, "a", "b")}}.noticeFiles()
	if want := []string{"LICENSE", "NOTICE.md", filepath.Join("a", "Copying")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnknownTargetIsRefused(t *testing.T) {
	if err := release(t.TempDir(), []string{"linux"}, io.Discard); err == nil || !strings.Contains(err.Error(), "linux/amd64") {
		t.Errorf("got %v", err)
	}
}

// Checking types from source is far quicker than compiling. The tests are checked for macOS.
func TestEverySystemTypeChecks(t *testing.T) {
	for _, name := range []string{"darwin/arm64", "linux/arm64", "windows/amd64"} { // no file is for one of the others alone
		goos, goarch, _ := strings.Cut(name, "/")
		if goos == runtime.GOOS && goarch == runtime.GOARCH {
			continue
		}
		loaded, err := packages.Load(&packages.Config{
			Context: t.Context(), Dir: "..", Mode: packages.LoadAllSyntax, Tests: name == "darwin/arm64",
			Env: append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		}, "./...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Errorf("the %d packages for %s do not type-check: %v", len(loaded), name, err)
		}
	}
}
