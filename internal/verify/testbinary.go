package verify

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
)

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
	ranOut   bool              // that run met the limit
}

func (b *testBinary) forget() {
	b.runs = 0
	clear(b.failures)
	clear(b.outputs)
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
	if err := os.Mkdir(dir, 0o700); err != nil {
		return b, err
	} else if err := p.BuildTest(ctx, b.toolchain, build); err != nil {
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
	b.ranOut = err != nil && strings.Contains(output.String(), timedOut)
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

// note counts the failures in the output of a run that did not pass.
// A test that has failed only through a subtest is none.
func (b *testBinary) note(output string) (names []string) {
	// The second form is that of a test which was running when the time was up.
	failure := regexp.MustCompile(`(?m)(?:--- FAIL: |^\t\t)(\S+) \([\dhms.]+\)$`)
	starts := map[string]int{}
	for _, at := range failure.FindAllStringSubmatchIndex(output, -1) {
		name := output[at[2]:at[3]]
		starts[name], names = at[0], append(names, name)
		if limit := strings.Index(output, timedOut); 0 <= limit && limit < at[0] {
			starts[name] = limit
		}
	}
	all := slices.Clone(names)
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"/") })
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
	for end < min(len(lines), most) && !strings.HasPrefix(strings.TrimLeft(lines[end], " -"), "FAIL") {
		end++
	}
	return strings.TrimSpace(strings.Join(lines[:end], "\n"))
}
