package gotool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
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
	Module                          struct {
		Path, GoVersion string
		Main            bool
	}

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

// OwnSyntax returns the Go files of the package and of the main modules that mention a word.
func (s Sources) OwnSyntax(word string) (files []*ast.File) {
	seen := map[string]bool{} // go lists a package again with its tests
	for _, p := range s.packages {
		for _, name := range p.GoFiles {
			path := filepath.Join(p.Dir, name)
			if p.Module.Path != "" && !p.Module.Main && p.Dir != s.dir || filepath.IsAbs(name) || seen[path] {
				continue
			}
			seen[path] = true
			if text, _ := s.edits.ReadFile(path); bytes.Contains(text, []byte(word)) {
				// The compiler says what is wrong with a file.
				file, _ := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
				files = append(files, file)
			}
		}
	}
	return files
}
