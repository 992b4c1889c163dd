package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"example.com/hotpath/internal/child"
	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
)

// A TestBinary is the tests of a package, built.
type TestBinary struct {
	gotool.Package
	Path string
}

// heapSampleBytes is a quarter of the runtime's usual distance between samples.
// That halves the error of a share, and costs about 1% at a gigabyte a second.
const heapSampleBytes = 128 << 10

// ErrDidNotRun is the error for a benchmark that was there, and then was not.
var ErrDidNotRun = errors.New("gave no result when asked for by name; it must not skip itself, and must keep its name from run to run")

// Discover returns the full names of the benchmarks that match. Sub-benchmarks
// exist only once their parent runs, so it runs each for one iteration.
func (b TestBinary) Discover(ctx context.Context, pattern string) ([]string, error) {
	output, err := b.run(ctx, nil, "-test.bench="+pattern, "-test.benchtime=1x")
	var names []string
	for _, result := range output.results {
		names = append(names, result.Name)
	}
	return names, err
}

func (b TestBinary) profile(ctx context.Context, name, benchtime string) (Benchmark, error) {
	cpuPath, heapPath := b.Path+".cpu", b.Path+".heap"
	output, err := b.runOne(ctx, nil, name, "-test.benchtime="+benchtime, "-test.benchmem",
		"-test.cpuprofile="+cpuPath, "-test.memprofile="+heapPath, fmt.Sprint("-test.memprofilerate=", heapSampleBytes))
	if err != nil {
		return Benchmark{}, err
	}
	cpu, cpuErr := takeProfile(cpuPath)
	heap, heapErr := takeProfile(heapPath)
	if err := errors.Join(cpuErr, heapErr); err != nil {
		return Benchmark{}, fmt.Errorf("%s left no profile; if its tests profile themselves, turn that off: %w", name, err)
	}
	return Benchmark{Package: b.ImportPath, Result: output.results[0], CPU: cpu, Heap: heap, binary: b.Path, config: output.config}, nil
}

// shortRun is about how long a benchmark runs for its waiting, or for a trace.
const shortRun = 200 * time.Millisecond

// sampleWaiting runs a benchmark again, briefly. Sampling slows down whatever
// waits, so it must not be on while the CPU is profiled and the time taken.
func (b TestBinary) sampleWaiting(ctx context.Context, benchmark *Benchmark) error {
	// The run is short, and none of its times are reported, so it can sample densely.
	const blockRate, mutexFraction = 10 * time.Microsecond, 1

	folder := b.Path + ".wait"
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	count := benchmark.Iterations
	if benchmark.NsPerOp > 0 {
		count = max(1, min(count, int64(float64(shortRun)/benchmark.NsPerOp)))
	}
	output, err := b.runOne(ctx, []string{probeVariable + "=" + folder}, benchmark.Name, fmt.Sprintf("-test.benchtime=%dx", count),
		"-test.blockprofile="+filepath.Join(folder, "block"), fmt.Sprint("-test.blockprofilerate=", blockRate.Nanoseconds()),
		"-test.mutexprofile="+filepath.Join(folder, "mutex"), fmt.Sprint("-test.mutexprofilefraction=", mutexFraction))
	if err != nil {
		return err
	}
	benchmark.WaitIterations = output.results[0].Iterations
	benchmark.Waiting, err = readSnapshots(folder, recording.Block, recording.Mutex, recording.Goroutine)
	return err
}

// runOne runs the benchmark of that full name, and no other.
func (b TestBinary) runOne(ctx context.Context, env []string, name string, args ...string) (*transcript, error) {
	exact := exactly(name)
	output, err := b.run(ctx, env, append(args, "-test.bench="+exact, "-test.skip="+exact+"/.")...)
	if err == nil && len(output.results) == 0 {
		err = fmt.Errorf("%s %w", name, ErrDidNotRun)
	}
	return output, err
}

func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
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

func (b TestBinary) command(ctx context.Context, args ...string) *child.Cmd {
	cmd := child.Command(ctx, b.Path, args...)
	cmd.Dir = b.Dir // as go test does, for testdata
	return cmd
}

func (b TestBinary) benchCommand(ctx context.Context, env []string, args ...string) *child.Cmd {
	cmd := b.command(ctx, append([]string{"-test.run=^$", "-test.v=test2json", "-test.paniconexit0"}, args...)...)
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

func (b TestBinary) run(ctx context.Context, env []string, args ...string) (*transcript, error) {
	output := new(transcript)
	return output, b.follow(ctx, b.benchCommand(ctx, env, args...), output)
}

// follow runs a command of the binary to its end.
func (b TestBinary) follow(ctx context.Context, cmd *child.Cmd, output *transcript) error {
	cmd.Stdout, cmd.Stderr = output, output
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case output.failed == "" && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		return nil
	case output.current == "":
		return fmt.Errorf("the tests of %s fail before any benchmark runs (%w); mend this first:\n%s", b.ImportPath, err, output.evidence())
	}
	return fmt.Errorf("%s of %s fails; mend it, or choose others with -bench:\n%s",
		output.culprit(), b.ImportPath, cmp.Or(output.evidence(), fmt.Sprint(err)))
}

// WhyNothingRan tells a pattern that matches nothing from a lack of benchmarks.
func WhyNothingRan(ctx context.Context, binaries []TestBinary, pattern string) error {
	var names []string
	for _, b := range binaries {
		out, err := b.command(ctx, "-test.list=^Benchmark").Output()
		if err != nil {
			return fmt.Errorf("listing the benchmarks of %s: %w", b.ImportPath, err)
		}
		for line := range strings.Lines(string(out)) {
			if strings.HasPrefix(line, "Benchmark") && !strings.HasPrefix(line, gateBenchmark) {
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
