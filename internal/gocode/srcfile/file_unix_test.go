//go:build unix

package srcfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipesAndDevicesAreNotRead(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(
		syscall.Mkfifo(filepath.Join(dir, "pipe.go"), 0o600),
		syscall.Mkfifo(filepath.Join(dir, "go.mod"), 0o600),
		os.Symlink("pipe.go", filepath.Join(dir, "link.go")),
		os.Symlink(os.DevNull, filepath.Join(dir, "device.go")),
	); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"pipe.go", "link.go", "device.go"} {
		_, err := NewFinder(Options{Dir: dir}).Open(name, Hint{})
		if _, refused := errors.AsType[refusal](err); !refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
