package recording

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/sys/atomicfile"
)

// Save writes the recording to dir, which appears whole or not at all. It
// replaces an earlier recording or an empty folder, and nothing else.
func (r *Recording) Save(dir string) error {
	draft, target, err := startDraft(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := r.write(draft); err != nil {
		return fmt.Errorf("cannot write the recording %s: %w", dir, err)
	}
	if err := checkReplaceable(dir); err != nil { // again, as writing takes time
		return err
	}
	earlier := draft + "-earlier"
	if err := os.Rename(target, earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot replace %s: %w; name a new folder inside it", dir, errors.Unwrap(err))
	}
	if err := os.Rename(draft, target); err != nil {
		if os.Rename(earlier, target) != nil && Is(target) { // another process has just saved there
			os.RemoveAll(earlier)
		}
		return fmt.Errorf("cannot write the recording %s: %w", dir, errors.Unwrap(err))
	}
	return os.RemoveAll(earlier)
}

// CheckDestination returns the error that Save would, as far as that can be
// told before the time to measure is spent.
func CheckDestination(dir string) error {
	// Try the first folder that Save would have to make, so as to leave none behind.
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Stat(parent); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	draft, _, err := startDraft(dir)
	if err != nil {
		return err
	}
	return os.Remove(draft)
}

// startDraft makes an empty folder beside the one that dir leads to.
func startDraft(dir string) (draft, target string, err error) {
	if err := checkReplaceable(dir); err != nil {
		return "", "", err
	}
	if target, err = filepath.EvalSymlinks(dir); err != nil {
		target = filepath.Clean(dir)
	}
	draft = filepath.Join(filepath.Dir(target), draftPrefix+rand.Text())
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return "", "", fmt.Errorf("cannot write the recording %s: %w; choose another folder", dir, errors.Unwrap(err))
	}
	if earlier, err := os.Stat(target); err == nil { // a private folder stays private
		_ = os.Chmod(draft, earlier.Mode().Perm()|0o700) // not every file system has modes
	}
	return draft, target, nil
}

const draftPrefix = ".hotpath-"

func checkReplaceable(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return nil // there is nothing to lose, and writing will name any other cause
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is a file, and a recording is a folder; choose another name", dir)
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return fmt.Errorf("%s is the working folder, which a recording would replace; name a new folder inside it", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	ours := []string{".DS_Store"}
	if Is(dir) {
		m, err := readManifest(dir)
		if err != nil {
			return fmt.Errorf("%s is left as it is: %w", dir, err)
		}
		ours = append(append(ours, manifestFile), m.Files...)
	}
	for _, entry := range entries {
		if entry.IsDir() || !slices.Contains(ours, entry.Name()) {
			return fmt.Errorf("%s holds %s, which is no part of a recording and would be lost; choose a new or empty folder", dir, entry.Name())
		}
	}
	return nil
}

// An entry is a file of a recording, other than the manifest.
type entry struct {
	name    string
	mode    fs.FileMode
	content func(io.Writer) error
}

func (r *Recording) entries() (entries []entry) {
	for _, t := range Types() {
		if p := r.Profiles[t]; p != nil {
			entries = append(entries, entry{t.File(), 0o666, p.Encode})
		}
	}
	if len(r.BenchText) > 0 {
		entries = append(entries, entry{benchFile, 0o666, atomicfile.Bytes(r.BenchText)})
	}
	if r.Archive != nil {
		entries = append(entries, entry{archiveFile, 0o666, r.writeArchive})
	}
	if r.Trace != "" {
		entries = append(entries, entry{traceFile, 0o666, copyOf(r.Trace)})
	}
	for _, path := range r.Binaries {
		entries = append(entries, entry{filepath.Base(path), 0o777, copyOf(path)})
	}
	return entries
}

// Files lists what Save writes beside the manifest.
func (r *Recording) Files() (names []string) {
	for _, e := range r.entries() {
		names = append(names, e.name)
	}
	return names
}

func (r *Recording) write(dir string) error {
	for _, e := range r.entries() {
		if err := create(filepath.Join(dir, e.name), e.mode, e.content); err != nil {
			return err
		}
	}
	m := manifest{Version: Version, Recording: r, Files: r.Files()}
	for _, path := range r.Binaries {
		m.Binaries = append(m.Binaries, filepath.Base(path))
	}
	return create(filepath.Join(dir, manifestFile), 0o666, m.encode)
}

func (m manifest) encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(m)
}

func create(path string, mode fs.FileMode, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}

func copyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}
