package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReplaceAllOrNone(t *testing.T) {
	for name, c := range map[string]struct {
		spoil         func(path string) error
		failure, want string
	}{
		"all is well": {func(string) error { return nil }, "", "new"},
		"changed":     {func(path string) error { return os.WriteFile(path, []byte("edited"), 0o666) }, "changed meanwhile", "old"},
		"read-only":   {func(path string) error { return os.Chmod(path, 0o444) }, "read-only", "old"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			var files []Replacement
			for _, name := range []string{"a", "b"} {
				files = append(files, Replacement{filepath.Join(dir, name), []byte("old"), []byte("new")})
				if err := os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if err := c.spoil(files[1].Path); err != nil {
				t.Fatal(err)
			}
			if err := ReplaceAll(files); (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
				t.Errorf("got the error %v, want %q", err, c.failure)
			}
			first, _ := os.ReadFile(files[0].Path)
			if entries, _ := os.ReadDir(dir); string(first) != c.want || len(entries) != 2 {
				t.Errorf("the first file has %q, and the folder %v", first, entries)
			}
		})
	}
}
