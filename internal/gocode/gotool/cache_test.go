package gotool

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestLoadSaysThatTheBuildCacheIsMissing(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module m\n", "m.go": "package m\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(dir, "m.go")
	for _, cache := range []string{"off", filepath.Join(file, "below a file")} {
		t.Setenv("GOCACHE", cache)
		if _, err := SelectFiles([]string{file}).Load(t.Context(), false); !errors.Is(err, ErrNoBuildCache) {
			t.Errorf("GOCACHE=%s: got %v", cache, err)
		}
	}
}
