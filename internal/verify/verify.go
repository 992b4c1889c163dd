// Package verify builds, vets and tests edits that are not on the disk. It tells
// what they break from what was broken before, and leaves the wording to its caller.
package verify

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

// A Check is one way in which code can fail.
type Check int

// The checks, in the order in which they run.
const (
	Build Check = iota
	Vet
	Test
	Race  // the tests, under the race detector
	Types // for another platform or build tag
)

// A Failure is a check that did not pass.
type Failure struct {
	Check  Check
	Target gotool.Target // of Types
	// Output is what go printed, which names the package. Of Vet and Types it is the first new diagnostic.
	Output string
	// Preexisting says that the tests also fail without the edits. Output is then of that run.
	Preexisting bool
}

// A Checker checks edits to some packages.
type Checker struct {
	Untested []string // the import paths of those that have no tests

	packages  []gotool.Package
	reporter  notice.Reporter
	testLimit time.Duration
	baseline  map[baselineKey]gotool.Outcome // without any edits, once that is needed
}

type baselineKey struct {
	check    Check
	target   gotool.Target
	packages string
}

// NewChecker runs the tests without edits, and returns their failure if they do not pass.
func NewChecker(ctx context.Context, packages []gotool.Package, reporter notice.Reporter) (*Checker, *Failure, error) {
	const firstLimit, slack = 10 * time.Minute, 10
	c := &Checker{packages: packages, reporter: reporter, baseline: map[baselineKey]gotool.Outcome{}}
	start := time.Now()
	for _, selection := range gotool.Selections(packages) {
		reporter.Doing("testing " + strings.Join(selection.Patterns, " "))
		outcome, err := selection.Test(ctx, false, firstLimit)
		if err != nil {
			return nil, nil, err
		} else if !outcome.Passed {
			return nil, &Failure{Check: Test, Output: outcome.Output, Preexisting: true}, nil
		}
		for line := range strings.Lines(outcome.Output) {
			if strings.Contains(line, "[no tests to run]") || strings.Contains(line, "[no test files]") {
				c.Untested = append(c.Untested, strings.Fields(line)[1])
			}
		}
	}
	c.testLimit = time.Minute + slack*time.Since(start)
	return c, nil, nil
}

// Here checks the edits on this platform, in the checker's packages and in those of the changed
// files. It ends at the first failure, but goes on where the race detector was of no use before.
func (c *Checker) Here(ctx context.Context, edits gotool.Edits, changed []string, race bool) (failures []Failure, err error) {
	checks := []Check{Build, Vet, Test}
	if race {
		checks = append(checks, Race)
	}
	for _, selection := range c.affected(changed) {
		selection.Edits = edits
		for _, check := range checks {
			found, err := c.judge(ctx, check, gotool.Target{}, selection)
			failures = append(failures, found...)
			if err != nil || slices.ContainsFunc(found, func(f Failure) bool { return f.Check != Race || !f.Preexisting }) {
				return failures, err
			}
		}
	}
	return failures, nil
}

// Elsewhere checks the types of the changed files' packages for other platforms and build tags, up to the first failure.
func (c *Checker) Elsewhere(ctx context.Context, edits gotool.Edits, changed []string) ([]Failure, error) {
	dirs := folders(changed)
	selection := gotool.Selection{WorkDir: dirs[0], Patterns: dirs, Flags: c.packages[0].Selection().Flags, Edits: edits}
	targets, err := selection.OtherTargets(ctx)
	for _, target := range targets {
		if failures, err := c.judge(ctx, Types, target, selection); failures != nil || err != nil {
			return failures, err
		}
	}
	return nil, err
}

func folders(files []string) (dirs []string) {
	for _, path := range files {
		dirs = append(dirs, filepath.Dir(path))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (c *Checker) affected(changed []string) []gotool.Selection {
	selections := gotool.Selections(c.packages)
	for _, dir := range folders(changed) {
		if !slices.ContainsFunc(c.packages, func(p gotool.Package) bool { return p.Dir == dir }) &&
			!slices.ContainsFunc(selections, func(s gotool.Selection) bool { return s.WorkDir == dir }) {
			selections = append(selections, gotool.Selection{WorkDir: dir, Patterns: []string{"."}, Flags: selections[0].Flags})
		}
	}
	return selections
}

// judge runs a check with the selection's edits and, if that fails, without. It returns one failure or none.
func (c *Checker) judge(ctx context.Context, check Check, target gotool.Target, s gotool.Selection) ([]Failure, error) {
	now, err := c.run(ctx, check, target, s)
	if err != nil || now.Passed {
		return nil, err
	}
	f := Failure{Check: check, Target: target, Output: now.Output}
	if check == Build {
		return []Failure{f}, nil
	}
	key := baselineKey{check, target, s.WorkDir + strings.Join(s.Patterns, " ")}
	before, known := c.baseline[key]
	if !known {
		s.Edits = nil
		if before, err = c.run(ctx, check, target, s); err != nil {
			return nil, err
		}
		c.baseline[key] = before
	}
	if check == Vet || check == Types {
		if f.Output = newDiagnostic(before.Output, now.Output); f.Output == "" {
			return nil, nil
		}
	} else if !before.Passed {
		f.Output, f.Preexisting = before.Output, true
	}
	return []Failure{f}, nil
}

func (c *Checker) run(ctx context.Context, check Check, target gotool.Target, s gotool.Selection) (gotool.Outcome, error) {
	switch check {
	case Build:
		return s.Build(ctx)
	case Vet:
		return s.Vet(ctx)
	case Test:
		return s.Test(ctx, false, c.testLimit)
	case Race:
		c.reporter.Doing("testing under the race detector")
		return s.Test(ctx, true, 5*c.testLimit)
	}
	c.reporter.Doing("checking the types for " + target.String())
	return s.TypeCheck(ctx, target)
}

// newDiagnostic returns one of vet's or the type checker's that it did not make before, or "". Lines move, so only the words count.
func newDiagnostic(before, now string) string {
	diagnostics := func(output string) (list []string) {
		for line := range strings.Lines(output) {
			if _, place, found := strings.Cut(line, ".go:"); found {
				_, words, _ := strings.Cut(place, ": ")
				list = append(list, strings.Join(strings.FieldsFunc(strings.TrimSpace(words), unicode.IsDigit), ""))
			}
		}
		return list
	}
	old := diagnostics(before)
	for _, diagnostic := range diagnostics(now) {
		i := slices.Index(old, diagnostic)
		if i < 0 {
			return diagnostic
		}
		old = slices.Delete(old, i, i+1)
	}
	return ""
}
