package gotool

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A Selection is some packages that one go command can read together.
type Selection struct {
	WorkDir  string
	Patterns []string
	Flags    []string // for the build, each as -name=value
	Edits    Edits
}

// Selection returns the package alone.
func (p *Package) Selection() Selection {
	return Selection{WorkDir: p.workDir, Patterns: p.args, Flags: p.flags, Edits: p.edits}
}

// SelectFiles returns the packages that hold some files, given by absolute
// paths. The module of the first says which versions they import.
func SelectFiles(files []string) Selection {
	var s Selection
	for _, file := range files {
		if dir := filepath.Dir(file); !slices.Contains(s.Patterns, dir) {
			s.Patterns = append(s.Patterns, dir)
		}
	}
	switch root := moduleRoot(s.Patterns[0]); {
	case strings.Contains(s.Patterns[0], "@v"): // in the module cache, where only the user's module knows the versions
	case root != "":
		s.WorkDir = root
	default:
		s.WorkDir = s.Patterns[0]
		s.Patterns = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return filepath.Dir(file) != s.WorkDir })
	}
	return s
}

func moduleRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// offline keeps go from downloading. To read code is no reason to contact anyone.
func offline() []string { return []string{"GOPROXY=off", "GONOPROXY=none"} }

// Load parses and type-checks the packages, without their tests. One that has
// errors is returned with them.
func (s Selection) Load(ctx context.Context) ([]*packages.Package, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, ErrNoGo
	}
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedModule |
			packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedTypesSizes,
		Context:    ctx,
		Dir:        s.WorkDir,
		Env:        append(os.Environ(), append(offline(), "GOPACKAGESDRIVER=off")...),
		BuildFlags: s.Flags,
		Overlay:    s.Edits,
		Fset:       token.NewFileSet(),
	}, s.Patterns...)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		_, message, found := strings.Cut(err.Error(), "stderr: ")
		if !found {
			return nil, fmt.Errorf("loading packages: %w", err)
		}
		return nil, errors.New(strings.TrimSpace(message))
	}
	return loaded, nil
}

// withOverlay calls run with the flags that make go see the edits.
func (e Edits) withOverlay(run func(flags ...string) error) error {
	if len(e) == 0 {
		return run()
	}
	scratch, err := os.MkdirTemp("", "hotpath-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	standIns, err := writeOverlay(scratch, e)
	if err != nil {
		return err
	}
	if err := run("-overlay=" + filepath.Join(scratch, overlayFile)); err != nil {
		return errors.New(withRealNames(err.Error(), standIns))
	}
	return nil
}
