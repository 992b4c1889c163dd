package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Toolchain is what "go env" says where a package is built.
type Toolchain struct {
	GOVERSION, GOROOT, GOMODCACHE, GOMOD, GOWORK, GOFLAGS string
}

// Toolchain returns the toolchain that builds the package.
func (p *Package) Toolchain(ctx context.Context) (Toolchain, error) {
	return toolchainIn(ctx, p.workDir)
}

func toolchainIn(ctx context.Context, dir string) (t Toolchain, err error) {
	out, err := run(ctx, dir, "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOMOD", "GOWORK", "GOFLAGS")
	if err != nil {
		return t, err
	}
	return t, json.Unmarshal(out, &t)
}

// flag returns the value that GOFLAGS gives a flag, or "". One without a value is "true".
func (t Toolchain) flag(name string) (value string) {
	for _, word := range splitQuoted(t.GOFLAGS) {
		if given, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			value = given
		} else if strings.TrimLeft(word, "-") == name {
			value = "true"
		}
	}
	return value
}

// splitQuoted splits a list of words as go does: quotes count only around a whole word.
func splitQuoted(list string) (words []string) {
	for rest := strings.TrimSpace(list); rest != ""; rest = strings.TrimSpace(rest) {
		var word string
		if quote := rest[:1]; quote == `"` || quote == "'" {
			word, rest, _ = strings.Cut(rest[1:], quote)
		} else {
			end := strings.IndexAny(rest+" ", " \t\r\n")
			word, rest = rest[:end], rest[end:]
		}
		words = append(words, word)
	}
	return words
}

// CanOverlay reports whether a build of the package can take an Overlay as it is.
// go allows none in the module cache, and only one at a time.
func (t Toolchain) CanOverlay(p *Package) bool {
	return !t.isCached(p.Dir) && t.flag("overlay") == ""
}

// OwnModule returns the main module in which the package is built, also if it
// was given as its files. It is nil if there is none.
func (p *Package) OwnModule(t Toolchain) *Module {
	if p.Module != nil && p.Module.Main {
		return p.Module
	}
	text, _ := os.ReadFile(t.GOMOD)
	if path := modfile.ModulePath(text); path != "" && p.ImportPath == fileList && !t.isCached(p.Dir) && !t.isCached(t.GOMOD) {
		return &Module{Path: path, Dir: filepath.Dir(t.GOMOD), Main: true}
	}
	return nil
}

func (t Toolchain) isCached(dir string) bool {
	relative, err := filepath.Rel(t.GOMODCACHE, dir)
	return err == nil && filepath.IsLocal(relative)
}

// An Overlay has the files that a build sees in a package's folder in place of,
// or beside, those on the disk. Its keys are paths from that folder.
type Overlay map[string][]byte

// A Build is a request for a binary.
type Build struct {
	// Output is an absolute path. go's own scratch files go to the same folder, so
	// removing that cleans up after Ctrl-C.
	Output  string
	Overlay Overlay
	// Linknames lets the code refer to private names of the standard library.
	Linknames bool
	// Flags are given to go after the user's own, such as -race.
	Flags []string
	// LinkFlags are given to the linker after the user's own.
	LinkFlags []string
	// Relinkable keeps what Relink needs beside the Output.
	Relinkable bool
}

// BuildTest builds the package's test binary.
func (p *Package) BuildTest(ctx context.Context, t Toolchain, b Build) error {
	// Without -vet=off, a remark of vet's would keep a benchmark from running.
	return p.build(ctx, b, &detour{workDir: p.workDir, dir: p.Dir, flags: p.linkFlags(t, b)}, "test", "-c", "-vet=off")
}

// BuildProgram builds a main package. One in the module cache is built from a
// copy of its module, whose folder is returned: file names in the binary have
// it in place of the module's own.
func (p *Package) BuildProgram(ctx context.Context, t Toolchain, b Build) (moduleCopy string, err error) {
	if t.flag("overlay") != "" {
		return "", errors.New("GOFLAGS has an -overlay, and profiling a program takes one too; remove it from GOFLAGS")
	}
	d := &detour{workDir: p.workDir, dir: p.Dir}
	switch {
	case !t.isCached(p.Dir):
	case p.Module == nil: // in a downloaded toolchain, which needs no modules
		d.goCommand = filepath.Join(t.GOROOT, "bin", "go")
		d.env = []string{"GOTOOLCHAIN=local", "GO111MODULE=on", "GOWORK=off", "GOROOT=" + t.GOROOT,
			"GOMODCACHE=" + filepath.Join(filepath.Dir(b.Output), "no.modules")}
		d.workDir = p.Dir
	default:
		moduleCopy = filepath.Join(filepath.Dir(b.Output), "module.copy")
		if err := d.throughCopy(p, t, moduleCopy); err != nil {
			return "", fmt.Errorf("copying %s out of the module cache: %w", p.Module.Path, err)
		}
	}
	d.flags = append(d.flags, p.linkFlags(t, b)...)
	return moduleCopy, p.build(ctx, b, d, "build")
}

// linkFlags repeats each -ldflags of the user's with the build's own added. Of
// several, only the last that applies to the package counts.
func (p *Package) linkFlags(t Toolchain, b Build) []string {
	added := strings.Join(b.LinkFlags, " ")
	if b.Linknames {
		added = strings.TrimSpace(added + " -checklinkname=0")
	}
	if added == "" {
		return nil
	}
	flags := []string{"-ldflags=" + added}
	for _, flag := range append([]string{"-ldflags=" + t.flag("ldflags")}, p.flags...) {
		if strings.HasPrefix(flag, "-ldflags=") && flag != "-ldflags=" {
			flags = append(flags, flag+" "+added)
		}
	}
	return flags
}

// A detour says how a build differs from the one that the user would run.
type detour struct {
	goCommand  string
	workDir    string
	dir        string // of the package
	env, flags []string
	files      map[string][]byte // to overlay, by absolute path
}

// throughCopy makes the build read the package's module from a copy.
func (d *detour) throughCopy(p *Package, t Toolchain, moduleCopy string) error {
	if err := os.RemoveAll(moduleCopy); err != nil {
		return err
	}
	if err := os.CopyFS(moduleCopy, os.DirFS(p.Module.Dir)); err != nil {
		return err
	}
	d.dir = moduleCopy + strings.TrimPrefix(p.Dir, p.Module.Dir)
	if p.Module.Main {
		d.flags = []string{"-buildvcs=false"} // a checkout around the copy is not the module's
		d.workDir = d.dir
		return nil
	}
	d.files = map[string][]byte{}
	if _, err := os.Stat(filepath.Join(moduleCopy, "go.mod")); err != nil {
		d.files[filepath.Join(moduleCopy, "go.mod")] = []byte("module " + p.Module.Path + "\n")
	}
	path := t.GOMOD
	if t.GOWORK != "" && t.GOWORK != "off" {
		path = t.GOWORK
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	d.files[path], err = withReplacement(path, text, path == t.GOWORK, p.Module.Path, moduleCopy)
	return err
}

// withReplacement adds a replace line to a go.mod or go.work file.
func withReplacement(path string, text []byte, isWorkspace bool, module, dir string) ([]byte, error) {
	if isWorkspace {
		file, err := modfile.ParseWork(path, text, nil)
		if err != nil {
			return nil, err
		}
		err = file.AddReplace(module, "", dir, "")
		return modfile.Format(file.Syntax), err
	}
	file, err := modfile.Parse(path, text, nil)
	if err != nil {
		return nil, err
	}
	err = file.AddReplace(module, "", dir, "")
	return modfile.Format(file.Syntax), err
}

func (p *Package) build(ctx context.Context, b Build, d *detour, args ...string) error {
	scratch := filepath.Dir(b.Output)
	args = slices.Concat(args, p.flags, d.flags, b.Flags, []string{"-o", b.Output})
	targets := p.args
	if p.ImportPath == fileList { // go takes only the files that are named
		targets = nil
		for _, name := range p.args {
			targets = append(targets, filepath.Join(d.dir, filepath.Base(name)))
		}
	}
	files := map[string][]byte{}
	maps.Copy(files, p.edits)
	maps.Copy(files, d.files)
	for _, name := range slices.Sorted(maps.Keys(b.Overlay)) {
		path := filepath.Join(d.dir, name)
		files[path] = b.Overlay[name]
		if p.ImportPath == fileList && filepath.Dir(path) == d.dir && !slices.Contains(targets, path) {
			targets = slices.Insert(targets, 0, path)
		}
	}
	standIns, err := writeOverlay(scratch, files)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		args = append(args, "-overlay="+filepath.Join(scratch, overlayFile))
	}
	if b.Relinkable {
		args = append(args, "-work", "-debug-actiongraph="+filepath.Join(scratch, actionsFile))
	}
	_, err = runGo(ctx, d.goCommand, d.workDir, append(d.env, "GOTMPDIR="+scratch), append(args, targets...)...)
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrNoGo) {
		return err
	}
	messages := regexp.MustCompile(`(?m)^WORK=.*\n`).ReplaceAllString(err.Error(), "")
	return errors.New(withRealNames(messages, standIns))
}

// Importers lists the packages that go into p's binary and import one of the
// paths. The standard library counts only with withStandard.
func (p *Package) Importers(ctx context.Context, withStandard bool, paths ...string) ([]string, error) {
	out, err := run(ctx, p.workDir, slices.Concat([]string{"list", "-deps", "-f", `{{.ImportPath}} {{.Standard}} {{join .Imports " "}}`}, p.flags, p.args)...)
	var importers []string
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		if len(words) > 2 && (withStandard || words[1] == "false") && slices.ContainsFunc(words[2:], func(path string) bool { return slices.Contains(paths, path) }) {
			importers = append(importers, words[0])
		}
	}
	return importers, err
}
