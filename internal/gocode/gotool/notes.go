package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// A Place is a position in a source file, which has an absolute path.
type Place struct {
	File         string
	Line, Column int
}

// NoColumn is the column of code after a //line directive that gives none.
const NoColumn = -1

// A NoteKind is what the compiler decided.
type NoteKind int

// The decisions that notes are kept of.
const (
	Escapes      NoteKind = iota // the value of an expression is put on the heap
	Moved                        // a variable lives on the heap
	Stays                        // a value, or what a parameter points to, does not escape
	CanInline                    // at a function's declaration
	CannotInline                 // likewise, with a Reason
	Inlined                      // at a call
)

// A Note is a decision of the compiler's about escaping or inlining.
type Note struct {
	Place
	Kind    NoteKind
	Subject string // the expression or function, as the compiler prints it
	Reason  string
	Flow    []Step // how the value gets to the heap
}

// A Step is one move of a value on its way to the heap.
type Step struct {
	Place
	Expr string
	How  string // in the compiler's words, such as "call parameter"
}

// Notes compiles the packages, and returns their notes in the order of the source.
// Generic code has notes only where it is instantiated, which may be in the tests.
//
// They come from -m, as go replays that from its cache. It would not write
// the files of -json again.
func (s Selection) Notes(ctx context.Context, withTests bool) (notes []Note, err error) {
	gcflags := "-gcflags=-m=2"
	for _, flag := range s.Flags {
		if own, ok := strings.CutPrefix(flag, "-gcflags="); ok && own != "" {
			gcflags = flag + " -m=2"
		}
	}
	var listed, printed bytes.Buffer
	err = s.Edits.inScratch(ctx, func(overlay, env []string) error {
		args := []string{"list", "-e", "-export", "-buildvcs=false", "-json=ImportPath,Dir,GoFiles,CgoFiles,Export,Error,DepsErrors", fmt.Sprint("-test=", withTests)}
		cmd := proc.Command(ctx, "go", slices.Concat(args, s.Flags, overlay, []string{gcflags, "--"}, s.Patterns)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = s.WorkDir, &listed, &printed
		cmd.Env = slices.Concat(cmd.Environ(), env, offline())
		return cmd.Run()
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNoGo
	case err != nil:
		return nil, errors.New(cmp.Or(strings.TrimSpace(printed.String()), err.Error()))
	}

	sections := splitByPackage(printed.String())
	for decoder := json.NewDecoder(&listed); decoder.More(); {
		var p compiled
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if failure := p.failure(); failure != "" && err == nil && !strings.Contains(p.ImportPath, ".test") {
			err = errors.New(relocate(failure, s.WorkDir))
		}
		notes = append(notes, p.locate(parseNotes(sections[p.ImportPath]))...)
	}
	slices.SortStableFunc(notes, compareNotes)
	return slices.CompactFunc(notes, func(a, b Note) bool { return compareNotes(a, b) == 0 }), err
}

func compareNotes(a, b Note) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
}

// A compiled package is what "go list -export" says of one.
type compiled struct {
	ImportPath, Dir, Export string
	GoFiles, CgoFiles       []string
	Error                   *struct{ Err string }
	DepsErrors              []*struct{ Err string }
}

func (p *compiled) failure() string {
	for _, e := range append([]*struct{ Err string }{p.Error}, p.DepsErrors...) {
		if e != nil && p.Export == "" {
			return strings.TrimSpace(e.Err)
		}
	}
	return ""
}

// locate makes the paths absolute. go shortens them against the working folder
// of the build that filled its cache, so that folder has to be deduced.
func (p *compiled) locate(notes []Note) []Note {
	votes, shortDir := map[string]int{}, p.Dir
	for i := range notes {
		if dir, name := filepath.Split(notes[i].File); p.fileNamed(name) != "" && notes[i].Column != NoColumn {
			dir = filepath.Clean(dir)
			votes[dir]++
			if votes[dir] > votes[shortDir] && !strings.HasPrefix(name, standInPrefix) {
				shortDir = dir
			}
		}
	}
	absolute := func(at Place) string {
		path := at.File
		isRenamed := at.Column == NoColumn || filepath.Ext(path) != ".go"
		if isRenamed && !filepath.IsAbs(path) && !strings.HasPrefix(filepath.ToSlash(path), "./") { // as the directive has it
			return filepath.Join(p.Dir, path)
		}
		if name := filepath.Base(path); strings.HasPrefix(name, standInPrefix) && p.fileNamed(name) != "" {
			return filepath.Join(p.Dir, p.fileNamed(name))
		}
		if relative, err := filepath.Rel(shortDir, path); err == nil && !filepath.IsAbs(path) {
			return filepath.Join(p.Dir, relative)
		}
		return path
	}
	notes = slices.DeleteFunc(notes, func(n Note) bool { return n.File == "<autogenerated>" || filepath.Base(n.File) == "_testmain.go" })
	for i := range notes {
		notes[i].File = absolute(notes[i].Place)
		notes[i].Flow = slices.Clone(notes[i].Flow)
		for j := range notes[i].Flow {
			notes[i].Flow[j].File = absolute(notes[i].Flow[j].Place)
		}
	}
	return notes
}

// fileNamed returns the package's file that the compiler calls name, or "".
func (p *compiled) fileNamed(name string) string {
	if slices.Contains(p.GoFiles, name) || slices.Contains(p.CgoFiles, name) {
		return name
	}
	if numbered, ok := strings.CutPrefix(name, standInPrefix); ok {
		_, name, _ = strings.Cut(numbered, "-")
		return p.fileNamed(name)
	}
	return ""
}
