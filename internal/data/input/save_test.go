package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestSaveCopyNeverReplacesAFile(t *testing.T) {
	const copies = 8
	folder := t.TempDir()
	t.Setenv("PPROF_TMPDIR", folder)
	var group sync.WaitGroup
	for i := range copies {
		group.Go(func() {
			path := must(SaveCopy(smallProfile("/bin/app", i)))
			if got, want := outcome(new(Opener).Open(t.Context(), path)), fmt.Sprint(7*i, " samples"); got != want {
				t.Errorf("%s: got %s, want %s", path, got, want)
			}
		})
	}
	group.Wait()
	entries := must(os.ReadDir(folder))
	if len(entries) != copies || entries[0].Name() != "pprof.app.samples.001.pb.gz" {
		t.Errorf("got %v", entries)
	}
}

func TestSaveCopyFallsBackOnHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("PPROF_TMPDIR", filepath.Join(writeFile(t, ""), "below a file"))
	p := smallProfile("", 1)
	p.SampleTypes[0].Name = "/../../\x1b" + strings.Repeat("é", 300)
	if path := must(SaveCopy(p)); filepath.Dir(path) != filepath.Join(home, "pprof") || strings.Contains(path, "\x1b") {
		t.Errorf("got %q", path)
	}
}
