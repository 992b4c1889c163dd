package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
)

// A scope is the folders whose files are the user's to change.
type scope struct {
	trees   []string // the main modules
	folders []string // of packages that are in no module
}

func newScope(ctx context.Context, packages []gotool.Package) (s scope, err error) {
	for _, p := range packages {
		toolchain, err := p.Toolchain(ctx)
		switch {
		case err != nil:
			return s, err
		case p.Module != nil && !p.Module.Main, origin.IsBelow(p.Dir, toolchain.GOMODCACHE):
			return s, fmt.Errorf("%s is a dependency, and those are never edited; run hotpath fix in a checkout of it, or hotpath explain here", p.ImportPath)
		case origin.IsBelow(p.Dir, toolchain.GOROOT) && filepath.IsAbs(finding.DisplayPath(p.Dir)):
			return s, fmt.Errorf("%s is part of the toolchain; run hotpath fix inside a checkout of Go, or hotpath explain here", p.ImportPath)
		case !toolchain.CanOverlay(&p):
			return s, errors.New("GOFLAGS has an -overlay, and trying a rewrite takes one too; remove it from GOFLAGS")
		case p.Module == nil:
			s.folders = append(s.folders, p.Dir)
		case !slices.Contains(s.trees, p.Module.Dir):
			s.trees = append(s.trees, p.Module.Dir)
			for _, m := range p.MainModules(ctx) {
				s.trees = append(s.trees, m.Dir)
			}
		}
	}
	return s, nil
}

func (s scope) root() string { return slices.Concat(s.trees, s.folders)[0] }

func (s scope) mayEdit(file *facts.File) error {
	dir, module := filepath.Dir(file.Path), file.Package.Module
	if !slices.Contains(file.Package.GoFiles, file.Path) {
		return errors.New("the file uses cgo")
	}
	root := dir
	if !slices.Contains(s.folders, dir) {
		if module == nil || !module.Main || !slices.Contains(s.trees, module.Dir) || strings.Contains(filepath.ToSlash(strings.TrimPrefix(dir, module.Dir))+"/", "/vendor/") {
			return errors.New("the file is not in your module")
		}
		root = module.Dir
	}
	// What a link leads to is also built somewhere else, or is not the user's at all. And git applies no patch through one.
	if resolved(file.Path) != filepath.Join(resolved(root), strings.TrimPrefix(file.Path, root)) {
		return errors.New("the file is behind a symbolic link")
	}
	for _, tree := range slices.Compact(slices.Concat(s.trees, s.folders)) {
		if link := linkTo(file.Path, tree); link != "" {
			return fmt.Errorf("the file is also built as %s, through a symbolic link", finding.DisplayPath(link))
		}
	}
	return nil
}

// linkTo returns a symbolic link below root that is a Go file and leads to path, or "".
func linkTo(path, root string) (link string) {
	path = resolved(path)
	_ = filepath.WalkDir(resolved(root), func(name string, entry fs.DirEntry, err error) error { // go cannot read what this cannot
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink && strings.HasSuffix(name, ".go") && resolved(name) == path:
			link = name
			return fs.SkipAll
		}
		return nil
	})
	return link
}

// resolved returns a path without symbolic links, as far as it exists.
func resolved(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if dir := filepath.Dir(path); err != nil && dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return cmp.Or(target, path)
}
