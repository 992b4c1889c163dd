package gotool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Sources are what goes into a binary besides the standard library.
type Sources struct {
	packages  []sourcePackage
	dir       string // of the package whose binary it is
	edits     Edits
	toolchain Toolchain
}

type sourcePackage struct {
	ImportPath, Dir, DefaultGODEBUG string
	Standard                        bool
	Module                          struct{ GoVersion string }

	GoFiles, CgoFiles, CFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
}

// TestSources lists the Sources of the package's test binary.
func (p *Package) TestSources(ctx context.Context, t Toolchain) (Sources, error) {
	const fields = "-json=ImportPath,Dir,DefaultGODEBUG,Standard,Module," +
		"GoFiles,CgoFiles,CFiles,HFiles,SFiles,SysoFiles,EmbedFiles"
	s := Sources{dir: p.Dir, edits: p.edits, toolchain: t}
	var out []byte
	err := p.edits.inScratch(ctx, func(overlay, env []string) (err error) {
		args := slices.Concat([]string{"list", "-e", "-deps", "-test", fields}, p.flags, overlay, p.args)
		out, err = runGo(ctx, "", p.workDir, env, args...)
		return err
	})
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var listed sourcePackage
		if err = decoder.Decode(&listed); !listed.Standard {
			s.packages = append(s.packages, listed)
		}
	}
	return s, err
}

// A Checksum stands for the contents of some files, wherever their tree lies.
type Checksum [sha256.Size]byte

// Checksum changes when one of the files does.
func (s Sources) Checksum() Checksum {
	sum := sha256.New()
	for _, p := range s.packages {
		fmt.Fprintln(sum, p.ImportPath, p.Module.GoVersion, p.DefaultGODEBUG)
		if s.toolchain.isCached(p.Dir) {
			fmt.Fprintln(sum, p.Dir) // it names a version, which never changes
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.HFiles, p.SFiles, p.SysoFiles, p.EmbedFiles) {
			if !filepath.IsAbs(name) { // go makes the others from these
				fmt.Fprintln(sum, name, s.checksumOf(filepath.Join(p.Dir, name)))
			}
		}
	}
	return Checksum(sum.Sum(nil))
}

// checksumOf takes a file that is gone for an empty one.
func (s Sources) checksumOf(path string) Checksum {
	text, _ := s.edits.ReadFile(path)
	return sha256.Sum256(text)
}

// Identical reports whether the two surely give one binary, but for the paths in it, and whether that
// finds the same files beside it and under testdata. C code may include anything, so it never is.
func (s Sources) Identical(other Sources) bool {
	hasC := slices.ContainsFunc(s.packages, func(p sourcePackage) bool { return len(p.CgoFiles) > 0 })
	return len(s.packages) > 0 && !hasC && s.toolchain.GOVERSION == other.toolchain.GOVERSION &&
		s.Checksum() == other.Checksum() && s.dataChecksum() == other.dataChecksum()
}

func (s Sources) dataChecksum() Checksum {
	var names []string
	add := func(path string) {
		name, _ := filepath.Rel(s.dir, path)
		// What go makes of its own files is in the Checksum. .git is a file in a worktree.
		isGos := strings.HasPrefix(name, "go.") || name == ".git" || filepath.Ext(name) == ".go"
		isBeside := name == filepath.Base(name) && !isGos
		if isBeside || strings.HasPrefix(filepath.ToSlash(name), "testdata/") {
			names = append(names, name)
		}
	}
	_ = fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // a benchmark could not read it either
		case !entry.IsDir():
			add(filepath.Join(s.dir, name))
		case name != "." && !strings.HasPrefix(name+"/", "testdata/"):
			return fs.SkipDir
		}
		return nil
	})
	for path := range s.edits {
		add(path)
	}
	slices.Sort(names)
	sum := sha256.New()
	for _, name := range slices.Compact(names) {
		fmt.Fprintln(sum, name, s.checksumOf(filepath.Join(s.dir, name)))
	}
	return Checksum(sum.Sum(nil))
}
