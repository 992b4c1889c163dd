package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"time"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/cgroup"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// A Report is what a run measured.
type Report struct {
	Requests int64 `json:"requests"` // replies and errors
	Replies  int64 `json:"replies"`  // with any status
	Errors   int64 `json:"errors"`
	Resent   int64 `json:"resent"` // after the server had closed their connection; each counts once
	// Seconds lasts until the last reply, or the planned end if that is later.
	Seconds           float64 `json:"seconds"`
	RequestsPerSecond float64 `json:"requests_per_second"` // of those with a reply
	Connections       int64   `json:"connections"`
	BodyBytes         int64   `json:"body_bytes"`

	// Latency is of replies and time-outs. At a fixed rate it counts from when a request was due.
	Latency    Percentiles   `json:"latency_seconds"`
	Histogram  []Bucket      `json:"histogram"`
	Statuses   map[int]int64 `json:"statuses"`
	ErrorKinds []ErrorCount  `json:"error_kinds"` // the most frequent first

	Rate   *Rate   `json:"rate,omitempty"`
	Server *Server `json:"server,omitempty"`

	// These come from the server's execution trace, which may cover only the start of the load.
	Handlers   []*latency.Group `json:"handlers,omitempty"`
	Unfinished int              `json:"unfinished_requests,omitempty"`

	Findings []explain.Finding `json:"findings"`
	Warnings notice.Warnings   `json:"warnings"`

	Recording   *recording.Recording `json:"-"` // nil unless the server was profiled, or the plan keeps the run
	explanation *explain.Report
	isProfiled  bool
}

// An ErrorCount is the errors of one kind.
type ErrorCount struct {
	Kind    ErrorKind `json:"kind"`
	Count   int64     `json:"count"`
	Message string    `json:"message"`
}

// A Rate says how a fixed rate was kept.
type Rate struct {
	Target   float64     `json:"target"`
	Reached  bool        `json:"reached"`
	Unsent   int64       `json:"unsent"`           // due, but still waiting when the run ended
	Service  Percentiles `json:"service_seconds"`  // from sending to the end of the reply
	Queueing Percentiles `json:"queueing_seconds"` // from being due to being sent
}

// A Server is what the profiles say of the server as a whole.
type Server struct {
	Cost    capture.Cost     `json:"per_request"`
	OwnCPU  *float64         `json:"own_cpu_share"` // in the user's code and all that it calls
	Own     []string         `json:"own,omitempty"`
	Summary *explain.Summary `json:"summary,omitempty"`
}

// WriteJSON prints the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		*Report
	}{1, r})
}

// Unanswered returns an error if no request had a reply.
func (r *Report) Unanswered() error {
	if r.Replies == 0 && r.Errors > 0 {
		return errors.New("no request was answered: " + r.ErrorKinds[0].Message)
	}
	return nil
}

// Save keeps the server's profiles as the latest recording, and the run in a folder unless that is "".
// It closes the Recording.
func (r *Report) Save(dir string) error {
	if r.Recording == nil && dir != "" {
		return fmt.Errorf("-o %s was not written, as the server gave no profiles", dir)
	} else if r.Recording == nil {
		return nil
	}
	defer r.Recording.Close()
	if r.isProfiled {
		r.Recording.KeepSource()
		r.Recording.KeepAsLatest()
	}
	if dir == "" {
		return nil
	}
	return r.Recording.Save(dir)
}

// report sums up a load that has ended.
func (g *generator) report() *Report {
	t := g.tally
	r := &Report{
		Requests: t.replies + t.errors, Replies: t.replies, Errors: t.errors, Resent: g.resent.Load(), Seconds: g.measured().Seconds(),
		Connections: g.workers, BodyBytes: t.bytes,
		Latency: t.latency.percentiles(), Histogram: t.latency.buckets(), Statuses: map[int]int64{},
		ErrorKinds: []ErrorCount{}, Findings: []explain.Finding{}, Warnings: []notice.Warning{},
	}
	if r.Seconds > 0 {
		r.RequestsPerSecond = float64(r.Replies) / r.Seconds
	}
	for status, count := range t.statuses {
		if count > 0 {
			r.Statuses[status] = count
		}
	}
	for kind, f := range t.failures {
		r.ErrorKinds = append(r.ErrorKinds, ErrorCount{kind, f.count, g.describe(kind, f)})
	}
	slices.SortFunc(r.ErrorKinds, func(a, b ErrorCount) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind)) })

	switch {
	case g.interrupted:
		r.Warnings.Add("interrupted", "the run was interrupted; this is what was measured until then")
	case g.gaveUp.Load() && r.Requests < g.Requests:
		r.Warnings.Add("gave-up", "the run ended after %s of %s requests, as the server had not answered for %v", commas(r.Requests), commas(g.Requests), g.patience)
	}
	if r.Resent > 0 {
		r.Warnings.Add("silent-close", "the server closes connections without saying so, and %s that met a closed one went again on a new one; "+
			"the latency includes connecting", count(r.Resent, "request"))
	}
	r.checkStatuses()
	g.checkWithheld(r)
	if g.Rate > 0 {
		g.checkRate(r)
	}
	g.checkOwnLimit(r, cgroup.CPUQuota(os.DirFS("/")))
	return r
}

// measured returns the time over which the replies came. A request that hangs
// past the end of the run must not stretch it, and so lower the rate of the others.
func (g *generator) measured() time.Duration {
	t := g.tally
	var planned time.Duration
	switch usedUp := g.Requests > 0 && t.replies+t.errors == g.Requests; {
	case g.interrupted && g.Duration > 0:
		planned = min(g.elapsed, g.Duration)
	case g.interrupted, g.gaveUp.Load():
		planned = g.elapsed
	case !usedUp:
		planned = g.Duration
	case g.Rate > 0:
		planned = g.due(g.Requests) // the last request has its interval too
	case t.replies == 0, g.Duration == 0: // with no time set, the run lasts until its last request ends
		planned = t.lastEnd
	default:
		planned = t.lastSent
	}
	if g.Rate > 0 && t.replies > 0 {
		// Replies that keep up with the plan still trail it by the time that one takes.
		return max(planned, t.lastReply-time.Duration(t.latency.histogram.Min()))
	}
	return max(planned, t.lastReply)
}

// checkStatuses warns if the figures are of something other than what the user is likely to have meant.
func (r *Report) checkStatuses() {
	var redirects, refusals int64
	for status, count := range r.Statuses {
		if status >= http.StatusBadRequest {
			refusals += count
		} else if status >= http.StatusMultipleChoices && status != http.StatusNotModified {
			redirects += count
		}
	}
	if redirects > 0 {
		r.Warnings.Add("redirects", "%s of %s replies are redirects, which are not followed; give the URL that they lead to", commas(redirects), commas(r.Replies))
	}
	if refusals > 0 {
		r.Warnings.Add("error-statuses", "%s of %s replies have a status of 400 or more, and count in the rate and the latency", commas(refusals), commas(r.Replies))
	}
}

// checkWithheld warns of servers that may have answered otherwise for lack of credentials.
func (g *generator) checkWithheld(r *Report) {
	var without []string
	for _, s := range g.servers {
		if g.Remote.Withholds(s.url) {
			without = append(without, s.origin())
		}
	}
	if len(without) > 0 {
		r.Warnings.Add("credentials-withheld", "-H and -tls_cert were not sent to %s, such as %s; -credentials-for names all those that may have them",
			count(int64(len(without)), "server"), without[0])
	}
}

// origin names the server without any secret of its URL.
func (s *server) origin() string { return s.url.Scheme + "://" + s.url.Host }

func (g *generator) checkRate(r *Report) {
	const nearly = 0.95

	t, s := g.tally, &g.schedule
	due := g.planned()
	if g.interrupted || g.gaveUp.Load() {
		due = max(g.issued.Load(), int64(min(float64(due), g.Rate*(g.elapsed-noticeable).Seconds())))
	}
	r.Rate = &Rate{Target: g.Rate, Unsent: due - g.issued.Load(), Service: t.service.percentiles(), Queueing: t.queueing.percentiles()}
	// This goes by sending: the last replies of a slow server come after the end, whatever the rate.
	behind := t.lastSent - g.due(g.issued.Load())
	keptUp := float64(r.Rate.Unsent) <= (1-nearly)*float64(due) && behind.Seconds() <= (1-nearly)*t.lastSent.Seconds()+noticeable.Seconds()
	// With connections to spare, the backlog is in the server. It delays most replies, where a slow one at the end does not.
	backlog := r.Rate.Service.P50 - time.Duration(t.service.histogram.Min()).Seconds()
	piledUp := float64(r.Requests) < nearly*g.Rate*r.Seconds && backlog > (1-nearly)/2*t.lastSent.Seconds()+noticeable.Seconds()
	fewErrors := float64(r.Errors) <= (1-nearly)*float64(r.Requests)
	r.Rate.Reached = keptUp && !piledUp && fewErrors

	unsent := ""
	if r.Rate.Unsent > 0 {
		unsent = fmt.Sprintf(", and %s never went out", count(r.Rate.Unsent, "request"))
	}
	missed := fmt.Sprintf("the rate of %s a second was not reached: %s were answered%s", figure(g.Rate), figure(r.RequestsPerSecond), unsent)
	switch {
	case keptUp && !fewErrors:
		r.Warnings.Add("rate-not-reached", "%s, and the rest were errors", missed)
	case keptUp && piledUp:
		r.Warnings.Add("rate-not-reached", "%s; the requests went out in time, and piled up in the server", missed)
	case !keptUp && s.lateByWaiting >= s.lateByUs:
		r.Warnings.Add("rate-not-reached", "%s; every connection was busy, so the server is at its limit or -c %d is too few", missed, r.Connections)
	case !keptUp:
		r.Warnings.Add("rate-not-reached", "%s", missed)
	case r.Rate.Unsent > 0 || s.lateByWaiting*100 > due:
		r.Warnings.Add("queued", "%s waited for a free connection%s; the server stalled or -c %d is too few, and the latency includes the wait",
			count(s.lateByWaiting, "request"), unsent, r.Connections)
	}
}

// checkOwnLimit warns if the figures are of hotpath as much as of the server.
func (g *generator) checkOwnLimit(r *Report, quota float64) {
	const saturated, longEnough = 0.85, 200 * time.Millisecond

	processors := min(int64(runtime.GOMAXPROCS(0)), r.Connections)
	busy, means := g.cpu.Seconds()/g.elapsed.Seconds()/min(float64(processors), quota), count(processors, "processor")
	if quota < float64(processors) {
		means = "quota of " + figure(quota) + " processors"
	}
	switch s := &g.schedule; {
	case busy >= saturated && g.elapsed >= longEnough && r.Replies > 0:
		r.Warnings.Add("generator-limit", "hotpath itself was the limit: it kept its %s %.0f%% busy, so the server may be faster than this; send the load from a larger machine",
			means, 100*min(busy, 1))
	case s.lateByUs*100 > g.issued.Load():
		r.Warnings.Add("generator-limit", "hotpath itself sent %s late, by up to %s, as it did not get the CPU in time; the latency includes that, and the service time does not",
			count(s.lateByUs, "request"), unit.Seconds(s.overslept.Seconds()))
	}
}
