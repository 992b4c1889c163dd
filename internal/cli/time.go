package cli

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/ab"
)

const timeHelp = `Examples:
  hotpath time './tool big.json'                     time and peak memory, over many runs
  hotpath time './old big.json' './new big.json'     judge the second against the first
  hotpath time -runs 30 -warmup 3 'sort words | uniq -c'
  hotpath time -setup 'go build -o tool .' -prepare 'rm -rf cache' './tool big.json'

Usage: hotpath time [FLAGS] 'COMMAND' ['COMMAND'...]

The commands run in turn, in a random order, with no input. Their output is compared
in runs that are not counted, and otherwise dropped. A command that fails is an error.
`

func timeCommand() command {
	return command{"time", "time commands, and compare them", timeHelp, func(flags *flag.FlagSet) action {
		r := &timeRequest{options: ab.Options{Budget: 10 * time.Second}}
		r.define(flags)
		flags.IntVar(&r.workload.Runs, "runs", 0, "run each command this `number` of times (default: until the result is settled, and at least 5)")
		flags.IntVar(&r.workload.WarmUp, "warmup", 1, "first run each this `number` of times, uncounted")
		flags.Func("setup", "run this `command` once before all, untimed", func(line string) error {
			if r.workload.Setup != "" {
				return errors.New("it can be given once; join the commands with &&")
			}
			r.workload.Setup = line
			return nil
		})
		const prepareUsage = "run this `command` before each run, untimed; give one for all, or one for each"
		flags.Func("prepare", prepareUsage, func(line string) error {
			r.workload.Prepare = append(r.workload.Prepare, line)
			return nil
		})
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "without -runs, start no more runs after this `time`")
		return func(env environment, args []string) error {
			hasRuns := false
			flags.Visit(func(f *flag.Flag) { hasRuns = hasRuns || f.Name == "runs" })
			if hasRuns && r.workload.Runs < 1 {
				return errors.New("-runs must be above zero; leave it out to run until the result is settled")
			}
			return r.run(env, args)
		}
	}}
}

// A timeRequest is the command line of hotpath time.
type timeRequest struct {
	verdictFlags
	options  ab.Options
	workload ab.Command
}

func (r *timeRequest) run(env environment, commands []string) error {
	switch err := r.check(); {
	case err != nil:
		return err
	case len(commands) == 0 || slices.ContainsFunc(commands, func(line string) bool { return strings.TrimSpace(line) == "" }):
		return errors.New("time needs each command as one argument in quotes, as in: hotpath time 'gzip -c big.json'")
	case r.workload.WarmUp < 0:
		return errors.New("-warmup cannot be below zero")
	case len(r.workload.Prepare) > 1 && len(r.workload.Prepare) != len(commands):
		return errors.New("give -prepare once for all the commands, or once for each")
	case r.isGate && len(commands) == 1:
		return errors.New("-threshold needs a second command to judge against the first")
	}
	r.options.Threshold = r.toRuleOut()

	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	stopProgress := env.console.Progress("starting")
	variants := make([]*ab.Variant, len(commands))
	for i, line := range commands {
		variants[i] = &ab.Variant{Line: line}
		defer variants[i].Close()
	}
	result, err := ab.Compare(ctx, r.workload, variants, r.options, env.reporter)
	stopProgress()
	if err != nil {
		return err
	}
	if r.workload.Runs > 0 {
		return r.present(env, &result.Report, "raise -runs")
	}
	return r.present(env, &result.Report, "raise -budget")
}
