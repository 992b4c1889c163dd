package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/web"
)

const viewHelp = `Examples:
  hotpath view                           the latest recording of explain, record or load
  hotpath view cpu.pb.gz heap.pb.gz      profiles that you already have
  hotpath view -base before after        what changed between two recordings or profiles
  hotpath view -service api store        what hotpath watch has kept, with a timeline
  hotpath view -o report.html before     one file that works offline, for a ticket
  hotpath view localhost:6060/debug/pprof/goroutine

Usage: hotpath view [FLAGS] [[BINARY] SOURCE...]

It opens the workbench in a browser: findings, flame graph, top, call graph, source,
goroutines and requests. A SOURCE is a file, a recording, a store, - for standard
input, or a URL. Profiles of one kind are added up; a trace is given alone.
`

func viewCommand() command {
	return command{"view", "the workbench in a browser, or as one file", viewHelp, func(flags *flag.FlagSet) action {
		r := &viewRequest{start: workbench.Query{Options: query.Defaults()}}
		r.define(flags)
		return r.run
	}}
}

// A viewRequest is the command line of hotpath view, or of hotpath pprof -http.
type viewRequest struct {
	target target.Target
	base   listFlag // to compare with
	own    listFlag
	start  workbench.Query

	address   string
	noBrowser bool
	output    string
}

func (r *viewRequest) define(flags *flag.FlagSet) {
	flags.StringVar(&r.output, "o", "", "write the workbench to this HTML `file`, and serve nothing")
	flags.StringVar(&r.address, "http", "", "listen on this `host:port` (default any free port of localhost)")
	flags.BoolVar(&r.noBrowser, "no_browser", false, "only print the address")
	flags.Var(&r.base, "base", "compare with this `source`; may be repeated")
	defineOwn(flags, &r.own)
	flags.StringVar(&r.start.Profile, "type", "", "the `profile` to start with: cpu, heap, block, mutex or goroutine")
	flags.StringVar((*string)(&r.start.Scale), "scale", "",
		"divide costs by this `measure`: operation, request, second, total, share or none")
	for _, name := range []string{"sample_index", "focus", "ignore", "hide", "tagfocus", "tagignore", "source_path", "trim_path"} {
		setting, _ := r.start.Setting(name)
		flags.Func(name, setting.Help, setting.Set)
	}
	flags.Var((*secondsFlag)(&r.target.Seconds), "seconds", "have a server profile for `n` seconds")
	r.target.Remote.AddFlags(flags)
	addFilterFlags(flags, &r.target.Filter)
}

func (r *viewRequest) run(env environment, args []string) (err error) {
	if r.output != "" && r.address != "" {
		return errors.New("-o writes a file and -http serves a page; give one of them")
	}
	if isPage := strings.HasPrefix(strings.ToLower(filepath.Ext(r.output)), ".htm"); !isPage && fileSize(r.output) > 0 {
		return fmt.Errorf("-o would replace %s, which is not named like a page; give a name such as report.html", r.output)
	}
	if err := checkOutputFile(r.output); err != nil {
		return err
	}
	if len(args) == 0 {
		if args, err = target.Latest(); err != nil {
			return err
		}
	}
	if err := target.CheckFilter(r.target.Filter, slices.Concat(args, r.base)); err != nil {
		return err
	}
	r.target.SetProfiles(args)
	r.target.Stdin = env.stdin
	return r.show(env)
}

// fileSize is 0 for anything but a regular file.
func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func (r *viewRequest) show(env environment) error {
	ctx, stop := interruptible()
	defer stop()
	if r.output != "" {
		return r.export(ctx, env)
	}
	// A port that is taken should not cost the user a profile that took 30 seconds.
	listener, err := web.Listen(cmp.Or(r.address, ":"))
	if err != nil {
		return err
	}
	defer listener.Close()
	bench, err := r.open(ctx, env)
	if err != nil {
		return err
	}
	go bench.Prepare(r.start) // while the browser starts
	if !listener.IsLocal() {
		env.warn("exposed", "anyone who can reach %s can read the profile and its source", listener.Addr())
	}
	env.console.Note("Serving web UI on " + listener.URL()) // pprof's words, which scripts look for
	if !r.noBrowser {
		if err := pprof.Browse(listener.URL()); err != nil {
			env.warn("no-browser", "%v", err)
		}
	}
	return (&web.Server{Workbench: bench, Options: r.options(), Start: r.start}).Serve(ctx, listener)
}

func (r *viewRequest) options() workbench.Options {
	return workbench.Options{Own: r.own.split(), SourcePath: r.start.SourcePath, TrimPath: r.start.TrimPath}
}

func (r *viewRequest) open(ctx context.Context, env environment) (*workbench.Workbench, error) {
	bench, err := workbench.Open(ctx, r.target, r.base, r.options(), env.reporter)
	if err != nil {
		return nil, err
	}
	if r.start, err = bench.Resolve(r.start); err != nil {
		return nil, err
	}
	for _, doubt := range bench.Doubts(r.start) {
		env.warn("input", "%s", doubt)
	}
	return bench, nil
}

func (r *viewRequest) export(ctx context.Context, env environment) error {
	bench, err := r.open(ctx, env)
	if err != nil {
		return err
	}
	stopProgress := env.console.Progress("drawing the views")
	exported, err := web.Export(ctx, bench, r.start)
	stopProgress()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(r.output, exported.Write); err != nil {
		return err
	}
	size := ""
	if bytes := fileSize(r.output); bytes > 0 {
		size = " (" + unit.Size(float64(bytes)) + ")"
	}
	env.console.Note(fmt.Sprintf("Wrote %s%s. It leaves out %s.\nSource files quoted in it: %d.",
		r.output, size, strings.Join(exported.LeftOut, "; "), len(exported.Files)))
	for _, path := range exported.Files {
		env.console.Note("  " + finding.DisplayPath(path))
	}
	return nil
}
