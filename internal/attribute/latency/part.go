package latency

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/trace"
)

// A Part is the time that a request spends in one way at one line, as a mean over some requests.
type Part struct {
	Doing
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"`
	// Calls is how many it makes one after another, in a request that makes any.
	Calls  float64 `json:"calls,omitempty"`
	Behind *Behind `json:"behind,omitempty"`

	Reach float64 `json:"-"` // the share of the requests that have it, at least

	stack trace.StackID // that has most of its time
}

// A Doing is a way to spend time at a line.
type Doing struct {
	Place
	Cause finding.Cause `json:"cause"`
	What  string        `json:"what"` // in words

	State   trace.State `json:"-"`
	Client  Client      `json:"-"`
	IsPause bool        `json:"-"` // of a stream
}

// Behind is what the goroutines that held up a part were doing.
type Behind struct {
	Doing
	Share float64 `json:"share"` // of the part
}

// A tally adds up requests.
type tally struct {
	requests int
	latency  time.Duration
	amounts  map[trace.ActivityID]*amount
}

type amount struct {
	time            time.Duration
	count, requests int
}

func (t *tally) add(r *trace.Request) {
	if t.amounts == nil {
		t.amounts = map[trace.ActivityID]*amount{}
	}
	t.requests, t.latency = t.requests+1, t.latency+r.Latency
	for _, s := range r.Shares {
		if s.Time == 0 && s.Count == 0 {
			continue
		}
		sum := t.amounts[s.Activity]
		if sum == nil {
			sum = new(amount)
			t.amounts[s.Activity] = sum
		}
		sum.time, sum.count, sum.requests = sum.time+s.Time, sum.count+s.Count, sum.requests+1
	}
}

// Describe says what an activity in a group is. Time that has no line of its own goes to the group's.
func (a *Analysis) Describe(g *Group, activity trace.Activity) (d Doing, behind *Doing) {
	d = a.doing(activity.State, activity.Stack, a.frameOf(activity.State, activity.Stack))
	d.Place = cmp.Or(d.Place, g.Place)
	if activity.IsPause {
		d.What, d.IsPause = "waits for more to stream", true
	}
	if b := activity.Behind; b.State != trace.Unknown {
		holder := a.ownFrame(b.Stack, int(b.Frame))
		if activity.State == trace.Channel {
			holder = a.frameOf(b.State, b.Stack)
		}
		behind = new(a.doing(b.State, b.Stack, holder))
	}
	return d, behind
}

func (a *Analysis) doing(state trace.State, stack trace.StackID, at trace.Frame) Doing {
	d := Doing{Place: a.placeOf(at), State: state}
	if state == trace.Network || state == trace.Connect || state == trace.Pool {
		d.Client = a.sites[stack].client
	}
	d.Cause, d.What = inWords(state, d.Client)
	return d
}

// parts divides a tally by line, the largest part first.
func (a *Analysis) parts(g *Group, t tally) []Part {
	type sum struct {
		Part
		largest time.Duration
		count   int
		behind  map[Doing]float64
	}
	sums := map[Doing]*sum{}
	var inOrder []*sum
	add := func(activity trace.Activity, spent amount) {
		d, behind := a.Describe(g, activity)
		s := sums[d]
		if s == nil {
			s = &sum{Part: Part{Doing: d}, behind: map[Doing]float64{}}
			sums[d], inOrder = s, append(inOrder, s)
		}
		seconds := spent.time.Seconds() / float64(t.requests)
		s.Seconds, s.Reach = s.Seconds+seconds, max(s.Reach, float64(spent.requests)/float64(t.requests))
		// One call may wait at several stacks, and a few requests may take an odd way.
		if spent.count > s.count {
			s.count, s.Calls = spent.count, finding.Round(float64(spent.count)/float64(spent.requests))
		}
		if spent.time > s.largest {
			s.largest, s.stack = spent.time, activity.Stack
		}
		if behind != nil {
			s.behind[*behind] += seconds
			if s.Behind == nil || s.behind[*behind] > s.Behind.Share {
				s.Behind = &Behind{*behind, s.behind[*behind]}
			}
		}
	}
	var running time.Duration
	for _, id := range slices.Sorted(maps.Keys(t.amounts)) {
		if activity := a.Activities[id]; activity.State == trace.Running {
			running += t.amounts[id].time
		} else {
			add(activity, *t.amounts[id])
		}
	}
	for _, share := range a.shareOut(running, t, g.all) {
		add(share.Activity, amount{time: share.time})
	}

	parts := make([]Part, 0, len(inOrder))
	for _, s := range inOrder {
		if s.Seconds <= 0 {
			continue
		}
		s.Share = finding.Round(s.Seconds * float64(t.requests) / t.latency.Seconds())
		if s.Behind != nil {
			s.Behind.Share = finding.Round(s.Behind.Share / s.Seconds)
		}
		if s.Behind != nil && s.Behind.Share < 0.2 {
			s.Behind = nil
		}
		parts = append(parts, s.Part)
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return parts
}

type runningShare struct {
	trace.Activity
	time time.Duration
}

// shareOut divides running time among lines, by the samples of the first tally that has enough.
func (a *Analysis) shareOut(running time.Duration, tallies ...tally) []runningShare {
	const enough = 20

	for _, t := range tallies {
		var sampled []trace.ActivityID
		samples := 0
		for id, spent := range t.amounts {
			if a.Activities[id].State == trace.Running && spent.count > 0 {
				sampled, samples = append(sampled, id), samples+spent.count
			}
		}
		if samples < enough {
			continue
		}
		var shares []runningShare
		for _, id := range slices.Sorted(slices.Values(sampled)) {
			share := float64(t.amounts[id].count) / float64(samples)
			shares = append(shares, runningShare{a.Activities[id], time.Duration(share * float64(running))})
		}
		return shares
	}
	return []runningShare{{trace.Activity{State: trace.Running}, running}}
}

func inWords(state trace.State, client Client) (finding.Cause, string) {
	switch state {
	case trace.Running:
		return finding.Compute, "runs"
	case trace.Runnable:
		return finding.Scheduler, "waits for a processor"
	case trace.Assist:
		return finding.GC, "works for the garbage collector"
	case trace.Paused:
		return finding.GC, "is paused by the runtime"
	case trace.Syscall:
		return finding.Syscall, "is in a system call"
	case trace.Sleep:
		return finding.Sleep, "sleeps"
	case trace.Network:
		return finding.Network, cmp.Or(map[Client]string{
			SQL: "waits for an SQL query", HTTP: "waits for an HTTP call", GRPC: "waits for a gRPC call",
			Reply: "reads from or writes to its client",
		}[client], "waits for the network")
	case trace.Connect:
		return finding.Network, "opens a connection"
	case trace.Lock:
		return finding.Lock, "waits for a lock"
	case trace.Pool:
		return finding.Channel, cmp.Or(map[Client]string{
			SQL: "waits for a free SQL connection", HTTP: "waits for a free HTTP connection",
		}[client], "waits for a place in a pool")
	case trace.Channel:
		return finding.Channel, "waits for another goroutine"
	}
	return finding.Channel, "waits for something that the trace does not show"
}
