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
// One that closes at random seldom passes one; it gets only idempotent requests again.

// A reuse is what is known of how many replies a server gives on one connection.
type reuse struct {
	most  atomic.Int64 // that it has given
	limit atomic.Int64 // after which it closes, or is suspected to; zero if there is none

	mu        sync.Mutex
	confirmed bool // the limit is no mere suspicion
	onTrial   bool
	trials    int
	suspected *lostError // the loss that has set the limit
	// closedFirst is when a request last met a connection that had been closed right after a reply.
	closedFirst time.Time
}

// A close that comes later than this after a reply may as well be an idle time-out.
const prompt = time.Second

const mostTrials = 3

// A lostError is the end of a kept connection before any byte of the next reply.
type lostError struct {
	error
	when    time.Time
	replies int64         // that the connection had given
	after   time.Duration // since the last of them
	unread  bool          // the connection was closed before the request came
	isReset bool          // the kernel threw the request away, or else the server read it and aborted
}

func (e *lostError) Unwrap() error { return e.error }

// suspect notes a loss, and sets a limit that could explain it.
func (r *reuse) suspect(lost *lostError) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if lost.unread && lost.after <= prompt {
		r.closedFirst = lost.when
	}
	if lost.after > prompt || lost.replies < r.most.Load() {
		return
	}
	if r.limit.Load() == 0 && r.trials < mostTrials {
		r.limit.Store(lost.replies)
		r.suspected = lost
	}
}

// retire closes a connection that has reached the limit, after a trial if one is due.
func (r *reuse) retire(c *connection) {
	const margin, jitter = 200 * time.Millisecond, 25 * time.Millisecond

	if c.conn == nil || c.replies != r.limit.Load() {
		return
	}
	defer c.close()
	r.mu.Lock()
	isDue, lost := !r.confirmed && !r.onTrial && c.replies == r.limit.Load(), r.suspected
	r.onTrial = r.onTrial || isDue
	r.mu.Unlock()
	if !isDue {
		return
	}
	closes := c.isClosedWithin(lost.after + margin)
	// A later close is a short idle time-out, which does not explain the loss, or else a busy machine.
	isInTime := lost.unread || lost.isReset || time.Since(c.lastUsed) <= lost.after+jitter
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onTrial, r.trials = false, r.trials+1
	fits := closes && r.most.Load() == c.replies
	r.confirmed = fits && isInTime
	if isWorthAnother := fits && r.trials < mostTrials; !r.confirmed && !isWorthAnother {
		r.limit.Store(0)
	}
}

// verdict reports whether a lost request may go again, and whether that is known yet.
func (r *reuse) verdict(h *held) (unseen, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	// RFC 9112, 9.3.1 would allow this for any server, but it would hide the failures of most.
	case h.request.isIdempotent && (h.lost.unread || r.closedFirst.After(h.lost.when.Add(-prompt))):
		return true, true
	case r.limit.Load() == h.lost.replies:
		return r.confirmed, r.confirmed
	}
	return false, !h.request.isIdempotent || time.Since(h.lost.when) > prompt
}

// A held attempt was lost on a kept connection, and awaits a verdict.
type held struct {
	attempt
	lost *lostError
}

// hold keeps an attempt that was lost on a kept connection, and reports whether it was one.
func (c *connection) hold(a *attempt) bool {
	lost, ok := errors.AsType[*lostError](a.err)
	if ok {
		c.server.reuse.suspect(lost)
		c.held = append(c.held, held{*a, lost})
	}
	return ok
}

// settle sends again the requests of a connection that the server never saw, and
// counts the others as errors. Until the run is over, it stops at one that is in doubt.
func (g *generator) settle(ctx context.Context, c *connection, isOver bool) {
	for ; len(c.held) > 0; c.held = c.held[1:] {
		h := &c.held[0]
		unseen, known := c.server.reuse.verdict(h)
		// A run may be too short for a trial. If no connection was ever kept, the doubt is small.
		isHarmless := isOver && !known && h.request.isIdempotent && c.server.reuse.limit.Load() == 1
		switch {
		case unseen, isHarmless:
			g.resent.Add(1)
			a := attempt{request: h.request, sent: time.Since(g.start)}
			a.due = a.sent - (h.sent - h.due) // it keeps its queueing, but the delay since was ours
			c.close()
			g.exchange(ctx, c, &a)
			g.count(ctx, &a)
			c.server.reuse.retire(c)
		case known || isOver:
			g.count(ctx, &h.attempt)
		default:
			return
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
