package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/capture"
	"example.com/hotpath/internal/explain"
	"example.com/hotpath/internal/explore"
	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/symbol"
)

const explainHelp = `Examples:
  hotpath explain ./parser                       run the package's benchmarks
  hotpath explain -bench Table text/tabwriter    some benchmarks of the standard library
  hotpath explain cpu.pb.gz heap.pb.gz           profiles that you already have
  hotpath explain -own example.com/app cpu.pb.gz say which code is yours

Usage: hotpath explain [FLAGS] PACKAGE...
       hotpath explain [FLAGS] [BINARY] PROFILE...

It charges each cost to the nearest line of your own code, ranks the lines, and
says what each spends its time on. A PROFILE is a file, - or a URL.
`

func explainCommand() command {
	return command{"explain", "rank your costly lines, and say why they cost", explainHelp, func(flags *flag.FlagSet) action {
		r := new(explainRequest)
		flags.StringVar(&r.bench.Pattern, "bench", ".", "run the benchmarks that match this `regexp`, as in go test")
		flags.StringVar(&r.bench.Time, "benchtime", "", "run each for this `time`, as in go test (default 3s to 100ms, by their number)")
		flags.Var(&r.own, "own", "count the packages below this import `prefix` as your code; may be repeated")
		flags.IntVar(&r.inFull, "n", 3, "show this many findings in full")
		flags.BoolVar(&r.json, "json", false, "print the report as JSON")
		flags.IntVar(&r.seconds, "seconds", 0, "how long a server should profile for")
		r.sources.Input.Remote.AddFlags(flags)
		return r.run
	}}
}

// An explainRequest is the command line of hotpath explain.
type explainRequest struct {
	bench   capture.BenchOptions
	sources explore.Sources
	own     listFlag
	inFull  int
	seconds int
	json    bool
}

func (r *explainRequest) run(env environment, targets []string) error {
	if len(targets) == 0 {
		targets = []string{"."}
	}
	r.own = strings.FieldsFunc(r.own.String(), func(r rune) bool { return r == ',' })
	job := r.explainPackages
	if slices.ContainsFunc(targets, isSource) {
		job = r.explainProfiles
	}

	ctx, stop := interruptible()
	defer stop()
	stopProgress := env.console.Progress("reading " + targets[0])
	report, err := job(ctx, env, targets)
	stopProgress()
	if err != nil {
		return err
	}
	if r.json {
		err = report.WriteJSON(env.stdout)
	} else {
		err = report.WriteText(env.stdout, max(0, r.inFull))
	}
	for _, warning := range report.Warnings {
		env.console.Warn(warning.Message)
	}
	return err
}

// isSource tells data that exists from a package to measure. A file that is
// missing goes by its extension, so that a slip gets the right error.
func isSource(target string) bool {
	if info, err := os.Stat(target); err == nil {
		return !info.IsDir() && filepath.Ext(target) != ".go"
	}
	return target == "-" || input.IsURL(target) ||
		slices.Contains([]string{".gz", ".pb", ".pgo", ".prof", ".pprof", ".profile", ".out", ".txt", ".folded"}, filepath.Ext(target))
}

func (r *explainRequest) explainPackages(ctx context.Context, env environment, patterns []string) (*explain.Report, error) {
	if err := checkBenchOptions(r.bench); err != nil {
		return nil, err
	}
	named := strings.Join(patterns, " ")
	packages, err := gotool.List(ctx, patterns)
	if errors.Is(err, gotool.ErrNoGo) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is neither a profile nor a package that go can load: %w", named, err)
	}
	benchmarks, err := capture.Benchmarks(ctx, packages, r.bench, env.console)
	if errors.Is(err, capture.ErrNoBenchmarks) {
		return nil, fmt.Errorf("%s has no benchmarks; give a profile, or add one to a _test.go file:\n"+
			"    func BenchmarkWork(b *testing.B) { for b.Loop() { Work() } }", named)
	} else if err != nil {
		return nil, err
	}
	return explain.Benchmarks(benchmarks, packages, r.own)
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

func (r *explainRequest) explainProfiles(ctx context.Context, env environment, names []string) (*explain.Report, error) {
	sources := r.sources
	sources.Input.Stdin, sources.Input.Seconds = env.stdin, time.Duration(r.seconds)*time.Second
	sources.Binaries, names = splitBinary(names)
	var profiles []*profile.Profile
	for _, name := range names {
		sources.Profiles = []string{name}
		p, err := explore.Load(ctx, sources, env.console)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p)
	}
	return explain.Profiles(profiles, r.own)
}

// splitBinary takes the binary off the front of "[BINARY] SOURCE...".
func splitBinary(args []string) (symbol.Search, []string) {
	search := symbol.Search{Path: os.Getenv("PPROF_BINARY_PATH")}
	if len(args) > 1 && symbol.IsBinary(args[0]) {
		search.Binary, args = args[0], args[1:]
	}
	return search, args
}
