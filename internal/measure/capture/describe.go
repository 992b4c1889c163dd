package capture

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/git"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/proc"
)

// describe adds to a recording what it takes to find its source again.
func describe(ctx context.Context, r *recording.Recording, packages []gotool.Package) {
	for _, p := range packages {
		recorded := recording.Package{ImportPath: p.ImportPath, Dir: p.Dir}
		// A program's work is done in its module, also if that is someone else's.
		if m := p.Module; m != nil && (m.Main || r.Kind == recording.Program) {
			recorded.Module, recorded.ModuleDir = m.Path, m.Dir
		}
		r.Packages = append(r.Packages, recorded)
	}
	if modules := packages[0].MainModules(ctx); len(modules) > 1 {
		for _, m := range modules {
			r.Workspace = append(r.Workspace, recording.Package{ImportPath: m.Path, Dir: m.Dir, Module: m.Path, ModuleDir: m.Dir})
		}
	}
	if m := packages[0].Module; m == nil || m.Main {
		r.Commit, r.Modified = git.Head(ctx, packages[0].Dir)
	}

	r.Sources = map[string]string{}
	finder := srcfile.NewFinder(srcfile.Options{Dir: packages[0].Dir})
	for _, p := range r.Profiles {
		for _, f := range p.Functions {
			if r.Sources[f.File] != "" {
				continue
			}
			file, err := finder.Open(f.File, srcfile.Hint{Function: f.Name, StartLine: int(f.StartLine)})
			if err != nil {
				continue
			}
			r.Sources[f.File] = file.Checksum()
			if editedSince(file.Path, r.Time) {
				r.Sources[f.File] = "edited while recording" // what was built is not known, so nothing may match
			}
		}
	}
}

// editedSince leaves out read-only files: those are modules that the build has downloaded.
func editedSince(path string, start time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o200 != 0 && info.ModTime().After(start) && info.ModTime().Before(time.Now())
}

// binaryName names a package's binary as go does, but without a dot of its own,
// so that it is never named like another file of a recording.
func binaryName(p gotool.Package, suffix string) string {
	name := filepath.Base(p.Dir)
	name, _, _ = strings.Cut(name, "@")
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`./\:`, r) {
			return '_'
		}
		return r
	}, name) + suffix
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return name
}

// ofBinary returns p with the binary called by its base name, as in a recording.
func ofBinary(p *profile.Profile, binary string) *profile.Profile {
	renamed := *p
	renamed.Mappings = slices.Clone(p.Mappings)
	for i, m := range p.Mappings {
		if filepath.Base(m.File) == filepath.Base(binary) {
			renamed.Mappings[i].File = filepath.Base(binary)
		}
	}
	return &renamed
}

// scratchOf returns the recording's temporary folder, which goes even if hotpath is killed.
func scratchOf(ctx context.Context, r *recording.Recording) (string, error) {
	folder, err := r.Scratch()
	if err == nil {
		proc.RemoveAtEnd(ctx, folder)
	}
	return folder, err
}

func closeOnError(r *recording.Recording, err *error) {
	if *err != nil {
		r.Close()
	}
}
