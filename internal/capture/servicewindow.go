package capture

import (
	"context"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
	"example.com/hotpath/internal/remote"
)

// WindowOptions say how a service is profiled while it is given work.
type WindowOptions struct {
	Remote remote.Options
	// Patience is how long the service may take over its first answer.
	Patience time.Duration
	// Longest is the most that the window may last, or zero if that is not known.
	Longest time.Duration
	// Short takes the CPU profile in short pieces, even where a long one seems to work.
	Short bool
	// NoGC never forces a collection.
	NoGC bool
	// Done returns how many requests the service has been sent and is done with.
	Done func() int64
}

// A Window is the profiling of a service from before some work until after it.
//
// Where it can, it takes one CPU profile and ends it early. The allocation
// counters are then read after the profiler has started and before it stops, so
// that the megabytes that it needs for both are not in them.
type Window struct {
	WindowOptions
	service *service
	before  snapshot

	enough  context.Context // ends with the work
	end     context.CancelFunc
	sampled chan struct{} // closed when the fields below are final

	cpu      cpuSum
	cpuErr   error
	tooLong  error   // why a long profile was given up
	covered  float64 // requests done while the CPU was sampled
	unbroken bool    // the profiler neither started nor stopped during the work

	counters *allocation // at the start; nil if the service has none
}

// A Cost is what a service spent on each request. A figure is nil if it was not
// measured, or would rest on a handful of samples.
type Cost struct {
	CPUSeconds *float64 `json:"cpu_seconds"`
	CPUSamples int64    `json:"cpu_samples"` // in all
	Bytes      *float64 `json:"bytes"`
	Objects    *float64 `json:"allocs"`
	// Exact says that the allocations come from the runtime's counters, and not from samples.
	Exact bool `json:"allocs_exact"`
}

type allocation struct{ bytes, objects int64 }

// OpenWindow starts to profile a service, and returns when the work may begin.
// Ending ctx abandons the window.
func OpenWindow(ctx context.Context, url string, o WindowOptions) (*Window, error) {
	const profilerStart = 50 * time.Millisecond // the handler gives no sign of it

	s, err := new(Connector).connect(ctx, url, o.Remote, o.Patience)
	if err != nil {
		return nil, err
	}
	s.noGC = o.NoGC
	w := &Window{WindowOptions: o, service: s, sampled: make(chan struct{})}
	w.enough, w.end = context.WithCancel(ctx)
	began := time.Now()
	endsEarly := !o.Short && w.tryEndingEarly(ctx)
	roundTrip := min(time.Since(began), shortCapture/4)
	w.before = s.snapshot(ctx, cumulativeTypes())
	go w.sample(ctx, endsEarly)
	sleep(ctx, profilerStart+roundTrip)

	// A reading allocates after it has read the counters. A second one shows how much.
	first, firstErr := s.readCounters(ctx)
	second, secondErr := s.readCounters(ctx)
	if firstErr == nil && secondErr == nil {
		w.counters = &allocation{2*second.bytes - first.bytes, 2*second.objects - first.objects}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return w, nil
}

// tryEndingEarly reports whether a CPU profile can be ended at will, which a proxy may prevent.
func (w *Window) tryEndingEarly(ctx context.Context) bool {
	atOnce, end := context.WithCancel(ctx)
	end()
	p, err := w.service.fetchCPU(ctx, atOnce, shortCapture)
	if isBusy(err) {
		w.cpuErr = err
	}
	return err == nil && time.Duration(p.DurationNanos) < shortCapture*9/10
}

// sample takes CPU profiles until the work has ended.
func (w *Window) sample(ctx context.Context, endsEarly bool) {
	const spare, unknownLength = 10 * time.Second, time.Hour

	defer close(w.sampled)
	if w.cpuErr != nil {
		w.unbroken = true
		return
	}
	if endsEarly {
		length := unknownLength
		if w.Longest > 0 {
			length = w.Longest + spare
		}
		err := w.samplePiece(ctx, w.enough, length)
		if w.unbroken = w.enough.Err() != nil; mayBeTooLong(err) {
			w.tooLong = err
		} else {
			w.cpuErr = err
		}
	}
	for w.cpuErr == nil && w.enough.Err() == nil {
		w.cpuErr = w.samplePiece(ctx, nil, shortCapture)
	}
}

func (w *Window) samplePiece(ctx, enough context.Context, length time.Duration) error {
	start, before := time.Now(), w.Done()
	p, err := w.service.fetchCPU(ctx, enough, length)
	if err != nil {
		return err
	}
	requests := float64(w.Done() - before)
	if before > 0 && w.enough.Err() == nil {
		// The work also went on while this piece was asked for and sent. On a busy
		// server, its duration also has the wait to be written, after sampling ended.
		requests *= min(1, float64(min(p.DurationNanos, length.Nanoseconds()))/float64(time.Since(start)))
	}
	if err := w.cpu.add(p); err != nil {
		return err
	}
	w.covered += requests
	return nil
}

func (s *service) readCounters(ctx context.Context) (allocation, error) {
	m, err := s.readMemory(ctx, nil)
	if err != nil {
		return allocation{}, err
	}
	return allocation{m.TotalAlloc, m.Mallocs}, nil
}

// Close ends the window, once the work has ended. ctx must end no later than that of OpenWindow.
func (w *Window) Close(ctx context.Context) (*recording.Recording, Cost, error) {
	s := w.service
	counters, countersErr := s.readCounters(ctx)
	w.end()
	<-w.sampled

	cpu := w.cpu.profile()
	switch {
	case w.cpuErr != nil:
		s.warnNoCPU(w.cpuErr, cpu)
	case w.tooLong != nil && cpu == nil:
		s.warn("capture-too-long", "the CPU profile was lost, perhaps to the server's WriteTimeout (%s); -short-profiles takes it a second at a time", withoutAdvice(w.tooLong))
	case w.tooLong != nil:
		s.warnTooLong(w.tooLong)
	}
	r, err := s.finish(ctx, w.before, cpu)
	if err != nil {
		return nil, Cost{}, err
	}
	var counted *allocation
	if w.unbroken && w.counters != nil && countersErr == nil {
		counted = &allocation{max(0, counters.bytes-w.counters.bytes), max(0, counters.objects-w.counters.objects)}
	}
	return r, w.cost(cpu, r.Profiles[recording.Heap], counted), nil
}

// cost divides what was measured by the requests of the same time. Any argument may be nil.
func (w *Window) cost(cpu, heap *profile.Profile, counted *allocation) (cost Cost) {
	const handful, heapSamples = 10, 100

	if cpu != nil {
		if cost.CPUSamples = cpu.Total("samples"); cost.CPUSamples >= handful && w.covered > 0 {
			cost.CPUSeconds = new(cpuTime(cpu).Seconds() / w.covered)
		}
	}
	// Without a heap profile, the two readings of the counters may be of different processes.
	requests := float64(w.Done())
	if heap == nil || requests == 0 {
		return cost
	}
	// Samples are taken by bytes, so they say too little of the number of small objects.
	if cost.Exact = counted != nil; cost.Exact {
		cost.Bytes, cost.Objects = new(float64(counted.bytes)/requests), new(float64(counted.objects)/requests)
	} else if bytes := heap.Total("alloc_space"); bytes >= heapSamples*heap.Period {
		cost.Bytes = new(float64(bytes) / requests)
	}
	return cost
}
