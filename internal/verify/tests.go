package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/unit"
)

// Tests is what the tests of some packages say of a change.
type Tests struct {
	Packages int          `json:"packages"`            // whose tests ran
	Untested []string     `json:"untested,omitempty"`  // the import paths of the others
	Altered  []string     `json:"altered,omitempty"`   // in test files; the old versions ran too
	Failed   []FailedTest `json:"failed,omitempty"`    // only with the change
	Unsure   []FailedTest `json:"unsure,omitempty"`    // only with the change, but too seldom to blame it
	SetAside []FailedTest `json:"set_aside,omitempty"` // failing or flaky anyway
}

// A FailedTest is one that has failed.
type FailedTest struct {
	Package string `json:"package"`
	Name    string `json:"test"` // "" if the package's tests failed as a whole
	Reason  string `json:"reason"`
	Output  string `json:"output"`
}

func (t FailedTest) label() string { return cmp.Or(t.Name, "the test binary") }

func (t FailedTest) String() string { return t.label() + " in " + t.Package + " " + t.Reason }

// addOld adds what the tests showed as they were before the change.
func (t *Tests) addOld(old Tests, altered []string) {
	t.Altered = append(t.Altered, altered...)
	add := func(list, more []FailedTest) []FailedTest {
		for _, test := range more {
			isSame := func(other FailedTest) bool { return other.Package == test.Package && other.Name == test.Name }
			if !slices.ContainsFunc(list, isSame) {
				test.Reason += ", with the test files as they were before it"
				list = append(list, test)
			}
		}
		return list
	}
	t.Failed, t.Unsure = add(t.Failed, old.Failed), add(t.Unsure, old.Unsure)
}

// A tester tells the tests that a change breaks from those that fail anyway.
type tester struct {
	reporter notice.Reporter
	limit    time.Duration // for the first run of a package's tests. To pass it only leads to a closer look
	patience time.Duration // for the further runs of a package where something fails
	longest  time.Duration // that the old code's tests are given to finish
	tooLong  map[string]bool
}

// newTester takes the job's budget. That does not count the tests, but it says how long the user would wait.
func newTester(budget time.Duration, reporter notice.Reporter) *tester {
	return &tester{
		reporter: reporter, limit: 30 * time.Second, patience: 20 * time.Second, longest: max(budget, 2*time.Minute),
		tooLong: map[string]bool{},
	}
}

// compare tests the new side. The old one is built only for a package where something fails.
func (t *tester) compare(
	ctx context.Context, packages []gotool.Package, old, now gotool.Edits, race bool,
) (tests Tests, err error) {
	packages = slices.DeleteFunc(slices.Clone(packages), func(p gotool.Package) bool {
		_, err := os.Stat(p.Dir) // a test runs in its folder, which a patch may only be about to add
		if err != nil {
			tests.Untested = append(tests.Untested, p.ImportPath)
		}
		return err != nil
	})
	outputs := map[string]string{}
	for _, selection := range gotool.Selections(packages) {
		t.reporter.Doing("testing " + unit.Some(selection.Patterns))
		selection.Edits = now
		outcome, err := selection.Test(ctx, race, t.limit)
		if err != nil {
			return tests, err
		}
		maps.Copy(outputs, byPackage(outcome.Output))
	}
	for _, p := range packages {
		output := outputs[p.ImportPath]
		summary := output[strings.LastIndex(output, "\n")+1:]
		if strings.HasSuffix(summary, "[no tests to run]") || strings.HasSuffix(summary, "[no test files]") {
			tests.Untested = append(tests.Untested, p.ImportPath)
			continue
		}
		tests.Packages++
		if strings.HasPrefix(summary, "ok") {
			continue
		}
		t.reporter.Doing("testing " + p.ImportPath + " with and without the change")
		if err := t.investigate(ctx, p.Edited(old), p.Edited(now), race, output, &tests); err != nil {
			return tests, err
		}
	}
	return tests, nil
}

// byPackage splits the output of go test. Each part ends in its summary.
func byPackage(output string) map[string]string {
	parts, start := map[string]string{}, 0
	for _, at := range regexp.MustCompile(`(?m)^(?:ok  |FAIL|\?   )\t(\S+).*`).FindAllStringSubmatchIndex(output, -1) {
		parts[output[at[2]:at[3]]], start = strings.TrimSpace(output[start:at[1]]), at[1]
	}
	return parts
}

// investigate runs the tests of a package on both sides in turn, until it is clear whose fault each failure is.
// first is the output of a run of the new side.
func (t *tester) investigate(ctx context.Context, old, now gotool.Package, race bool, first string, to *Tests) error {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	before, oldErr := buildTests(ctx, old, filepath.Join(scratch, "old"), race)
	after, err := buildTests(ctx, now, filepath.Join(scratch, "new"), race)
	add := func(list *[]FailedTest, name, reason, output string) {
		*list = append(*list, FailedTest{now.ImportPath, name, reason, output})
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && oldErr != nil:
		add(&to.SetAside, "", "builds on neither side", oldErr.Error())
		return nil
	case err != nil:
		add(&to.Failed, "", "does not build with the change", err.Error())
		return nil
	}
	if strings.Contains(first, "--- FAIL") && !strings.Contains(first, timedOut) {
		after.note(first)
		after.runs++
	}
	before.limit, err = t.longest, errTooLong
	if !t.tooLong[now.ImportPath] {
		err = t.alternate(ctx, before, after, nil)
	}
	if errors.Is(err, errTooLong) {
		t.tooLong[now.ImportPath] = true
		add(&to.SetAside, "", fmt.Sprintf("takes over %v without the change too, so only its first %v ran; "+
			"a longer -budget waits for the rest", t.longest, t.limit), "")
		err = t.alternateInPart(ctx, before, after, first)
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(after.failures)) {
		failures, output := after.failures[name], after.outputs[name]
		counts := fmt.Sprintf("failed in %d of %d runs with the change, and in none without", failures, after.runs)
		switch {
		case before.failures[name] > 0:
			add(&to.SetAside, name, "also fails without the change", before.outputs[name])
		case failures == after.runs:
			add(&to.Failed, name, "fails only with the change", output)
		case failures >= convincing:
			add(&to.Failed, name, counts, output)
		case failures > 1:
			add(&to.Unsure, name, counts, output)
		default:
			add(&to.SetAside, name, fmt.Sprintf("is flaky: it failed once in %d runs", after.runs), output)
		}
	}
	return nil
}

// convincing is how many failures of the new side, with none of the old, are not put down to chance.
// A test that is as flaky on both gets that far once in some hundreds of times.
const convincing = 9

var errTooLong = errors.New("the old code's tests do not finish")

// alternateInPart looks only at the tests that failed in the first run, or else at those that it ended in.
func (t *tester) alternateInPart(ctx context.Context, before, after *testBinary, first string) error {
	if beforeEnd, _, _ := strings.Cut(first, timedOut); strings.Contains(beforeEnd, "--- FAIL") {
		first = beforeEnd
	}
	suspects := after.note(first)
	before.forget()
	after.forget()
	if err := t.alternate(ctx, before, after, suspects); !errors.Is(err, errTooLong) {
		return err
	}
	return nil
}

// alternate gives each side a run in turn. It goes on while some test has failed only on the new one.
func (t *tester) alternate(ctx context.Context, before, after *testBinary, only []string) error {
	const fewest, most, slack = 2, 40, 5
	var skip []string
	start := time.Now()
	for round := 1; round <= most; round++ {
		began := time.Now()
		if _, err := before.run(ctx, only, skip); err != nil {
			return err
		} else if before.ranOut {
			return errTooLong
		}
		if before.path != "" {
			after.limit = 10*time.Second + slack*time.Since(began)
			t.limit = max(t.limit, after.limit)
		}
		failed, err := after.run(ctx, only, skip)
		if err != nil {
			return err
		}
		var suspects []string
		for name, n := range after.failures {
			if before.failures[name] == 0 && n < convincing {
				suspects = append(suspects, name)
			}
		}
		switch crashed := after.crashed; {
		case len(suspects) == 0 && time.Since(start) > t.longest:
			return nil // also if one test after another crashes on both sides
		case crashed != "" && before.failures[crashed] > 0 && !slices.Contains(skip, crashed):
			skip = append(skip, crashed) // it has hidden the tests after it, so the count starts again
			maps.DeleteFunc(after.failures, func(name string, _ int) bool { return before.failures[name] == 0 })
			after.runs, round = 0, 0
		case len(suspects) == 0, round >= fewest && time.Since(start) > t.patience:
			return nil
		case only != nil && len(failed) == 0: // it may take the other tests to make these fail
			only = nil
			after.runs--
		case round == 1 && time.Since(began) > t.patience/most && !slices.Contains(suspects, ""):
			only = suspects
		}
	}
	return nil
}
