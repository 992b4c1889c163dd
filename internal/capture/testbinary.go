package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"example.com/hotpath/internal/child"
	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/profile"
)

// A testBinary is the tests of a package, built.
type testBinary struct {
	gotool.Package
	path string
}

// heapSampleBytes is a quarter of the runtime's usual distance between samples.
// That halves the error of a share, and costs about 1% at a gigabyte a second.
const heapSampleBytes = 128 << 10

var errDidNotRun = errors.New("did not run when asked for by name; its name must be the same in each run")

// discover returns the full names of the benchmarks that match. Sub-benchmarks
// exist only once their parent runs, so it runs each for one iteration.
func (b testBinary) discover(ctx context.Context, pattern string) ([]string, error) {
	results, err := b.run(ctx, "-test.bench="+pattern, "-test.benchtime=1x")
	var names []string
	for _, result := range results {
		names = append(names, result.Name)
	}
	return names, err
}

func (b testBinary) profile(ctx context.Context, name, benchtime string) (Benchmark, error) {
	exact := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	cpuPath, heapPath := b.path+".cpu", b.path+".heap"
	results, err := b.run(ctx, "-test.bench="+exact, "-test.skip="+exact+"/.", "-test.benchtime="+benchtime, "-test.benchmem",
		"-test.cpuprofile="+cpuPath, "-test.memprofile="+heapPath, fmt.Sprint("-test.memprofilerate=", heapSampleBytes))
	if err != nil {
		return Benchmark{}, err
	}
	if len(results) == 0 {
		return Benchmark{}, fmt.Errorf("%s %w", name, errDidNotRun)
	}
	cpu, cpuErr := takeProfile(cpuPath)
	heap, heapErr := takeProfile(heapPath)
	if err := errors.Join(cpuErr, heapErr); err != nil {
		return Benchmark{}, fmt.Errorf("%s left no profile; if its tests profile themselves, turn that off: %w", name, err)
	}
	return Benchmark{b.ImportPath, results[0], cpu, heap}, nil
}

// takeProfile removes the file, so that it cannot pass for the next benchmark's.
func takeProfile(path string) (*profile.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer os.Remove(path)
	defer file.Close()
	return profile.Decode(file)
}

func (b testBinary) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := child.Command(ctx, b.path, args...)
	cmd.Dir = b.Dir // as go test does, for testdata
	return cmd
}

func (b testBinary) run(ctx context.Context, args ...string) ([]Result, error) {
	cmd := b.command(ctx, append([]string{"-test.run=^$", "-test.v=test2json", "-test.paniconexit0"}, args...)...)
	var output transcript
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case output.failed == "" && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		return output.results, nil
	case output.current == "":
		return nil, fmt.Errorf("the tests of %s fail before any benchmark runs (%w); mend this first:\n%s", b.ImportPath, err, output.evidence())
	}
	return nil, fmt.Errorf("%s of %s fails; mend it, or choose others with -bench:\n%s", output.culprit(), b.ImportPath, output.evidence())
}

// whyNothingRan tells a pattern that matches nothing from a lack of benchmarks.
func whyNothingRan(ctx context.Context, binaries []testBinary, pattern string) error {
	var names []string
	for _, b := range binaries {
		out, err := b.command(ctx, "-test.list=^Benchmark").Output()
		if err != nil {
			return fmt.Errorf("listing the benchmarks of %s: %w", b.ImportPath, err)
		}
		for line := range strings.Lines(string(out)) {
			if strings.HasPrefix(line, "Benchmark") {
				names = append(names, strings.TrimSpace(line))
			}
		}
	}
	if len(names) == 0 {
		return ErrNoBenchmarks
	}
	if shown := 8; len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return fmt.Errorf("no benchmark that matches -bench %s runs without being skipped; there are %s", pattern, strings.Join(names, ", "))
}
