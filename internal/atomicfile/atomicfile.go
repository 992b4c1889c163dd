// Package atomicfile writes a file so that nobody ever sees half of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what write produces. If that fails, the
// file stays as it was. A link is followed, and a device or pipe is written to.
func Write(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}

	// Not os.CreateTemp, whose files only their owner can read whatever the umask.
	draft := filepath.Join(filepath.Dir(path), ".hotpath-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(draft)
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(err, write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
