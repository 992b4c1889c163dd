// Package watch keeps profiles of services over time, and names the lines that leak.
//
// Each target has a watcher of its own, so that none waits for another. A watcher
// has a scraper, which asks the service and knows which process answered; a life,
// which holds the series of that process; and a queue to the store.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// Options say how to watch.
type Options struct {
	Every time.Duration
	For   time.Duration // zero is until ctx ends
	// Wait is how long to go on when no target answers. Zero chooses by Every.
	Wait time.Duration
	// Timeout bounds a request.
	Timeout time.Duration
	NoGC    bool
	NoCPU   bool     // never use the CPU profiler, of which a process has one
	Own     []string // as in explain.Options
	Remote  remote.Options
	Holders bool // stop a target that has a PID when it leaks, to find what holds the memory

	Store string                     // where the snapshots are kept, or ""
	Write store.WriteOptions         // its limits, spool and labels; the rest comes from the targets
	save  func(store.Snapshot) error // nil without a store

	// Ended, if it is not nil, gets a report on a target when that dies or restarts.
	// It may be called from several goroutines.
	Ended func(*Report)
	// Board, if it is not nil, shows a line for each target until stop is called.
	Board func(lines func(room int) []string) (stop func())
}

// A session is what the watchers share.
type session struct {
	Options
	began     time.Time
	connector capture.Connector
	warnings  *warningList
	watchers  []*watcher
}

// Run watches until the time is up, ctx ends, or no target has answered for long.
// It returns an error, and no report, if none ever did. If the store fails, it returns both.
func Run(ctx context.Context, targets []Target, o Options, reporter notice.Reporter) (*Report, error) {
	if err := o.checkCredentials(targets); err != nil {
		return nil, err
	}
	if o.Store == "" {
		reporter.Note("No snapshot is kept; -store FOLDER keeps them.")
		return run(ctx, targets, o, reporter)
	}
	writer, err := o.openStore(ctx, targets, reporter)
	if err != nil {
		return nil, err
	}
	o.save = writer.Save
	report, err := run(ctx, targets, o, reporter)
	err = errors.Join(err, writer.Close())
	if report != nil {
		err = errors.Join(err, report.countStored(writer))
	}
	return report, err
}

func run(ctx context.Context, targets []Target, o Options, reporter notice.Reporter) (*Report, error) {
	s := &session{Options: o, began: time.Now(), warnings: &warningList{reporter: reporter}}
	for _, t := range targets {
		w, err := newWatcher(s, t)
		if err != nil {
			return nil, err
		}
		defer w.scraper.forgetProcess()
		s.watchers = append(s.watchers, w)
	}

	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	for i, w := range s.watchers {
		watching.Go(func() {
			w.run(ctx, s.began.Add(s.spread()*time.Duration(i)/time.Duration(len(targets))))
			w.countProvenLeaks(context.WithoutCancel(ctx))
		})
	}
	stopBoard := func() {}
	if o.Board != nil {
		stopBoard = o.Board(s.board)
	}
	silenced := s.await(ctx)
	stop()
	watching.Wait()
	stopBoard()

	if answered, _ := s.silence(); !answered {
		first := s.watchers[0].current()
		err := fmt.Errorf("%s: %s", first.name, first.cause())
		if len(targets) > 1 {
			err = fmt.Errorf("none of the %d targets answered. %w", len(targets), err)
		}
		return nil, err
	}
	for _, w := range s.watchers {
		w.warnAtEnd()
	}
	report := s.report(s.watchers...)
	report.Warnings = s.warnings.all()
	report.silenced = silenced
	return report, nil
}

// spread is the time over which the targets take their turns.
func (s *session) spread() time.Duration {
	const turn = 50 * time.Millisecond
	return min(s.Every, turn*time.Duration(len(s.watchers)), cmp.Or(s.For/4, s.Every))
}

// await returns when the watch is over, and whether it ended by itself with no target answering.
func (s *session) await(ctx context.Context) (silenced bool) {
	// Kubernetes lets a pod that keeps crashing wait for up to five minutes.
	const toStart, leastToReturn, mostToReturn = 3 * time.Second, 10 * time.Second, 10 * time.Minute

	var timeUp <-chan time.Time
	if s.For > 0 {
		timeUp = time.After(s.For)
	}
	for check := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return false
		case <-timeUp:
			_, silent := s.silence()
			return silent > 0
		case <-check:
		}
		answered, silent := s.silence()
		if !answered && silent >= cmp.Or(s.Wait, toStart) {
			return true
		}
		if wait := cmp.Or(s.Wait, min(max(10*s.Every, leastToReturn), mostToReturn)); answered && silent >= wait {
			s.warnings.add("all-dead", "", "the watch ended, as no target has answered for %v; -wait sets that time", wait)
			return true
		}
	}
}

// silence reports whether any target has ever answered, and for how long all have failed.
func (s *session) silence() (answered bool, length time.Duration) {
	length = time.Since(s.began)
	for _, w := range s.watchers {
		status := w.current()
		answered = answered || status.Snapshots > 0
		if status.failingSince.IsZero() {
			length = 0
		} else {
			length = min(length, time.Since(status.failingSince))
		}
	}
	return answered, length
}

// sleepUntil reports whether the time came before ctx ended.
func sleepUntil(ctx context.Context, t time.Time) bool {
	select {
	case <-time.After(time.Until(t)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
