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
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/proc"
)

// A TestBinary is the tests of a package, built.
type TestBinary struct {
	gotool.Package
	Toolchain gotool.Toolchain
	Path      string
	Patience  Patience

	hasProbe bool // that takes goroutine profiles
}

// heapSampleBytes is a quarter of the runtime's usual distance between samples.
// That halves the error of a share, and costs about 1% at a gigabyte a second.
const heapSampleBytes = 128 << 10

// ErrDidNotRun is the error for a benchmark that was there, and then was not.
var ErrDidNotRun = errors.New("gave no result when asked for by name; it must not skip itself, and must keep its name from run to run")

func (b TestBinary) profile(ctx context.Context, name, benchtime string) (Benchmark, error) {
	cpuPath, heapPath := b.Path+".cpu", b.Path+".heap"
	output, err := b.runOne(ctx, nil, name, benchtime,
		"-test.cpuprofile="+cpuPath, "-test.memprofile="+heapPath, fmt.Sprint("-test.memprofilerate=", heapSampleBytes))
	if err != nil {
		return Benchmark{}, err
	}
	cpu, cpuErr := takeProfile(cpuPath)
	heap, heapErr := takeProfile(heapPath)
	if err := errors.Join(cpuErr, heapErr); err != nil {
		return Benchmark{}, fmt.Errorf("%s left no profile; if its tests profile themselves, turn that off: %w", name, err)
	}
	return Benchmark{Package: b.ImportPath, Result: output.result, CPU: cpu, Heap: heap, binary: b.Path, config: output.config}, nil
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
	var env []string
	if b.hasProbe { // which hides the variable again
		env = []string{probeVariable + "=" + folder}
	}
	output, err := b.runOne(ctx, env, benchmark.Name, fmt.Sprintf("%dx", count),
		"-test.blockprofile="+filepath.Join(folder, "block"), fmt.Sprint("-test.blockprofilerate=", blockRate.Nanoseconds()),
		"-test.mutexprofile="+filepath.Join(folder, "mutex"), fmt.Sprint("-test.mutexprofilefraction=", mutexFraction))
	if err != nil {
		return err
	}
	benchmark.WaitIterations = output.result.Iterations
	benchmark.Waiting, err = readSnapshots(folder, recording.Block, recording.Mutex, recording.Goroutine)
	return err
}

// runOne runs the benchmark of that full name, and no other.
func (b TestBinary) runOne(ctx context.Context, env []string, name, benchtime string, args ...string) (*transcript, error) {
	exact, output := Exactly(name), transcriptOf(name, benchtime)
	args = append(args, "-test.bench="+exact, "-test.skip="+exact+"/.", "-test.benchtime="+benchtime)
	err := b.follow(ctx, b.benchCommand(ctx, env, args...), output)
	if err == nil && output.result.Iterations == 0 {
		err = fmt.Errorf("%s %w", name, ErrDidNotRun)
	}
	return output, err
}

func transcriptOf(name, benchtime string) *transcript {
	return &transcript{name: name, count: countOf(benchtime)}
}

// countOf returns the iterations that a -benchtime asks for, or 0 if it is a time.
func countOf(benchtime string) int64 {
	count, _ := strconv.ParseInt(strings.TrimSuffix(benchtime, "x"), 10, 64)
	return count
}

// Exactly returns the pattern for one benchmark.
func Exactly(name string) string {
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

func (b TestBinary) benchCommand(ctx context.Context, env []string, args ...string) *proc.Cmd {
	cmd := b.TestCommand(ctx, b.Toolchain, b.Path, append([]string{"-test.run=^$", "-test.benchmem"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// follow runs a command of the binary to its end, or to that of our patience.
func (b TestBinary) follow(ctx context.Context, cmd *proc.Cmd, output *transcript) error {
	cmd.Stdout, cmd.Stderr, output.since = output, output, time.Now()
	if err := cmd.Start(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("running the tests of %s: %w", b.ImportPath, err))
	}
	running, ended := context.WithCancel(ctx)
	late := make(chan bool)
	go func() {
		isLate := b.awaitPatience(running, output)
		if isLate {
			_ = cmd.Cancel() // it may just have ended
		}
		late <- isLate
	}()
	err := cmd.Wait()
	ended()
	isLate := <-late
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case output.failed == "" && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		return nil
	}
	return &runError{b, cmp.Or(output.failed, output.name), isLate && output.failed == "", output.evidence(), err}
}

// awaitPatience reports whether our patience has run out before ctx ended.
func (b TestBinary) awaitPatience(ctx context.Context, output *transcript) bool {
	p := b.Patience
	if p.Warn != nil {
		soon := p.Expected + min(p.Limit/2, 30*time.Second)
		if !output.await(ctx, soon) {
			return false
		}
		p.Warn(fmt.Sprintf("%s of %s has given no result for %v; Ctrl-C stops the wait, and -bench chooses others",
			cmp.Or(output.name, "a benchmark"), b.ImportPath, soon.Round(time.Second)))
	}
	return output.await(ctx, p.total())
}

// A runError is that of a test binary that failed, or that we ended.
type runError struct {
	binary   TestBinary
	culprit  string // "" if no benchmark is known to be
	isLate   bool
	evidence string
	exit     error
}

func (e *runError) Error() string {
	pkg, patience := e.binary.ImportPath, e.binary.Patience
	switch {
	case e.isLate:
		return fmt.Sprintf("%s of %s did not finish in %v and was ended; if it needs longer, %s, or else choose others with -bench",
			cmp.Or(e.culprit, "the test binary"), pkg, patience.total().Round(time.Second), patience.Advice)
	case e.culprit == "":
		return fmt.Sprintf("the tests of %s fail when the benchmarks are run (%v); mend this first:\n%s", pkg, e.exit, e.evidence)
	}
	return fmt.Sprintf("%s of %s fails; mend it, or choose others with -bench:\n%s", e.culprit, pkg, cmp.Or(e.evidence, fmt.Sprint(e.exit)))
}
