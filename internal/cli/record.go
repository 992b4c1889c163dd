package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
)

const recordHelp = `Examples:
  hotpath record -o before ./parser                 the package's benchmarks
  hotpath record -o run ./cmd/tool -- -v in.txt     a program, unedited, with its arguments
  hotpath record -o run -seconds 30 ./cmd/server    a program that never ends
  hotpath record -o live http://localhost:6060      a service with /debug/pprof
  hotpath record -o live -pid 4121                  the CPU of a process without it

Usage: hotpath record -o DIR [FLAGS] PACKAGE... [-- ARGUMENT...]
       hotpath record -o DIR [FLAGS] URL | -pid ID

It saves the CPU, heap, block, mutex and goroutine profiles in the folder DIR, for
hotpath explain DIR, hotpath pprof DIR and any other tool. It exits with the status
of the program that it ran.

Environment:
  HOTPATH_CACHE            the folder for a copy of the latest recording, or off
`

func recordCommand() command {
	return command{"record", "save every profile of benchmarks, a program or a service", recordHelp, func(flags *flag.FlagSet) action {
		r := new(recordRequest)
		r.target.define(flags)
		flags.StringVar(&r.output, "o", "", "write the recording to this `folder`, in place of an earlier one")
		return r.run
	}}
}

// A recordRequest is the command line of hotpath record.
type recordRequest struct {
	target targetFlags
	output string
}

func (r *recordRequest) run(env environment, args []string) error {
	r.target.setArgs(env, args)
	r.target.Bench.EveryProfile = true
	if r.output == "" {
		return errors.New(`record needs a folder to write to, as in -o before; "hotpath help record" shows examples`)
	}
	if i := slices.IndexFunc(r.target.Names, func(name string) bool { return target.KindOf(name) >= target.Profile }); i >= 0 {
		return fmt.Errorf("%s is data and not something to measure; give record a package or a service's base URL, or give this to explain or pprof",
			remote.ShowUnparsed(r.target.Names[i]))
	}
	if err := recording.CheckDestination(r.output); err != nil {
		return err
	}

	defer holdSignals()()
	ctx, stop := interruptible()
	defer stop()
	err := r.target.Record(ctx, env.reporter, func(recorded *recording.Recording) error { return r.save(env, recorded) })
	if lost, ok := errors.AsType[*capture.NoProfileError](err); ok && lost.Status != 0 {
		env.console.Note("hotpath: " + lost.Error())
		return programStatus(lost.Status)
	}
	return err
}

func (r *recordRequest) save(env environment, recorded *recording.Recording) (err error) {
	for _, warning := range recorded.Warnings {
		env.reporter.Warn(warning)
	}
	if err := recorded.Save(r.output); err != nil {
		return err
	}
	if r.target.json {
		err = r.writeJSON(env.stdout, recorded, env.reporter.Warnings())
	} else {
		// Standard output is the program's, and may be on its way into a file.
		env.console.Note(fmt.Sprintf("Recorded %s in %s. Next: hotpath explain %s",
			strings.Join(recorded.Files(), ", "), r.output, term.ShellWords(r.output)))
	}
	if err == nil && recorded.ExitStatus != 0 {
		return programStatus(recorded.ExitStatus)
	}
	return err
}

func (r *recordRequest) writeJSON(w io.Writer, recorded *recording.Recording, warnings notice.Warnings) error {
	return term.WriteJSON(w, struct {
		Version    int                   `json:"version"`
		Path       string                `json:"path"`
		Kind       recording.Kind        `json:"kind"`
		Files      []string              `json:"files"`
		ExitStatus int                   `json:"exit_status"`
		Benchmarks []recording.Benchmark `json:"benchmarks"`
		Warnings   notice.Warnings       `json:"warnings"`
	}{
		1, r.output, recorded.Kind, recorded.Files(), recorded.ExitStatus,
		append([]recording.Benchmark{}, recorded.Benchmarks...), warnings,
	})
}
