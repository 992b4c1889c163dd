package load

import (
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An alarm wakes a goroutine on time. On Linux, Go's own timers ring up to a
// millisecond late, which is ten times the latency of a quick server.
type alarm struct {
	fd      int
	file    *os.File
	unwatch func() bool
	rings   [8]byte
}

func newAlarm(ctx context.Context) (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("making the timer for -rate: %w", err)
	}
	a := &alarm{fd: fd, file: os.NewFile(uintptr(fd), "timer")}
	a.unwatch = context.AfterFunc(ctx, func() { _ = a.file.SetReadDeadline(time.Now()) }) // it fails only after close
	return a, nil
}

// sleep waits for a time above zero. It reports false if the context ended first.
func (a *alarm) sleep(d time.Duration) bool {
	if unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil) != nil {
		return false
	}
	_, err := a.file.Read(a.rings[:])
	return err == nil
}

func (a *alarm) close() {
	a.unwatch()
	a.file.Close()
}
