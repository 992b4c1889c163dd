// Package perfevent takes the CPU profile of a Go process from outside, through Linux's perf_event_open.
// The kernel follows the frame pointers, and the names are from the runtime's own table.
package perfevent

import (
	"context"
	"fmt"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

// period is not a multiple of the usual timers, with which the samples would keep step.
const period = time.Second / 199

// Record samples a process for some time, or until it or ctx ends. It does not stop it.
func Record(
	ctx context.Context, pid int, length time.Duration, reporter notice.Reporter,
) (*recording.Recording, error) {
	process, err := memory.OpenProcess(pid)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	program, err := process.Program()
	if err != nil {
		return nil, err
	}
	defer program.Close()
	defer reporter.Progress(fmt.Sprintf("sampling pid %d for %v", pid, length))()

	began := time.Now()
	r := &recording.Recording{
		Kind: recording.Service, Command: []string{program.Code.File}, Time: began, GoVersion: program.Funcs.Build.GoVersion,
	}
	stacks, threads := newStacks(program), &sampler{rings: map[int]*ring{}}
	defer threads.close()
	for time.Since(began) < length && ctx.Err() == nil && program.IsRunning() {
		if err := threads.follow(process.Threads()); err != nil {
			return nil, fmt.Errorf("-pid %d cannot be sampled: %w", pid, err)
		}
		time.Sleep(min(20*time.Millisecond, length-time.Since(began)))
		threads.drain(stacks.add)
	}
	stacks.TimeNanos, stacks.DurationNanos = began.UnixNano(), int64(time.Since(began))
	cpu := stacks.Profile()
	r.Profiles = map[recording.Type]*profile.Profile{recording.CPU: cpu}

	took := time.Since(began).Round(100 * time.Millisecond)
	if used := time.Duration(cpu.Total("cpu")); used <= took*3/100 {
		r.Warn("service-idle", "the process was idle: it used %v of CPU in %v; sample it while it has work",
			used.Round(time.Millisecond), took)
	}
	if !program.IsRunning() {
		r.Warn("process-ended", "the process ended after %v", took)
	}
	if threads.userOnly {
		r.Warn("user-time-only", "time in the kernel is missing, such as that of system calls; "+
			"run hotpath as root, or set kernel.perf_event_paranoid to 1")
	}
	if threads.lost > 0 {
		r.Warn("samples-lost", "%d samples were lost, as hotpath got too little CPU to read them", threads.lost)
	}
	return r, nil
}
