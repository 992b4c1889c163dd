package capture

import (
	"bytes"
	"context"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

// WindowOptions say how a service is profiled while it is given work.
type WindowOptions struct {
	Remote remote.Options
	// Patience is how long the service may take over its first answer.
	Patience time.Duration
	// Longest is the most that the window may last, or zero if that is not known.
	Longest time.Duration
	// Short takes the CPU profile a second at a time, even where a longer one seems to work.
	Short bool
	// NoGC never forces a collection.
	NoGC bool
	// NoTrace takes no execution trace.
	NoTrace bool
	// Planned is how long the work is to last, or zero if that is not known.
	Planned time.Duration
	// Done returns how many requests the service has been sent and is done with.
	Done func() int64
}

// A Window is the profiling of a service from before some work until after it.
type Window struct {
	WindowOptions
	// Trace is the recording's execution trace, once the window is closed. It may be nil.
	Trace *trace.Trace

	service *service
	tracing *tracing
	before  snapshot
	sampler *sampler
	meter   meter
}

// A Cost is what a service spent on each request. A figure is nil if it was not
// measured, or would rest on a handful of samples.
type Cost struct {
	CPUSeconds *float64 `json:"cpu_seconds"`
	CPUSamples int64    `json:"cpu_samples"` // in all
	Bytes      *float64 `json:"bytes"`
	Objects    *float64 `json:"allocs"`
	// Exact says that the allocations come from the runtime's counters, with no more than 1% in doubt.
	Exact bool `json:"allocs_exact"`
}

// OpenWindow starts to profile a service, and returns when the work may begin.
// Ending ctx abandons the window.
func OpenWindow(ctx context.Context, url string, o WindowOptions) (*Window, error) {
	const profilerStart = 50 * time.Millisecond // the handler gives no sign of it

	s, err := new(Connector).connect(ctx, url, o.Remote, o.Patience)
	if err != nil {
		return nil, err
	}
	s.noGC = o.NoGC
	w := &Window{WindowOptions: o, service: s, sampler: newSampler(ctx, s, o), meter: meter{service: s}}
	w.before = s.snapshot(ctx, cumulativeTypes())
	if !o.NoTrace && w.sampler.inOnePiece { // what it takes to start is then in no reading
		w.startTrace(ctx)
		s.awaitTracer(ctx, w.tracing)
	}
	w.meter.begin(ctx, w.sampler)
	if !o.NoTrace && !w.sampler.inOnePiece { // and here the meter may have taken seconds
		w.startTrace(ctx)
	}
	go w.sampler.run(ctx)
	sleep(ctx, profilerStart+w.sampler.roundTrip)
	if w.sampler.inOnePiece {
		w.meter.readInside(ctx)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return w, nil
}

func (w *Window) startTrace(ctx context.Context) {
	plan := tracePlan{length: longestTrace, planned: w.Planned}
	if !w.sampler.endsEarly { // it must not outlast the work by much
		plan.length = min(max(w.Planned, shortCapture), longestTrace/6)
	}
	w.tracing = w.service.startTrace(ctx, plan)
}

// readTrace waits for the trace, and tells the meter what it made the service allocate.
func (w *Window) readTrace(ctx context.Context, wasRunning bool) {
	t := w.tracing
	<-t.done
	if t.err == nil {
		w.Trace, t.err = trace.Read(ctx, bytes.NewReader(t.data))
		w.meter.addTrace(w.Trace, w.sampler, wasRunning)
	}
	w.service.isTraced = t.err == nil
	if t.err != nil {
		t.data = nil
		w.service.warnNoTrace(t.err)
	}
}

// Close ends the window, once the work has ended. ctx must end no later than that of OpenWindow.
func (w *Window) Close(ctx context.Context) (*recording.Recording, Cost, error) {
	if w.sampler.inOnePiece {
		w.meter.readInside(ctx)
	}
	wasTracing := w.tracing != nil && w.tracing.stop(w.sampler.endsEarly)
	cpu := w.sampler.stop()
	if w.tracing != nil {
		w.readTrace(ctx, wasTracing)
	}
	allocated := w.meter.end(ctx, w.sampler)
	r, err := w.service.finish(ctx, w.before, cpu)
	if err == nil {
		err = w.tracing.addTo(ctx, r)
	}
	if err != nil {
		return nil, Cost{}, err
	}
	// A heap profile is missing if its counts went down. One of several processes has had only some of the requests.
	heap := r.Profiles[recording.Heap]
	if heap == nil || w.meter.wentDown {
		if heap != nil {
			r.Warn("profile-missing", "there is no cost for each request, as %v", errOtherProcess)
		}
		return r, Cost{}, nil
	}
	cost := w.cost(cpu, heap, allocated)
	if before, during := busyness(w.sampler.idle), busyness(cpu); cost.CPUSeconds != nil && before > during/5 {
		cost.Exact = false
		r.Warn("other-work", "the server used about %.1f processors before the load and %.1f during it; its other work is "+
			"in the findings and in the cost of each request, which is too high; use a server with no other work", before, during)
	}
	return r, cost, nil
}

// busyness returns how many processors a CPU profile shows in use, or zero if it has too few samples to tell.
func busyness(cpu *profile.Profile) float64 {
	const few = 3

	if cpu == nil || cpu.Total("samples") < few || cpu.DurationNanos == 0 {
		return 0
	}
	return float64(cpuTime(cpu)) / float64(cpu.DurationNanos)
}

// cost divides what was measured by the requests of the same time. cpu and allocated may be nil.
func (w *Window) cost(cpu, heap *profile.Profile, allocated *estimate) (cost Cost) {
	const handful, heapSamples = 10, 100
	const exact, usable = 0.01, 0.1

	if cpu != nil {
		if cost.CPUSamples = cpu.Total("samples"); cost.CPUSamples >= handful && w.sampler.covered > 0 {
			cost.CPUSeconds = new(cpuTime(cpu).Seconds() / w.sampler.covered)
		}
	}
	requests := float64(w.Done())
	if requests == 0 {
		return cost
	}
	if a := allocated; a != nil {
		if a.doubt.bytes <= usable*a.bytes {
			cost.Bytes = new(a.bytes / requests)
		}
		if a.doubt.objects <= usable*a.objects {
			cost.Objects = new(a.objects / requests)
		}
		cost.Exact = a.doubt.bytes <= exact*a.bytes && a.doubt.objects <= exact*a.objects
	}
	// Samples are taken by bytes, so they say too little of the number of small objects.
	// Without a collection, they are not of the window.
	if bytes := heap.Total("alloc_space"); cost.Bytes == nil && !w.NoGC && heap.Period > 0 && bytes >= heapSamples*heap.Period {
		cost.Bytes = new(float64(bytes) / requests)
	}
	return cost
}
