//go:build unix

package symbol

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/hotpath/internal/profile"
)

func TestPipeIsNotOpened(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "app")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if IsBinary(pipe) {
		t.Error("a pipe is taken for a binary")
	}
	p := Locate(bare(profile.Mapping{File: pipe}, 1), Search{Path: filepath.Dir(pipe)}, nil)
	if _, warnings := symbolize(t, p, ""); len(warnings) != 1 || !strings.Contains(warnings[0], "not a regular file") {
		t.Errorf("got %q", warnings)
	}
}
