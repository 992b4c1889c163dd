//go:build !linux

package load

import (
	"context"
	"time"
)

// An alarm wakes a goroutine on time.
type alarm struct {
	timer *time.Timer
	done  <-chan struct{}
}

func newAlarm(ctx context.Context) (*alarm, error) {
	return &alarm{time.NewTimer(Longest), ctx.Done()}, nil
}

// sleep waits for a time above zero. It reports false if the context ended first.
func (a *alarm) sleep(d time.Duration) bool {
	a.timer.Reset(d)
	select {
	case <-a.timer.C:
		return true
	case <-a.done:
		return false
	}
}

func (a *alarm) close() { a.timer.Stop() }
