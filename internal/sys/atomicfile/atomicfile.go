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
	path = target(path)
	draft, err := prepare(path, old, write)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	return os.Rename(draft, path)
}

func target(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// prepare writes a file beside path, with the permissions of old if that is not nil.
func prepare(path string, old os.FileInfo, write func(io.Writer) error) (draft string, err error) {
	// Not os.CreateTemp, whose files only their owner can read whatever the umask.
	draft = filepath.Join(filepath.Dir(path), ".hotpath-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(err, write(file), file.Close()); err != nil {
		os.Remove(draft)
		return "", err
	}
	return draft, nil
}
