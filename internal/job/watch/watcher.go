package watch

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/holders"
	"example.com/hotpath/internal/job/watch/trend"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
)

// A watcher watches one target. Only its status is read by other goroutines.
type watcher struct {
	session   *session
	target    Target
	scraper   *scraper
	life      *life
	past      []leak // of the processes that have ended, one for each line
	pastGains []gain // likewise
	// These say that some process has given enough profiles of that kind.
	sawHeap, sawGoroutines bool

	examined []leak          // those for which the holders have been read
	holders  *holders.Report // or nil
	proven   map[place]int64 // goroutines that can never wake

	mu     sync.Mutex
	status Status
}

func newWatcher(s *session, t Target) (w *watcher, err error) {
	w = &watcher{session: s, target: t, life: newLife(s.Own)}
	w.status = Status{
		URL: t.URL(), Service: t.Service, Instance: t.Instance, Labels: t.Labels,
		State: Unreachable, Limit: t.Limit, name: t.displayName(),
	}
	if w.scraper, err = newScraper(t, s.Options, &s.connector, w.warn); err == nil && t.PID != 0 {
		w.scraper.process, err = memory.OpenProcess(t.PID)
	}
	return w, err
}

func (w *watcher) warn(code, format string, args ...any) {
	w.session.warnings.add(code, w.current().name, format, args...)
}

func (w *watcher) current() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status
}

func (w *watcher) update(change func(*Status)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.status)
}

// run takes snapshots from a time on, until ctx ends, and returns when they are saved.
func (w *watcher) run(ctx context.Context, due time.Time) {
	const shortest, retry = 250 * time.Millisecond, time.Second

	queue := make(chan store.Snapshot, 2) // a slow store holds up no snapshot, until it is far behind
	var saving sync.WaitGroup
	saving.Go(func() { w.save(queue) })
	defer saving.Wait()
	defer close(queue)

	every := w.session.Every
	for next, wake := due, due; sleepUntil(ctx, wake); {
		began := time.Now()
		regular := !began.Before(next)
		if snapshot, ok := w.visit(ctx); ok {
			if regular {
				w.scraper.addCPU(ctx, snapshot.Profiles)
			}
			queue <- snapshot
			w.readHolders(ctx)
		}
		if regular {
			// At even times, a sawtooth of nearly that period would look like a slow rise.
			due = due.Add(every * max(1, time.Since(due)/every))
			next = due.Add(rand.N(every*2/5 + 1))
		}
		wake = next
		switch {
		case w.current().State != Up:
			wake = earlier(next, time.Now().Add(retry))
		case w.life.climbsFast:
			wake = earlier(next, began.Add(max(every/4, shortest, 2*time.Since(began))))
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// visit takes one snapshot, all but its CPU profile, and learns from it.
func (w *watcher) visit(ctx context.Context) (store.Snapshot, bool) {
	const again = 100 * time.Millisecond

	began := time.Now()
	s, err := w.scraper.scrape(ctx)
	if err != nil && w.current().State == Up && time.Since(began) < w.session.Timeout &&
		sleepUntil(ctx, time.Now().Add(again)) {
		s, err = w.scraper.scrape(ctx) // one lost connection is no death
	}
	if err != nil {
		if ctx.Err() == nil {
			w.fail(err)
		}
		return store.Snapshot{}, false
	}
	if s.change != sameProcess {
		w.restart(s.change)
	}
	w.life.add(s, w.session.began)
	w.life.pace(s, w.session.Every, w.target.Limit)
	w.sawHeap = w.sawHeap || w.life.heap.blank.Readings() >= trend.FewestReadings
	w.sawGoroutines = w.sawGoroutines || w.life.goroutines.blank.Readings() >= trend.FewestReadings
	w.update(func(status *Status) {
		status.State, status.Error, status.failingSince = Up, "", time.Time{}
		status.Snapshots++
		status.LastSeen, status.Goroutines = s.time, w.life.goroutineCount
		status.Memory, status.recentRate = w.life.memory, w.life.held.Rate(10*w.session.Every)
		if s.memory != nil {
			status.MemoryTime = s.time
		}
	})

	snapshot := store.Snapshot{Target: w.target.Target, Time: s.time, Restarted: s.change == restarted,
		Profiles: map[recording.Type]*profile.Profile{recording.Heap: s.heap}}
	if s.goroutines != nil {
		snapshot.Profiles[recording.Goroutine] = s.goroutines
	}
	if s.memory != nil {
		snapshot.Memory = *s.memory
	}
	return snapshot, true
}

// fail notes that the target does not answer. Its series stay, as the same process may answer again.
func (w *watcher) fail(err error) {
	was := w.current().State
	w.update(func(status *Status) {
		status.Error = err.Error()
		if status.failingSince.IsZero() {
			status.failingSince = time.Now()
		}
		if was == Up {
			status.State = Dead
		}
	})
	if was == Up {
		w.announce("died")
	}
}

// restart keeps the findings of the process that is gone, and begins new series.
func (w *watcher) restart(change change) {
	wasUp := w.current().State == Up
	if change == otherProcess {
		w.warn("other-process",
			"another process answered, so a new series begins; if several are behind this address, give the address of each")
	}
	died := change != otherProcess
	w.past, w.pastGains, w.life = w.leaks(died), w.gains(died), newLife(w.session.Own)
	if died {
		w.update(func(status *Status) { status.Restarts++ })
		if wasUp {
			w.announce("restarted")
		}
	}
}

func (w *watcher) announce(event string) {
	if w.session.Ended != nil {
		report := w.session.report(w)
		report.event = event
		w.session.Ended(report)
	}
}

// leaks returns those of this process and of the earlier ones. Of one line's, it keeps the latest.
func (w *watcher) leaks(died bool) []leak {
	leaks := w.life.leaks(died, w.target.Limit)
	for _, old := range w.past {
		if !slices.ContainsFunc(leaks, old.isAt) {
			old.ended = true
			leaks = append(leaks, old)
		}
	}
	return leaks
}

// gains is like leaks, for the lines that have grown and do not leak.
func (w *watcher) gains(died bool) []gain {
	gains := w.life.gains(died)
	for _, old := range w.pastGains {
		if !slices.ContainsFunc(gains, func(g gain) bool { return g.subject == old.subject }) {
			old.ended = true
			gains = append(gains, old)
		}
	}
	leaks := w.leaks(died)
	return slices.DeleteFunc(gains, func(g gain) bool {
		return slices.ContainsFunc(leaks, func(k leak) bool { return g.subject == subject{k.rule, place{k.File, k.Line}} })
	})
}

func (w *watcher) save(queue <-chan store.Snapshot) {
	for snapshot := range queue {
		if w.session.save == nil {
			continue
		}
		if err := w.session.save(snapshot); err != nil {
			w.session.warnings.add("not-saved", "", "a snapshot was not saved, and the watch goes on: %v", err)
		}
	}
}
