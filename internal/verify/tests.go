package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
)

// Tests is what the tests of some packages say of a change.
type Tests struct {
	Packages int      `json:"packages"`            // whose tests ran
	Untested []string `json:"untested,omitempty"`  // the import paths of the others
	Altered  []string `json:"altered,omitempty"`   // in test files; the old versions ran too
	Failed   []FailedTest   `json:"failed,omitempty"`    // only with the change
	Unsure   []FailedTest   `json:"unsure,omitempty"`    // only with the change, but too seldom to blame it
	SetAside []FailedTest   `json:"set_aside,omitempty"` // failing or flaky anyway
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
			if !slices.ContainsFunc(list, func(o FailedTest) bool { return o.Package == test.Package && o.Name == test.Name }) {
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
}

func newTester(reporter notice.Reporter) *tester {
	return &tester{reporter: reporter, limit: 30 * time.Second, patience: 20 * time.Second}
}

// compare tests the new side. The old one is built only for a package where something fails.
func (t *tester) compare(ctx context.Context, packages []gotool.Package, old, now gotool.Edits, race bool) (Tests, error) {
	var tests Tests
	packages = slices.DeleteFunc(slices.Clone(packages), func(p gotool.Package) bool {
		_, err := os.Stat(p.Dir) // a test runs in its folder, which a patch may only be about to add
		if err != nil {
			tests.Untested = append(tests.Untested, p.ImportPath)
		}
		return err != nil
	})
	outputs := map[string]string{}
	for _, selection := range gotool.Selections(packages) {
		t.reporter.Doing("testing " + someOf(selection.Patterns) + map[bool]string{true: " under the race detector"}[race])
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
func (t *tester) investigate(ctx context.Context, old, now gotool.Package, race bool, first string, tests *Tests) error {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	before, oldErr := buildTests(ctx, old, filepath.Join(scratch, "old"), race)
	after, err := buildTests(ctx, now, filepath.Join(scratch, "new"), race)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && oldErr != nil:
		tests.SetAside = append(tests.SetAside, FailedTest{now.ImportPath, "", "builds on neither side", oldErr.Error()})
		return nil
	case err != nil:
		tests.Failed = append(tests.Failed, FailedTest{now.ImportPath, "", "does not build with the change", err.Error()})
		return nil
	}
	if !strings.Contains(first, timedOut) && strings.Contains(first, "--- FAIL") {
		after.note(first)
		after.runs++
	}
	if err := t.alternate(ctx, before, after); err != nil {
		return err
	}
	t.limit = max(t.limit, after.limit)
	for _, name := range slices.Sorted(maps.Keys(after.failures)) {
		test, failures := FailedTest{Package: now.ImportPath, Name: name, Output: after.outputs[name]}, after.failures[name]
		counts := fmt.Sprintf("%d of %d runs with the change", failures, after.runs)
		switch {
		case before.failures[name] > 0:
			test.Reason, test.Output = "also fails without the change", before.outputs[name]
			tests.SetAside = append(tests.SetAside, test)
		case failures == after.runs:
			test.Reason = "fails only with the change"
			tests.Failed = append(tests.Failed, test)
		case failures >= convincing:
			test.Reason = fmt.Sprintf("failed in %s, and in none of %d without", counts, before.runs)
			tests.Failed = append(tests.Failed, test)
		case failures > 1:
			test.Reason = fmt.Sprintf("failed in %s, and in none of %d without", counts, before.runs)
			tests.Unsure = append(tests.Unsure, test)
		default:
			test.Reason = "is flaky: it failed in " + counts
			tests.SetAside = append(tests.SetAside, test)
		}
	}
	return nil
}

// convincing is how many failures of the new side, with none of the old, are not put down to chance.
// A test that is as flaky on both gets that far once in some hundreds of times.
const convincing = 9

// alternate gives each side a run in turn. It goes on while some test has failed only on the new one.
func (t *tester) alternate(ctx context.Context, before, after *testBinary) error {
	const fewest, most, slack = 2, 40, 5
	var skip, only []string
	start := time.Now()
	for round := 1; round <= most; round++ {
		began := time.Now()
		if _, err := before.run(ctx, only, skip); err != nil {
			return err
		}
		if round == 1 && before.path != "" {
			after.limit = 10*time.Second + slack*time.Since(began)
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

// A testBinary is one side's tests of a package, with what their runs have shown.
type testBinary struct {
	gotool.Package
	toolchain gotool.Toolchain
	path      string // "" if there is none, so that nothing can fail
	limit     time.Duration

	runs     int
	failures map[string]int    // by the full name of a test
	outputs  map[string]string // of the first of those
	crashed  string            // the test that cut the latest run short
}

func buildTests(ctx context.Context, p gotool.Package, dir string, race bool) (b *testBinary, err error) {
	b = &testBinary{Package: p, failures: map[string]int{}, outputs: map[string]string{}}
	build := gotool.Build{Output: filepath.Join(dir, "test.exe")}
	if race {
		build.Flags = []string{"-race"}
	}
	if b.toolchain, err = p.Toolchain(ctx); err != nil {
		return b, err
	}
	b.limit = b.toolchain.LongTimeout()
	if err := cmp.Or(os.Mkdir(dir, 0o700), p.BuildTest(ctx, b.toolchain, build)); err != nil {
		return b, err
	}
	if _, err := os.Stat(build.Output); err == nil { // there is none without test files
		b.path = build.Output
	}
	return b, nil
}

const timedOut = "panic: test timed out"

// run returns the names of the tests that fail.
func (b *testBinary) run(ctx context.Context, only, skip []string) ([]string, error) {
	if b.path == "" {
		return nil, nil
	}
	args := []string{"-test.timeout=" + b.limit.String()}
	for flag, names := range map[string][]string{"-test.run=": only, "-test.skip=": skip} {
		if len(names) > 0 {
			args = append(args, flag+anyOf(names))
		}
	}
	// The binary's own timer does not run until the packages are initialised.
	limited, cancel := context.WithTimeout(ctx, b.limit+5*time.Second)
	defer cancel()
	var output strings.Builder
	cmd := b.TestCommand(limited, b.toolchain, b.path, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Run()
	b.runs, b.crashed = b.runs+1, ""
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil, nil
	}
	return b.note(output.String() + "\n" + err.Error()), nil
}

// anyOf returns a pattern for the top-level tests or benchmarks of those names.
func anyOf(names []string) string {
	var roots []string
	for _, name := range names {
		root, _, _ := strings.Cut(name, "/")
		roots = append(roots, regexp.QuoteMeta(root))
	}
	slices.Sort(roots)
	return "^(" + strings.Join(slices.Compact(roots), "|") + ")$"
}

// note counts the failures in the output of a run that did not pass. A test that has failed only through a subtest is none.
func (b *testBinary) note(output string) (names []string) {
	// What a test that was cut short by the time limit is listed as comes second.
	found := regexp.MustCompile(`(?m)(?:--- FAIL: |^\t\t)(\S+) \([\dhms.]+\)$`).FindAllStringSubmatchIndex(output, -1)
	starts := map[string]int{}
	for _, at := range found {
		name := output[at[2]:at[3]]
		starts[name], names = at[0], append(names, name)
		if limit := strings.Index(output, timedOut); 0 <= limit && limit < at[0] {
			starts[name] = limit
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(starts)), func(other string) bool { return strings.HasPrefix(other, name+"/") })
	})
	if len(names) == 0 {
		names = []string{""}
	}
	if strings.Contains(output, "\ngoroutine ") && !strings.Contains(output, "\nFAIL\n") {
		b.crashed = names[len(names)-1]
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		b.failures[name]++
		b.outputs[name] = cmp.Or(b.outputs[name], excerpt(output[starts[name]:]))
	}
	return names
}

// excerpt returns the first lines of a failure, up to the next.
func excerpt(output string) string {
	const most = 8
	lines := strings.SplitN(strings.TrimSpace(output), "\n", most+1)
	end := 1
	for end < min(len(lines), most) && !strings.Contains(lines[end], "--- FAIL") && !strings.HasPrefix(lines[end], "FAIL") {
		end++
	}
	return strings.TrimSpace(strings.Join(lines[:end], "\n"))
}
