package cli

import (
	"errors"
	"flag"
	"time"

	"example.com/hotpath/internal/job/tune"
)

const tuneHelp = `Examples:
  hotpath tune -memory 512MiB ./cmd/tool -- in.txt   a program
  hotpath tune ./parser                              a package's benchmarks
  hotpath tune -w ./cmd/tool -- in.txt               also write default.pgo, if it gains
  hotpath tune -memory 2GiB localhost:6060           a live service: a prediction only
  hotpath tune -service api -from -1d store          the same, from hotpath watch

Usage: hotpath tune [FLAGS] PACKAGE [-- ARGUMENT...]
       hotpath tune [FLAGS] URL | RECORDING | STORE

It measures a few settings of GOGC and GOMEMLIMIT, and a profile-guided build, and
advises the least memory that gets nearly all of the gain. A program runs many times.
`

func tuneCommand() command {
	const summary = "choose GOGC, GOMEMLIMIT and a profile-guided build by measuring"
	return command{"tune", summary, tuneHelp, func(flags *flag.FlagSet) action {
		r := &tuneRequest{options: tune.Options{Budget: time.Minute}}
		r.target.defineBenchmarks(flags)
		flags.Lookup("benchtime").Usage = "run each benchmark for this `time`, as in go test (default 1.5s in all)"
		r.target.defineMain(flags)
		flags.Var((*sizeFlag)(&r.options.Memory), "memory",
			"keep the peak of resident memory below this `size` (default the cgroup's limit, or twice today's peak)")
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "measure the settings for this `time`, and the profile for as long")
		flags.BoolVar(&r.options.PGO, "pgo", true, "also try a profile-guided build; -pgo=false saves the time")
		flags.BoolVar(&r.write, "w", false, "write default.pgo, if its gain is sure")
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		flags.Var((*secondsFlag)(&r.target.Seconds), "seconds", "profile a service for `n` seconds (default 10)")
		flags.IntVar(&r.target.PID, "pid", 0, pidUsage)
		flags.BoolVar(&r.target.NoGC, "no-gc", false, noGCUsage)
		r.target.Remote.AddFlags(flags)
		addFilterFlags(flags, &r.target.Filter)
		return r.run
	}}
}

// A tuneRequest is the command line of hotpath tune.
type tuneRequest struct {
	target  targetFlags
	options tune.Options
	write   bool
}

func (r *tuneRequest) run(env environment, args []string) error {
	if r.write && !r.options.PGO {
		return errors.New("-pgo=false leaves nothing for -w to write; drop one of them")
	}
	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	r.target.setArgs(env, args)
	report, err := tune.Run(ctx, r.target.Target, r.options, env.reporter)
	if err != nil {
		return err
	}
	if r.write {
		err = report.Write()
	}
	return errors.Join(err, env.present(&report.Warnings, func() error {
		if r.target.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout)
	}))
}
