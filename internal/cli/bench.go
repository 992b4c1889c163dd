package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/bench"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/target"
)

const benchHelp = `Examples:
  hotpath bench ./parser                          medians and their spread
  hotpath bench -base HEAD ./parser               did my uncommitted change help?
  hotpath bench -base main -threshold 5% ./...    a gate for CI
  hotpath bench -bench Decode -o new.txt ./json   keep the runs, for hotpath compare

Usage: hotpath bench [FLAGS] [PACKAGE...]

With -base, the working tree and the revision run in short rounds, in a random
order and on many link layouts, until each verdict is settled. Where something
has changed, the lines responsible are named. Your checkout is left alone.
`

func benchCommand() command {
	return command{"bench", "run benchmarks, and compare them with a git revision", benchHelp, func(flags *flag.FlagSet) action {
		r := new(benchRequest)
		r.define(flags)
		flags.Func("base", "compare with this git `revision`", func(value string) error {
			r.base = value
			if value == "" { // as from a variable that CI did not set
				return errors.New("give a branch, a tag or a hash")
			}
			return nil
		})
		r.target.definePackages(flags)
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "stop measuring after this `time` (default 1m, or 5s for each benchmark)")
		flags.BoolVar(&r.lines, "lines", true, "name the lines responsible for a change; -lines=false saves the time")
		flags.StringVar(&r.output, "o", "", "write the working tree's runs to this `file`, as Go's benchmark text")
		return r.run
	}}
}

// A benchRequest is the command line of hotpath bench.
type benchRequest struct {
	verdictFlags
	options      ab.Options
	target       targetFlags
	base, output string
	lines        bool
}

func (r *benchRequest) run(env environment, args []string) error {
	if err := cmp.Or(r.check(), checkOutputFile(r.output)); err != nil {
		return err
	} else if r.isGate && r.base == "" {
		return errors.New("-threshold needs something to compare with; add -base, as in -base main")
	}
	r.options.Threshold = r.threshold

	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	defer target.LendBuildCache(ctx, env.reporter)()
	stopProgress := env.console.Progress("loading")
	defer stopProgress()
	packages, err := r.target.listPackages(ctx, args)
	if err != nil {
		return err
	}
	result, err := r.measure(ctx, env, packages)
	stopProgress()
	if errors.Is(err, capture.ErrNoBenchmarks) {
		return fmt.Errorf("%s has no benchmarks; add one to a _test.go file:\n%s", strings.Join(r.target.Names, " "), target.ExampleBenchmark(packages))
	} else if err != nil {
		return err
	}
	// The figures are printed even if they cannot be kept.
	var saveErr error
	if r.output != "" {
		saveErr = atomicfile.Write(r.output, atomicfile.Bytes(result.Text()))
	}
	err = r.present(env, &result.Report)
	return cmp.Or(saveErr, err)
}

func (r *benchRequest) measure(ctx context.Context, env environment, packages []gotool.Package) (*ab.Result, error) {
	variants := []*ab.Variant{{}}
	if r.base != "" {
		variants = []*ab.Variant{{Revision: r.base}, {Name: "the working tree"}}
	}
	for _, v := range variants {
		defer v.Close()
	}
	result, err := ab.Compare(ctx, ab.Benchmarks{Packages: packages, Pattern: r.target.Bench.Pattern}, variants, r.options, env.reporter)
	if err == nil && r.lines {
		bench.FindLines(ctx, result, env.reporter)
	}
	return result, cmp.Or(err, ctx.Err())
}

// checkOutputFile saves a minute of measuring that could not be kept.
func checkOutputFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("-o %s is a folder; give a file", path)
	} else if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("-o %s cannot be written: %w", path, err)
	}
	return nil
}
