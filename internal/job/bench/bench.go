// Package bench measures benchmarks or a program, alone or against a git revision.
package bench

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/hotpath/internal/attribute/blame"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// Options say what to compare with, and how.
type Options struct {
	ab.Options
	Base     string // a git revision, or "" to measure only the working tree
	Lines    bool   // name the lines responsible for a change
	KeepRuns bool   // the result's Text is wanted
}

// Run measures the target's packages.
func Run(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) (*ab.Result, error) {
	defer target.LendBuildCache(ctx, reporter)()
	defer reporter.Progress("loading")()
	packages, err := t.Packages(ctx)
	if err != nil {
		return nil, err
	}
	workload, err := o.workload(t, packages)
	if err != nil {
		return nil, err
	}
	variants := []*ab.Variant{{}}
	if o.Base != "" {
		variants = []*ab.Variant{{Revision: o.Base}, {Name: "the working tree"}}
	}
	for _, v := range variants {
		defer v.Close()
	}
	result, err := ab.Compare(ctx, workload, variants, o.Options, reporter)
	if err == nil && o.Lines {
		blame.FindLines(ctx, result, reporter)
	}
	return result, t.WithExample(cmp.Or(err, ctx.Err()), packages)
}

// workload returns the packages' benchmarks, or else the program that was named.
func (o Options) workload(t target.Target, packages []gotool.Package) (ab.Workload, error) {
	program, err := t.Executable(packages)
	isForBenchmarks := t.Bench.Pattern != target.EveryBenchmark || o.KeepRuns
	// A program is run many times, so a pattern that happens to match one is not enough.
	isNamed := err == nil && !strings.Contains(t.Names[0], "...")
	isImplied := isNamed && o.Base != "" && !isForBenchmarks && !packages[0].HasBenchmarks()
	switch {
	case !t.AsksForProgram() && !isImplied:
		return ab.Benchmarks{Packages: packages, Names: t.Names, Pattern: t.Bench.Pattern, RunsAll: o.KeepRuns}, nil
	case err != nil:
		return nil, err
	case isForBenchmarks:
		return nil, errors.New("-bench and -o are for benchmarks; leave them out to run the program")
	}
	return *program, nil
}
