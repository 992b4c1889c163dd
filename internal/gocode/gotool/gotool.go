// Package gotool is the only package that runs the go command.
package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// A Package is what "go list" says of a package.
type Package struct {
	ImportPath, Name, Dir     string
	GoFiles, CgoFiles         []string
	TestGoFiles, XTestGoFiles []string
	Module                    *Module // nil in the standard library
	Error                     *struct{ Err string }

	// Only from Selection.List.
	Standard, DepOnly                  bool
	Imports, TestImports, XTestImports []string
	EmbedFiles, IgnoredGoFiles         []string

	// How to name it to go again.
	workDir     string
	args, flags []string

	edits Edits
}

// fileList is the import path of a package that was given as its files.
const fileList = "command-line-arguments"

// A Module is the module that holds a package.
type Module struct {
	Path, Dir string
	GoVersion string // as in its go line
	Main      bool
}

// List returns the packages that the patterns match. Unlike go, it also takes a
// folder that lies in another module, or that lacks the "./". The build
// flags, each as -name=value, also apply to all that is done with the packages.
func List(ctx context.Context, patterns []string, flags ...string) ([]Package, error) {
	var packages []Package
	seen := map[string]bool{}
	for _, s := range selectionsOf(patterns, flags) {
		listed, err := s.list(ctx, "")
		if err != nil {
			return nil, err
		}
		for _, p := range listed {
			if p.Error != nil && (p.Name == "" || p.Dir == "") {
				return nil, errors.New(strings.TrimSpace(p.Error.Err))
			}
			if !seen[p.Dir] {
				seen[p.Dir], packages = true, append(packages, p)
			}
		}
	}
	return packages, nil
}

// List returns the selected packages as its edits leave them, with their imports and all their files.
// One that is broken or missing is there with its Error.
func (s Selection) List(ctx context.Context, withDependencies bool) ([]Package, error) {
	const more = ",Standard,DepOnly,Imports,TestImports,XTestImports,EmbedFiles,IgnoredGoFiles"
	return s.list(ctx, more, fmt.Sprint("-deps=", withDependencies))
}

func (s Selection) list(ctx context.Context, moreFields string, options ...string) (packages []Package, err error) {
	const fields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Module,Error"
	args := slices.Concat([]string{"list", "-e", fields + moreFields}, options, s.Flags)
	var out []byte
	list := func(overlay, env []string) error {
		out, err = runGo(ctx, "", s.WorkDir, env, slices.Concat(args, overlay, []string{"--"}, s.Patterns)...)
		return err
	}
	if len(s.Edits) == 0 {
		err = list(nil, nil)
	} else {
		err = s.Edits.inScratch(ctx, list)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := Package{workDir: s.WorkDir, args: s.Patterns, flags: s.Flags, edits: s.Edits}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if p.ImportPath != fileList {
			p.args = []string{p.ImportPath}
		}
		packages = append(packages, p)
	}
	return packages, err
}

// MainModules returns the module of p and the others of its workspace, if it is
// in a main module at all and go can tell.
func (p *Package) MainModules(ctx context.Context) (modules []Module) {
	if p.Module == nil || !p.Module.Main {
		return nil
	}
	out, _ := run(ctx, p.workDir, "list", "-m", "-json=Path,Dir,Main")
	for decoder := json.NewDecoder(bytes.NewReader(out)); ; {
		var m Module
		if decoder.Decode(&m) != nil {
			return modules
		}
		modules = append(modules, m)
	}
}

// selectionsOf says where to run go list for some patterns, and on what.
func selectionsOf(patterns, flags []string) (list []Selection) {
	if strings.HasSuffix(patterns[0], ".go") && !isDir(patterns[0]) {
		return []Selection{{Patterns: patterns, Flags: flags}} // the files of one package
	}
	for _, pattern := range patterns {
		dir, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		switch {
		case !isDir(dir):
			dir = ""
		case isTree:
			pattern = "./..."
		default:
			pattern = "."
		}
		list = append(list, Selection{WorkDir: dir, Patterns: []string{pattern}, Flags: flags})
	}
	return list
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ErrNoGo is the error for a machine without the go command.
var ErrNoGo = errors.New("there is no go command on PATH; install Go from go.dev/dl to measure a package, or give a profile file")

func run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return runGo(ctx, "", dir, nil, args...)
}

// runGo runs that go command, or the one on PATH if it is "".
func runGo(ctx context.Context, command, dir string, env []string, args ...string) ([]byte, error) {
	cmd := proc.Command(ctx, cmp.Or(command, "go"), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNoGo
	case stderr.Len() > 0:
		return nil, errors.New(relocate(strings.TrimSpace(stderr.String()), dir))
	}
	return nil, fmt.Errorf("go %s: %w", args[0], err)
}

// relocate makes the file names that go printed in dir valid in the working folder.
func relocate(messages, dir string) string {
	lines := strings.Split(messages, "\n")
	for i, line := range lines {
		file, rest, found := strings.Cut(line, ".go:")
		if _, err := os.Stat(filepath.Join(dir, file+".go")); found && dir != "" && err == nil {
			lines[i] = filepath.Join(dir, file) + ".go:" + rest
		}
	}
	return strings.Join(lines, "\n")
}
