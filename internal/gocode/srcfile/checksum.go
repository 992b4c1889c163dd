package srcfile

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Checksum identifies the text of the file. Line ends do not count, as git may
// change them in a checkout.
func (f *File) Checksum() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(withUnixLineEnds(f.text))))
}

func withUnixLineEnds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Outdated reports whether the text is from an archive, and the file has changed or gone since.
func (f *File) Outdated() bool { return f.outdated }

// Kept reports whether the text is from an archive.
func (f *File) Kept() bool { return f.kept }

// Changed reports whether the file's checksum is not the one that was recorded.
func (f *File) Changed() bool { return f.changed }

// findChecked is find for a file whose checksum may be known. The checkout that
// the user is in then comes before the one that was built, if it has the same text.
func (f *Finder) findChecked(name string, hint Hint) (*File, error) {
	if path, isKept := f.restored().paths[name]; isKept {
		return f.read(path)
	}
	checksum, known := f.options.Checksums[name]
	if !known {
		return f.find(name, hint)
	}
	if origin := parseProvenance(name, hint); !origin.isLibrary() {
		matches := f.matchesIn(f.checkout().dirs, origin.name)
		for _, m := range matches {
			if m.length == matches[0].length && m.file.Checksum() == checksum {
				return m.file, nil
			}
		}
	}
	file, err := f.find(name, hint)
	if err != nil || file.Checksum() == checksum {
		return file, err
	}
	return f.changed.get(file, func() (*File, error) {
		changed := *file
		changed.changed = true
		return &changed, nil
	})
}
