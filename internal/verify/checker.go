package verify

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify/behave"
	"example.com/hotpath/internal/verify/change"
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
	// Output is what go printed. Of Vet and Types it is the first new diagnostic.
	Output string
}

// A Checker checks one set of edits after another against the files on the disk. Its
// steps are those of Run, apart, so that its caller can put the costly ones last.
type Checker struct {
	Warnings notice.Warnings // on what the checks could not show
	Program  *ab.Executable  // a source of real calls, or nil

	packages []gotool.Package
	tester   *tester
	mutex    sync.Mutex                     // as Elsewhere may run beside the others
	baseline map[baselineKey]gotool.Outcome // without any edits, once that is needed
}

type baselineKey struct {
	check    Check
	target   gotool.Target
	packages string
}

// NewChecker returns one for edits to some packages, and to those that they import.
func NewChecker(packages []gotool.Package, budget time.Duration, reporter notice.Reporter) *Checker {
	return &Checker{packages: packages, tester: newTester(budget, reporter), baseline: map[baselineKey]gotool.Outcome{}}
}

// Here checks the edits on this platform, in the checker's packages and in those
// of the changed files. It returns the first failure, or nil.
func (c *Checker) Here(ctx context.Context, edits gotool.Edits, changed []string, race bool) (*Failure, error) {
	packages, err := c.withFolders(ctx, changed)
	if err != nil {
		return nil, err
	}
	for _, selection := range gotool.Selections(packages) {
		selection.Edits = edits
		for _, check := range []Check{Build, Vet} {
			if failure, err := c.judge(ctx, check, gotool.Target{}, selection); failure != nil || err != nil {
				return failure, err
			}
		}
	}
	failure, err := c.test(ctx, Test, packages, edits)
	if failure != nil || err != nil || !race {
		return failure, err
	}
	return c.test(ctx, Race, packages, edits)
}

func (c *Checker) test(ctx context.Context, check Check, of []gotool.Package, edits gotool.Edits) (*Failure, error) {
	tests, err := c.tester.compare(ctx, of, nil, edits, check == Race)
	for _, path := range tests.Untested {
		c.Warnings.Add("no-tests", "%s has no tests; read the patch with care", path)
	}
	if check == Race && len(tests.SetAside) > 0 {
		c.Warnings.Add("no-race-detector", "shared state was not fully tested: with -race, %v", tests.SetAside[0])
		tests.SetAside = nil
	}
	return c.failureOf(check, tests), err
}

// failureOf takes a test that may have become flaky for one that fails.
func (c *Checker) failureOf(check Check, tests Tests) *Failure {
	const most = 5 // hundreds fail where a suite lacks its database
	for _, t := range tests.SetAside[:min(len(tests.SetAside), most)] {
		c.Warnings.Add("test-set-aside", "%v", t)
	}
	if len(tests.SetAside) > most {
		c.Warnings.Add("test-set-aside", "%d tests in all are set aside", len(tests.SetAside))
	}
	if failed := slices.Concat(tests.Failed, tests.Unsure); len(failed) > 0 {
		return &Failure{Check: check, Output: failed[0].Output}
	}
	return nil
}

// Compare is for edits that have passed Here. It tests the importers
// of what they change beyond the earlier ones, and runs the old and the new functions on the same inputs.
func (c *Checker) Compare(
	ctx context.Context, earlier, edits gotool.Edits, budget time.Duration,
) ([]Function, *Failure, error) {
	step := change.Change{Old: earlier, New: edits}
	files := step.Files()
	tested, err := c.withFolders(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	step.Packages = slices.DeleteFunc(slices.Clone(tested), func(p gotool.Package) bool {
		return !slices.Contains(folders(files), p.Dir)
	})
	s, err := begin(ctx, Request{Change: step, Program: c.Program}, c.tester)
	if broken, ok := errors.AsType[*change.BuildError](err); ok {
		return nil, &Failure{Check: Build, Output: broken.Output}, nil
	} else if err != nil { // the edits have passed their tests, so this is no reason to lose them
		f := behave.Function{File: finding.DisplayPath(files[0]), Verdict: behave.Unchecked, Reason: err.Error()}
		return []Function{{Function: f}}, nil, ctx.Err()
	}
	if err := s.test(ctx, tested); err != nil {
		return nil, nil, err
	} else if failure := c.failureOf(Test, s.Tests); failure != nil {
		return nil, failure, nil
	}
	s.isUntimed = true
	err = s.compareFunctions(ctx, budget)
	return s.Functions, nil, err
}

// Elsewhere checks the types of the changed files' packages for other platforms and tags, up to the first failure.
func (c *Checker) Elsewhere(ctx context.Context, edits gotool.Edits, changed []string) (*Failure, error) {
	dirs := folders(changed)
	selection := c.packages[0].Selection()
	selection.WorkDir, selection.Patterns, selection.Edits = dirs[0], dirs, edits
	targets, err := selection.OtherTargets(ctx)
	for _, target := range targets {
		if failure, err := c.judge(ctx, Types, target, selection); failure != nil || err != nil {
			return failure, err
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

// withFolders returns the checker's packages, and those of some files.
func (c *Checker) withFolders(ctx context.Context, files []string) ([]gotool.Package, error) {
	others := slices.DeleteFunc(folders(files), func(dir string) bool {
		return slices.ContainsFunc(c.packages, func(p gotool.Package) bool { return p.Dir == dir })
	})
	if len(others) == 0 {
		return c.packages, nil
	}
	more, err := gotool.List(ctx, others, c.packages[0].Selection().Flags...)
	return slices.Concat(c.packages, more), err
}

// judge runs a check with the selection's edits and, if that fails, without.
func (c *Checker) judge(ctx context.Context, check Check, target gotool.Target, s gotool.Selection) (*Failure, error) {
	now, err := c.run(ctx, check, target, s)
	if err != nil || now.Passed {
		return nil, err
	} else if check == Build {
		return &Failure{Check: Build, Output: now.Output}, nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := baselineKey{check, target, s.WorkDir + strings.Join(s.Patterns, " ")}
	before, known := c.baseline[key]
	if !known {
		s.Edits = nil
		if before, err = c.run(ctx, check, target, s); err != nil {
			return nil, err
		}
		c.baseline[key] = before
	}
	if diagnostic := newDiagnostic(before.Output, now.Output); diagnostic != "" {
		return &Failure{check, target, diagnostic}, nil
	}
	return nil, nil
}

func (c *Checker) run(ctx context.Context, check Check, t gotool.Target, s gotool.Selection) (gotool.Outcome, error) {
	switch check {
	case Build:
		return s.Build(ctx)
	case Vet:
		return s.Vet(ctx)
	}
	return s.TypeCheck(ctx, t)
}

// newDiagnostic returns one of vet's or the type checker's that it did not make before, or "".
// Lines move, so only the words count.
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
