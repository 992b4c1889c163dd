// Package latency groups the requests of a trace by handler, and charges their time to the user's lines.
package latency

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/measure/trace"
)

// An Analysis is the requests of one trace, in groups.
type Analysis struct {
	*trace.Trace
	// Handlers are the groups of requests and tasks, by the time that they took in all. Without any, Paths has
	// a group for each benchmark, or else one for the main goroutine.
	Handlers, Paths []*Group
	// Hottest is the user's line that has most samples, on any goroutine. It is empty if they are a handful.
	Hottest Place
	// Unfinished counts the requests that are in no group, as the trace has only a part of them.
	Unfinished int

	code    origin.Code
	sources *attribute.Sources
	groupOf []int32 // by request, an index of groups
	groups  []*Group
	overdue []*trace.Request
	sites   []site // by stack
	places  map[trace.Frame]Place
	scopes  map[trace.Frame]*scope
}

// A Group is the requests of one handler, the tasks of one type, or the runs of a benchmark or a program.
type Group struct {
	Name      string   `json:"handler"`
	IsUnnamed bool     `json:"unnamed,omitempty"`
	Seen      []string `json:"seen,omitempty"` // the handlers that some unnamed requests were caught in
	Count     int      `json:"count"`
	// IsPartial says that unnamed requests may be its too, and that its figures are of those that waited.
	IsPartial bool `json:"at_least,omitempty"`
	// Overdue counts its requests that outlast the trace. They took longer than is known.
	Overdue     int       `json:"overdue,omitempty"`
	Percentiles Quantiles `json:"latency_seconds"`
	// Queued is how long a request waits for a processor before it begins, on average.
	Queued  float64 `json:"queued_seconds"`
	Typical []Part  `json:"typical"` // of the requests around the median
	Slow    []Part  `json:"slow"`    // of those from the 99th percentile on

	Kind    trace.Kind    `json:"-"`
	Place   Place         `json:"-"` // where its function begins
	Mean    []Part        `json:"-"` // of all requests
	Seconds float64       `json:"-"` // that they took in all
	Pauses  float64       `json:"-"` // the seconds of those for which streams had nothing to send
	Busy    time.Duration `json:"-"` // that all goroutines ran meanwhile, for one of Paths

	latencies []time.Duration // sorted
	byChance  int             // requests that would have no name had they gone unhindered
	all       tally
	mergedTo  *Group
}

// Quantiles are latencies in seconds.
type Quantiles struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// Unnamed is the name of the requests in which no frame shows a handler.
const Unnamed = "(unnamed)"

// Analyse works out the groups of a trace.
func Analyse(t *trace.Trace, code origin.Code, sources *attribute.Sources) *Analysis {
	a := &Analysis{Trace: t, code: code, sources: sources}
	a.places, a.scopes = map[trace.Frame]Place{}, map[trace.Frame]*scope{}
	routes := a.findRoutes()
	a.findSites(routes)
	a.overdue = a.findOverdue(routes)
	a.Unfinished = t.Unfinished - len(a.overdue)
	a.group(routes)
	a.unname()
	a.account()
	a.Hottest = a.findHottest()

	var main []*Group
	for _, g := range a.groups {
		switch {
		case g.mergedTo != nil, g.Kind == trace.Benchmark && g.IsUnnamed, g.Kind == trace.Main && a.isIdle(g):
		case g.Kind == trace.Main:
			main = append(main, g)
		case g.Kind == trace.Benchmark:
			a.Paths = append(a.Paths, g)
		default:
			a.Handlers = append(a.Handlers, g)
		}
	}
	slices.SortStableFunc(a.Handlers, func(a, b *Group) int {
		return cmp.Compare(b.Seconds-b.Pauses, a.Seconds-a.Pauses)
	})
	if a.Handlers != nil {
		a.Paths = nil
	} else if a.Paths == nil && t.Unfinished == 0 {
		a.Paths = main
	}
	return a
}

// isIdle reports whether the main goroutine only waits for connections, or for the end of a server.
func (a *Analysis) isIdle(g *Group) bool {
	return len(g.Mean) == 0 || g.Mean[0].State == trace.Unknown || a.Stacks[g.Mean[0].stack].Has("net.(*netFD).accept")
}

func (a *Analysis) group(routes []route) {
	type key struct {
		kind trace.Kind
		name string
	}
	indexes := map[key]int32{}
	a.groupOf = make([]int32, 0, a.Count)
	for index, r := range a.Requests() {
		handler, byChance := a.handlerOf(r, routes)
		k := key{r.Kind, cmp.Or(handler.Function, Unnamed)}
		switch r.Kind {
		case trace.Task, trace.InnerTask:
			k.name, handler = a.Tasks[r.Task], a.ownFrame(a.Activities[r.Shares[0].Activity].Stack, 0)
		case trace.Main:
			k.name = "main.main"
		}
		i, known := indexes[k]
		if !known {
			i = int32(len(a.groups))
			g := &Group{Name: k.name, Kind: r.Kind, IsUnnamed: k.name == Unnamed, Place: a.startOf(handler)}
			indexes[k], a.groups = i, append(a.groups, g)
		}
		g := a.groups[i]
		a.groupOf, g.Count = append(a.groupOf, i), g.Count+1
		if index >= a.Count {
			g.Overdue++
		} else if byChance && r.Kind == trace.Served {
			g.byChance++
		}
	}
}

// unname gives up the name of a handler that waits for nothing of its own accord. A sample or a queue catches only
// some of its requests, and mostly the long ones, so neither their count nor their latency would be the handler's.
func (a *Analysis) unname() {
	i := slices.IndexFunc(a.groups, func(g *Group) bool { return g.IsUnnamed && g.Kind == trace.Served })
	if i < 0 {
		return
	}
	unnamed, frameless := a.groups[i], a.groups[i].Count
	for _, g := range a.groups {
		if 2*g.byChance > g.Count && 20*frameless > g.Count {
			g.mergedTo, unnamed.Count, unnamed.Seen = unnamed, unnamed.Count+g.Count, append(unnamed.Seen, g.Name)
			unnamed.Overdue += g.Overdue
		}
		// Any other may wait only at times, as on a miss in a cache.
		g.IsPartial = g != unnamed && g.Kind == trace.Served && 20*frameless > g.Count
	}
	slices.Sort(unnamed.Seen)
}

func (a *Analysis) groupFor(request int) *Group {
	g := a.groups[a.groupOf[request]]
	return cmp.Or(g.mergedTo, g)
}

// quantile goes by the nearest rank.
func (g *Group) quantile(q float64) time.Duration {
	return g.latencies[max(0, int(math.Ceil(q*float64(len(g.latencies))))-1)]
}

func (a *Analysis) account() {
	type selection struct {
		low, high, p99 time.Duration
		typical, slow  tally
	}
	groups := slices.DeleteFunc(slices.Clone(a.groups), func(g *Group) bool { return g.mergedTo != nil })
	for i, r := range a.Requests() {
		g := a.groupFor(i)
		g.latencies = append(slices.Grow(g.latencies, g.Count-len(g.latencies)), r.Latency)
	}
	selections := map[*Group]*selection{}
	for _, g := range groups {
		slices.Sort(g.latencies)
		// The middle fifth, as far as it is like the median: the latencies may have two peaks.
		p50, p99 := g.quantile(0.5), g.quantile(0.99)
		low, high := max(g.quantile(0.4), p50-p50/20), min(g.quantile(0.6), p50+p50/20)
		selections[g] = &selection{low: low, high: high, p99: p99}
		g.Percentiles = Quantiles{p50.Seconds(), p99.Seconds(), g.quantile(1).Seconds()}
	}
	for i, r := range a.Requests() {
		g := a.groupFor(i)
		s := selections[g]
		g.all.add(r)
		g.Seconds, g.Busy = g.Seconds+r.Latency.Seconds(), g.Busy+r.Busy
		g.Queued += r.Queued.Seconds() / float64(g.Count)
		if s.low <= r.Latency && r.Latency <= s.high {
			s.typical.add(r)
		}
		if r.Latency >= s.p99 {
			s.slow.add(r)
		}
	}
	for _, g := range groups {
		g.Mean, g.Typical, g.Slow = a.parts(g, g.all), a.parts(g, selections[g].typical), a.parts(g, selections[g].slow)
		for _, p := range g.Mean {
			if p.IsPause {
				g.Pauses += p.Seconds * float64(g.Count)
			}
		}
	}
}

// A Bin is the requests of a group in a narrow range of latency.
type Bin struct {
	Index, Count int // the former is from trace.BinOf
	Parts        []Part
	Example      *trace.Example // may be nil
}

// Bins divides the requests of each group by latency, the quickest first. Empty ones are left out.
func (a *Analysis) Bins() map[*Group][]Bin {
	type key struct {
		group *Group
		index int
	}
	tallies, examples := map[key]*tally{}, map[key]*trace.Example{}
	for i, r := range a.Requests() {
		k := key{a.groupFor(i), trace.BinOf(r.Latency)}
		if tallies[k] == nil {
			tallies[k] = new(tally)
		}
		tallies[k].add(r)
	}
	for _, e := range a.Examples {
		k := key{a.groupFor(e.Request), trace.BinOf(e.Latency)}
		if examples[k] == nil || e.Latency > examples[k].Latency {
			examples[k] = &e
		}
	}
	bins := map[*Group][]Bin{}
	for k, t := range tallies {
		bins[k.group] = append(bins[k.group], Bin{k.index, t.requests, a.parts(k.group, *t), examples[k]})
	}
	for _, list := range bins {
		slices.SortFunc(list, func(a, b Bin) int { return cmp.Compare(a.Index, b.Index) })
	}
	return bins
}
