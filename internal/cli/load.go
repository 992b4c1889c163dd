package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/load"
)

const loadHelp = `Examples:
  hotpath load 'localhost:8080/search?q=go'         10 connections for 10 seconds
  hotpath load -c 50 -n 100000 localhost:8080/      as with ab
  hotpath load -rate 2000 -d 30s localhost:8080/    a fixed rate, with latency from the planned time
  hotpath load -body '{"id":1}' -T application/json localhost:8080/orders
  hotpath load -urls paths.txt -pprof localhost:6060 -o run localhost:8080

Usage: hotpath load [FLAGS] URL...
       hotpath load [FLAGS] -urls FILE [BASE-URL]

It sends HTTP requests, and reports their rate, latency, statuses and errors.
If the server has /debug/pprof, it is profiled meanwhile, and the lines where
requests wait or compute are named. No redirect is followed. A line of FILE is:
[METHOD] URL
`

func loadCommand() command {
	return command{"load", "send HTTP load, and profile the server meanwhile", loadHelp, func(flags *flag.FlagSet) action {
		r := &loadRequest{flags: flags}
		flags.IntVar(&r.plan.Connections, "c", 0,
			"keep this `number` of connections; without it, -rate adds as many as it needs, up to 500 (default 10)")
		flags.Int64Var(&r.plan.Requests, "n", 0, "stop after this `number` of requests")
		flags.Var((*timeFlag)(&r.plan.Duration), "d", "stop after this `time`, as in 30 or 2m (default 10s, unless -n is given)")
		flags.Float64Var(&r.plan.Rate, "rate", 0, "send this `number` of requests a second, and count latency from the planned time")
		flags.Var((*timeFlag)(&r.plan.Timeout), "timeout", "count a request as an error after this `time` (default 10s)")
		flags.BoolVar(&r.plan.KeepAlive, "k", true, "keep connections alive; -k=false opens one for each request")
		flags.BoolVar(&r.plan.HTTP2, "http2", false, "speak HTTP/2; to an http:// URL that is h2c, with prior knowledge")
		flags.BoolVar(&r.plan.HTTP2, "h2c", false, "vegeta's name for -http2 without TLS")
		flags.StringVar(&r.plan.Method, "method", "", "the HTTP `method` (default GET, or POST with a body)")
		flags.StringVar(&r.plan.Method, "m", "", "ab's name for the `method` flag")
		flags.StringVar(&r.body, "body", "", "send this `text` as the body")
		flags.StringVar(&r.bodyFile, "body-file", "", "send this `file` as the body; - is standard input")
		flags.StringVar(&r.bodyFile, "p", "", "ab's name for the body-`file` flag")
		flags.StringVar(&r.contentType, "T", "", "the content `type` of the body")
		flags.StringVar(&r.urlFile, "urls", "", "request the URLs or paths in this `file` in turn; - is standard input")
		flags.StringVar(&r.pprof, "pprof", "", "the `URL` of the server's profiles, if they are on another port or path")
		flags.BoolVar(&r.noProfile, "no-profile", false, "do not profile the server")
		flags.BoolVar(&r.shortProfiles, "short-profiles", false, "take the CPU profile a second at a time, for a server that cuts long replies")
		flags.BoolVar(&r.trace, "trace", true, "take an execution trace, to show what requests wait for")
		flags.BoolVar(&r.noGC, "no-gc", false, noGCUsage)
		defineOwn(flags, &r.own)
		flags.IntVar(&r.inFull, "findings", 3, "show this `number` of findings in full")
		flags.StringVar(&r.output, "o", "", "keep the latencies and the profiles in this `folder`, for hotpath compare")
		flags.BoolVar(&r.json, "json", false, "print the report as JSON")
		r.plan.Remote.AddFlags(flags)
		return r.run
	}}
}

// A loadRequest is the command line of hotpath load.
type loadRequest struct {
	flags *flag.FlagSet
	plan  load.Plan

	body, bodyFile, contentType, urlFile string

	pprof, output                         string
	noProfile, shortProfiles, noGC, trace bool
	own                                   listFlag
	inFull                                int
	json                                  bool
}

func (r *loadRequest) run(env environment, args []string) error {
	if err := r.completePlan(env.stdin, args); err != nil {
		return err
	}
	profiling, err := r.profiling()
	if err != nil {
		return err
	}

	r.plan.Keep = r.output != ""
	if r.plan.Keep {
		if err := recording.CheckDestination(r.output); err != nil {
			return err
		}
	}

	ctx, stop := interruptible()
	defer stop()
	stopProgress := env.console.Progress("starting")
	report, err := load.Run(ctx, r.plan, profiling, env.reporter)
	stopProgress()
	if err != nil {
		return err
	}
	// The figures are printed even if the recording cannot be kept.
	saveErr := report.Save(r.output)
	err = env.present(&report.Warnings, func() error {
		if r.json {
			return report.WriteJSON(env.stdout)
		}
		return report.WriteText(env.stdout, max(0, r.inFull))
	})
	return cmp.Or(report.Unanswered(), err, saveErr)
}

func (r *loadRequest) completePlan(stdin io.Reader, args []string) (err error) {
	given := map[string]bool{}
	r.flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	p := &r.plan
	switch {
	case given["c"] && p.Connections == 0:
		return errors.New("-c must be above zero")
	case given["n"] && p.Requests <= 0:
		return errors.New("-n must be above zero")
	case given["rate"] && p.Rate == 0:
		return errors.New("-rate must be above zero; leave it out to send as fast as the server answers")
	case given["body"] && r.bodyFile != "":
		return errors.New("-body and -body-file both give the body; use one")
	case r.bodyFile == "-" && r.urlFile == "-":
		return errors.New("-body-file and -urls cannot both be standard input; put one in a file")
	case given["body"]:
		p.Body = []byte(r.body)
	case r.bodyFile != "":
		if p.Body, err = input.Parse(stdin, r.bodyFile, io.ReadAll); err != nil {
			return err
		}
	}
	if r.contentType != "" {
		p.Remote.Headers = append(p.Remote.Headers, "Content-Type: "+r.contentType)
	}
	p.Targets, err = r.targets(stdin, args)
	return err
}

func (r *loadRequest) targets(stdin io.Reader, args []string) ([]load.Target, error) {
	var targets []load.Target
	for i, arg := range args {
		u, err := load.ParseURL(arg)
		if err != nil {
			// It is not quoted, as it may be half of a header that lacks its quotes.
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
		targets = append(targets, load.Target{URL: u})
	}
	var base *url.URL
	switch {
	case r.urlFile == "" && len(targets) == 0:
		return nil, errors.New("load needs a URL, as in: hotpath load http://localhost:8080/")
	case r.urlFile == "":
		return targets, nil
	case len(targets) > 1:
		return nil, errors.New("-urls takes one URL beside it, as the server of the paths in the file; put the others in the file")
	case len(targets) == 1:
		base = targets[0].URL
		r.plan.Remote.AimAt(base)
	}
	return input.Parse(stdin, r.urlFile, func(file io.Reader) ([]load.Target, error) { return load.ReadTargets(file, base) })
}

// profiling returns nil if the server is not to be profiled.
func (r *loadRequest) profiling() (*load.Profiling, error) {
	p := &load.Profiling{Required: r.pprof != "" || r.output != "", Short: r.shortProfiles, NoGC: r.noGC}
	p.Own, p.NoTrace = r.own.split(), !r.trace
	if r.noProfile && r.pprof != "" {
		return nil, errors.New("-no-profile leaves nothing for -pprof to do; drop one of them")
	} else if r.noProfile {
		return nil, nil
	}
	if r.pprof != "" {
		var err error
		if p.URL, err = load.ParseURL(r.pprof); err != nil {
			return nil, fmt.Errorf("-pprof: %w", err)
		}
	}
	return p, nil
}
