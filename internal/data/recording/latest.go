package recording

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// CacheVariable names the environment variable that moves the cache, or with
// the value "off" does without it.
const CacheVariable = "HOTPATH_CACHE"

// cacheLimit bounds the cache, in bytes.
const cacheLimit = 256 << 20

// CacheDir returns hotpath's folder in the user's cache.
func CacheDir() (string, error) {
	switch dir := os.Getenv(CacheVariable); dir {
	case "off":
		return "", errors.New(CacheVariable + " is off, so no recording is kept")
	case "":
		dir, err := os.UserCacheDir()
		return filepath.Join(dir, "hotpath"), err
	default:
		return dir, nil
	}
}

// Latest returns the folder in which KeepAsLatest keeps a recording.
func Latest() (string, error) {
	dir, err := CacheDir()
	return filepath.Join(dir, "latest"), err
}

// KeepAsLatest saves the recording in the user's cache, in place of the last.
// That is only a convenience, so a failure is no error.
func (r *Recording) KeepAsLatest() {
	if dir, err := Latest(); err == nil {
		r.keepIn(dir, cacheLimit)
	}
}

func (r *Recording) keepIn(dir string, limit int64) {
	if os.MkdirAll(filepath.Dir(dir), 0o700) != nil {
		return
	}
	removeAbandonedDrafts(filepath.Dir(dir))
	kept := *r
	if sizeOf(append([]string{r.Trace}, r.Binaries...)) > limit/2 {
		kept.Trace = ""
	}
	if sizeOf(r.Binaries) > limit/2 {
		kept.Binaries = nil
	}
	if _, err := readManifest(dir); err != nil && Is(dir) { // it would stand in the way for ever
		os.RemoveAll(dir)
	}
	if kept.Save(dir) != nil {
		return
	}
	var files []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		files = append(files, filepath.Join(dir, entry.Name()))
	}
	if sizeOf(files) > limit {
		os.RemoveAll(dir)
	}
}

func sizeOf(paths []string) (size int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// removeAbandonedDrafts cleans up after processes that were killed while saving.
func removeAbandonedDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), draftPrefix) && time.Since(info.ModTime()) > time.Hour {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
