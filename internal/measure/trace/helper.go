package trace

import (
	"slices"
	"time"

	xtrace "golang.org/x/exp/trace"
)

// This file knows the goroutines that a request starts, for the waits that no wake-up leads into.

// An errand identifies the request that a goroutine was started for. The zero value is none.
type errand struct {
	server xtrace.GoID
	start  time.Duration
}

// startHelper notes a new goroutine, if g works on a request.
func (g *goroutine) startHelper(helper *goroutine) {
	switch {
	case g.request != nil && g.request.Kind == Served:
		helper.errand = errand{g.id, g.request.start}
	case g.task != nil:
		helper.errand = errand{g.id, g.task.start}
	case g.errand.server != 0:
		helper.errand = g.errand
	default:
		return
	}
	if len(g.helpers) == cap(g.helpers) {
		g.helpers = slices.DeleteFunc(g.helpers, (*goroutine).hasEnded)
		g.helpers = slices.Grow(g.helpers, len(g.helpers))
	}
	g.helpers = append(g.helpers, helper)
}

func (g *goroutine) hasEnded() bool { return g.state == xtrace.GoNotExist }

// helpsWith reports whether two goroutines were started for the same request.
func (g *goroutine) helpsWith(other *goroutine) bool {
	return g.errand.server != 0 && g.errand == other.errand && !g.isServing() && !other.isServing()
}

// awaitHelpers takes a wait to be for the goroutines that were started since the one before.
func (g *goroutine) awaitHelpers(at StackID) {
	for i := len(g.helpers) - 1; i >= 0 && g.helpers[i].awaitedAt == 0; i-- {
		g.helpers[i].awaitedAt = at
	}
}

// joinUnfinished returns the history up to now of a helper that g is still waiting for, or 0 if there is none.
func (r *reader) joinUnfinished(g, waker *goroutine) segmentID {
	if g.doing.State != Channel {
		return 0
	}
	for _, h := range slices.Backward(g.helpers) {
		isLibrary := h.doing.Stack != 0 && !r.Stacks[h.doing.Stack].hasUserCode
		if h == waker || h.hasEnded() || h.awaitedAt != g.doing.Stack || isLibrary {
			continue
		}
		if h.doing.State == Running {
			return h.last
		}
		if h.doing.State.IsCall() {
			r.Stacks[h.doing.Stack].Calls = true
		}
		return r.add(segment{
			Activity: h.doing, start: h.since, end: r.now, goroutine: h.id, previous: h.last,
			joined: r.joinUnfinished(h, waker),
		})
	}
	return 0
}
