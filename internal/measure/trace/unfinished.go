package trace

import (
	"maps"
	"slices"
	"time"

	xtrace "golang.org/x/exp/trace"
)

// This file is for the requests that begin before the trace or end after it. In an incident they are the worst.

// discoverWait is for a request that has not moved since before the trace.
func (r *reader) discoverWait(g *goroutine, stack StackID) {
	switch {
	case g.state == xtrace.GoSyscall:
		r.enterSyscall(g, stack)
	case r.Stacks[stack].isIn("time.Sleep"):
		r.block(g, "sleep", stack)
	default:
		r.block(g, "", stack)
	}
	r.pass(g, stack)
	g.since, g.request.start, g.request.charged = 0, 0, 0
}

// leaveOut counts a request of which the trace has only a part, and keeps that part if it is long.
func (r *reader) leaveOut(q *request, g *goroutine) {
	r.Unfinished++
	if q.isPending || r.now-q.start < time.Second {
		return
	}
	r.endSegment(g, segment{joined: r.joinUnfinished(g, nil)})
	r.charge(q, g, r.now)
	r.Lasting = append(r.Lasting, Request{Latency: r.now - q.start, Shares: slices.Clone(q.Shares)})
}

// finish ends the main goroutine with the trace, and leaves out the requests that are still open.
func (r *reader) finish() {
	r.Duration, r.Unfinished = r.now, r.Unfinished+len(r.tasks)
	for _, id := range slices.Sorted(maps.Keys(r.goroutines)) {
		if q := r.goroutines[id].request; q != nil && q.Kind == Served && q.isSure && !q.isIgnored {
			r.leaveOut(q, r.goroutines[id])
		}
	}
	if main := r.goroutines[mainGoroutine]; main != nil && main.doing.State != Unknown {
		if main.state == xtrace.GoWaiting { // for nothing that came, as a server's does
			main.doing = Activity{}
		}
		r.endSegment(main, segment{})
		r.exit(main)
	}
}
