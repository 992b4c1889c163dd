package cli

import (
	"errors"
	"flag"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/target"
)

const compareHelp = `Examples:
  hotpath compare old.txt new.txt                   output of go test -bench, with or without -json
  hotpath compare before after                      recordings of benchmarks, or of hotpath load -o
  hotpath compare -threshold 5% old.txt new.txt     status 0 only if a loss of over 5% is ruled out
  hotpath compare -format markdown v1.txt v2.txt v3.txt

Usage: hotpath compare [FLAGS] OLD NEW [MORE...]

It judges each later file against the first. Medians and p-values are benchstat's.
Files also differ by the load at the times when they were saved, so a verdict
takes more than that drift. hotpath bench -base has none, and sees smaller changes.
A file may be - for standard input.
`

func compareCommand() command {
	return command{"compare", "compare saved benchmarks or loads", compareHelp, func(flags *flag.FlagSet) action {
		r := new(compareRequest)
		r.define(flags)
		return r.run
	}}
}

// A compareRequest is the command line of hotpath compare.
type compareRequest struct{ verdictFlags }

func (r *compareRequest) run(env environment, args []string) error {
	if err := r.check(); err != nil {
		return err
	} else if len(args) < 2 {
		return errors.New("compare needs two files or more, as in: hotpath compare old.txt new.txt")
	}
	saved, err := target.ReadSaved(env.stdin, args)
	if err != nil {
		return err
	} else if len(saved.Loads) > 0 {
		report := compare.Loads(saved.Loads[0], saved.Loads[1:]...)
		return r.present(env, report, "send a longer load on a quieter machine, or raise -threshold")
	}
	report := compare.Saved(saved.Results[0], saved.Results[1:]...)
	if !report.HasPairs() {
		report.Failure = "no benchmark is on both sides, so -threshold has nothing to check; " +
			"compare runs of the same benchmarks"
	}
	return r.present(env, report, "use go test -count 10 or more, or hotpath bench -base, which runs the sides in turn")
}
