package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// A Replacement is a new text for a file, and the text that it must still have.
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
		if err != nil {
			return err
		} else if info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", f.Path)
		}
		if s.draft, err = prepare(s.path, info, writing(f.New)); err == nil {
			s.backup, err = prepare(s.path, info, writing(f.Old))
		}
		if stage = append(stage, s); err != nil {
			return err
		}
	}
	for _, f := range files {
		if now, err := os.ReadFile(f.Path); err != nil || !bytes.Equal(now, f.Old) {
			return fmt.Errorf("%s has changed meanwhile", f.Path)
		}
	}
	for i, s := range stage {
		if err := os.Rename(s.draft, s.path); err != nil {
			for _, done := range stage[:i] {
				err = errors.Join(err, os.Rename(done.backup, done.path))
			}
			return err
		}
	}
	return nil
}

func writing(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}
