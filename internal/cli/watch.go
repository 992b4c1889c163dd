package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/job/watch"
)

const watchHelp = `Examples:
  hotpath watch -store profiles localhost:6060             until Ctrl-C, or until it dies
  hotpath watch -every 1s -for 1m -fail-on-leak localhost:6060    a soak test
  hotpath watch -store profiles -pid 4242 -limit 1GB localhost:6060
  hotpath watch -store clickhouse://db:8123/hotpath -keep 7d -targets fleet.txt

Usage: hotpath watch [FLAGS] URL...
       hotpath watch [FLAGS] -targets FILE

It takes heap, goroutine and CPU profiles from each service's /debug/pprof, keeps
them in a store, and names your lines whose memory or goroutines grow steadily.
A line of FILE is: URL [SERVICE] [NAME=VALUE]...
`

func watchCommand() command {
	return command{"watch", "keep profiles of services over time, and find leaks", watchHelp, func(flags *flag.FlagSet) action {
		r := &watchRequest{options: watch.Options{Every: 30 * time.Second, Timeout: 30 * time.Second}}
		r.defineStore(flags)
		flags.Var((*timeFlag)(&r.options.Every), "every",
			"take a snapshot at this `interval`, and more often when memory climbs fast")
		flags.Var((*timeFlag)(&r.options.For), "for", "stop after this `time` (default at Ctrl-C)")
		flags.Var((*timeFlag)(&r.options.Wait), "wait",
			"stop when no target has answered for this `time` (default 10 intervals, from 10s to 10m)")
		flags.Var((*timeFlag)(&r.options.Timeout), "timeout", "give up a request after this `time`")
		flags.BoolVar(&r.options.NoGC, "no-gc", false, "never force a collection, even if the heap profile is stale")
		flags.BoolVar(&r.options.NoCPU, "no-cpu", false, "take no CPU profiles, which leaves the CPU profiler to others")
		flags.StringVar(&r.targetFile, "targets", "", "watch the targets in this `file`; - is standard input")
		flags.StringVar(&r.usual.Service, "service", "", "the `name` of the service in the store (default its host and port)")
		flags.Func("label", "give the targets this `name=value` in the store; may be repeated", r.addLabel)
		flags.IntVar(&r.usual.PID, "pid", 0, pidUsage)
		flags.BoolVar(&r.options.Holders, "holders", false,
			"with -pid, stop the process briefly when it leaks, and name what holds the memory")
		flags.Var((*sizeFlag)(&r.usual.Limit), "limit", "say how long a leak takes to reach this `size`, as in 512MB")
		defineOwn(flags, &r.own)
		flags.IntVar(&r.inFull, "n", 3, "show this many findings in full")
		flags.BoolVar(&r.failOnLeak, "fail-on-leak", false,
			"exit with status 1 if there is a finding, and 3 if a target could not be judged")
		flags.BoolVar(&r.json, "json", false, "print one report as JSON, at the end")
		r.options.Remote.AddFlags(flags)
		return r.run
	}}
}

// A watchRequest is the command line of hotpath watch.
type watchRequest struct {
	options    watch.Options
	usual      watch.Target // what the flags say of every target
	targetFile string

	own, keepLabels, dropLabels listFlag
	inFull                      int
	failOnLeak, json            bool
}

func (r *watchRequest) defineStore(flags *flag.FlagSet) {
	write := &r.options.Write
	flags.StringVar(&r.options.Store, "store", "", "keep the snapshots in this `folder`, or in clickhouse://HOST:8123/DB")
	flags.Var((*timeFlag)(&write.Keep), "keep",
		"delete the watched services' snapshots after this `time`, as in 12h or 7d (default never)")
	flags.Var((*sizeFlag)(&write.MaxSize), "max-size",
		"delete the watched services' oldest snapshots above this `size` in a folder (default never); also the size of the spool (default 2GB)")
	flags.StringVar(&write.Spool, "spool", "",
		"the `folder` in which snapshots wait for ClickHouse (default in the cache folder)")
	flags.Var(&r.keepLabels, "keep-label",
		"store every value of the profile labels with these `keys` (default only values that recur)")
	flags.Var(&r.dropLabels, "drop-label",
		"never store the profile labels with these `keys`; * is all but those of -keep-label")
}

func (r *watchRequest) addLabel(pair string) error {
	name, value, _ := strings.Cut(pair, "=")
	if err := r.usual.Label(name, value); err != nil {
		return fmt.Errorf("it %w", err)
	}
	return nil
}

func (r *watchRequest) run(env environment, args []string) error {
	targets, err := r.targets(env.stdin, args)
	if err != nil {
		return err
	}
	report, err := r.watch(env, targets)
	if report == nil {
		return err
	}
	ctx, stop := interruptible()
	report.SuggestHolders(ctx)
	stop()
	if r.json {
		err = errors.Join(err, report.WriteJSON(env.stdout))
	} else {
		err = errors.Join(err, report.WriteText(env.stdout, max(0, r.inFull)))
	}
	switch {
	case err != nil:
		return err
	case r.failOnLeak && len(report.Findings) > 0: // a leak that has killed its process is still a leak
		return programStatus(exitTripped)
	case report.Silence() != nil:
		return report.Silence()
	case r.failOnLeak && report.Undecided() != "":
		env.console.Note("hotpath: -fail-on-leak cannot be decided. " + report.Undecided())
		return programStatus(exitUndecided)
	}
	return nil
}

// watch returns a report even if the store has failed.
func (r *watchRequest) watch(env environment, targets []watch.Target) (*watch.Report, error) {
	const shortest = 10 * time.Millisecond

	options := r.options
	options.Own = r.own.split()
	options.Write.KeepLabels, options.Write.DropLabels = r.keepLabels.split(), r.dropLabels.split()
	if options.Every < shortest {
		return nil, fmt.Errorf("-every must be at least %v", shortest)
	}
	options.Board = env.console.Board
	if !r.json {
		options.Ended = func(report *watch.Report) {
			env.console.Aside(func() { _ = report.WriteText(env.stdout, max(0, r.inFull)) }) // the last report fails likewise
		}
	}
	ctx, stop := interruptible()
	defer stop()
	return watch.Run(ctx, targets, options, env.reporter)
}

func (r *watchRequest) targets(stdin io.Reader, args []string) (targets []watch.Target, err error) {
	r.usual.Socket = r.options.Remote.Socket
	if r.targetFile != "" {
		targets, err = input.Parse(stdin, r.targetFile, func(file io.Reader) ([]watch.Target, error) {
			return watch.ReadTargets(file, r.usual)
		})
		if err != nil {
			return nil, err
		}
	}
	for i, arg := range args {
		t := r.usual
		t.Address, t.Labels = arg, maps.Clone(t.Labels)
		if err := t.Name(); err != nil {
			// It is not quoted, as it may be half of a header that lacks its quotes.
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
		targets = append(targets, t)
	}
	switch {
	case len(targets) == 0:
		return nil, errors.New("watch needs a URL or -targets, as in: hotpath watch -store profiles http://localhost:6060")
	case len(targets) > 1 && r.usual.PID != 0:
		return nil, errors.New("-pid is for one target; give each its pid=ID in a -targets file")
	case r.options.Holders && !slices.ContainsFunc(targets, func(t watch.Target) bool { return t.PID != 0 }):
		return nil, errors.New("-holders reads the process itself; give its -pid too")
	}
	return targets, watch.CheckDistinct(targets)
}
