package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"example.com/hotpath/internal/profile"
)

// SaveCopy keeps a fetched profile where pprof does and under pprof's name: in
// the first of $PPROF_TMPDIR, $HOME/pprof and the temporary folder that takes
// it. The file appears whole, and never in place of another.
func SaveCopy(p *profile.Profile) (path string, err error) {
	for _, folder := range copyFolders() {
		if path, err = saveIn(folder, p); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot save a copy of the profile: %w; set PPROF_TMPDIR to a folder that can be written", err)
}

func copyFolders() (folders []string) {
	if folder := os.Getenv("PPROF_TMPDIR"); folder != "" {
		folders = append(folders, folder)
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, "pprof"))
	}
	return append(folders, os.TempDir())
}

func saveIn(folder string, p *profile.Profile) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, ".hotpath-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(p.Encode(draft), draft.Close()); err != nil {
		return "", err
	}
	stem := filepath.Join(folder, copyStem(p))
	for n := 1; ; n++ {
		path := fmt.Sprintf("%s.%03d.pb.gz", stem, n)
		if err := publish(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// publish gives a finished file its name, unless that name is taken.
func publish(draft, path string) error {
	err := os.Link(draft, path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// This file system has no hard links, so claim the name and then replace it.
	claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(claim.Close(), os.Rename(draft, path)); err != nil {
		os.Remove(path)
	}
	return err
}

// copyStem returns a name such as "pprof.server.samples.cpu". The server chose
// the words in it, so they are kept from leaving the folder.
func copyStem(p *profile.Profile) string {
	const maxLength = 200 // file systems allow 255 bytes

	words := []string{"pprof"}
	if len(p.Mappings) > 0 && p.Mappings[0].File != "" {
		words = append(words, filepath.Base(p.Mappings[0].File))
	}
	stem := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, strings.Join(append(words, p.TypeNames()...), "."))
	return strings.ToValidUTF8(stem[:min(len(stem), maxLength)], "")
}
