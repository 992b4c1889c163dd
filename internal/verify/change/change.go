// Package change tells what differs between two versions of a module, and at which functions the
// two can be compared. It also tells which functions may be called without harm.
//
// Each version is a set of edits to the files on the disk, so both are built in the same folders.
package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify/behave"
)

// A Change is two versions of some packages, and of all that those import.
type Change struct {
	Packages []gotool.Package
	IsWhole  bool // the packages stand for all that has changed, so no file is beside the point
	Old, New gotool.Edits
}

// An Analysis is what a Change comes to.
type Analysis struct {
	Files    []string  // that differ
	Packages []Package // those that are edited, and then their importers in the module
	Gaps     []Gap
	Warnings notice.Warnings

	old, new *graph
	changed  map[key]bool // the declarations of both sides that differ, and the subjects
	reshaped map[key]bool // see findReshaped
}

// A Package is one that the change can affect, as the new side has it.
type Package struct {
	gotool.Package
	Subjects []behave.Subject
	// Covers has the other changed declarations for which a subject answers, by its name.
	Covers map[string][]string
	// Benchmarks are those that may run changed code, and whether their own text is unchanged.
	Benchmarks map[string]bool
	// AlteredTests names what the old side's test files declare, and the new side's have changed or dropped.
	AlteredTests []string
}

// A Gap is a change that no comparison of functions covers.
type Gap struct {
	Name   string // of a declaration, with its package; "" for a whole file
	File   string
	Line   int
	Reason string
}

// A BuildError is about a package that does not build on a side.
type BuildError struct {
	Package, Side string
	Output        string // the compiler's
}

func (e *BuildError) Error() string {
	return fmt.Sprintf("%s does not build in %s:\n%s", e.Package, e.Side, e.Output)
}

// Analyse reads both sides. An edited package must build on both, and no other may have stopped building.
func Analyse(ctx context.Context, c Change) (a *Analysis, err error) {
	crash := facts.Guard(analysing, func() { a, err = analyse(ctx, c) })
	return a, cmp.Or(crash, err)
}

const analysing = "the search for what has changed"

func analyse(ctx context.Context, c Change) (*Analysis, error) {
	a := &Analysis{Files: c.Files(), changed: map[key]bool{}}
	if len(a.Files) == 0 {
		return a, nil
	}
	before, after := &side{name: "the old code", edits: c.Old}, &side{name: "the new code", edits: c.New}
	both := func(do func(*side) error) error {
		var oldErr, crash error
		var group sync.WaitGroup
		group.Go(func() { crash = facts.Guard(analysing, func() { oldErr = do(before) }) })
		err := do(after)
		group.Wait()
		return cmp.Or(ctx.Err(), err, crash, oldErr)
	}
	if err := both(func(s *side) error { return s.list(ctx, c.Packages, c.IsWhole) }); err != nil {
		return nil, err
	}
	edited := a.sortFiles(c, before, after)
	affected := after.withImporters(edited)
	if err := both(func(s *side) error { return s.load(ctx, affected, true) }); err != nil {
		return nil, err
	}
	a.old, a.new = before.graph, after.graph
	for _, path := range affected {
		if err := a.checkBuild(ctx, path, slices.Contains(edited, path), before, after); err != nil {
			return nil, err
		}
		if p, ok := after.packages[path]; ok {
			a.Packages = append(a.Packages, Package{Package: p, Covers: map[string][]string{}})
		}
	}
	a.findSubjects()
	var compared []string
	for _, p := range a.Packages {
		if len(p.Subjects) > 0 {
			compared = append(compared, p.ImportPath)
			a.warnOfOtherBuilds(c, p.Package)
		}
	}
	if err := both(func(s *side) error { return s.load(ctx, s.withImports(compared), false) }); err != nil {
		return nil, err
	}
	a.readTests()
	return a, nil
}

// Survey reads some packages as they are, so that Hazard can be asked of them.
func Survey(ctx context.Context, named []gotool.Package) (a *Analysis, err error) {
	s := &side{name: "the code"}
	crash := facts.Guard(analysing, func() {
		var paths []string
		for _, p := range named {
			paths = append(paths, p.ImportPath)
		}
		if err = s.list(ctx, named, false); err == nil {
			err = s.load(ctx, s.withImports(paths), false)
		}
	})
	return &Analysis{old: s.graph, new: s.graph}, cmp.Or(crash, err)
}

// TouchesCode reports whether the change is to anything that the old side builds, beyond its comments and layout.
func (a *Analysis) TouchesCode() bool {
	return len(a.Gaps) > 0 || slices.Contains(slices.Collect(maps.Values(a.changed)), true)
}

// Hazard says why a function must not be given made-up input, or returns "" if it is harmless on both sides.
func (a *Analysis) Hazard(importPath, function string) string {
	for _, g := range []*graph{a.new, a.old} {
		d := g.decls[key{importPath, function}]
		if d == nil {
			return "one side lacks it"
		} else if d.isMain() {
			return "it is the program itself"
		} else if hazard := g.hazard(d); hazard != "" {
			return hazard
		}
	}
	return ""
}

// Exits returns the functions of a package whose own text leads out of the process, on either side.
func (a *Analysis) Exits(importPath string) map[string]bool {
	exits := map[string]bool{}
	for _, g := range []*graph{a.new, a.old} {
		for _, d := range g.order {
			if d.key.pkg == importPath && g.exit(d) != "" {
				exits[d.name] = true
			}
		}
	}
	return exits
}

// IsFenced reports whether a function can leave the process only by a call of one of its package's Exits.
func (a *Analysis) IsFenced(importPath, function string) bool {
	old, now := a.old.decls[key{importPath, function}], a.new.decls[key{importPath, function}]
	return old != nil && now != nil && a.old.isFenced(old) && a.new.isFenced(now)
}

// Effect returns a name by which a function writes outside the process on either side, or "".
func (a *Analysis) Effect(importPath, function string) string {
	k := key{importPath, function}
	return cmp.Or(a.new.effect(a.new.decls[k]), a.old.effect(a.old.decls[k]))
}

// Files returns those whose text differs between the sides.
func (c Change) Files() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(c.Old)), maps.Keys(c.New))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		if c.Old.Has(path) != c.New.Has(path) {
			return false
		}
		before, after := c.texts(path)
		return string(before) == string(after)
	})
}

// checkBuild lets pass a package that was broken before, unless it is an edited one.
func (a *Analysis) checkBuild(ctx context.Context, path string, isEdited bool, before, after *side) error {
	for _, s := range []*side{after, before} {
		p, exists := s.packages[path]
		switch {
		case !exists || s.graph.read[path] || len(p.GoFiles)+len(p.CgoFiles) == 0:
		case s.tooNew[path] != nil:
			a.Gaps = append(a.Gaps, Gap{File: p.Dir, Reason: s.tooNew[path].Error()})
			return nil
		case isEdited || s == after && before.graph.read[path]:
			outcome, err := p.Selection().Build(ctx)
			if err != nil {
				return err
			} else if !outcome.Passed {
				return &BuildError{path, s.name, outcome.Output}
			}
			a.Gaps = append(a.Gaps, Gap{File: p.Dir, Reason: "it builds, but its types could not be read"})
			return nil
		}
	}
	return nil
}

// A side is one version of the module.
type side struct {
	name     string
	edits    gotool.Edits
	module   gotool.Selection
	packages map[string]gotool.Package // by import path, with all that they import
	graph    *graph
	tooNew   map[string]error
}

// list finds the packages of the modules that hold the named ones.
func (s *side) list(ctx context.Context, named []gotool.Package, isWhole bool) error {
	s.module = named[0].Selection()
	s.module.Patterns, s.module.Edits = nil, s.edits
	for _, p := range named {
		isOwn := p.Module != nil && p.Module.Main
		if isOwn {
			s.module.Patterns = append(s.module.Patterns, p.Module.Dir+"/...")
		}
		if !isOwn || !isWhole { // that pattern leaves out folders such as testdata
			s.module.Patterns = append(s.module.Patterns, p.Selection().Patterns...)
		}
	}
	slices.Sort(s.module.Patterns)
	s.module.Patterns = slices.Compact(s.module.Patterns)
	listed, err := s.module.List(ctx, true)
	if err != nil {
		return fmt.Errorf("listing the packages of %s: %w", s.name, err)
	}
	listed = slices.DeleteFunc(listed, func(p gotool.Package) bool { return p.Name == "" })
	s.packages, s.graph, s.tooNew = map[string]gotool.Package{}, newGraph(listed), map[string]error{}
	for _, p := range listed {
		s.packages[p.ImportPath] = p
	}
	for _, p := range named {
		if _, ok := s.packages[p.ImportPath]; !ok && len(s.edits) == 0 {
			return errors.New("the packages are not all of one module or workspace; verify one at a time")
		}
	}
	return nil
}

// load adds packages to the graph, where this side has them.
func (s *side) load(ctx context.Context, paths []string, withTests bool) error {
	selection := s.module
	selection.Patterns = nil
	for _, path := range paths {
		if p, ok := s.packages[path]; ok && !s.graph.read[path] {
			selection.Patterns = append(selection.Patterns, p.Selection().Patterns...)
		}
	}
	if len(selection.Patterns) == 0 {
		return nil
	}
	loaded, err := selection.Load(ctx, withTests)
	s.graph.add(loaded)
	for p := range packages.Postorder(loaded.Packages) {
		s.tooNew[p.PkgPath] = cmp.Or(s.tooNew[p.PkgPath], loaded.TooNew[p])
	}
	return err
}

// withImports adds all that some packages import, short of the standard library.
func (s *side) withImports(paths []string) []string {
	return closure(paths, func(path string) []string {
		imports := slices.Clone(s.packages[path].Imports)
		return slices.DeleteFunc(imports, func(path string) bool { return s.graph.standard[path] })
	})
}

// withImporters adds the packages of the module that import one of the paths, or whose
// tests do. Those of the standard library are too many, and are left out.
func (s *side) withImporters(paths []string) []string {
	importers, testers := map[string][]string{}, map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(s.packages)) {
		if p := s.packages[path]; !p.Standard {
			for _, imported := range p.Imports {
				importers[imported] = append(importers[imported], path)
			}
			for _, imported := range slices.Concat(p.TestImports, p.XTestImports) {
				testers[imported] = append(testers[imported], path)
			}
		}
	}
	affected := closure(paths, func(path string) []string { return importers[path] })
	for _, path := range affected {
		for _, tester := range testers[path] {
			if !slices.Contains(affected, tester) && !s.packages[tester].DepOnly {
				affected = append(affected, tester)
			}
		}
	}
	return affected
}
