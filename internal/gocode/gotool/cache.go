package gotool

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// ErrNoBuildCache is the error for source that go cannot compile for lack of a cache.
var ErrNoBuildCache = errors.New("go cannot write to its build cache; set GOCACHE to a folder that can be written")

// LendBuildCache gives go a temporary build cache if its own is out of reach, as
// with a home folder that is missing or read-only. go builds nothing without one.
// It returns what removes the cache again, or nil if go needs none.
func LendBuildCache(ctx context.Context) (remove func()) {
	if os.Getenv("GOCACHE") != "" || !lacksBuildCache(ctx) {
		return nil
	}
	dir, err := proc.Scratch(ctx)
	if err != nil {
		return nil // go will say what it lacks
	}
	os.Setenv("GOCACHE", dir)
	return func() {
		os.Unsetenv("GOCACHE")
		os.RemoveAll(dir)
	}
}

func lacksBuildCache(ctx context.Context) bool {
	out, err := runGo(ctx, "", "", []string{"GOTOOLCHAIN=local"}, "env", "GOCACHE")
	return err == nil && !isWritable(strings.TrimSpace(string(out)))
}

// isWritable makes the folder if need be, as go would.
func isWritable(dir string) bool {
	if !filepath.IsAbs(dir) || os.MkdirAll(dir, 0o777) != nil { // go says "off" if it has no home
		return false
	}
	file, err := os.CreateTemp(dir, "hotpath-")
	if err != nil {
		return false
	}
	file.Close()
	os.Remove(file.Name())
	return true
}
