package cli

import (
	"errors"
	"flag"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/job/holders"
	"example.com/hotpath/internal/sys/atomicfile"
)

const holdersHelp = `Examples:
  hotpath holders -pid 4121                  a running Go process, which is stopped briefly
  hotpath holders ./cmd/tool -- in.txt       a program, near its peak
  hotpath holders -pid 4121 -o before        save the result, as a pprof profile
  hotpath holders -base before -pid 4121     what has grown since
  hotpath holders -base before after         the same for two saved results

Usage: hotpath holders [FLAGS] -pid ID
       hotpath holders [FLAGS] PACKAGE [-- ARGUMENT...]
       hotpath holders [FLAGS] FILE

It names the variables and fields that keep the live heap alive, with what each
retains, the lines that allocate and store it, and what looks like a leak.
It reads processes on Linux on amd64, built with Go 1.26 or 1.27 and not stripped.
`

func holdersCommand() command {
	const summary = "name the variables that hold a process's memory"
	return command{"holders", summary, holdersHelp, func(flags *flag.FlagSet) action {
		r := new(holdersRequest)
		flags.IntVar(&r.target.PID, "pid", 0, "read the running process with this `id`")
		flags.StringVar(&r.output, "o", "", "also save the holders in this `file`, as a pprof profile")
		flags.StringVar(&r.base, "base", "", "show the change since the holders in this `file`")
		flags.Float64Var(&r.least, "min", 1, "leave out of the text the holders below this `percentage`")
		flags.Var((*secondsFlag)(&r.target.Seconds), "seconds", "end a program after `n` seconds")
		flags.BoolVar(&r.target.json, "json", false,
			"print the result as JSON; a program's own output goes to standard error")
		r.target.defineBuild(flags)
		return r.run
	}}
}

// A holdersRequest is the command line of hotpath holders.
type holdersRequest struct {
	target       targetFlags
	output, base string
	least        float64
}

func (r *holdersRequest) run(env environment, args []string) (err error) {
	if (r.target.PID == 0) == (len(args) == 0) {
		return errors.New(`holders takes either -pid, a main package or a saved file; "hotpath help holders" shows examples`)
	}
	r.target.setArgs(env, args)
	// A slip in these should not cost a pause of the process.
	var base *holders.Report
	if r.base != "" {
		if base, err = input.Parse(env.stdin, r.base, holders.Read); err != nil {
			return err
		}
	}
	if err := checkOutputFile(r.output); err != nil {
		return err
	}

	ctx, stop := interruptible()
	report, err := holders.Target(ctx, r.target.Target, env.reporter)
	stop()
	if err != nil {
		return err
	}
	if r.output != "" {
		err = atomicfile.Write(r.output, report.Profile().Encode)
	}
	if base != nil {
		report = report.Since(base)
	}
	return errors.Join(err, env.present(&report.Warnings, func() error {
		if r.target.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout, r.least/100)
	}))
}
