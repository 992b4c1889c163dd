package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/trace"
)

// Requests is all that the view of that name shows. It is small enough for the page to select from by itself.
type Requests struct {
	After  Traced  `json:"after"`
	Before *Traced `json:"before,omitempty"`
}

// Traced is the requests of one trace. Its times are in seconds.
type Traced struct {
	Seconds    float64   `json:"seconds"`
	Unfinished int       `json:"unfinished"`
	Handlers   []Handler `json:"handlers"`
	Count      int       `json:"count"` // of all handlers
	Doings     []Doing   `json:"doings"`

	analysis *latency.Analysis
	indexes  map[latency.Doing]int
}

// A Handler is a group of requests.
type Handler struct {
	Name     string       `json:"name"`
	Short    string       `json:"short"`
	Count    int          `json:"count"`
	AtLeast  bool         `json:"atLeast,omitempty"` // unnamed requests may be its too
	Overdue  int          `json:"overdue,omitempty"` // that outlast the trace
	P50      float64      `json:"p50"`
	P99      float64      `json:"p99"`
	Typical  []Part       `json:"typical"`
	Slow     []Part       `json:"slow"`
	Bins     []LatencyBin `json:"bins"`
	Examples []Waterfall  `json:"examples"` // the quickest first
}

// A Doing is a way to spend time at a line, with the source around that.
type Doing struct {
	Key        string `json:"key"` // is the same on the other side of a comparison, even if the line has moved
	File       string `json:"file"`
	Line       int    `json:"line"`
	Function   string `json:"function"`
	Cause      string `json:"cause"`
	What       string `json:"what"`
	Code       []Line `json:"code,omitempty"`
	QuotedFrom string `json:"-"`
}

// A Part is the time of one request, on average.
type Part struct {
	Doing   int     `json:"doing"`  // an index of Doings
	Behind  int     `json:"behind"` // likewise, or -1
	Seconds float64 `json:"seconds"`
}

// A LatencyBin is the requests of one trace.BinOf.
type LatencyBin struct {
	Index int    `json:"index"`
	Count int    `json:"count"`
	Parts []Part `json:"parts"`
}

// A Waterfall is the longer steps of one request, in order.
type Waterfall struct {
	Seconds float64 `json:"seconds"`
	Steps   []Step  `json:"steps"`
}

// A Step is a Part that has a place in time.
type Step struct {
	Part
	Start     float64 `json:"start"`
	Goroutine int64   `json:"goroutine,omitempty"` // if it is not the request's own
}

func (in *Input) hasTrace() bool {
	return in.trace != nil || in.Recording != nil && in.Recording.Trace != ""
}

// Requests explains the input when it is first called, which can take seconds.
func (w *Workbench) Requests() (*Requests, error) { return w.requests() }

func (w *Workbench) findRequests() (*Requests, error) {
	reports, err := w.explanations()
	if err != nil {
		return nil, err
	} else if reports.after.Latency == nil {
		return nil, errors.New("there is no execution trace that can be read; hotpath load and record take one")
	}
	answer := &Requests{After: *newTraced(reports.after)}
	if reports.before != nil && reports.before.Latency != nil {
		answer.Before = newTraced(reports.before)
	}
	return answer, nil
}

func newTraced(r *explain.Report) *Traced {
	const mostHandlers, mostSteps = 30, 8000

	a := r.Latency
	groups := slices.Concat(a.Handlers, a.Paths)
	t := &Traced{
		Seconds: a.Duration.Seconds(), Unfinished: a.Unfinished, Count: len(groups), Handlers: []Handler{},
		Doings: []Doing{}, analysis: a, indexes: map[latency.Doing]int{},
	}
	bins, steps := a.Bins(), 0
	for _, g := range groups[:min(len(groups), mostHandlers)] {
		h := Handler{
			Name: clip(g.Name, longestName), Short: clip(g.Name, longestName), Count: g.Count, Examples: []Waterfall{},
			AtLeast: g.IsPartial, Overdue: g.Overdue,
			P50: g.Percentiles.P50, P99: g.Percentiles.P99, Typical: t.parts(g.Typical), Slow: t.parts(g.Slow),
		}
		if g.Kind != trace.Task && g.Kind != trace.InnerTask {
			h.Short = shortName(g.Name)
		}
		for _, bin := range bins[g] {
			h.Bins = append(h.Bins, LatencyBin{bin.Index, bin.Count, t.parts(bin.Parts)})
			if bin.Example != nil && steps < mostSteps {
				waterfall := t.waterfall(g, bin.Example)
				h.Examples, steps = append(h.Examples, waterfall), steps+len(waterfall.Steps)
			}
		}
		t.Handlers = append(t.Handlers, h)
	}
	return t
}

// parts adds up the smallest as one, so that the sum stays the same.
func (t *Traced) parts(parts []latency.Part) []Part {
	const most, least = 12, 0.002

	list, rest := []Part{}, 0.0
	for i, p := range parts {
		switch {
		case i >= most || p.Share < least:
			rest += p.Seconds
		case p.Behind != nil:
			list = append(list, t.part(p.Doing, &p.Behind.Doing, p.Seconds))
		default:
			list = append(list, t.part(p.Doing, nil, p.Seconds))
		}
	}
	if rest > 0 {
		list = append(list, t.part(latency.Doing{What: "all else"}, nil, rest))
	}
	return list
}

func (t *Traced) part(doing latency.Doing, behind *latency.Doing, seconds float64) Part {
	p := Part{t.indexOf(doing), -1, seconds}
	if behind != nil {
		p.Behind = t.indexOf(*behind)
	}
	return p
}

func (t *Traced) waterfall(g *latency.Group, e *trace.Example) Waterfall {
	const least = 200 // a step that is shorter than the request by this factor could hardly be seen

	w := Waterfall{Seconds: e.Latency.Seconds(), Steps: []Step{}}
	for _, s := range e.Steps {
		if length := s.End - s.Start; length >= e.Latency/least {
			doing, behind := t.analysis.Describe(g, s.Activity)
			step := Step{Part: t.part(doing, behind, length.Seconds()), Start: s.Start.Seconds()}
			if s.Goroutine != e.Goroutine {
				step.Goroutine = s.Goroutine
			}
			w.Steps = append(w.Steps, step)
		}
	}
	return w
}

func (t *Traced) indexOf(d latency.Doing) int {
	const around = 7

	if i, known := t.indexes[d]; known {
		return i
	}
	doing := Doing{
		File: clip(d.File, longestName), Line: d.Line, Function: shortName(d.Function),
		Cause: d.Cause.String(), What: d.What,
	}
	var text string
	if file := t.analysis.Source(d.Place); file != nil && filepath.Ext(file.Path) == ".go" {
		doing.Code, doing.QuotedFrom = linesAround(file, d.Function, d.Line, d.Line, around), file.Path
		text = file.Code(d.Line, d.Line)
	}
	// Lines of one function that read the same are told apart by their order of cost.
	key := fmt.Sprint(doing.Function, " ", d.What, " ", clip(cmp.Or(text, fmt.Sprint(d.Line)), 200))
	for doing.Key = key; slices.ContainsFunc(t.Doings, func(other Doing) bool { return other.Key == doing.Key }); {
		doing.Key += "'"
	}
	t.indexes[d], t.Doings = len(t.Doings), append(t.Doings, doing)
	return t.indexes[d]
}
