package gotool

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Copy is another version of a tree of folders.
type Copy struct {
	Original, Dir string // absolute, and free of links
}

// locate returns where the copy has a path of the original. Any other path stays as it is.
func (c Copy) locate(path string) (located string, isInside bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	relative, err := filepath.Rel(c.Original, path)
	if err != nil || !filepath.IsLocal(relative) {
		return path, false
	}
	return filepath.Join(c.Dir, relative), true
}

// In returns the package as the copy has it, if it does. It rewrites the copy's
// go.mod and go.work files, so that their paths lead to the copy for what is in
// the tree, and to the original's neighbours for what is not.
func (p *Package) In(ctx context.Context, c Copy) (_ Package, exists bool, err error) {
	dir, isInside := c.locate(p.Dir)
	if !isInside {
		return Package{}, false, errors.New(p.ImportPath + " is outside " + c.Original)
	}
	entries, _ := os.ReadDir(dir)
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") }) {
		return Package{}, false, nil
	}
	t, err := p.Toolchain(ctx)
	if err != nil {
		return Package{}, false, err
	}
	modules := []string{dir}
	if t.GOWORK != "" && t.GOWORK != "off" {
		if os.Getenv("GOWORK") != "" {
			return Package{}, false, errors.New("GOWORK names a workspace, which would lead the base back to the working tree; unset it, or set it to off")
		}
		used, err := c.redirectWorkspace(t.GOWORK)
		if err != nil {
			return Package{}, false, err
		}
		modules = append(modules, used...)
	}
	for _, module := range modules {
		if err := c.redirectModule(module); err != nil {
			return Package{}, false, err
		}
	}
	packages, err := List(ctx, []string{dir}, p.flags...)
	if err != nil {
		return Package{}, false, err
	}
	return packages[0], true, nil
}

// Gone returns the packages of the copy that the patterns match there, other than today's. Call it after In.
func (c Copy) Gone(ctx context.Context, patterns []string, today []Package) (gone []Package, err error) {
	seen := map[string]bool{}
	for _, p := range today {
		dir, _ := c.locate(p.Dir)
		seen[dir] = true
	}
	for _, s := range selectionsOf(patterns, today[0].flags) {
		workDir, err := filepath.Abs(s.WorkDir)
		if err != nil {
			return nil, err
		}
		workDir, isInside := c.locate(workDir)
		if !isInside || !strings.Contains(s.Patterns[0], "...") {
			continue
		}
		s.WorkDir = workDir
		// It fails where the copy has no such folder or module, and so no packages either.
		listed, _ := s.list(ctx, "")
		for _, p := range listed {
			if p.Module != nil && p.Module.Main && !seen[p.Dir] {
				seen[p.Dir], gone = true, append(gone, p)
			}
		}
	}
	return gone, ctx.Err()
}

// redirect returns what a path in a file of the original's folder from must be in the copy's folder to.
func (c Copy) redirect(path, from, to string) string {
	target := path
	if !filepath.IsAbs(path) {
		target = filepath.Join(from, path)
	}
	if target, _ = c.locate(target); target == filepath.Join(to, path) {
		return path // as vendor/modules.txt has it
	}
	return target
}

func (c Copy) redirectReplacements(replacements []*modfile.Replace, from, to string, add func(oldPath, oldVersion, newPath, newVersion string) error) error {
	for _, r := range slices.Clone(replacements) {
		if r.New.Version != "" || r.New.Path == "" {
			continue
		}
		if err := add(r.Old.Path, r.Old.Version, c.redirect(r.New.Path, from, to), ""); err != nil {
			return err
		}
	}
	return nil
}

// redirectModule mends the go.mod file that governs a folder of the copy.
func (c Copy) redirectModule(dir string) error {
	for relative, _ := filepath.Rel(c.Dir, dir); filepath.IsLocal(relative); relative = filepath.Join(relative, "..") {
		path := filepath.Join(c.Dir, relative, "go.mod")
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		// go may be newer than this parser, and it follows no path of a vendored module.
		file, err := modfile.Parse(path, text, nil)
		if err != nil || isDir(filepath.Join(c.Dir, relative, "vendor")) {
			return nil
		}
		if err := c.redirectReplacements(file.Replace, filepath.Join(c.Original, relative), filepath.Dir(path), file.AddReplace); err != nil {
			return err
		}
		file.Cleanup()
		return replaceFile(path, modfile.Format(file.Syntax))
	}
	return nil
}

// redirectWorkspace gives the copy a go.work file, and returns the folders of its
// modules. Most such files are not committed, and the original's then serves.
func (c Copy) redirectWorkspace(original string) (modules []string, err error) {
	path, isInside := c.locate(filepath.Dir(original))
	if !isInside {
		path = c.Dir
	}
	path = filepath.Join(path, "go.work")
	text, err := os.ReadFile(path)
	if err != nil {
		if text, err = os.ReadFile(original); err != nil {
			return nil, err
		}
	}
	file, err := modfile.ParseWork(original, text, nil)
	if err != nil {
		return nil, err
	}
	from, to := filepath.Dir(original), filepath.Dir(path)
	var uses []*modfile.Use
	for _, use := range file.Use {
		redirected := c.redirect(use.Path, from, to)
		dir := redirected
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(to, dir)
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil { // the module may be newer than the copy
			uses, modules = append(uses, &modfile.Use{Path: redirected}), append(modules, dir)
		}
	}
	file.SetUse(uses)
	if err := c.redirectReplacements(file.Replace, from, to, file.AddReplace); err != nil {
		return nil, err
	}
	file.Cleanup()
	if sums, err := os.ReadFile(original + ".sum"); err == nil {
		if err := replaceFile(path+".sum", sums); err != nil {
			return nil, err
		}
	}
	return modules, replaceFile(path, modfile.Format(file.Syntax))
}

// replaceFile does not write through a link, which may lead to the original.
func replaceFile(path string, text []byte) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
