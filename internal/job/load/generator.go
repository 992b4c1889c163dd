package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A generator sends the load of one plan, once.
type generator struct {
	Plan
	script
	tally *tally

	start  time.Time
	issued atomic.Int64 // requests that were handed to a connection
	resent atomic.Int64 // requests that were lost on a connection which the server had closed
	gaveUp atomic.Bool
	// patience is how long a run with no set duration goes on with errors alone.
	patience time.Duration

	// These are known once the load has ended.
	workers     int64
	elapsed     time.Duration
	cpu         time.Duration // our own
	interrupted bool
	schedule    schedule
}

func newGenerator(p Plan) (*generator, error) {
	p.setDefaults()
	if err := p.check(); err != nil {
		return nil, err
	}
	s, err := p.script()
	if err != nil {
		return nil, err
	}
	return &generator{Plan: p, script: s, tally: newTally(p.Rate > 0), patience: max(10*time.Second, p.Timeout)}, nil
}

// send returns when the last request has ended. If ctx ends first, the requests
// in flight are dropped, and count as nothing.
func (g *generator) send(ctx context.Context) error {
	var workers sync.WaitGroup
	next := g.nextAtOnce
	if g.Rate > 0 {
		alarm, err := newAlarm(ctx)
		if err != nil {
			return err
		}
		defer alarm.close()
		g.schedule = schedule{alarm: alarm, requests: make(chan int64)}
		next = g.nextOnSchedule
	}

	// The clock starts when every worker is ready.
	var ready sync.WaitGroup
	var all []*connection
	defer func() {
		for _, c := range all {
			c.close()
		}
	}()
	started := make(chan struct{})
	addWorker := func() {
		connections := make([]*connection, len(g.servers))
		for i := range connections {
			connections[i] = newConnection(&g.servers[i])
		}
		all, g.workers = append(all, connections...), g.workers+1
		ready.Add(1)
		workers.Go(func() {
			ready.Done()
			<-started
			g.work(ctx, connections, next)
		})
	}
	for range min(int64(g.Connections), g.planned()) {
		addWorker()
	}
	ready.Wait()
	cpu := processTime()
	g.start = time.Now()
	close(started)
	if g.Rate > 0 {
		g.pace(ctx, addWorker)
	}
	workers.Wait()
	g.settleAll(ctx, all)
	g.elapsed, g.cpu, g.interrupted = time.Since(g.start), processTime()-cpu, ctx.Err() != nil
	return nil
}

// nextAtOnce returns the number of the next request, unless the run is over.
func (g *generator) nextAtOnce() (int64, bool) {
	if g.Duration > 0 && time.Since(g.start) >= g.Duration || g.gaveUp.Load() {
		return 0, false
	}
	i := g.issued.Add(1) - 1
	return i, g.Requests == 0 || i < g.Requests
}

// work sends one request after another. It has a connection for each server.
func (g *generator) work(ctx context.Context, connections []*connection, next func() (int64, bool)) {
	// A server that is down would otherwise be dialled as fast as the CPU allows.
	const redial = 10 * time.Millisecond

	for i, ok := next(); ok; i, ok = next() {
		a := attempt{request: &g.requests[i%int64(len(g.requests))], sent: time.Since(g.start)}
		a.due = a.sent
		if g.Rate > 0 {
			a.due = g.due(i)
		}
		c := connections[a.request.server]
		if i == g.Requests-1 && !a.request.isIdempotent && c.server.reuse.most.Load() == 1 {
			c.close() // no connection has yet been kept, and a trial would need a new one
		}
		g.exchange(ctx, c, &a)
		if a.err == nil || !c.hold(&a) {
			g.count(ctx, &a)
		}
		if a.err != nil && ctx.Err() != nil {
			return
		}
		c.server.reuse.retire(c)
		if len(c.held) > 0 {
			g.settle(ctx, c, false)
		}
		if g.Rate > 0 {
			g.schedule.finished.Add(1)
		} else if a.err != nil && g.Duration > 0 && kindOf(a.err).isBeforeSending() {
			time.Sleep(redial)
		}
	}
}

// exchange makes an attempt on a connection.
func (g *generator) exchange(ctx context.Context, c *connection, a *attempt) {
	now := g.start.Add(a.sent)
	a.reply, a.err = c.exchange(ctx, a.request, now, now.Add(g.Timeout))
	a.ended = time.Since(g.start) // before the rest of an upload
	c.lastUsed = g.start.Add(a.ended)
	if a.err == nil {
		c.replies++
		if most := &c.server.reuse.most; c.replies > most.Load() {
			most.Store(c.replies)
		}
	}
	c.finish(a)
}

// count adds an attempt to the tally, unless an interruption ended it.
func (g *generator) count(ctx context.Context, a *attempt) {
	if a.err != nil && ctx.Err() != nil {
		return
	}
	if g.tally.add(a) >= g.patience && g.Duration == 0 {
		g.gaveUp.Store(true)
	}
}
