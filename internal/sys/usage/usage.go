// Package usage reports the time and the memory that a child process used.
package usage

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"time"
)

// Usage is what one process used from its start to its end.
type Usage struct {
	// CPU is user and system time, over all threads.
	CPU          time.Duration
	User, System time.Duration
	Wall         time.Duration
	// PeakBytes is the largest resident set. On Linux a child starts with its
	// parent's peak, so measure from a process that has always been smaller
	// than the child.
	PeakBytes int64
}

// Then returns the usage of two processes that ran one after the other.
func (u Usage) Then(next Usage) Usage {
	return Usage{
		CPU: u.CPU + next.CPU, User: u.User + next.User, System: u.System + next.System, Wall: u.Wall + next.Wall,
		PeakBytes: max(u.PeakBytes, next.PeakBytes),
	}
}

// Run starts cmd and waits for it. A command that ran and failed gives both
// its usage and the error of [exec.Cmd.Wait].
func Run(cmd *exec.Cmd) (Usage, error) {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Usage{}, err
	}
	return Wait(cmd, start)
}

// Wait is Run for a command that was started at that time.
func Wait(cmd *exec.Cmd, start time.Time) (Usage, error) {
	peak, err := waitForPeak(cmd)
	if cmd.ProcessState == nil {
		return Usage{}, fmt.Errorf("waiting for %s: %w", cmd.Path, err)
	}
	return Usage{
		CPU:       cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(),
		User:      cmd.ProcessState.UserTime(),
		System:    cmd.ProcessState.SystemTime(),
		Wall:      time.Since(start),
		PeakBytes: peak,
	}, err
}

// InheritedPeak returns the least PeakBytes that a child of ours could have shown so far.
func InheritedPeak() (bytes int64) {
	status, _ := os.ReadFile("/proc/self/status") // only Linux has either
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}

// LowerInheritedPeak has later children inherit only the memory that we still use.
func LowerInheritedPeak() {
	const resetPeak = "5" // see proc_pid_clear_refs(5)
	debug.FreeOSMemory()
	if file, err := os.OpenFile("/proc/self/clear_refs", os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteString(resetPeak)
		file.Close()
	}
}
