package cli

import (
	"flag"

	"example.com/hotpath/internal/job/escape"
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
		r.target.defineFormats(flags, diagnosticFormats()...)
		flags.BoolVar(&r.options.All, "all", false, "also list the values that stay on the stack")
		flags.BoolVar(&r.options.Measure, "measure", true, "run the benchmarks, if there are any")
		flags.StringVar(&r.options.Profile, "profile", "",
			"rank by this heap profile or recording, and not by the benchmarks; any `source`")
		return r.run
	}}
}

// An escapeRequest is the command line of hotpath escape.
type escapeRequest struct {
	target  targetFlags
	options escape.Options
}

func (r *escapeRequest) run(env environment, args []string) error {
	report, err := r.analyse(env, args)
	if err != nil {
		return err
	}
	return r.target.presentDiagnosed(env, report, &report.Warnings, report.WriteText)
}

func (r *escapeRequest) analyse(env environment, args []string) (*escape.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	if r.options.Measure && r.options.Profile == "" { // measuring leaves something to clean up
		defer holdSignals()()
	}
	r.target.Names, r.target.Stdin = orCurrentPackage(args), env.stdin
	return escape.Run(ctx, r.target.Target, r.options, env.reporter)
}
