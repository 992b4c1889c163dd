package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/job/fix"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/target"
)

const fixHelp = `Examples:
  hotpath fix ./parser                          try the rewrites, and print the gains and a patch
  hotpath fix -w ./parser                       also write the files
  hotpath fix -o faster.patch ./parser          save the patch, for git apply
  hotpath fix -accept map-scan-field ./store    also apply what that rule offers

Usage: hotpath fix [FLAGS] PACKAGE...

It rewrites the costliest finding that it can, and keeps the change if it builds,
passes vet and the tests, and makes the benchmarks better. Then it profiles again.
A change that is right only if something is true of your data is offered, not kept.
`

func fixCommand() command {
	return command{"fix", "rewrite hot code, and keep what tests and benchmarks confirm", fixHelp, func(flags *flag.FlagSet) action {
		r := new(fixRequest)
		r.target.defineBenchmarks(flags)
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		flags.BoolVar(&r.write, "w", false, "write the changes to the files: all or none")
		flags.StringVar(&r.output, "o", "", "save the patch in this `file`")
		flags.Var((*timeFlag)(&r.budget), "budget", "begin no step after this `time` (default 3m)")
		flags.Var(&r.accept, "accept", "apply the offers of this `rule`; may be repeated")
		return r.run
	}}
}

// A fixRequest is the command line of hotpath fix.
type fixRequest struct {
	target targetFlags
	write  bool
	output string
	budget time.Duration
	accept listFlag
}

func (r *fixRequest) run(env environment, args []string) error {
	options := fix.Options{Bench: r.target.Bench, Budget: cmp.Or(r.budget, 3*time.Minute), Accept: r.accept.split()}
	for _, rule := range options.Accept {
		if !rules.HasFix(rule) {
			return fmt.Errorf("-accept: no rewrite is called %q; those with offers are %s", rule, strings.Join(rules.Offers(), ", "))
		}
	}
	if err := checkOutputFile(r.output); err != nil {
		return err
	}
	defer holdSignals()() // also while the files are written
	report, err := r.fix(env, args, options)
	if err != nil {
		return err
	}

	// The result is printed even if it cannot be saved, so that the work is not lost.
	if r.output != "" {
		err = atomicfile.Write(r.output, atomicfile.Bytes([]byte(report.Patch)))
	}
	if r.write {
		err = errors.Join(err, report.Write())
	}
	return errors.Join(err, env.present(&report.Warnings, func() error {
		if r.target.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout)
	}))
}

func (r *fixRequest) fix(env environment, args []string, options fix.Options) (*fix.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	defer target.LendBuildCache(ctx, env.reporter)()
	defer env.console.Progress("loading")()
	packages, err := r.target.listPackages(ctx, args)
	if err != nil {
		return nil, err
	}
	report, err := fix.Run(ctx, packages, options, env.reporter)
	if errors.Is(err, capture.ErrNoBenchmarks) {
		return nil, fmt.Errorf("%s has no benchmarks, so no gain could be proved; add one to a _test.go file:\n%s", strings.Join(r.target.Names, " "), target.ExampleBenchmark(packages))
	}
	return report, err
}
