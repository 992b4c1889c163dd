package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// ServiceOptions say how a running service is profiled.
type ServiceOptions struct {
	Seconds  time.Duration //nolint:staticcheck // named after the flag; rounded up to whole seconds, and 10 if it is zero
	Trace    bool          // take a whole execution trace
	MayTrace bool          // take as much of one as is cheap
	Remote   remote.Options
	PID      int  // of the service, if it runs on this machine
	NoGC     bool // never force a collection
}

// Service profiles a running service over one window of time. url is its base
// URL, or that of its /debug/pprof.
func Service(ctx context.Context, url string, o ServiceOptions, reporter notice.Reporter) (*recording.Recording, error) {
	const usualLength = 10 * time.Second

	length := (cmp.Or(max(o.Seconds, 0), usualLength) + time.Second - 1).Truncate(time.Second)
	s, err := new(Connector).connect(ctx, url, o.Remote, fetchPatience)
	if errors.Is(err, ErrNoPprof) {
		return nil, fmt.Errorf("%w; give the address that serves them, or add them.\n%s", err, HowToServePprof)
	} else if err != nil {
		return nil, err
	}

	s.noGC = o.NoGC

	var process *memory.Process
	if o.PID != 0 {
		if process, err = memory.OpenProcess(o.PID); err != nil {
			return nil, err
		}
		defer process.Close()
		if err := process.CheckRuns(s.program); err != nil {
			return nil, err
		}
	}

	reporter.Doing(fmt.Sprintf("profiling %s for %v", s, length))
	c := s.capture(ctx, length, length, o)
	tooLong := c.cpuErr
	for _, piece := range []time.Duration{shortCapture, briefestCapture} {
		// A refusal of a whole second is not about its length.
		_, isRefusal := errors.AsType[*remote.Refusal](c.cpuErr)
		if piece >= length || !mayBeTooLong(c.cpuErr) || ctx.Err() != nil || piece < shortCapture && (isRefusal || c.cpu != nil) {
			continue
		}
		// From the start again, so that all profiles are of one window.
		reporter.Doing(fmt.Sprintf("profiling %s for %v, in short captures", s, length))
		c = s.capture(ctx, length, piece, o)
	}
	if tooLong != nil && c.cpuErr == nil {
		s.warnTooLong(tooLong)
	} else if c.pieces > 1 && tooLong == nil {
		s.warn("capture-too-long", "the server ended the CPU profile early, as it does if requests have a time-out, so %d pieces were merged", c.pieces)
	}
	if c.cpuErr != nil {
		s.warnNoCPU(c.cpuErr, c.cpu)
		sleep(ctx, time.Until(c.end)) // the other profiles still get their window
	}
	switch t := c.trace; {
	case t == nil:
	case t.err != nil && o.Trace:
		s.warn("profile-missing", "there is no execution trace: %s", withoutAdvice(t.err))
	case t.err != nil:
		s.warnNoTrace(t.err)
	case t.lasted < length && o.Trace:
		s.warn("trace-short", "the execution trace covers only the first %v, as traces cannot be merged", t.lasted)
	}
	s.isTraced = c.trace != nil && c.trace.err == nil
	s.checkIdle(c.cpu)
	breakdown, goal := s.measureMemory(ctx, process) // before the last profiles collect the garbage
	leaks := s.leaks(ctx)
	r, err := s.finish(ctx, c.before, c.cpu)
	if err != nil {
		return nil, err
	}
	r.Memory, r.HeapGoal = breakdown, goal
	if all := r.Profiles[recording.Goroutine]; all != nil && leaks != nil {
		r.Profiles[recording.Goroutine] = withLeaks(all, leaks)
	}
	if err := c.trace.addTo(ctx, r); err != nil {
		return nil, err
	}
	return r, nil
}

// A serviceCapture is what runs during a window.
type serviceCapture struct {
	before snapshot
	end    time.Time

	cpu    *profile.Profile // nil if no piece came
	cpuErr error            // why the last pieces did not
	pieces int

	trace *tracing // nil if none was wanted
}

// capture opens a window of a length, and takes the CPU profile in pieces.
func (s *service) capture(ctx context.Context, length, piece time.Duration, o ServiceOptions) (c serviceCapture) {
	c.before = s.snapshot(ctx, cumulativeTypes())
	c.end = time.Now().Add(length)
	if o.Trace {
		c.trace = s.startTrace(ctx, tracePlan{length: piece, isWhole: true})
	} else if o.MayTrace {
		c.trace = s.startTrace(ctx, tracePlan{length: min(piece, longestTrace), planned: length})
	}
	c.cpu, c.pieces, c.cpuErr = input.SampleFor(length, func(left time.Duration) (*profile.Profile, error) {
		return s.fetchCPU(ctx, nil, min(left, piece))
	})
	if c.cpu != nil {
		c.cpu = withoutProfiler(c.cpu)
	}
	if c.trace != nil {
		<-c.trace.done
	}
	return c
}

func (s *service) checkIdle(cpu *profile.Profile) {
	const idle = 0.03 // of one processor

	if cpu == nil {
		return
	}
	if used, window := cpuTime(cpu), time.Duration(cpu.DurationNanos); used.Seconds() <= idle*window.Seconds() {
		s.warn("service-idle", "the service was idle: it used %v of CPU in %v; profile it while it has work, or give it some with hotpath load URL",
			used, window.Round(100*time.Millisecond))
	}
}
