package latency

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/trace"
)

// Requests yields those of the trace, and then the unfinished ones that count.
func (a *Analysis) Requests() iter.Seq2[int, *trace.Request] {
	return func(yield func(int, *trace.Request) bool) {
		for i, r := range a.Trace.Requests() {
			if !yield(i, r) {
				return
			}
		}
		for i, r := range a.overdue {
			if !yield(a.Count+i, r) {
				return
			}
		}
	}
}

// findOverdue returns the unfinished requests that are far slower than any whole one of their handler. Without them,
// a handler would look the better the longer its requests hang. Those that may be open by design, as a WebSocket is,
// count only where most of the handler's requests do end.
func (a *Analysis) findOverdue(routes []route) (overdue []*trace.Request) {
	if a.Lasting == nil {
		return nil
	}
	longest, surplus := map[string]time.Duration{}, map[string]int{}
	for _, r := range a.Trace.Requests() {
		if handler, _ := a.handlerOf(r, routes); r.Kind == trace.Served {
			longest[handler.Function] = max(longest[handler.Function], r.Latency)
			surplus[handler.Function]++
		}
	}
	names := make([]string, len(a.Lasting))
	for i := range a.Lasting {
		handler, _ := a.handlerOf(&a.Lasting[i], routes)
		names[i] = handler.Function
		surplus[names[i]]--
	}
	for i, name := range names {
		if r := &a.Lasting[i]; r.Latency > 2*longest[name] && (name != "" && surplus[name] >= 0 || a.isHeldUp(r)) {
			overdue = append(overdue, r)
		}
	}
	return overdue
}

// isHeldUp reports whether a request's largest share is nothing that an open stream idles in.
func (a *Analysis) isHeldUp(r *trace.Request) bool {
	largest := slices.MaxFunc(r.Shares, func(a, b trace.Share) int { return cmp.Compare(a.Time, b.Time) })
	switch activity := a.Activities[largest.Activity]; activity.State {
	case trace.Network:
		s, client := &a.Stacks[activity.Stack], a.sites[activity.Stack].client
		return client == SQL || s.Has("net/http.(*Transport).", "google.golang.org/grpc.(*ClientConn).Invoke")
	case trace.Channel:
		return a.Stacks[activity.Stack].Has("runtime.chansend")
	default:
		return activity.State != trace.Unknown && activity.State != trace.Sleep
	}
}
