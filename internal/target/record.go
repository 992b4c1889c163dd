package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/perfevent"
	"example.com/hotpath/internal/sys/notice"
)

// EveryBenchmark is the pattern for a user who gave none.
const EveryBenchmark = "."

// Record measures the target and keeps its recording as the latest. The recording is valid until use returns.
func (t Target) Record(ctx context.Context, reporter notice.Reporter, use func(*recording.Recording) error) error {
	record := t.recordService
	if len(t.Names) == 0 && t.PID != 0 {
		record = t.recordProcess
	} else if !slices.ContainsFunc(t.Names, input.IsURL) {
		record = t.recordPackages
		defer LendBuildCache(ctx, reporter)()
	}
	r, err := record(ctx, reporter)
	if err != nil {
		return err
	}
	defer r.Close()
	r.KeepSource()
	r.KeepAsLatest()
	return use(r)
}

func (t Target) recordService(ctx context.Context, reporter notice.Reporter) (*recording.Recording, error) {
	if len(t.Names) > 1 || t.AsksForProgram() {
		return nil, errors.New("a service is measured by itself; give its URL and no other target, -main or arguments")
	}
	defer reporter.Progress("connecting")()
	options := capture.ServiceOptions{
		Seconds: t.Seconds, Trace: t.Bench.Trace, MayTrace: t.Bench.MayTrace, Remote: t.Remote, PID: t.PID, NoGC: t.NoGC,
	}
	return capture.Service(ctx, t.Names[0], options, reporter)
}

func (t Target) recordProcess(ctx context.Context, reporter notice.Reporter) (*recording.Recording, error) {
	if t.AsksForProgram() {
		return nil, errors.New("-pid samples a process that is running; leave out -main and the arguments")
	}
	return perfevent.Record(ctx, t.PID, cmp.Or(t.Seconds, 10*time.Second), reporter)
}

func (t Target) recordPackages(ctx context.Context, reporter notice.Reporter) (*recording.Recording, error) {
	if t.PID != 0 {
		return nil, errors.New("-pid is for a running process; give it alone or with the service's URL, or leave it out")
	}
	named := strings.Join(t.Names, " ")
	stopProgress := reporter.Progress("loading " + named)
	defer stopProgress()
	packages, err := t.list(ctx, "is neither a profile nor a package")
	if err != nil {
		return nil, err
	}
	if !t.AsksForProgram() {
		r, err := capture.RecordBenchmarks(ctx, packages, t.Bench, reporter)
		isProgram := len(packages) == 1 && packages[0].Name == "main"
		if errors.Is(err, capture.ErrNoBenchmarks) && !isProgram && t.AddBenchmarks != nil {
			r, err = t.recordAdded(ctx, reporter, packages)
		}
		switch {
		case err == nil:
			r.Command = []string{"go", "test", "-run=^$", "-bench=" + t.Bench.Pattern}
			if t.Bench.Time != "" {
				r.Command = append(r.Command, "-benchtime="+t.Bench.Time)
			}
			r.Command = slices.Concat(r.Command, t.BuildFlags, t.Names)
			if t.Seconds > 0 {
				reporter.Warn(notice.Warningf("flag",
					"-seconds is for programs and services; -benchtime says how long a benchmark runs"))
			}
			return r, nil
		case !errors.Is(err, capture.ErrNoBenchmarks):
			return nil, err
		case !isProgram:
			return nil, fmt.Errorf("%s has no benchmarks; give a profile, or add one to a _test.go file:\n%s",
				named, ExampleBenchmark(packages))
		}
	}
	stopProgress()
	return t.recordProgram(ctx, reporter, packages)
}

func (t Target) recordAdded(
	ctx context.Context, reporter notice.Reporter, packages []gotool.Package,
) (*recording.Recording, error) {
	edits, err := t.AddBenchmarks(packages)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), capture.ErrNoBenchmarks)
	} else if packages, err = gotool.Relisted(ctx, packages, edits); err != nil {
		return nil, err
	}
	return capture.RecordBenchmarks(ctx, packages, t.Bench, reporter)
}

func (t Target) recordProgram(ctx context.Context, reporter notice.Reporter, packages []gotool.Package) (*recording.Recording, error) {
	program, err := t.MainPackage(packages, "leave out -main and the arguments after --")
	if err != nil {
		return nil, err
	} else if t.Bench.Pattern != EveryBenchmark || t.Bench.Time != "" {
		return nil, fmt.Errorf("%s would run as a program, and -bench and -benchtime are for benchmarks; "+
			"leave them out to run it", strings.Join(t.Names, " "))
	}
	options := capture.ProgramOptions{
		Args: t.Args, Limit: t.Seconds, Trace: t.Bench.Trace, Stdin: t.Stdin, Stdout: t.Stdout, Stderr: t.Stderr,
		MayTrace: t.Bench.MayTrace && !t.Bench.EveryProfile,
	}
	r, err := capture.Program(ctx, program, options, reporter)
	if err != nil {
		return nil, err
	}
	r.Command = slices.Concat([]string{"go", "run"}, t.BuildFlags, t.Names, t.Args)
	return r, nil
}

// Packages lists the target, for a job that takes packages and nothing else.
func (t Target) Packages(ctx context.Context) ([]gotool.Package, error) {
	packages, err := t.list(ctx, "is not a package")
	if err == nil && len(packages) == 0 {
		return nil, fmt.Errorf("%s matches no package", strings.Join(t.Names, " "))
	}
	return packages, err
}

// list checks the benchmark flags too, to save a build that would only end in the test binary's usage.
func (t Target) list(ctx context.Context, isNot string) ([]gotool.Package, error) {
	if _, err := regexp.Compile(t.Bench.Pattern); err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	} else if t.Bench.Time != "" && !isBenchtime(t.Bench.Time) {
		return nil, fmt.Errorf("-benchtime cannot be %q; give a time such as 2s, or a count such as 100x", t.Bench.Time)
	}
	packages, err := gotool.List(ctx, t.Names, t.BuildFlags...)
	if err != nil && ctx.Err() == nil && !errors.Is(err, gotool.ErrNoGo) {
		return nil, fmt.Errorf("%s %s that go can load: %w", strings.Join(t.Names, " "), isNot, err)
	}
	return packages, err
}

func isBenchtime(text string) bool {
	digits, isCount := strings.CutSuffix(text, "x")
	count, _ := strconv.Atoi(digits)
	duration, _ := time.ParseDuration(text)
	return duration > 0 || isCount && count > 0
}

// LendBuildCache lets go build even without a home folder, until done is called.
func LendBuildCache(ctx context.Context, reporter notice.Reporter) (done func()) {
	if done = gotool.LendBuildCache(ctx); done == nil {
		return func() {}
	}
	reporter.Warn(notice.Warningf("no-build-cache",
		"go cannot write to its build cache, so everything is compiled afresh; set GOCACHE to a folder that can be written"))
	return done
}
