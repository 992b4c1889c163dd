// Package waiting has the rules on what requests wait for. They judge an execution trace, and need no types.
package waiting

import (
	"example.com/hotpath/internal/advice/rule"
)

// The names of the rules.
const (
	PoolExhausted  = "pool-exhausted"
	LockHeldOverIO = "lock-held-over-io"
	SerialCalls    = "serial-calls"
	NewConnection  = "connection-per-request"
	ProcessorsFull = "processors-full"
	GCAssist       = "gc-assist"
	Sleep          = "sleep-or-retry"
)

// Rules lists the rules.
func Rules() []rule.Rule {
	rules := []rule.Rule{{
		Name: PoolExhausted, Summary: "Requests queue for a pool or a semaphore",
		Doc: `A request waits until another gives back a place: in a channel, a sync.Cond, a semaphore.Weighted, the
connections of a sql.DB, those of an http.Transport with MaxConnsPerHost, or a pool of workers. The finding says what
the places were held for.

	db.SetMaxOpenConns(50)
	db.SetMaxIdleConns(50)

A pool serves its size divided by the time for which a place is held. A larger one moves the queue to whatever the pool
protects, so see first that this can take it.`,
	}, {
		Name: LockHeldOverIO, Summary: "A lock is held while its holder waits",
		Doc: `Requests wait for a mutex whose holder is in a call over the network, a system call or a sleep. The wait
is followed through the queue of earlier waiters, to the line that held them all up.

	fresh := fetch()
	mu.Lock()
	rates = fresh
	mu.Unlock()

Several goroutines may then fetch at once. singleflight, or one goroutine that refreshes the value, avoids that.`,
	}, {
		Name: SerialCalls, Summary: "A loop makes calls over the network, one after another",
		Doc: `One line makes three calls or more for a request, and each begins when the one before has ended.

	var g errgroup.Group
	for i, id := range ids {
		g.Go(func() (err error) { items[i], err = fetch(ctx, id); return err })
	}
	err := g.Wait()

One call for all the items is better still. A trace cannot tell whether a call needs the answer to the one before.`,
	}, {
		Name: NewConnection, Summary: "Connections are opened again and again",
		Doc: `A fifth of a handler's requests or more open a connection, and so pay for a handshake before their call.

	var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

An http.Transport keeps 2 idle connections for a host, and a sql.DB keeps 2 in all, unless told otherwise. A
connection is also lost if the body of its reply is not read to the end and closed.`,
	}, {
		Name: ProcessorsFull, Summary: "Requests are ready to run, and wait for a processor",
		Doc: `A tenth of the latency or more is spent in the scheduler's queue. That includes the wait before a
handler begins, which its own clock does not see. The finding points at the line that runs most, in a request or not.

	GOMAXPROCS=8 ./server

That helps only if the machine, and the container's limit, have the processors to spare.`,
	}, {
		Name: GCAssist, Summary: "Requests are made to work for the collector",
		Doc: `A goroutine that allocates during a collection must help to mark, in step with its bytes. The rule
speaks where that, sweeping and pauses are a twentieth of the latency, and points at the line that is made to help
most.

	GOGC=400 GOMEMLIMIT=2GiB ./server

Fewer collections meet fewer requests, at the cost of a larger heap.`,
	}, {
		Name: Sleep, Summary: "A request sleeps, backs off or polls",
		Doc: `A request waits for time to pass: in time.Sleep, for a timer or a rate limiter, or until a deadline ends
its wait.

	select {
	case <-ready:
	case <-ctx.Done():
	}

If the sleep is between the tries of a call, the cause is whatever makes the first try fail.`,
	}}
	for i := range rules {
		rules[i].Family = rule.Latency
	}
	return rules
}
