package watch

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// A Report is what a watch has found.
type Report struct {
	Seconds  float64         `json:"seconds"`
	Findings []Finding       `json:"findings"` // the fastest first, and the user's lines before others
	Growth   []Growth        `json:"growth"`   // the largest first
	Targets  []Status        `json:"targets"`
	Warnings notice.Warnings `json:"warnings"`

	event    string // what has just happened to its one target, if it is not the last report
	silenced bool   // the watch ended by itself with no target answering
}

// A Finding is a line that leaks in one target.
type Finding struct {
	finding.Finding
	Target   string `json:"target"` // its URL
	Service  string `json:"service"`
	Instance string `json:"instance"`

	Unit    string  `json:"unit"` // "bytes" or "goroutines"
	Rate    float64 `json:"rate_per_second"`
	From    float64 `json:"from"`
	To      float64 `json:"to"`
	Seconds float64 `json:"seconds"` // that it took
	// SecondsToLimit counts from the last snapshot of the process. It is nil without a limit.
	SecondsToLimit *float64        `json:"seconds_to_limit,omitempty"`
	StartedAs      *finding.Caller `json:"started_as,omitempty"` // the function that the goroutines run
	Ended          bool            `json:"process_ended"`
}

// A State says whether a target answers.
type State string

// The states of a target.
const (
	Up          State = "up"
	Dead        State = "dead"        // it has answered, and does not now
	Unreachable State = "unreachable" // it never has
)

// A Status is how a target stood at its last snapshot.
type Status struct {
	URL      string            `json:"url"`
	Service  string            `json:"service"`
	Instance string            `json:"instance"`
	Labels   map[string]string `json:"labels,omitempty"`

	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"`
	LastSeen time.Time `json:"last_seen,omitzero"`
	Restarts int       `json:"restarts"`
	// Undecided says why the lack of a finding does not mean that nothing leaks, or is "".
	Undecided string `json:"undecided,omitempty"`

	Snapshots int `json:"snapshots"`
	Saved     int `json:"saved"`
	Spooled   int `json:"spooled"` // they wait for ClickHouse
	Lost      int `json:"lost"`

	Goroutines int64             `json:"goroutines"`
	Memory     *memory.Breakdown `json:"memory,omitempty"`
	MemoryTime time.Time         `json:"memory_time,omitzero"`
	Limit      int64             `json:"limit,omitempty"`

	name         string    // in the user's own terms, where those tell it from the others
	failingSince time.Time // zero unless the last scrape failed
	recentRate   float64   // of its memory, in bytes a second
}

func (s Status) cause() string { return cmp.Or(s.Error, "no answer came before the watch ended") }

// report may be called only by the watchers themselves, or when they have stopped.
func (s *session) report(watchers ...*watcher) *Report {
	type targetLeak struct {
		leak
		status  Status
		watcher *watcher
	}
	r := &Report{Seconds: time.Since(s.began).Seconds(), Findings: []Finding{}, Growth: s.growth(watchers)}
	var leaks []targetLeak
	for _, w := range watchers {
		status := w.current()
		found := w.leaks(status.State == Dead)
		if !w.sawHeap && status.Undecided == "" && len(found) == 0 { // at a death; the last report has its warning
			status.Undecided = "it gave too few snapshots"
		}
		r.Targets = append(r.Targets, status)
		for _, k := range found {
			leaks = append(leaks, targetLeak{k, status, w})
		}
	}
	slices.SortStableFunc(leaks, func(a, b targetLeak) int { return a.compare(b.leak) })

	sources := attribute.NewSources(srcfile.NewFinder(srcfile.Options{Reach: srcfile.Nearby}))
	var findings []finding.Finding
	for _, k := range leaks {
		f := k.describe(sources, k.status.name)
		k.watcher.addEvidence(&f, k.leak)
		findings, r.Findings = append(findings, f), append(r.Findings, k.finding(f, k.status))
	}
	for _, w := range sources.SourceWarnings(findings) {
		s.warnings.add(w.Code, "", "%s", w.Message)
	}
	return r
}

func (k leak) compare(other leak) int {
	switch {
	case k.Own == other.Own:
		return cmp.Or(cmp.Compare(other.bytesRate, k.bytesRate),
			cmp.Compare(k.File, other.File), cmp.Compare(k.Line, other.Line))
	case k.Own:
		return -1
	}
	return 1
}

func (k leak) finding(explained finding.Finding, target Status) Finding {
	f := Finding{
		Finding: explained, Target: target.URL, Service: target.Service, Instance: target.Instance,
		Unit: unitOf(k.rule), Rate: k.Rate, From: k.From, To: k.To, Seconds: k.Duration.Seconds(), Ended: k.ended,
	}
	if k.forecast != nil {
		f.SecondsToLimit = &k.forecast.seconds
	}
	if k.rule == process.GoroutineGrowth {
		f.Goroutines = int(k.To)
		f.StartedAs = &finding.Caller{Function: k.Root.Function, File: finding.DisplayPath(k.Root.File), Line: k.Root.Line}
	}
	return f
}

// Silence returns an error if the watch ended because no target answers, or ran out while none did.
func (r *Report) Silence() error {
	if !r.silenced {
		return nil
	}
	t := r.Targets[max(0, slices.IndexFunc(r.Targets, func(t Status) bool { return t.State == Dead }))]
	return fmt.Errorf("no target answered at the end of the watch. %s: %s", t.name, t.cause())
}

// Undecided says which targets could not be judged, and why, or is "".
func (r *Report) Undecided() string {
	undecided := slices.DeleteFunc(slices.Clone(r.Targets), func(t Status) bool { return t.Undecided == "" })
	if len(undecided) == 0 {
		return ""
	}
	text := undecided[0].name
	if len(undecided) > 1 {
		text += fmt.Sprintf(" (the first of %d targets)", len(undecided))
	}
	return text + ": " + undecided[0].Undecided
}

// WriteJSON prints the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		*Report
	}{1, r})
}
