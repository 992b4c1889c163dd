// Package proftest supports tests: it runs the real pprof as an oracle, makes
// random profiles, and finds real ones.
package proftest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"
)

// Pprof is the path of the binary behind "go tool pprof".
type Pprof string

// FindPprof returns the toolchain's pprof, which is compiled on first use.
func FindPprof(t testing.TB) Pprof {
	t.Helper()
	return Pprof(goOutput(t, "tool", "-n", "pprof"))
}

// Run runs pprof with that standard input, and returns its standard output and
// whether it succeeded.
func (p Pprof) Run(t testing.TB, stdin string, args ...string) (stdout string, ok bool) {
	t.Helper()
	cmd := exec.Command(string(p), args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Fatal(err)
	}
	return string(out), err == nil
}

// CompilerProfile returns the path of the CPU profile that Go ships for its compiler.
func CompilerProfile(t testing.TB) string {
	t.Helper()
	return filepath.Join(goOutput(t, "env", "GOROOT"), "src", "cmd", "compile", "default.pgo")
}

// Shared returns the public test files that match pattern. They are other
// projects' files, so they lie beside the checkout, and the test is skipped without them.
func Shared(t testing.TB, pattern string) []string {
	t.Helper()
	root := filepath.Dir(goOutput(t, "env", "GOMOD"))
	paths, err := filepath.Glob(filepath.Join(root, "..", "shared", "data", pattern))
	if err != nil || len(paths) == 0 {
		t.Skipf("no public test files match ../shared/data/%s beside the checkout", pattern)
	}
	return paths
}

// Encode returns p in the protobuf format, uncompressed, as pprof's own package writes it.
func Encode(t testing.TB, p *pprof.Profile) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := p.WriteUncompressed(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// Save writes p to a file that lasts as long as the test.
func Save(t testing.TB, p *pprof.Profile) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile.pb")
	if err := os.WriteFile(path, Encode(t, p), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func goOutput(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatalf("go %s: %v", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out))
}
