package capture

import (
	"context"
	"math"
	"sync/atomic"
	"time"
)

// Patience says how long a test binary may run without giving a result. Nothing
// can tell a benchmark that hangs from one that is slower than this, so no message claims to.
type Patience struct {
	Limit    time.Duration
	Expected time.Duration // is added, for a run that is known to be long
	Advice   string        // how the user can raise the limit
	// Warn, if not nil, is called once when a small part of the limit has passed.
	Warn func(message string)
}

// WithinBudget is the patience of a job with a -budget. A short one asks for a quick
// answer, and not that a slow benchmark be given up.
func WithinBudget(budget time.Duration) Patience {
	const least = 20 * time.Second
	return Patience{Limit: max(budget, least), Advice: "raise -budget"}
}

// Expecting allows for the runs of a -benchtime, given the longest time of Discover.
func (p Patience) Expecting(benchtime string, longest time.Duration) Patience {
	const rounds, century = 10, 100 * 365 * 24 * time.Hour // set-up is repeated while the count is found
	asked, _ := time.ParseDuration(benchtime)
	p.Expected = time.Duration(min(rounds*float64(asked+longest)+float64(countOf(benchtime))*float64(longest), float64(century)))
	return p
}

func (p Patience) total() time.Duration { return p.Limit + p.Expected }

// A watchdog measures how long a process has kept us waiting. It counts ticks and
// not the clock, so that the time for which hotpath was suspended does not count.
type watchdog struct {
	waited atomic.Int64
}

func (w *watchdog) restart() { w.waited.Store(0) }

// pause stops the count until the next restart.
func (w *watchdog) pause() { w.waited.Store(math.MinInt64) }

// await reports whether the wait has reached the limit before ctx ended.
func (w *watchdog) await(ctx context.Context, limit time.Duration) bool {
	const tick = 250 * time.Millisecond
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
			if w.waited.Add(int64(tick)) > int64(limit) {
				return true
			}
		}
	}
}
