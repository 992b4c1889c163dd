package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

// A suite is the state of running some packages' benchmarks. Its recording
// takes the binaries, the trace and the warnings.
type suite struct {
	BenchOptions
	reporter  notice.Reporter
	recording *recording.Recording
}

func (s *suite) run(ctx context.Context, packages []gotool.Package) ([]Benchmark, error) {
	type job struct {
		binary  TestBinary
		name    string
		longest time.Duration
	}
	var jobs []job
	var binaries []TestBinary
	for _, p := range packages {
		if !p.HasBenchmarks() {
			continue
		}
		binary, err := s.build(ctx, p, binaries)
		if err != nil {
			return nil, err
		}
		s.reporter.Doing("trying the benchmarks of " + p.ImportPath)
		names, longest, err := binary.Discover(ctx, s.Pattern)
		if err != nil {
			return nil, err
		}
		binaries = append(binaries, binary)
		for _, name := range names {
			jobs = append(jobs, job{binary, name, longest})
		}
		if len(names) > 0 {
			s.recording.Binaries = append(s.recording.Binaries, binary.Path)
		}
	}
	if len(jobs) == 0 {
		return nil, WhyNothingRan(ctx, binaries, s.Pattern)
	} else if count := len(s.recording.Binaries); s.Trace && count > 1 {
		return nil, fmt.Errorf("a trace is of one process, and %d packages have benchmarks; give -trace one package", count)
	}

	suitable := suitableTime(len(jobs))
	if s.Brief {
		suitable /= 2
	}
	benchtime := cmp.Or(s.Time, suitable.String())
	var benchmarks []Benchmark
	for i, job := range jobs {
		s.reporter.Doing(fmt.Sprintf("running %s (%d of %d)", job.name, i+1, len(jobs)))
		job.binary.Patience = job.binary.Patience.Expecting(benchtime, job.longest)
		benchmark, err := s.measure(ctx, job.binary, job.name, benchtime)
		if errors.Is(err, ErrDidNotRun) && (len(benchmarks) > 0 || i < len(jobs)-1) {
			s.recording.Warn("benchmark-skipped", "%v", err)
			continue
		} else if err != nil {
			return nil, err
		}
		benchmarks = append(benchmarks, benchmark)
	}
	waits := slices.ContainsFunc(benchmarks, func(b Benchmark) bool { return b.mostlyWaits() })
	if s.Trace || s.MayTrace && waits && !s.EveryProfile && len(s.recording.Binaries) == 1 {
		s.reporter.Doing("tracing the benchmarks")
		s.recording.Trace = jobs[0].binary.Path + ".trace"
		binary := jobs[0].binary
		binary.Patience = binary.Patience.Expecting(shorter(benchtime), jobs[0].longest)
		cmd := binary.benchCommand(ctx, nil, "-test.bench="+s.Pattern,
			"-test.benchtime="+shorter(benchtime), "-test.trace="+s.recording.Trace)
		return benchmarks, binary.follow(ctx, cmd, new(transcript))
	}
	return benchmarks, nil
}

func (s *suite) build(ctx context.Context, p gotool.Package, earlier []TestBinary) (TestBinary, error) {
	s.reporter.Doing("building " + p.ImportPath)
	scratch, err := scratchOf(ctx, s.recording)
	if err != nil {
		return TestBinary{}, err
	}
	toolchain, err := p.Toolchain(ctx)
	if err != nil {
		return TestBinary{}, err
	}
	s.recording.GoVersion = toolchain.GOVERSION
	build := gotool.Build{Output: filepath.Join(scratch, binaryName(p, ".test"))}
	// Packages may share a name, and file systems may ignore case.
	if slices.ContainsFunc(earlier, func(b TestBinary) bool { return strings.EqualFold(b.Path, build.Output) }) {
		build.Output = filepath.Join(scratch, binaryName(p, fmt.Sprintf(".%d.test", len(earlier)+1)))
	}
	if s.EveryProfile && toolchain.CanOverlay(&p) {
		if build.Overlay, err = probeFiles(p.Name+"_test", "_test.go", "watchGoroutines()", "files", "benchmark"); err != nil {
			return TestBinary{}, err
		}
	}
	if err := p.BuildTest(ctx, toolchain, build); err != nil {
		return TestBinary{}, fmt.Errorf("%s does not build with its tests; mend this first:\n%w", p.ImportPath, err)
	}
	patience := Patience{Limit: toolchain.LongTimeout(), Advice: "set GOFLAGS=-timeout=0"}
	if s.Budget > 0 {
		patience = WithinBudget(s.Budget)
	}
	patience.Warn = func(message string) { s.reporter.Warn(notice.Warning{Code: "slow-benchmark", Message: message}) }
	return TestBinary{p, toolchain, build.Output, patience, build.Overlay != nil}, nil
}

func (s *suite) measure(ctx context.Context, binary TestBinary, name, benchtime string) (Benchmark, error) {
	benchmark, err := binary.profile(ctx, name, benchtime)
	if err != nil {
		return benchmark, err
	}
	binary.markSetUp(ctx, &benchmark)
	if !s.EveryProfile && !benchmark.mayWait() {
		return benchmark, ctx.Err()
	}
	if err := binary.sampleWaiting(ctx, &benchmark); err != nil && ctx.Err() == nil {
		s.recording.Warn("no-wait-profile", "%s has no profiles of waiting, as their run failed: %v", name, err)
	}
	return benchmark, ctx.Err()
}

func (b *Benchmark) mostlyWaits() bool {
	const busy = 0.5 // a loaded machine gives a busy goroutine less than all of a CPU
	return float64(b.CPU.Total("cpu")) < busy*float64(b.Iterations)*b.NsPerOp
}

// mayWait reports whether a second run could find contention. It could not for
// a benchmark that keeps one goroutine busy and has no others.
func (b *Benchmark) mayWait() bool {
	if b.mostlyWaits() {
		return true
	}
	for i := range b.CPU.Samples.Len() {
		stack := b.CPU.Samples.Stack(i, nil)
		if len(stack) == 0 {
			continue
		}
		lines := b.CPU.Locations[stack[len(stack)-1]].Lines
		if len(lines) == 0 {
			continue
		}
		root := b.CPU.Functions[lines[len(lines)-1].Function].Name
		if !strings.HasPrefix(root, "runtime") && root != "testing.(*B).launch" && !strings.HasPrefix(root, "testing.(*B).run1") {
			return true
		}
	}
	return false
}

// shorter bounds a -benchtime by shortRun. A count is left as it is.
func shorter(benchtime string) string {
	if duration, err := time.ParseDuration(benchtime); err == nil {
		return min(duration, shortRun).String()
	}
	return benchtime
}

// suitableTime gives a lone benchmark the time for a few hundred CPU samples,
// and keeps a package with hundreds from taking many minutes.
func suitableTime(benchmarks int) time.Duration {
	n := time.Duration(benchmarks)
	each := min(max(3*time.Second/n, time.Second), 20*time.Second/n)
	return max(each, 100*time.Millisecond).Round(time.Millisecond)
}
