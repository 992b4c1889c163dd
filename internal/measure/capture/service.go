package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// ServiceOptions say how a running service is profiled.
type ServiceOptions struct {
	Seconds time.Duration //nolint:staticcheck // named after the flag; rounded up to whole seconds, and 10 if it is zero
	Trace   bool
	Remote  remote.Options
	PID     int  // of the service, if it runs on this machine
	NoGC    bool // never force a collection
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
	c := s.capture(ctx, length, length, o.Trace)
	tooLong := c.cpuErr
	for _, piece := range []time.Duration{shortCapture, briefestCapture} {
		// A refusal of a whole second is not about its length.
		_, isRefusal := errors.AsType[*remote.Refusal](c.cpuErr)
		if piece >= length || !mayBeTooLong(c.cpuErr) || ctx.Err() != nil || piece < shortCapture && (isRefusal || c.cpu != nil) {
			continue
		}
		// From the start again, so that all profiles are of one window.
		reporter.Doing(fmt.Sprintf("profiling %s for %v, in short captures", s, length))
		c = s.capture(ctx, length, piece, o.Trace)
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
	if c.traceErr != nil {
		s.warn("profile-missing", "there is no execution trace: %s", withoutAdvice(c.traceErr))
	} else if c.trace != nil && c.traced < length {
		s.warn("trace-short", "the execution trace covers only the first %v, as traces cannot be merged", c.traced)
	}
	s.checkIdle(c.cpu)
	breakdown := s.measureMemory(ctx, process) // before the last profiles collect the garbage
	r, err := s.finish(ctx, c.before, c.cpu)
	if err != nil {
		return nil, err
	}
	r.Memory = breakdown
	if c.trace != nil {
		if _, err = scratchOf(ctx, r); err == nil {
			err = r.SetTrace(bytes.NewReader(c.trace))
		}
		if err != nil {
			r.Close()
			return nil, err
		}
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

	trace    []byte
	traced   time.Duration
	traceErr error
}

// capture opens a window of a length, and takes the CPU profile in pieces.
func (s *service) capture(ctx context.Context, length, piece time.Duration, trace bool) (c serviceCapture) {
	c.before = s.snapshot(ctx, cumulativeTypes())
	c.end = time.Now().Add(length)
	var tracing sync.WaitGroup
	if trace {
		tracing.Go(func() {
			began := time.Now()
			c.trace, c.traceErr = s.fetchTrace(ctx, piece)
			c.traced = min(piece, time.Since(began).Round(100*time.Millisecond)) // the server may end it early
		})
	}
	c.cpu, c.pieces, c.cpuErr = input.SampleFor(length, func(left time.Duration) (*profile.Profile, error) {
		return s.fetchCPU(ctx, nil, min(left, piece))
	})
	if c.cpu != nil {
		c.cpu = withoutProfiler(c.cpu)
	}
	tracing.Wait()
	return c
}

func (s *service) fetchTrace(ctx context.Context, length time.Duration) ([]byte, error) {
	body, err := s.client.Get(ctx, s.url("trace", secondsParameter(length)), length+fetchPatience)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	trace, err := io.ReadAll(size.Reader(body, "the trace is"))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(trace, []byte("go 1.")) {
		return nil, errOtherAnswer
	}
	return trace, nil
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
