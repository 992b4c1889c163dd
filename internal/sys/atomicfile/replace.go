package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// A Replacement is a new text for a file, and the text that it must still have.
// If Old is nil, the file is added, and must not exist.
type Replacement struct {
	Path     string
	Old, New []byte
}

// ReplaceAll replaces all the files or none. Everything that can fail for lack of
// room or rights is done first, and only renames are left for last.
func ReplaceAll(files []Replacement) error {
	type staged struct{ path, draft, backup string }
	var stage []staged
	defer func() {
		for _, s := range stage {
			os.Remove(s.draft)
			os.Remove(s.backup)
		}
	}()
	for _, f := range files {
		s := staged{path: target(f.Path)}
		info, err := os.Stat(s.path)
		if err != nil && f.Old != nil {
			return err
		} else if err == nil && info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", f.Path)
		}
		if s.draft, err = prepare(s.path, info, Bytes(f.New)); err == nil && f.Old != nil {
			s.backup, err = prepare(s.path, info, Bytes(f.Old))
		}
		stage = append(stage, s)
		if err != nil {
			return err
		}
	}
	for _, f := range files {
		if !f.isAsItWas() {
			return fmt.Errorf("%s has changed meanwhile", f.Path)
		}
	}
	for i, s := range stage {
		if err := os.Rename(s.draft, s.path); err != nil {
			for _, done := range stage[:i] {
				if done.backup == "" {
					err = errors.Join(err, os.Remove(done.path))
				} else {
					err = errors.Join(err, os.Rename(done.backup, done.path))
				}
			}
			return err
		}
	}
	return nil
}

func (f Replacement) isAsItWas() bool {
	if f.Old == nil {
		_, err := os.Lstat(f.Path)
		return os.IsNotExist(err)
	}
	now, err := os.ReadFile(f.Path)
	return err == nil && bytes.Equal(now, f.Old)
}

// Bytes returns the function for Write that produces text.
func Bytes(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}
