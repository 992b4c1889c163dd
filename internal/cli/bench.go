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
  hotpath bench -base main... -threshold 5% ./... a gate for CI, against the merge base
  hotpath bench -base HEAD ./cmd/tool -- in.json  a program: its time, memory and output
  hotpath bench -bench Decode -o new.txt ./json   keep the runs, for hotpath compare

Usage: hotpath bench [FLAGS] [PACKAGE...]
       hotpath bench [FLAGS] PACKAGE -- ARGS...

With -base, the working tree and the revision run in short rounds, in a random
order and on many link layouts, until each verdict is settled. Where something
has changed, the lines responsible are named. Your checkout is left alone.
`

func benchCommand() command {
	return command{"bench", "run benchmarks, and compare them with a git revision", benchHelp, func(flags *flag.FlagSet) action {
		r := new(benchRequest)
		r.define(flags)
		flags.Func("base", "compare with this git `revision`; main... is the merge base", func(value string) error {
			r.base = value
			if value == "" { // as from a variable that CI did not set
				return errors.New("give a branch, a tag or a hash")
			}
			return nil
		})
		r.target.definePackages(flags)
		flags.BoolVar(&r.target.Main, "main", false, "run the program, even if its package has benchmarks")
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
	r.options.Threshold = r.toRuleOut()

	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	defer target.LendBuildCache(ctx, env.reporter)()
	stopProgress := env.console.Progress("loading")
	defer stopProgress()
	r.target.setArgs(env, args)
	packages, err := r.target.Packages(ctx)
	if err != nil {
		return err
	}
	workload, err := r.workload(env, packages)
	if err != nil {
		return err
	}
	result, err := r.measure(ctx, env, workload)
	stopProgress()
	if err != nil {
		return r.target.WithExample(err, packages)
	}
	// The figures are printed even if they cannot be kept.
	var saveErr error
	if r.output != "" {
		saveErr = atomicfile.Write(r.output, atomicfile.Bytes(result.Text()))
	}
	err = r.present(env, &result.Report, "raise -budget")
	return cmp.Or(saveErr, err)
}

// workload returns the packages' benchmarks, or else the program that was named.
func (r *benchRequest) workload(env environment, packages []gotool.Package) (ab.Workload, error) {
	t := r.target
	isProgram := len(packages) == 1 && packages[0].Name == "main"
	isForBenchmarks := t.Bench.Pattern != target.EveryBenchmark || r.output != ""
	// A program is run many times, so a pattern that happens to match one is not enough.
	isNamed := isProgram && !strings.Contains(t.Names[0], "...")
	isImplied := isNamed && r.base != "" && !isForBenchmarks && !capture.MayHaveBenchmarks(packages[0])
	switch {
	case !t.Main && len(t.Args) == 0 && !isImplied:
		return ab.Benchmarks{Packages: packages, Names: t.Names, Pattern: t.Bench.Pattern, RunsAll: r.output != ""}, nil
	case !isProgram:
		return nil, fmt.Errorf("%s is not one main package, so there is no program to run; "+
			"name one, or leave out -main and --", strings.Join(t.Names, " "))
	case isForBenchmarks:
		return nil, errors.New("-bench and -o are for benchmarks; leave them out to run the program")
	}
	return ab.Executable{Package: packages[0], Args: t.Args, Stdin: env.stdin}, nil
}

func (r *benchRequest) measure(ctx context.Context, env environment, workload ab.Workload) (*ab.Result, error) {
	variants := []*ab.Variant{{}}
	if r.base != "" {
		variants = []*ab.Variant{{Revision: r.base}, {Name: "the working tree"}}
	}
	for _, v := range variants {
		defer v.Close()
	}
	result, err := ab.Compare(ctx, workload, variants, r.options, env.reporter)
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
