package cli

import (
	"errors"
	"flag"
	"io"

	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
)

const explainHelp = `Examples:
  hotpath explain ./parser                       run the package's benchmarks
  hotpath explain -bench Table text/tabwriter    some benchmarks of the standard library
  hotpath explain -main ./cmd/tool -- -v in.txt  run a program, with its arguments
  hotpath explain http://localhost:6060          profile a service
  hotpath explain -pid 4121                      sample a process that has no /debug/pprof
  hotpath explain before                         a recording from hotpath record
  hotpath explain -service api -from -1h store   the last hour, from hotpath watch
  hotpath explain cpu.pb.gz heap.pb.gz           profiles that you already have
  hotpath explain trace.out                      what requests wait for, from an execution trace
  hotpath explain -own example.com/app cpu.pb.gz say which code is yours

Usage: hotpath explain [FLAGS] PACKAGE... [-- ARGUMENT...]
       hotpath explain [FLAGS] URL | -pid ID | RECORDING | STORE
       hotpath explain [FLAGS] [BINARY] PROFILE...

It charges each cost to the nearest line of your own code, ranks the lines, and
says why each is slow and what to change. A PROFILE is a file, - or a URL,
and one of them may be an execution trace.
"hotpath help rule" lists the reasons that it knows.
`

func explainCommand() command {
	return command{"explain", "rank your costly lines, and say why they cost", explainHelp, func(flags *flag.FlagSet) action {
		r := new(explainRequest)
		r.target.define(flags)
		r.target.defineFormats(flags, diagnosticFormats()...)
		defineOwn(flags, &r.own)
		flags.IntVar(&r.inFull, "n", 3, "show this many findings in full")
		flags.BoolVar(&r.rules, "rules", true,
			"type-check the source and apply the rules; -rules=false goes by the profile alone")
		flags.StringVar((*string)(&r.target.Type), "type", "",
			"take only this `profile` from a store: cpu, heap, goroutine, or inuse for the live heap")
		addFilterFlags(flags, &r.target.Filter)
		return r.run
	}}
}

// An explainRequest is the command line of hotpath explain.
type explainRequest struct {
	target targetFlags
	own    listFlag
	inFull int
	rules  bool
}

func (r *explainRequest) run(env environment, args []string) error {
	r.target.setArgs(env, args)
	if !r.target.Main && len(args) > 0 && target.KindOf(args[0]) >= target.Profile { // "--" then only guards odd names
		r.target.Names, r.target.Args = args, nil
	}
	report, err := r.explain(env)
	if errors.As(err, new(*capture.NoProfileError)) && term.StdoutHasNoReader() { // the program was writing there too
		return programStatus(exitClosedPipe)
	} else if err != nil {
		return err
	}
	return r.target.presentDiagnosed(env, report, &report.Warnings, func(w io.Writer) error {
		return report.WriteText(w, max(0, r.inFull))
	})
}

func (r *explainRequest) explain(env environment) (*explain.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	if r.target.Kind() < target.Profile { // measuring leaves something to clean up
		defer holdSignals()()
	}
	return explain.Target(ctx, r.target.Target, explain.Options{Own: r.own.split(), NoRules: !r.rules}, env.reporter)
}
