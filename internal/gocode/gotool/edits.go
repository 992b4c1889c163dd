package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// Edits are the files that go sees in place of those on the disk, by absolute path. A nil text hides the file.
type Edits map[string][]byte

// ReadFile returns a file as go sees it.
func (e Edits) ReadFile(path string) ([]byte, error) {
	text, isEdited := e[path]
	if !isEdited {
		return os.ReadFile(path)
	} else if text == nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return text, nil
}

// Has reports whether go sees a file.
func (e Edits) Has(path string) bool {
	text, isEdited := e[path]
	_, err := os.Stat(path)
	return text != nil || !isEdited && err == nil
}

// addsFiles reports whether some file is not on the disk.
func (e Edits) addsFiles() bool {
	for path, text := range e {
		if _, err := os.Stat(path); err != nil && text != nil {
			return true
		}
	}
	return false
}

// asOverlay is for go/packages, which cannot hide a file. One that no build takes is as good.
func (e Edits) asOverlay() map[string][]byte {
	overlay := maps.Clone(e)
	for path, text := range overlay {
		if text == nil {
			overlay[path] = []byte("//go:build ignore\n\npackage ignored\n")
		}
	}
	return overlay
}

// Edited returns the package as it would be if the edits were saved. They may
// also be to the packages that it imports. Its lists of files stay as they are.
func (p Package) Edited(edits Edits) Package {
	p.edits = edits
	return p
}

// Relisted is Edited with the lists of files brought up to date. The edits may leave none.
func (p Package) Relisted(ctx context.Context, edits Edits) (Package, error) {
	isStale := p.edits.changesFiles() || edits.changesFiles()
	p.edits = edits
	if !isStale {
		return p, nil
	}
	listed, err := p.Selection().List(ctx, false)
	if err != nil {
		return p, err
	}
	return listed[0], nil
}

func (e Edits) changesFiles() bool {
	isHidden := func(text []byte) bool { return text == nil }
	return slices.ContainsFunc(slices.Collect(maps.Values(e)), isHidden) || e.addsFiles()
}

// Edits returns what Edited was given.
func (p *Package) Edits() Edits { return p.edits }

// ReadFile returns a file of the package's folder, with the edits.
func (p *Package) ReadFile(name string) ([]byte, error) {
	return p.edits.ReadFile(filepath.Join(p.Dir, name))
}

// inScratch calls run with the flags that make go see the edits, and with an
// environment in which go leaves nothing if it is stopped.
func (e Edits) inScratch(ctx context.Context, run func(flags, env []string) error) error {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	family := proc.NewFamily(ctx) // go/packages starts its own commands
	defer family.End()
	env := []string{"GOTMPDIR=" + scratch, family.Mark()}
	if len(e) == 0 {
		return run(nil, env)
	}
	standIns, err := writeOverlay(scratch, e)
	if err != nil {
		return err
	}
	if err := run([]string{"-overlay=" + filepath.Join(scratch, overlayFile)}, env); err != nil {
		return errors.New(withRealNames(err.Error(), standIns))
	}
	return nil
}

const overlayFile = "overlay.json"

// writeOverlay returns, for each path, the file that stands in for it.
func writeOverlay(scratch string, files map[string][]byte) (map[string]string, error) {
	standIns, replace := map[string]string{}, map[string]string{}
	for path, text := range files {
		if text == nil {
			replace[path] = ""
			continue
		}
		standIns[path] = filepath.Join(scratch, standInPrefix+strconv.Itoa(len(standIns))+"-"+filepath.Base(path))
		if err := os.WriteFile(standIns[path], text, 0o666); err != nil {
			return nil, err
		}
	}
	maps.Copy(replace, standIns)
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return nil, err
	}
	return standIns, os.WriteFile(filepath.Join(scratch, overlayFile), text, 0o666)
}

const standInPrefix = "overlay-"

// withRealNames mends the compiler's messages, which name the stand-ins.
func withRealNames(messages string, standIns map[string]string) string {
	lines := strings.Split(messages, "\n")
	for i, line := range lines {
		for path, standIn := range standIns {
			if _, rest, found := strings.Cut(line, filepath.Base(standIn)+":"); found {
				lines[i] = path + ":" + rest
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Relisted does as the method of that name, for several packages.
func Relisted(ctx context.Context, packages []Package, edits Edits) (relisted []Package, err error) {
	for _, p := range packages {
		if p, err = p.Relisted(ctx, edits); err != nil {
			return nil, err
		}
		relisted = append(relisted, p)
	}
	return relisted, nil
}
