package cli

import (
	"cmp"
	"errors"
	"flag"

	"example.com/hotpath/internal/job/bench"
	"example.com/hotpath/internal/sys/atomicfile"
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
		flags.Func("base", "compare with this git `revision`; main... is the merge base",
			nonEmpty(&r.options.Base, "give a branch, a tag or a hash"))
		r.target.definePackages(flags)
		r.target.defineMain(flags)
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "stop measuring after this `time` (default 1m, or 5s for each benchmark)")
		flags.BoolVar(&r.options.Lines, "lines", true, "name the lines responsible for a change; -lines=false saves the time")
		flags.StringVar(&r.output, "o", "", "write the working tree's runs to this `file`, as Go's benchmark text")
		return r.run
	}}
}

// A benchRequest is the command line of hotpath bench.
type benchRequest struct {
	verdictFlags
	options bench.Options
	target  targetFlags
	output  string
}

func (r *benchRequest) run(env environment, args []string) error {
	if err := cmp.Or(r.check(), checkOutputFile(r.output)); err != nil {
		return err
	} else if r.isGate && r.options.Base == "" {
		return errors.New("-threshold needs something to compare with; add -base, as in -base main")
	}
	r.options.Threshold, r.options.KeepRuns = r.toRuleOut(), r.output != ""

	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	r.target.setArgs(env, args)
	result, err := bench.Run(ctx, r.target.Target, r.options, env.reporter)
	if err != nil {
		return err
	}
	// The figures are printed even if they cannot be kept.
	var saveErr error
	if r.output != "" {
		saveErr = atomicfile.Write(r.output, atomicfile.Bytes(result.Text()))
	}
	err = r.present(env, &result.Report, "raise -budget")
	return cmp.Or(saveErr, err)
}
