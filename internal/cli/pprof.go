package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/cli/shell"
	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
)

const pprofHelp = `Examples:
  hotpath pprof -top cpu.pb.gz                       the costliest functions
  hotpath pprof -list Parse cpu.pb.gz                the cost of each line of Parse
  hotpath pprof -web localhost:6060                  profile a service, and draw the call graph
  hotpath pprof -top -diff_base old.pb.gz new.pb.gz  what changed
  hotpath pprof -top -type heap before               one profile of a recording
  hotpath pprof -top -service api -from -1h store    the last hour, from hotpath watch
  hotpath pprof -proto *.pb.gz >default.pgo          merge profiles
  hotpath pprof -http=:8081 cpu.pb.gz                the workbench, in a browser
  hotpath pprof cpu.pb.gz                            an interactive shell

Usage: hotpath pprof [REPORT] [FLAGS] [BINARY] SOURCE...

It takes what go tool pprof takes. A SOURCE is a file, a recording, a store, - for
standard input, or a URL. Several are added up. Without a REPORT, it opens the shell.

Environment:
  PPROF_BINARY_PATH        where to look for binaries (default $HOME/pprof/binaries)
  PPROF_TMPDIR             where to save fetched profiles (default $HOME/pprof)
  BROWSER                  the command that opens a page

Reports:
`

func pprofCommand() command {
	var help strings.Builder
	help.WriteString(pprofHelp)
	for _, format := range pprof.Formats() {
		value := ""
		if format.TakesPattern {
			value = "regexp"
		}
		help.WriteString(flagLine(format.Name, value, format.Help))
	}
	return command{"pprof", "the reports and the shell of go tool pprof", help.String(), func(flags *flag.FlagSet) action {
		request := &pprofRequest{options: query.Defaults()}
		request.define(flags)
		return request.run
	}}
}

// A pprofRequest is the command line of hotpath pprof.
type pprofRequest struct {
	options       query.Options
	finishOptions func() error
	sampleTypes   []*sampleTypeFlag
	switches      map[string]*bool   // the reports without a pattern
	patterns      map[string]*string // and those with one

	target         target.Target
	base, diffBase listFlag
	symbolize      string
	seconds        int
	timeout        int
	http           string
	noBrowser      bool
}

// A sampleTypeFlag is short for a -sample_index.
type sampleTypeFlag struct {
	name, sampleType string
	mean             bool
	set              bool
}

func (r *pprofRequest) define(flags *flag.FlagSet) {
	r.finishOptions = r.options.AddFlags(flags)
	flags.StringVar(&r.options.Output, "o", "", "the same as -output")

	r.switches, r.patterns = map[string]*bool{}, map[string]*string{}
	for _, format := range pprof.Formats() {
		if format.TakesPattern {
			r.patterns[format.Name] = flags.String(format.Name, "", format.Help)
		} else {
			r.switches[format.Name] = flags.Bool(format.Name, false, format.Help)
		}
	}

	// If several are given, the first in this order wins.
	r.sampleTypes = []*sampleTypeFlag{
		{name: "total_delay", sampleType: "delay"},
		{name: "mean_delay", sampleType: "delay", mean: true},
	}
	for _, name := range []string{"contentions", "inuse_space", "inuse_objects", "alloc_space", "alloc_objects"} {
		r.sampleTypes = append(r.sampleTypes, &sampleTypeFlag{name: name, sampleType: name})
	}
	for _, f := range r.sampleTypes {
		usage := "the same as -sample_index=" + f.sampleType
		if f.mean {
			usage += " -mean"
		}
		flags.BoolVar(&f.set, f.name, false, usage)
	}

	flags.Func("type", "the `profile` to take from a recording or a store: cpu (the default), heap, block, mutex or goroutine", func(name string) (err error) {
		r.target.Type, err = recording.ParseType(name)
		return err
	})
	addFilterFlags(flags, &r.target.Filter)
	flags.Var(&r.base, "base", "subtract this `source`; percentages are of the difference")
	flags.Var(&r.diffBase, "diff_base", "compare with this `source`; percentages are of its total")
	flags.StringVar(&r.symbolize, "symbolize", "",
		"where names come from: none, local, fastlocal or remote, then :force or :demangle=none|templates|full")
	flags.StringVar(&r.target.Binaries.BuildID, "buildid", "",
		"the build `id` of the main binary, if the profile has none")
	flags.StringVar(&r.target.Comment, "add_comment", "", "add this `text` to the profile's comments")
	flags.BoolVar(&r.target.AllFrames, "all_frames", false, "keep the frames that the profile itself says to drop")
	flags.IntVar(&r.seconds, "seconds", -1, "how long a server should profile for")
	flags.IntVar(&r.timeout, "timeout", -1, "how many seconds to wait for a server")
	r.target.Remote.AddFlags(flags)
	flags.String("tools", "", "has no effect, as in go tool pprof: no other tools are needed")
	flags.StringVar(&r.http, "http", "", "serve the workbench on this `host:port`; with no host, on localhost")
	flags.BoolVar(&r.noBrowser, "no_browser", false, "with -http, only print the address")
}

func (r *pprofRequest) run(env environment, args []string) error {
	if err := errors.Join(r.finishOptions(), r.finishTarget(env, args)); err != nil {
		return err
	}
	format, pattern, err := r.format()
	if err != nil {
		return err
	}
	r.chooseSampleType(env)
	r.target.SampleIndex = r.options.SampleIndex
	if r.http != "" {
		return r.serve(env)
	}

	// Listening for signals takes a twentieth of a small report's time, so it is
	// left out where a sudden end would leave nothing behind.
	ctx, stop := context.Background(), func() {}
	if r.options.Output != "" || format != nil && !format.IsText() || term.IsTerminal(env.stderr) ||
		slices.ContainsFunc(slices.Concat(r.target.Names, r.target.Base), input.IsURL) {
		ctx, stop = interruptible()
	}
	defer stop()
	stopProgress := env.console.Progress("reading the profile")
	p, err := r.target.Load(ctx, env.reporter)
	stopProgress()
	if err != nil {
		return err
	}
	explorer := &pprof.Explorer{Profile: p, Target: r.target, Stdout: env.stdout, Reporter: env.reporter}
	if format == nil {
		stop() // the shell has its own use for Ctrl-C
		ctx, clearAway := proc.WithKeeper(context.Background())
		defer clearAway()
		return shell.Run(ctx, explorer, r.options, env.stdin, env.stderr)
	}
	return explorer.Report(ctx, *format, pattern, r.options)
}

// serve opens the workbench with pprof's numbers: a comparison is scaled only by -normalize.
func (r *pprofRequest) serve(env environment) error {
	o := r.options
	for _, option := range []struct {
		name  string
		isSet bool
	}{
		{"mean", o.Mean}, {"call_tree", o.CallTree}, {"drop_negative", o.DropNegative}, {"output", o.Output != ""},
		{"unit", o.Unit != query.Defaults().Unit}, {"tagshow", o.TagShow != ""}, {"taghide", o.TagHide != ""},
	} {
		if option.isSet {
			env.warn("flag", "-%s has no effect with -http", option.name)
		}
	}
	view := viewRequest{target: r.target, start: workbench.Query{Options: o}, address: r.http, noBrowser: r.noBrowser}
	if r.target.MarkBase {
		view.base, view.target.Base, view.start.Scale = r.target.Base, nil, workbench.AsMeasured
		if o.Normalize {
			view.start.Scale = workbench.SameTotal
		}
	}
	if len(view.target.Base) == 0 {
		view.start.Profile = string(r.target.Type)
	}
	return view.show(env)
}

// format returns the report that was asked for, or nil for the shell.
func (r *pprofRequest) format() (chosen *pprof.Format, pattern string, err error) {
	if *r.switches["json"] { // -top -json is a natural way to ask for it
		*r.switches["top"], *r.switches["text"] = false, false
	}
	for _, format := range pprof.Formats() {
		switch {
		case format.TakesPattern && *r.patterns[format.Name] != "":
			pattern = *r.patterns[format.Name]
		case format.TakesPattern || !*r.switches[format.Name]:
			continue
		}
		if chosen != nil {
			return nil, "", fmt.Errorf("-%s and -%s are both reports; ask for one at a time", chosen.Name, format.Name)
		}
		chosen = &format
	}
	if chosen != nil && r.http != "" {
		return nil, "", fmt.Errorf("-http serves every report; leave it out to get -%s", chosen.Name)
	}
	if chosen == nil && r.http == "" && slices.Contains(r.target.Names, "-") {
		return nil, "", errors.New("the shell reads its commands from standard input; ask for a report, such as -top")
	}
	return chosen, pattern, nil
}

func (r *pprofRequest) finishTarget(env environment, args []string) error {
	t := &r.target
	switch {
	case len(args) == 0:
		return errors.New(`pprof needs a profile: a file, - or a URL; "hotpath help pprof" shows examples`)
	case len(r.base) > 0 && len(r.diffBase) > 0:
		return errors.New("-base and -diff_base exclude each other; give one of them")
	case r.options.Normalize && len(r.base)+len(r.diffBase) == 0:
		return errors.New("-normalize needs a profile to scale to; give -base or -diff_base")
	}
	t.SetProfiles(args)
	t.Base = slices.Concat(r.base, r.diffBase)
	if last := len(t.Base) - 1; last > 0 {
		t.Base = t.Base[last:]
		env.warn("flag", "as in go tool pprof, only the last base counts; to subtract several, merge them with -proto first")
	}
	t.MarkBase, t.Normalize = len(r.diffBase) > 0, r.options.Normalize
	if t.Type != "" && !t.HasTypes() {
		return errors.New("-type picks a profile from a recording or a store, and no source is one; -sample_index picks a value from a profile")
	}
	if err := target.CheckFilter(t.Filter, slices.Concat(t.Names, t.Base)); err != nil {
		return err
	}
	t.Stdin = env.stdin
	t.Seconds, t.Timeout = time.Duration(r.seconds)*time.Second, time.Duration(r.timeout)*time.Second
	var err error
	if t.Symbolize, err = symbol.ParseMode(r.symbolize); err != nil {
		env.warn("flag", "%v", err)
	}
	return nil
}

func (r *pprofRequest) chooseSampleType(env environment) {
	for _, f := range r.sampleTypes {
		if !f.set {
			continue
		}
		r.options.Mean = r.options.Mean || f.mean
		if r.options.SampleIndex == "" {
			r.options.SampleIndex = f.sampleType
		} else {
			env.warn("flag", "-%s is ignored, as %s is already chosen", f.name, r.options.SampleIndex)
		}
	}
}
