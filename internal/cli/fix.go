package cli

import (
	"errors"
	"flag"

	"example.com/hotpath/internal/job/fix"
	"example.com/hotpath/internal/sys/atomicfile"
)

const fixHelp = `Examples:
  hotpath fix ./parser                          try the rewrites, and print the gains and a patch
  hotpath fix -w ./parser                       also write the files
  hotpath fix -o faster.patch ./parser          save the patch, for git apply
  hotpath fix -accept map-scan-field ./store    also apply what that rule offers
  hotpath fix ./cmd/tool -- in.txt              time a program, and compare what it prints
  hotpath fix -profile cpu.pb.gz ./...          let a service's profile choose the lines
  hotpath fix -only lex.go:42 .                 take one finding

Usage: hotpath fix [FLAGS] PACKAGE... [-- ARGUMENT...]

It rewrites the costly findings, and keeps each change that is measurably better,
passes vet and the tests, and behaves as the old code did. Then it profiles again.
Without benchmarks, it times the calls that the tests make.
A change that is right only if something is true of your data is offered, not kept.
`

func fixCommand() command {
	return command{"fix", "rewrite hot code, and keep what tests and benchmarks confirm", fixHelp, func(flags *flag.FlagSet) action {
		r := new(fixRequest)
		r.target.defineBenchmarks(flags)
		flags.BoolVar(&r.target.json, "json", false, "print the result as JSON")
		r.target.defineFormats(flags, diagnosticFormats()...)
		flags.BoolVar(&r.write, "w", false, "write the changes to the files: all or none")
		flags.StringVar(&r.output, "o", "", "save the patch in this `file`")
		flags.Var((*timeFlag)(&r.options.Budget), "budget", "begin no step after this `time` (default 3m)")
		flags.Var(&r.accept, "accept", "apply the offers of this `rule`, or of all; may be repeated")
		r.target.defineMain(flags)
		flags.StringVar(&r.options.Profile, "profile", "", "take the findings from this profile or recording `file`")
		flags.Func("only", "take just the finding at this `file:line`", func(text string) (err error) {
			r.options.Only, err = fix.ParsePlace(text)
			return err
		})
		return r.run
	}}
}

// A fixRequest is the command line of hotpath fix.
type fixRequest struct {
	target  targetFlags
	write   bool
	output  string
	options fix.Options
	accept  listFlag
}

func (r *fixRequest) run(env environment, args []string) error {
	if err := checkOutputFile(r.output); err != nil {
		return err
	}
	r.options.Accept = r.accept.split()
	r.target.setArgs(env, args)
	defer holdSignals()() // also while the files are written
	ctx, stop := interruptible()
	report, err := fix.Run(ctx, r.target.Target, r.options, env.reporter)
	stop()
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
	return errors.Join(err, r.target.presentDiagnosed(env, report, &report.Warnings, report.WriteText))
}
