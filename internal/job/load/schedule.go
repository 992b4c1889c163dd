package load

import (
	"context"
	"sync/atomic"
	"time"
)

// A schedule hands out requests at a fixed rate, and notes why it fell behind.
type schedule struct {
	alarm    *alarm
	requests chan int64
	finished atomic.Int64 // requests whose workers are free again

	overslept     time.Duration // the longest that we woke up late
	lateByUs      int64         // requests that were late because we did
	lateByWaiting int64         // requests that were late because no connection was free
}

// noticeable is the delay from which a request counts as late.
const noticeable = 5 * time.Millisecond

func (g *generator) nextOnSchedule() (int64, bool) {
	i, ok := <-g.schedule.requests
	return i, ok
}

// pace gives each request, when it is due, to the first connection that is free.
// The requests that wait are only a number, so a backlog takes no memory.
func (g *generator) pace(ctx context.Context, addWorker func()) {
	// The last requests are due just before the end, and may be a little late.
	const grace = 250 * time.Millisecond

	s := &g.schedule
	defer close(s.requests)
	if g.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, g.start.Add(g.Duration+grace))
		defer cancel()
	}
	var woke time.Duration
	for i := range g.planned() {
		due := g.due(i)
		if wait := due - time.Since(g.start); wait > 0 {
			if !s.alarm.sleep(wait) {
				return
			}
			woke = time.Since(g.start)
			s.overslept = max(s.overslept, woke-due)
		} else if ctx.Err() != nil {
			return
		}
		if g.gaveUp.Load() {
			return
		}
		// Our own lack of connections would otherwise count as the server's latency.
		if g.workers < int64(g.mostConnections) && i-s.finished.Load() >= g.workers {
			addWorker()
		}
		select {
		case s.requests <- i:
		case <-ctx.Done():
			return
		}
		g.issued.Add(1)
		if woke-due > noticeable {
			s.lateByUs++
		} else if time.Since(g.start)-due > noticeable {
			s.lateByWaiting++
		}
	}
}
