package load

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// Profiling says how the server is profiled during the load.
type Profiling struct {
	URL      *url.URL // of the profiles; nil looks for them on the server under load
	Required bool     // a server that cannot be profiled is an error, and gets no load
	Short    bool     // as in capture.WindowOptions
	NoGC     bool     // likewise
	NoTrace  bool     // likewise
	Own      []string // as in explain.Options
}

// Run sends the load of a plan, and profiles the server unless profiling is nil.
// If ctx ends during the load, the report is of what was measured until then.
// Close the report's Recording, if it has one.
func Run(ctx context.Context, plan Plan, profiling *Profiling, reporter notice.Reporter) (*Report, error) {
	g, err := newGenerator(plan)
	if err != nil {
		return nil, err
	}
	if err := g.checkCredentials(profiling); err != nil {
		return nil, err
	}
	if plan.Keep {
		g.tally.timeline = newTimeline()
	}
	profilingCtx, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)

	var window *capture.Window
	var unprofiled error
	if profiling != nil {
		reporter.Doing("starting the server's profiler")
		stop := context.AfterFunc(ctx, func() { abandon(nil) })
		window, unprofiled = g.openWindow(profilingCtx, profiling)
		if !stop() {
			return nil, ctx.Err()
		}
		if unprofiled != nil && profiling.Required {
			return nil, withRemedy(unprofiled)
		}
	}

	stopProgress := g.showProgress(reporter)
	err = g.send(ctx)
	stopProgress()
	if err != nil {
		return nil, err
	}
	report := g.report()
	report.isProfiled = profiling != nil

	if window != nil {
		reporter.Doing("fetching the server's profiles")
		stop := g.limitWait(ctx, abandon)
		defer stop()
		unprofiled = report.addProfiles(profilingCtx, window, profiling.Own)
	}
	if plan.Keep && profiling == nil {
		report.Recording = &recording.Recording{Kind: recording.Service, Command: []string{g.servers[0].origin()}, Time: g.start}
	}
	if plan.Keep && report.Recording != nil {
		report.Recording.Load = g.kept(report)
	}
	switch {
	case errors.Is(unprofiled, capture.ErrNoPprof):
		report.Warnings.Add("no-pprof", "the server was not profiled: %v", withRemedy(unprofiled))
	case unprofiled != nil && report.Replies > 0: // otherwise the errors say it all
		report.Warnings.Add("not-profiled", "there are no findings: %v", unprofiled)
	}
	return report, nil
}

// checkCredentials returns an error if it is not clear which servers they are for.
// A separate server of profiles gets them only if the user has named it.
func (g *generator) checkCredentials(profiling *Profiling) error {
	var servers []remote.Server
	for _, s := range g.servers {
		servers = append(servers, remote.Server{URL: s.url.String()})
	}
	if profiling != nil && profiling.URL != nil && len(g.Remote.For) > 0 {
		servers = append(servers, remote.Server{URL: profiling.URL.String()})
	}
	return g.Remote.CheckServers(servers)
}

// limitWait abandons the profiles if they take too long, as the load may have frozen the server.
func (g *generator) limitWait(ctx context.Context, abandon context.CancelCauseFunc) (stop func()) {
	const healthy, failing, interrupted = 30 * time.Second, 5 * time.Second, 2 * time.Second

	after := func(limit time.Duration) *time.Timer {
		return time.AfterFunc(limit, func() { abandon(fmt.Errorf("the server did not send its profiles within %v", limit)) })
	}
	limit := healthy
	if g.tally.failingSince >= 0 {
		limit = failing
	}
	timer, unwatch := after(limit), context.AfterFunc(ctx, func() { after(interrupted) })
	return func() {
		timer.Stop()
		unwatch()
	}
}

func withRemedy(err error) error {
	if errors.Is(err, capture.ErrNoPprof) {
		return fmt.Errorf("%w; give their address with -pprof URL, use -no-profile, or add them.\n%s", err, capture.HowToServePprof)
	}
	return err
}

func (g *generator) openWindow(ctx context.Context, p *Profiling) (*capture.Window, error) {
	loaded := g.servers[0].url
	target, options := p.URL, g.Remote
	options.Direct = true // as the load goes
	// These headers are about the load's own requests or replies, and would garble those for profiles.
	loadOnly := []string{"accept-encoding", "content-type", "content-encoding", "range"}
	switch {
	case target == nil && slices.ContainsFunc(g.servers, func(s server) bool { return !remote.SameOrigin(s.url, loaded) }):
		return nil, errors.New("the URLs are of several servers; name the one to profile with -pprof URL, or use -no-profile")
	case target == nil:
		target = &url.URL{Scheme: loaded.Scheme, User: loaded.User, Host: loaded.Host}
	case !remote.SameOrigin(target, loaded):
		options.AimAt(loaded)
		options.Socket, options.Direct, loadOnly = "", false, append(loadOnly, "host")
	}
	options.Headers = slices.DeleteFunc(slices.Clone(options.Headers), func(header string) bool {
		name, _, _ := strings.Cut(header, ":")
		return slices.Contains(loadOnly, strings.ToLower(strings.TrimSpace(name)))
	})
	o := capture.WindowOptions{
		Remote: options, Patience: min(max(g.Timeout, 2*time.Second), 5*time.Second), Short: p.Short, NoGC: p.NoGC,
		NoTrace: p.NoTrace, Planned: g.Duration, Done: g.tally.delivered,
	}
	if g.Duration > 0 {
		o.Longest = g.Duration + g.Timeout
	}
	return capture.OpenWindow(ctx, target.String(), o)
}

func (r *Report) addProfiles(ctx context.Context, window *capture.Window, own []string) error {
	recorded, cost, err := window.Close(ctx)
	if err != nil {
		return err
	}
	r.Recording, r.Server = recorded, &Server{Cost: cost}
	recorded.Requests = map[recording.Type]float64{}
	for t, p := range recorded.Profiles {
		switch {
		case t == recording.Heap && window.NoGC: // it is not of the same time as the requests
		case t != recording.CPU:
			recorded.Requests[t] = float64(window.Done())
		case cost.CPUSeconds != nil: // it may cover only a part of the load
			recorded.Requests[t] = time.Duration(p.Total("cpu")).Seconds() / *cost.CPUSeconds
		}
	}
	explanation, err := explain.Recording(ctx, recorded, explain.Options{Own: own, Trace: window.Trace})
	if err != nil {
		return err
	}
	if cost.CPUSeconds != nil {
		r.Server.OwnCPU = new(1 - explanation.Summary.Outside)
	}
	// Under light requests it is usual for most CPU to be net/http's, and the report gives the share.
	explanation.Warnings = slices.DeleteFunc(explanation.Warnings, func(w notice.Warning) bool { return w.Code == "outside-own-code" })
	explanation.InFullFlag = "-findings"
	r.explanation, r.Server.Own, r.Server.Summary = explanation, explanation.Own, &explanation.Summary
	r.Handlers, r.Unfinished = explanation.Handlers, explanation.Unfinished
	r.Findings, r.Warnings = append(r.Findings, explanation.Findings...), append(r.Warnings, explanation.Warnings...)
	return nil
}

// showProgress keeps the console's activity up to date, until stop is called.
func (g *generator) showProgress(reporter notice.Reporter) (stop func()) {
	const every = 500 * time.Millisecond

	reporter.Doing("sending load")
	ticker, done := time.NewTicker(every), make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		var before int64
		for last := time.Now(); ; {
			select {
			case <-done:
				return
			case now := <-ticker.C:
				replies, failed := g.tally.counts()
				sent := commas(replies + failed)
				if g.Requests > 0 {
					sent += " of " + commas(g.Requests)
				}
				reporter.Doing(fmt.Sprintf("%s requests · %s a second · %s",
					sent, figure(float64(replies-before)/now.Sub(last).Seconds()), count(failed, "error")))
				before, last = replies, now
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		showing.Wait()
	}
}
