package load

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// A server may close a connection after a reply without saying so (RFC 9112, 9.5).
// The next request is then lost on it, through no failure. But a server that reads
// a request and crashes looks much the same, and that request must count as an
// error and not be sent again. So a lost request is held until a trial tells the
// two apart: another connection that has had as many replies is left idle, to see
// whether the server closes it. A server that loses no request never has a trial.

// A reuse is what is known of how many replies a server gives on one connection.
type reuse struct {
	most  atomic.Int64 // that it has given
	limit atomic.Int64 // after which it closes, or is suspected to; zero if there is none

	mu        sync.Mutex
	confirmed bool // the limit is no mere suspicion
	onTrial   bool
	trials    int
	wait      time.Duration // for the close, in the next trial
}

// A lostError is the end of a kept connection before any byte of the next reply.
type lostError struct {
	error
	replies int64         // that the connection had given
	after   time.Duration // since the last of them
	unread  bool          // the server's kernel refused the request, or threw it away
}

func (e *lostError) Unwrap() error { return e.error }

// suspect notes a loss, and reports whether a limit could explain it.
func (r *reuse) suspect(lost *lostError) bool {
	// A close that comes later than this may as well be an idle time-out.
	const prompt, margin, mostTrials = time.Second, 200 * time.Millisecond, 3

	r.mu.Lock()
	defer r.mu.Unlock()
	if lost.after > prompt || lost.replies < r.most.Load() {
		return false
	}
	if r.limit.Load() == 0 && r.trials < mostTrials {
		r.limit.Store(lost.replies)
		r.wait = margin + lost.after
	}
	return r.limit.Load() == lost.replies
}

// retire closes a connection that has reached the limit, after a trial if one is due.
func (r *reuse) retire(c *connection) {
	if c.conn == nil || c.replies != r.limit.Load() {
		return
	}
	defer c.close()
	r.mu.Lock()
	isDue, wait := !r.confirmed && !r.onTrial && c.replies == r.limit.Load(), r.wait
	r.onTrial = r.onTrial || isDue
	r.mu.Unlock()
	if !isDue {
		return
	}
	closes := c.isClosedWithin(wait)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onTrial, r.trials = false, r.trials+1
	if r.confirmed = closes && r.most.Load() == c.replies; !r.confirmed {
		r.limit.Store(0)
	}
}

// verdict reports whether a request was lost to the limit, and whether that is known yet.
func (r *reuse) verdict(lost *lostError) (unseen, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.limit.Load() != lost.replies {
		return false, true
	}
	return r.confirmed, r.confirmed
}

// A held attempt was lost on a kept connection, and awaits a verdict.
type held struct {
	attempt
	lost *lostError
}

// holdOrResend takes up an attempt that has failed, if it was lost on a kept connection.
// It reports whether the attempt is held, and so not to be counted yet.
func (g *generator) holdOrResend(ctx context.Context, c *connection, a *attempt) bool {
	lost, ok := errors.AsType[*lostError](a.err)
	if !ok {
		return false
	}
	isSuspect := c.server.reuse.suspect(lost)
	if lost.unread && a.request.isIdempotent { // RFC 9112, 9.3.1
		g.resent.Add(1)
		g.exchange(ctx, c, a)
		return false
	}
	if isSuspect {
		c.held = append(c.held, held{*a, lost})
	}
	return isSuspect
}

// settle sends again the requests of a connection that the server never saw, and
// counts the others as errors. Until the run is over, it keeps those in doubt.
func (g *generator) settle(ctx context.Context, c *connection, isOver bool) {
	waiting := c.held
	c.held = nil
	for _, h := range waiting {
		unseen, known := c.server.reuse.verdict(h.lost)
		// A run may be too short for a trial. If no connection was ever kept, the doubt is small.
		isHarmless := isOver && !known && h.request.isIdempotent && h.lost.replies == 1
		switch {
		case unseen, isHarmless:
			g.resent.Add(1)
			a := attempt{request: h.request, sent: time.Since(g.start)}
			a.due = a.sent // the delay was ours
			c.close()
			g.exchange(ctx, c, &a)
			g.count(ctx, &a)
			c.server.reuse.retire(c)
		case known || isOver:
			g.count(ctx, &h.attempt)
		default:
			c.held = append(c.held, h)
		}
	}
}

// settleAll ends a run in which requests are still held. A connection that is left may serve for the trial.
func (g *generator) settleAll(ctx context.Context, connections []*connection) {
	waiting := map[*server]bool{}
	for _, c := range connections {
		if len(c.held) > 0 {
			waiting[c.server] = true
		}
	}
	for _, c := range connections {
		if waiting[c.server] {
			c.server.reuse.retire(c)
		}
	}
	var settling sync.WaitGroup
	for _, c := range connections {
		if len(c.held) > 0 {
			settling.Go(func() { g.settle(ctx, c, true) })
		}
	}
	settling.Wait()
}
