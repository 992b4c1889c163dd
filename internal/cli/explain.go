package cli

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/job/fix"
	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/sys/term"
)

const explainHelp = `Examples:
  hotpath explain ./parser                       run the package's benchmarks
  hotpath explain -bench Table text/tabwriter    some benchmarks of the standard library
  hotpath explain -main ./cmd/tool -- -v in.txt  run a program, with its arguments
  hotpath explain http://localhost:6060          profile a service
  hotpath explain before                         a recording from hotpath record
  hotpath explain -service api -from -1h store   the last hour, from hotpath watch
  hotpath explain cpu.pb.gz heap.pb.gz           profiles that you already have
  hotpath explain -own example.com/app cpu.pb.gz say which code is yours

Usage: hotpath explain [FLAGS] PACKAGE... [-- ARGUMENT...]
       hotpath explain [FLAGS] URL | RECORDING | STORE
       hotpath explain [FLAGS] [BINARY] PROFILE...

It charges each cost to the nearest line of your own code, ranks the lines, and
says why each is slow and what to change. A PROFILE is a file, - or a URL.
"hotpath help rule" lists the reasons that it knows.
`

func explainCommand() command {
	return command{"explain", "rank your costly lines, and say why they cost", explainHelp, func(flags *flag.FlagSet) action {
		r := new(explainRequest)
		r.target.define(flags)
		flags.Var(&r.own, "own", "count the packages below this import `prefix` as your code; may be repeated")
		flags.IntVar(&r.inFull, "n", 3, "show this many findings in full")
		flags.BoolVar(&r.rules, "rules", true, "type-check the source and apply the rules; -rules=false goes by the profile alone")
		flags.StringVar(&r.only, "type", "", "take only this `profile` from a store: cpu, heap, goroutine, or inuse for the live heap")
		addFilterFlags(flags, &r.filter)
		return r.run
	}}
}

// An explainRequest is the command line of hotpath explain.
type explainRequest struct {
	target target
	own    listFlag
	inFull int
	rules  bool
	only   string
	filter store.Filter

	benchmarked []string // the packages, if their benchmarks have just run in the user's own module
}

func (r *explainRequest) options() explain.Options {
	return explain.Options{Own: r.own, NoRules: !r.rules, BuildFlags: r.target.buildFlags}
}

func (r *explainRequest) run(env environment, args []string) error {
	r.target.setArgs(env, args)
	if !r.target.main && len(args) > 0 && isSource(args[0]) { // "--" then only guards odd names
		r.target.names, r.target.programArgs = args, nil
	}
	if err := checkFilter(r.filter, r.target.names); err != nil {
		return err
	}
	if r.only != "" && !slices.ContainsFunc(r.target.names, store.Is) {
		return errors.New("-type picks a profile from a store, and none is given; of a recording, name the profile's file")
	}
	r.own = r.own.split()
	report, err := r.explain(env)
	if err != nil {
		return err
	}
	if r.benchmarked != nil {
		report.Hint = fix.Hint(report, r.benchmarked)
	}
	return env.present(&report.Warnings, func() error {
		if r.target.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout, max(0, r.inFull))
	})
}

func (r *explainRequest) explain(env environment) (*explain.Report, error) {
	ctx, stop := interruptible()
	defer stop()
	switch names := r.target.names; {
	case slices.ContainsFunc(names, isSource), len(names) > 1 && slices.ContainsFunc(names, input.IsURL):
		return r.explainSource(ctx, env)
	case mayBeProfileURL(names[0]):
		report, notProfile := r.explainProfiles(ctx, env, names)
		if notProfile == nil {
			return report, nil
		}
		report, err := r.explainTarget(ctx, env)
		if err != nil {
			err = errors.Join(notProfile, err)
		}
		return report, err
	}
	return r.explainTarget(ctx, env)
}

func (r *explainRequest) explainSource(ctx context.Context, env environment) (*explain.Report, error) {
	names := r.target.names
	if slices.ContainsFunc(names, store.Is) {
		return r.explainStore(ctx, env)
	}
	if !slices.ContainsFunc(names, isRecording) {
		return r.explainProfiles(ctx, env, names)
	}
	if len(names) > 1 {
		return nil, errors.New("a recording is explained by itself; give it alone, or name the profile files in it")
	}
	defer env.console.Progress("reading " + names[0])()
	recorded, err := recording.Open(names[0])
	if err != nil {
		return nil, err
	}
	return explain.Recording(ctx, recorded, r.options())
}

func (r *explainRequest) explainStore(ctx context.Context, env environment) (*explain.Report, error) {
	if len(r.target.names) > 1 {
		return nil, errors.New("a store is explained by itself; give it alone")
	}
	only, isLive := recording.Type(r.only), r.only == "inuse"
	if isLive {
		only = recording.Heap
	} else if _, err := recording.ParseType(r.only); r.only != "" && err != nil {
		return nil, errors.New("-type must be cpu, heap, goroutine or inuse")
	}
	defer env.console.Progress("reading " + store.Name(r.target.names[0]))()
	s, err := store.Open(ctx, r.target.names[0], r.target.remote)
	if err != nil {
		return nil, err
	}
	recorded, err := s.Read(ctx, r.filter, only)
	if err != nil {
		return nil, err
	}
	// The first snapshot of a process has no earlier one to count allocations from.
	if heap := recorded.Profiles[recording.Heap]; heap != nil && (isLive || heap.DurationNanos == 0) {
		recorded.Profiles[recording.Heap] = heap.WithTypes("inuse_objects", "inuse_space")
	}
	return explain.Recording(ctx, recorded, r.options())
}

// mayBeProfileURL reports whether only its answer tells a URL from a service's base URL.
func mayBeProfileURL(name string) bool {
	u, err := remote.ParseURL(name)
	return err == nil && input.IsURL(name) && u.Path != "" && !strings.HasSuffix(u.Path, "/") && !strings.HasSuffix(u.Path, "/pprof")
}

func (r *explainRequest) explainTarget(ctx context.Context, env environment) (*explain.Report, error) {
	defer holdSignals()()
	defer r.target.ensureBuildCache(ctx, env)()
	recorded, err := r.target.measure(ctx, env)
	if errors.As(err, new(*capture.NoProfileError)) && term.StdoutHasNoReader() { // the program was writing there too
		return nil, programStatus(exitClosedPipe)
	} else if err != nil {
		return nil, err
	}
	defer recorded.Close()
	defer env.console.Progress("reading the source")()
	if recorded.Kind == recording.Benchmarks && recorded.Packages[0].Module != "" {
		r.benchmarked = r.target.names
	}
	options := r.options()
	options.Patient = recorded.Kind != recording.Service // what was just built compiles again in no longer
	return explain.Recording(ctx, recorded, options)
}

func (r *explainRequest) explainProfiles(ctx context.Context, env environment, names []string) (*explain.Report, error) {
	defer env.console.Progress("reading the profiles")()
	sources := pprof.Sources{Input: input.Options{Stdin: env.stdin, Seconds: time.Duration(r.target.seconds), Remote: r.target.remote}}
	sources.Binaries, names = splitBinary(names)
	if err := sources.Input.CheckServers(names); err != nil {
		return nil, err
	}
	var profiles []*profile.Profile
	for _, name := range names {
		if !r.target.noGC {
			name = afterCollection(name)
		}
		sources.Profiles = []string{name}
		p, err := pprof.Load(ctx, sources, env.reporter)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p)
	}
	return explain.Profiles(ctx, profiles, r.options())
}

// afterCollection makes the URL of a service's heap profile ask for a current one.
func afterCollection(name string) string {
	u, err := remote.ParseURL(name)
	if err != nil || !input.IsURL(name) || !strings.HasSuffix(u.Path, "/pprof/heap") || u.Query().Has("gc") {
		return name
	}
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&gc=1", "&")
	return u.String()
}

// splitBinary takes the binary off the front of "[BINARY] SOURCE...".
func splitBinary(args []string) (symbol.Search, []string) {
	search := symbol.Search{Path: os.Getenv("PPROF_BINARY_PATH")}
	if len(args) > 1 && symbol.IsBinary(args[0]) {
		search.Binary, args = args[0], args[1:]
	}
	return search, args
}
