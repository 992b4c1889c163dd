//go:build unix

package input

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestFileNamedLikeAServer(t *testing.T) {
	const name = "localhost:8080"
	t.Chdir(t.TempDir())
	if !IsURL(name) {
		t.Error("without the file, it should be a URL")
	}
	if err := os.WriteFile(name, []byte(protobuf(1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := outcome(new(Opener).Open(t.Context(), name)); got != "7 samples" || IsURL(name) {
		t.Errorf("got %q, and IsURL is %v", got, IsURL(name))
	}
}

func TestFIFO(t *testing.T) {
	for content, want := range map[string]string{gzipped(protobuf(3)): "21 samples", "a;b 2\n": "2 samples"} {
		path := filepath.Join(t.TempDir(), "fifo")
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			t.Fatal(err)
		}
		go os.WriteFile(path, []byte(content), 0) //nolint:errcheck // the reader would miss the data
		if got := outcome(new(Opener).Open(t.Context(), path)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// TestPerfData puts a script in the place of the converter, which few machines have.
func TestPerfData(t *testing.T) {
	data, converted, tools := writeFile(t, "PERFILE2\x68\x00\x00\x00"), writeFile(t, protobuf(2)), t.TempDir()
	t.Setenv("PATH", tools)
	t.Setenv("DATA", data)
	t.Setenv("CONVERTED", converted)
	for _, c := range []struct{ script, want string }{
		{"", "perf_to_profile is not on the PATH"},
		{`[ "$1 $2 $3 $5" = "-i $DATA -o -f" ] && /bin/cp "$CONVERTED" "$4"`, "14 samples"},
		{"echo starting; echo bad event >&2; exit 3", `failed (exit status 3) with "bad event"`},
	} {
		if c.script != "" {
			if err := os.WriteFile(filepath.Join(tools, "perf_to_profile"), []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if got := outcome(new(Opener).Open(t.Context(), data)); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
