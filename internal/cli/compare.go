package cli

import (
	"errors"
	"flag"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/target"
)

const compareHelp = `Examples:
  hotpath compare old.txt new.txt                   output of go test -bench, with or without -json
  hotpath compare before after                      recordings
  hotpath compare -threshold 5% old.txt new.txt     exit with status 1 on a sure loss of over 5%
  hotpath compare -format markdown v1.txt v2.txt v3.txt

Usage: hotpath compare [FLAGS] OLD NEW [MORE...]

It judges each later file against the first, with benchstat's medians and p-values.
A file may be - for standard input. Runs that were saved at different times also
differ by the load of those times: hotpath bench -base does not have that flaw.
`

func compareCommand() command {
	return command{"compare", "compare saved benchmark results", compareHelp, func(flags *flag.FlagSet) action {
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
	all, err := target.Benchmarks(env.stdin, args)
	if err != nil {
		return err
	}
	report := compare.Saved(all[0], all[1:]...)
	if !report.HasPairs() {
		report.Failure = "no benchmark is on both sides, so -threshold has nothing to check; compare runs of the same benchmarks"
	}
	return r.present(env, report, "use go test -count 10 or more, or hotpath bench -base, which runs the sides in turn")
}
