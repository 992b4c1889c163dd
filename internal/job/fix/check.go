package fix

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/gotool"
)

// A checker builds, vets and tests a rewrite. It holds against it only what the
// code did not do before.
type checker struct {
	*session
	testLimit time.Duration
	// without has what a check of a package says without any edits, once that is needed.
	without map[checkKey]gotool.Outcome
}

type checkKey struct{ check, packages string }

// newChecker runs the tests once, as a failure would prove nothing later.
func newChecker(ctx context.Context, packages []gotool.Package, s *session) (*checker, error) {
	const firstLimit, slack = 10 * time.Minute, 10
	start := time.Now()
	for _, selection := range gotool.Selections(packages) {
		s.reporter.Doing("testing " + strings.Join(selection.Patterns, " "))
		outcome, err := selection.Test(ctx, false, firstLimit)
		if err != nil {
			return nil, err
		} else if !outcome.Passed {
			return nil, fmt.Errorf("the tests fail already, so they could not tell a wrong rewrite; mend them first:\n%s", excerpt(outcome.Output))
		}
		for line := range strings.Lines(outcome.Output) {
			if words := strings.Fields(line); len(words) > 1 && (strings.Contains(line, "[no tests to run]") || strings.Contains(line, "[no test files]")) {
				s.warn("no-tests", "%s has no tests, so only the construction of a rewrite vouches for it; read the patch with care", words[1])
			}
		}
	}
	return &checker{s, time.Minute + slack*time.Since(start), map[checkKey]gotool.Outcome{}}, nil
}

// objection returns why a change must be rejected, or "".
func (c *checker) objection(ctx context.Context, edits gotool.Edits, change *edit.Change) (string, error) {
	for _, selection := range c.affected(change.Edited) {
		if reason, err := c.objectionIn(ctx, selection, edits, change.Shares); reason != "" || err != nil {
			return reason, err
		}
	}
	return "", nil
}

// objectionElsewhere returns why a change must be rejected for another platform or build tag, or "".
func (c *checker) objectionElsewhere(ctx context.Context, edits gotool.Edits, change *edit.Change) (string, error) {
	var dirs []string
	for _, path := range slices.Sorted(maps.Keys(change.Edited)) {
		dirs = append(dirs, filepath.Dir(path))
	}
	plain := gotool.Selection{WorkDir: dirs[0], Patterns: slices.Compact(dirs), Flags: c.packages[0].Selection().Flags}
	targets, err := gotool.OtherTargets(ctx, plain.Patterns)
	if err != nil {
		return "", err
	}
	for _, target := range targets {
		c.reporter.Doing("checking the types for " + target.String())
		now, before, err := c.run(target.String(), plain, edits, func(s gotool.Selection) (gotool.Outcome, error) { return s.TypeCheck(ctx, target) })
		if err != nil {
			return "", err
		}
		if remark := newRemark(before.Output, now.Output); remark != "" {
			return fmt.Sprintf("it does not build for %s: %s", target, remark), nil
		}
	}
	return "", nil
}

// run returns the outcome of a check with the edits and, if that is a failure, the one without.
func (c *checker) run(name string, plain gotool.Selection, edits gotool.Edits, check func(gotool.Selection) (gotool.Outcome, error)) (now, before gotool.Outcome, err error) {
	edited := plain
	edited.Edits = edits
	if now, err = check(edited); err != nil || now.Passed {
		return now, before, err
	}
	key := checkKey{name, plain.WorkDir + strings.Join(plain.Patterns, " ")}
	before, known := c.without[key]
	if !known {
		before, err = check(plain)
		c.without[key] = before
	}
	return now, before, err
}

// affected returns the packages that were asked for, and those that a change edits.
func (c *checker) affected(edited gotool.Edits) []gotool.Selection {
	selections := gotool.Selections(c.packages)
	for _, path := range slices.Sorted(maps.Keys(edited)) {
		dir := filepath.Dir(path)
		if !slices.ContainsFunc(c.packages, func(p gotool.Package) bool { return p.Dir == dir }) &&
			!slices.ContainsFunc(selections, func(s gotool.Selection) bool { return s.WorkDir == dir }) {
			selections = append(selections, gotool.Selection{WorkDir: dir, Patterns: []string{"."}, Flags: selections[0].Flags})
		}
	}
	return selections
}

func (c *checker) objectionIn(ctx context.Context, plain gotool.Selection, edits gotool.Edits, shares bool) (string, error) {
	edited := plain
	edited.Edits = edits
	if built, err := edited.Build(ctx); err != nil || !built.Passed {
		return "it does not build: " + firstComplaint(built.Output), err
	}
	now, before, err := c.run("vet", plain, edits, func(s gotool.Selection) (gotool.Outcome, error) { return s.Vet(ctx) })
	if remark := newRemark(before.Output, now.Output); err != nil || !now.Passed && remark != "" {
		return "vet objects: " + remark, err
	}
	now, before, err = c.run("test", plain, edits, func(s gotool.Selection) (gotool.Outcome, error) { return s.Test(ctx, false, c.testLimit) })
	switch {
	case err != nil || !now.Passed && before.Passed:
		return "a test failed: " + firstComplaint(now.Output), err
	case !now.Passed:
		return "a test fails with and without it: " + firstComplaint(before.Output), nil
	case !shares:
		return "", nil
	}
	c.reporter.Doing("testing under the race detector")
	now, before, err = c.run("race", plain, edits, func(s gotool.Selection) (gotool.Outcome, error) { return s.Test(ctx, true, 5*c.testLimit) })
	if err != nil || !now.Passed && before.Passed {
		return "a test failed under the race detector: " + firstComplaint(now.Output), err
	} else if !now.Passed {
		c.warn("no-race-detector", "shared state was tested without the race detector, under which even the unchanged tests do not pass: %s", firstComplaint(before.Output))
	}
	return "", nil
}

// newRemark returns a remark of vet's or the type checker's that it did not make before, or "". Lines move, so only the words count.
func newRemark(before, now string) string {
	remarks := func(output string) (list []string) {
		for line := range strings.Lines(output) {
			if _, place, found := strings.Cut(line, ".go:"); found {
				_, words, _ := strings.Cut(place, ": ")
				list = append(list, strings.Map(withoutDigits, strings.TrimSpace(words)))
			}
		}
		return list
	}
	old := remarks(before)
	for _, remark := range remarks(now) {
		i := slices.Index(old, remark)
		if i < 0 {
			return remark
		}
		old = slices.Delete(old, i, i+1)
	}
	return ""
}

func withoutDigits(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// firstComplaint picks the line of go's output that says most.
func firstComplaint(output string) string {
	for _, sign := range []string{"DATA RACE", "--- FAIL", "panic:", ".go:", ""} {
		for line := range strings.Lines(output) {
			if strings.Contains(line, sign) && !strings.HasPrefix(line, "#") {
				return strings.Trim(line, "- \t\r\n")
			}
		}
	}
	return "go printed nothing"
}

// excerpt keeps an error message to a screen.
func excerpt(output string) string {
	const most = 12
	lines := strings.Split(output, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "--- FAIL") }); i > 0 {
		lines = lines[i:]
	}
	return strings.Join(lines[:min(len(lines), most)], "\n")
}
