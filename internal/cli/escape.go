package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/escape"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

const escapeHelp = `Examples:
  hotpath escape ./parser                      rank by what the benchmarks allocate
  hotpath escape -profile heap.pb.gz ./parser  rank by a heap profile or a recording
  hotpath escape -measure=false ./parser       run nothing; in the order of the source
  hotpath escape -all ./parser                 also what stays on the stack

Usage: hotpath escape [FLAGS] PACKAGE...

It lists each value that the compiler puts on the heap, with the way that it gets there.
`

func escapeCommand() command {
	return command{"escape", "say why values go to the heap, ranked by measured cost", escapeHelp, func(flags *flag.FlagSet) action {
		r := new(escapeRequest)
		r.target.defineBenchmarks(flags)
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		flags.BoolVar(&r.all, "all", false, "also list the values that stay on the stack")
		flags.BoolVar(&r.measure, "measure", true, "run the benchmarks, if there are any")
		flags.StringVar(&r.profile, "profile", "", "rank by this heap profile or recording, and not by the benchmarks; any `source`")
		return r.run
	}}
}

// An escapeRequest is the command line of hotpath escape.
type escapeRequest struct {
	target       targetFlags
	all, measure bool
	profile      string
}

func (r *escapeRequest) run(env environment, args []string) error {
	report, err := r.analyse(env, args)
	if err != nil {
		return err
	}
	return env.present(&report.Warnings, func() error {
		if r.target.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout)
	})
}

func (r *escapeRequest) analyse(env environment, args []string) (*escape.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	defer target.LendBuildCache(ctx, env.reporter)()
	defer env.console.Progress("loading")()
	packages, err := r.target.listPackages(ctx, args)
	if err != nil {
		return nil, err
	}
	measured, warnings, err := r.measurement(ctx, env, packages)
	if err != nil {
		return nil, err
	}
	env.console.Doing("compiling")
	report, err := escape.Analyse(ctx, packages, cmp.Or(measured, new(explain.Report)).Allocations, r.all)
	if err == nil {
		report.Measured = measured != nil
		report.Warnings = append(report.Warnings, warnings...)
	}
	return report, err
}

// measurement returns nil if there is nothing to rank by.
func (r *escapeRequest) measurement(ctx context.Context, env environment, packages []gotool.Package) (_ *explain.Report, warnings []notice.Warning, _ error) {
	if r.profile != "" {
		source := target.Target{Names: []string{r.profile}, IsData: true}
		source.Stdin = env.stdin
		options := explain.Options{NoRules: true}
		for _, p := range packages {
			options.Own = append(options.Own, p.ImportPath, p.Dir)
			if p.Name == "main" {
				options.Own = append(options.Own, p.Name)
			}
		}
		measured, _, err := explain.Target(ctx, source, options, env.reporter)
		if errors.Is(err, explain.ErrNoOwnCode) {
			return nil, nil, fmt.Errorf("-profile: %s has no sample in %s; give a heap profile of a program that uses it", r.profile, strings.Join(r.target.Names, " "))
		} else if err != nil {
			return nil, nil, fmt.Errorf("-profile: %w", err)
		}
		if len(measured.Allocations) == 0 {
			warnings = append(warnings, notice.Warning{Code: "no-allocations", Message: r.profile +
				" has no allocations on the lines of this source; give a heap profile of the same version"})
		}
		return measured, warnings, nil
	}
	if !r.measure {
		return nil, nil, nil
	}
	defer holdSignals()()
	recorded, err := capture.RecordBenchmarks(ctx, packages, r.target.Bench, env.reporter)
	switch {
	case errors.Is(err, capture.ErrNoBenchmarks):
		return nil, nil, nil
	case err != nil && ctx.Err() == nil && r.target.Bench.Pattern == target.EveryBenchmark:
		reason, _, _ := strings.Cut(err.Error(), ";")
		return nil, []notice.Warning{{Code: "not-measured", Message: reason + ", so the values are in the order of the source"}}, nil
	case err != nil:
		return nil, nil, err
	}
	defer recorded.Close()
	measured, err := explain.Recording(ctx, recorded, explain.Options{NoRules: true, JustBuilt: true})
	return measured, nil, err
}
