package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
)

// Version is the format that Save writes, and the newest that Open reads.
const Version = 1

const (
	manifestFile = "hotpath.json"
	benchFile    = "bench.txt"
	traceFile    = "trace.out"
	archiveFile  = "source.zip"
)

// A manifest is the content of hotpath.json.
type manifest struct {
	Version int `json:"version"`
	*Recording
	Files    []string `json:"files"`              // all but the manifest itself
	Binaries []string `json:"binaries,omitempty"` // among Files
}

// Is reports whether path is a folder that claims to be a recording.
func Is(path string) bool {
	_, err := os.Lstat(filepath.Join(path, manifestFile))
	return err == nil
}

// Open reads the recording in dir. It trusts nothing in it: no name and no link
// makes it read a file outside the folder.
func Open(dir string) (*Recording, error) {
	r, err := open(dir, func(Type) bool { return true })
	if err != nil {
		return nil, err
	}
	if r.Archive, err = readArchive(dir); err != nil {
		r.Warn("source-damaged", "%s is left out, so the source is read from the disk: %v", filepath.Join(dir, archiveFile), err)
	}
	return r, nil
}

// OpenType is Open for one profile, which it returns too. With the type "", that
// is the first of Types that the recording has.
func OpenType(dir string, t Type) (*Recording, *profile.Profile, error) {
	var present []string
	r, err := open(dir, func(found Type) bool {
		present = append(present, string(found))
		if t == "" {
			t = found
		}
		return found == t
	})
	switch {
	case err != nil:
		return nil, nil, err
	case len(present) == 0:
		return nil, nil, fmt.Errorf("the recording %s has no profiles; record it again", dir)
	case r.Profiles[t] == nil:
		return nil, nil, fmt.Errorf("the recording %s has no %s profile; it has %s", dir, t, strings.Join(present, ", "))
	}
	return r, r.Profiles[t], nil
}

func open(dir string, wanted func(Type) bool) (*Recording, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	r := m.Recording
	r.Profiles = map[Type]*profile.Profile{}
	for _, t := range Types() {
		if !slices.Contains(m.Files, t.File()) || !wanted(t) {
			continue
		}
		if r.Profiles[t], err = readProfile(dir, t); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, t.File()), err)
		}
	}
	// The rest may have been removed to make the folder smaller.
	if path, err := member(dir, benchFile); err == nil {
		if r.BenchText, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	r.Trace, _ = member(dir, traceFile)
	for _, name := range m.Binaries {
		if path, err := member(dir, name); err == nil {
			r.Binaries = append(r.Binaries, path)
			for _, p := range r.Profiles {
				pointAt(p, path)
			}
		}
	}
	return r, nil
}

// pointAt gives the mappings of a binary, which have its base name, its path.
func pointAt(p *profile.Profile, binary string) {
	for i := range p.Mappings {
		if p.Mappings[i].File == filepath.Base(binary) {
			p.Mappings[i].File = binary
		}
	}
}

func readManifest(dir string) (*manifest, error) {
	if !Is(dir) {
		return nil, fmt.Errorf("%s is not a recording, as it has no %s; hotpath record makes one", dir, manifestFile)
	}
	damaged := func(err error) error {
		return fmt.Errorf("%s is damaged: %w; record or copy it again", filepath.Join(dir, manifestFile), err)
	}
	path, err := member(dir, manifestFile)
	if err != nil {
		return nil, damaged(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The version comes first, as a later format may give a field another type.
	var format struct{ Version int }
	switch err := json.Unmarshal(text, &format); {
	case err != nil:
		return nil, damaged(err)
	case format.Version > Version:
		return nil, fmt.Errorf("the recording %s has format version %d, and this hotpath reads up to %d; install a newer hotpath", dir, format.Version, Version)
	case format.Version < 1:
		return nil, damaged(errors.New("it has no format version"))
	}
	m := &manifest{Recording: new(Recording)}
	if err := json.Unmarshal(text, m); err != nil {
		return nil, damaged(err)
	}
	for _, name := range slices.Concat(m.Files, m.Binaries) {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
			return nil, damaged(fmt.Errorf("it names %q, which is not a file in the folder", name))
		}
	}
	return m, nil
}

// member returns the path of a plain file in dir. A link could lead anywhere,
// and reading a pipe might never end.
func member(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("it is missing; copy the whole recording")
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is a link or a special file, which a recording never holds")
	}
	return path, nil
}

func readProfile(dir string, t Type) (*profile.Profile, error) {
	path, err := member(dir, t.File())
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return profile.Decode(file)
}
