package capture

import (
	"context"
	"errors"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/remote"
)

// An Endpoint is the /debug/pprof of a service, for a caller that asks for one thing
// at a time and keeps asking. No request lasts longer than the caller's patience.
type Endpoint struct{ service *service }

// Connect finds the handlers at or below a URL.
func (c *Connector) Connect(ctx context.Context, url string, o remote.Options, patience time.Duration) (*Endpoint, error) {
	ctx, cancel := within(ctx, patience)
	defer cancel()
	s, err := c.connect(ctx, url, o, patience)
	if err != nil {
		return nil, err
	}
	s.patience = patience
	return &Endpoint{s}, nil
}

// within also bounds an answer that keeps coming.
func within(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, errors.New("no whole answer came within "+patience.String()+"; check that the service is healthy, or raise -timeout"))
}

// CheckProcess returns an error if a process cannot be the service.
func (e *Endpoint) CheckProcess(process *memory.Process) error {
	return process.CheckRuns(e.service.program)
}

// Memory reads the memory statistics, after a collection if that is asked for. process may be nil.
func (e *Endpoint) Memory(ctx context.Context, process *memory.Process, collect bool) (MemoryReading, error) {
	ctx, cancel := within(ctx, e.service.patience)
	defer cancel()
	return e.service.readMemory(ctx, process, collection(collect)...)
}

// Heap returns the heap profile, after a collection if that is asked for.
func (e *Endpoint) Heap(ctx context.Context, collect bool) (*profile.Profile, error) {
	return e.fetch(ctx, 0, "heap", "inuse_space", collection(collect)...)
}

func collection(collect bool) []string {
	if collect {
		return []string{"gc=1"}
	}
	return nil
}

// Goroutines returns the goroutine profile.
func (e *Endpoint) Goroutines(ctx context.Context) (*profile.Profile, error) {
	return e.fetch(ctx, 0, "goroutine", "goroutine")
}

// CPU returns a CPU profile of a length in whole seconds. It does not wait for another to end.
func (e *Endpoint) CPU(ctx context.Context, length time.Duration) (*profile.Profile, error) {
	p, _, err := input.SampleFor(length, func(left time.Duration) (*profile.Profile, error) {
		return e.fetch(ctx, left, "profile", "cpu", secondsParameter(left))
	})
	if p != nil && !errors.Is(err, input.ErrEndsEarly) {
		return p, nil // its duration says what it covers
	} else if isBusy(err) {
		return nil, ErrProfilerBusy
	}
	return nil, err
}

// ErrProfilerBusy is the error for a service of which someone else is taking a CPU profile.
var ErrProfilerBusy = errors.New("another one is running, and Go allows one at a time")

// fetch returns a profile that has a sample type, less the profiler's own samples.
func (e *Endpoint) fetch(ctx context.Context, length time.Duration, handler, sampleType string, parameters ...string) (*profile.Profile, error) {
	s := e.service
	ctx, cancel := within(ctx, length+s.patience)
	defer cancel()
	p, err := s.decode(s.client.Get(ctx, s.url(handler, parameters...), length+s.patience))
	if err != nil {
		return nil, err
	}
	if p.TypeIndex(sampleType) < 0 {
		return nil, errOtherAnswer
	}
	return withoutProfiler(p), nil
}
