package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/remote"
)

// A target is something to measure now, with the flags of every command that takes one.
type target struct {
	names       []string // packages, or the URL of a service
	programArgs []string

	bench      capture.BenchOptions
	main       bool
	seconds    secondsFlag
	buildFlags []string
	remote     remote.Options
	pid        int
	noGC       bool
	json       bool // standard output is kept for the result
}

func (t *target) define(flags *flag.FlagSet) {
	t.defineBenchmarks(flags)
	flags.BoolVar(&t.main, "main", false, "run the program, even if its package has benchmarks")
	flags.Var(&t.seconds, "seconds", "profile a service for `n` seconds (default 10), or end a program after as many")
	flags.BoolVar(&t.bench.Trace, "trace", false, "also take an execution trace, for go tool trace")
	flags.BoolVar(&t.json, "json", false, "print the result as JSON; a program's own output goes to standard error")
	flags.IntVar(&t.pid, "pid", 0, pidUsage)
	flags.BoolVar(&t.noGC, "no-gc", false, noGCUsage)
	t.remote.AddFlags(flags)
}

const noGCUsage = "never force a collection in the service; its heap profile is then as old as its last one"

const pidUsage = "the process `id` of the service, to show its memory outside Go too (Linux)"

// defineBenchmarks adds just the flags for building packages and running their benchmarks.
func (t *target) defineBenchmarks(flags *flag.FlagSet) {
	t.definePackages(flags)
	flags.StringVar(&t.bench.Time, "benchtime", "", "profile each for this `time`, as in go test (default 3s to 100ms, by their number)")
}

// definePackages is defineBenchmarks for a command that finds out itself how long to run them.
func (t *target) definePackages(flags *flag.FlagSet) {
	flags.StringVar(&t.bench.Pattern, "bench", everyBenchmark, "run the benchmarks that match this `regexp`, as in go test")
	for _, name := range []string{"tags", "gcflags", "ldflags"} {
		flags.Func(name, "build with this `list`, as in go build", func(value string) error {
			t.buildFlags = append(t.buildFlags, "-"+name+"="+value)
			return nil
		})
	}
}

// listPackages is for the commands that take packages and nothing else.
func (t *target) listPackages(ctx context.Context, args []string) ([]gotool.Package, error) {
	if t.names = args; len(args) == 0 {
		t.names = []string{"."}
	}
	if err := checkBenchOptions(t.bench); err != nil {
		return nil, err
	}
	packages, err := gotool.List(ctx, t.names, t.buildFlags...)
	if err != nil && ctx.Err() == nil && !errors.Is(err, gotool.ErrNoGo) {
		return nil, fmt.Errorf("%s is not a package that go can load: %w", strings.Join(t.names, " "), err)
	} else if err == nil && len(packages) == 0 {
		return nil, fmt.Errorf("%s matches no package", strings.Join(t.names, " "))
	}
	return packages, err
}

// ensureBuildCache lets go build even without a home folder, until done is called.
func (t *target) ensureBuildCache(ctx context.Context, env environment) (done func()) {
	if !slices.ContainsFunc(t.names, input.IsURL) {
		if remove := gotool.LendBuildCache(ctx); remove != nil {
			env.warn("no-build-cache", "go cannot write to its build cache, so everything is compiled afresh; set GOCACHE to a folder that can be written")
			return remove
		}
	}
	return func() {}
}

const everyBenchmark = "."

// exampleBenchmark returns one that the packages' version of Go allows.
func exampleBenchmark(packages []gotool.Package) string {
	loop := "b.Loop()"
	if slices.ContainsFunc(packages, func(p gotool.Package) bool {
		return p.Module != nil && version.Compare("go"+p.Module.GoVersion, "go1.24") < 0
	}) {
		loop = "i := 0; i < b.N; i++"
	}
	return "    func BenchmarkWork(b *testing.B) { for " + loop + " { Work() } }"
}

// A secondsFlag is a number of seconds, or a duration with its unit.
type secondsFlag time.Duration

func (s *secondsFlag) String() string {
	return strconv.FormatFloat(time.Duration(*s).Seconds(), 'f', -1, 64)
}

func (s *secondsFlag) Set(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil {
		duration, err = time.ParseDuration(text + "s")
	}
	if err != nil || duration < 0 {
		return errors.New("it must be a number of seconds, such as 30")
	}
	*s = secondsFlag(duration)
	return nil
}

// setArgs takes the arguments of a command. Those after "--" are a program's.
func (t *target) setArgs(env environment, args []string) {
	t.names, t.programArgs = args[:len(args)-env.afterDashes], args[len(args)-env.afterDashes:]
	if len(t.names) == 0 {
		t.names = []string{"."}
	}
}

// isSource tells data that exists from something to measure. A file that is
// missing goes by its extension, so that a slip gets the right error.
func isSource(name string) bool {
	if store.Is(name) {
		return true
	}
	if info, err := os.Stat(name); err == nil {
		return isRecording(name) || !info.IsDir() && filepath.Ext(name) != ".go"
	}
	if u, err := remote.ParseURL(name); err == nil {
		folder, last := path.Split(u.Path)
		return path.Base(folder) == "pprof" && last != "" || isNamedLikeProfile(last)
	}
	return name == "-" || isNamedLikeProfile(name)
}

func isNamedLikeProfile(name string) bool {
	return slices.Contains([]string{".gz", ".pb", ".pgo", ".prof", ".pprof", ".profile", ".out", ".txt", ".folded"}, filepath.Ext(name))
}

// isRecording is not misled by a package that has a file of the manifest's name.
func isRecording(name string) bool {
	if !recording.Is(name) {
		return false
	}
	entries, _ := os.ReadDir(name)
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" })
}

// measure runs the target, and keeps its recording as the latest. The caller must close that.
func (t *target) measure(ctx context.Context, env environment) (r *recording.Recording, err error) {
	if slices.ContainsFunc(t.names, input.IsURL) {
		r, err = t.measureService(ctx, env)
	} else {
		r, err = t.measurePackages(ctx, env)
	}
	if err == nil {
		r.KeepSource()
		r.KeepAsLatest()
	}
	return r, err
}

func (t *target) measureService(ctx context.Context, env environment) (*recording.Recording, error) {
	if len(t.names) > 1 || len(t.programArgs) > 0 || t.main {
		return nil, errors.New("a service is measured by itself; give its URL and no other target, -main or arguments")
	}
	defer env.console.Progress("connecting")()
	options := capture.ServiceOptions{Seconds: time.Duration(t.seconds), Trace: t.bench.Trace, Remote: t.remote, PID: t.pid, NoGC: t.noGC}
	return capture.Service(ctx, t.names[0], options, env.reporter)
}

func (t *target) measurePackages(ctx context.Context, env environment) (*recording.Recording, error) {
	if t.pid != 0 {
		return nil, errors.New("-pid is for a service; give its URL, or leave -pid out")
	}
	if err := checkBenchOptions(t.bench); err != nil {
		return nil, err
	}
	named := strings.Join(t.names, " ")
	stopProgress := env.console.Progress("loading " + named)
	defer stopProgress()
	packages, err := gotool.List(ctx, t.names, t.buildFlags...)
	if errors.Is(err, gotool.ErrNoGo) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is neither a profile nor a package that go can load: %w", named, err)
	}

	if !t.main && len(t.programArgs) == 0 {
		r, err := capture.RecordBenchmarks(ctx, packages, t.bench, env.reporter)
		switch {
		case err == nil:
			r.Command = slices.Concat([]string{"go", "test", "-run=^$", "-bench=" + t.bench.Pattern}, t.benchtime(), t.buildFlags, t.names)
			if t.seconds > 0 {
				env.warn("flag", "-seconds is for programs and services; -benchtime says how long a benchmark runs")
			}
			return r, nil
		case !errors.Is(err, capture.ErrNoBenchmarks):
			return nil, err
		case len(packages) != 1 || packages[0].Name != "main":
			return nil, fmt.Errorf("%s has no benchmarks; give a profile, or add one to a _test.go file:\n%s", named, exampleBenchmark(packages))
		}
	}
	stopProgress()
	return t.measureProgram(ctx, env, packages)
}

func (t *target) benchtime() []string {
	if t.bench.Time == "" {
		return nil
	}
	return []string{"-benchtime=" + t.bench.Time}
}

func (t *target) measureProgram(ctx context.Context, env environment, packages []gotool.Package) (*recording.Recording, error) {
	named := strings.Join(t.names, " ")
	programs := slices.DeleteFunc(packages, func(p gotool.Package) bool { return p.Name != "main" })
	switch {
	case len(programs) == 0:
		return nil, fmt.Errorf("%s is not a main package, so there is no program to run; leave out -main and the arguments after --", named)
	case len(programs) > 1:
		return nil, fmt.Errorf("%s has %d main packages; name one, such as %s", named, len(programs), programs[0].ImportPath)
	case t.bench.Pattern != everyBenchmark || t.bench.Time != "":
		return nil, fmt.Errorf("%s would run as a program, and -bench and -benchtime are for benchmarks; leave them out to run it", named)
	}
	options := capture.ProgramOptions{
		Args: t.programArgs, Limit: time.Duration(t.seconds), Trace: t.bench.Trace,
		Stdin: env.stdin, Stdout: env.stdout, Stderr: env.stderr,
	}
	if t.json {
		options.Stdout = env.stderr
	}
	r, err := capture.Program(ctx, programs[0], options, env.reporter)
	if err != nil {
		return nil, err
	}
	r.Command = slices.Concat([]string{"go", "run"}, t.buildFlags, t.names, t.programArgs)
	return r, nil
}

// checkBenchOptions saves the wait for a build that would only end in the test binary's usage.
func checkBenchOptions(o capture.BenchOptions) error {
	if _, err := regexp.Compile(o.Pattern); err != nil {
		return fmt.Errorf("-bench: %w", err)
	}
	digits, isCount := strings.CutSuffix(o.Time, "x")
	count, _ := strconv.Atoi(digits)
	if duration, _ := time.ParseDuration(o.Time); o.Time == "" || duration > 0 || isCount && count > 0 {
		return nil
	}
	return fmt.Errorf("-benchtime cannot be %q; give a time such as 2s, or a count such as 100x", o.Time)
}
