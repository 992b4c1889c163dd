package capture

import (
	"context"
	"math"
	"slices"

	"example.com/hotpath/internal/measure/trace"
)

// A meter finds what a service allocates for some work, from the runtime's counters.
//
// Starting and stopping the CPU profiler takes megabytes. If one profile covers the
// work, the meter reads the counters inside it. Otherwise it reads them outside, and
// takes off what the profiler needed for each piece.
type meter struct {
	service  *service
	failed   bool  // a reading did
	latest   int64 // the bytes of the last reading
	wentDown bool  // so the readings are of several processes

	readings float64    // so far
	reading  allocation // what one allocates, after it has read the counters
	outside  allocation
	inside   []allocation
	emptyRun *estimate // of a profile with no samples, from its request to its reply

	tracer estimate
}

type allocation struct{ bytes, objects float64 }

func (a allocation) plus(times float64, b allocation) allocation {
	return allocation{a.bytes + times*b.bytes, a.objects + times*b.objects}
}

// An estimate may be off by its doubt.
type estimate struct {
	allocation
	doubt allocation
}

// read returns the counters, less what our own readings have allocated.
func (m *meter) read(ctx context.Context) allocation {
	if m.failed {
		return allocation{}
	}
	stats, err := m.service.readMemory(ctx, nil)
	if m.failed = err != nil; m.failed {
		return allocation{}
	}
	m.readings, m.latest, m.wentDown = m.readings+1, stats.TotalAlloc, m.wentDown || stats.TotalAlloc < m.latest
	return allocation{float64(stats.TotalAlloc), float64(stats.Mallocs)}.plus(1-m.readings, m.reading)
}

// measureReading finds what a reading allocates, which grows with the heap profile, and returns the counters.
func (m *meter) measureReading(ctx context.Context) allocation {
	m.reading = allocation{}
	first := m.read(ctx)
	second := m.read(ctx)
	m.reading, m.readings = second.plus(-1, first), 1
	return second
}

// begin is called before the sampler runs.
func (m *meter) begin(ctx context.Context, c *sampler) {
	if c.inOnePiece || c.err != nil {
		m.outside = m.measureReading(ctx)
	} else {
		m.outside = m.measureEmptyRuns(ctx, c)
	}
}

// measureEmptyRuns finds what a profile with no samples allocates, and returns the counters.
// Two rounds differ by what else the service allocates meanwhile.
func (m *meter) measureEmptyRuns(ctx context.Context, c *sampler) allocation {
	// A reading takes up to this much more when a collection has emptied the server's pools.
	const pooledBytes = 24 << 10

	var enough context.Context
	runs := 1.0
	if c.endsEarly { // they then take no time
		atOnce, end := context.WithCancel(ctx)
		end()
		enough, runs = atOnce, 4
	}
	counters := m.measureReading(ctx)
	var rounds [2]allocation
	for i := range rounds {
		for run := 0.0; run < runs && !m.failed; run++ {
			p, err := m.service.fetchCPU(ctx, enough, shortCapture)
			if c.idle == nil && err == nil && !c.endsEarly {
				c.idle = withoutProfiler(p)
			}
			m.failed = err != nil
		}
		before := counters
		counters = m.read(ctx)
		rounds[i] = allocation{}.plus(1/runs, counters.plus(-1, before))
	}
	a, b := rounds[0], rounds[1]
	m.emptyRun = &estimate{
		allocation{min(a.bytes, b.bytes), min(a.objects, b.objects)},
		allocation{math.Abs(a.bytes-b.bytes) + pooledBytes/runs, math.Abs(a.objects - b.objects)},
	}
	return counters
}

// addTrace takes off what a trace has made the service allocate. t is nil if it could not be read.
// The readings inside one profile miss its last table, if it was still running then.
func (m *meter) addTrace(t *trace.Trace, c *sampler, wasRunning bool) {
	var tables []trace.Table
	if t != nil {
		tables = t.Tables
	}
	if c.wasOnePiece() && wasRunning && tables != nil {
		tables = tables[:len(tables)-1]
	}
	m.tracer = costOfTables(tables)
	if !c.inOnePiece {
		start := allocation{bytes: 2320 << 10, objects: 100} // nearly all is two logs for CPU samples
		m.tracer = estimate{m.tracer.plus(1, start), m.tracer.doubt.plus(1, allocation{16 << 10, 50})}
	}
	if t == nil || t.IsCut { // two tables or so were lost on the way
		lost := allocation{bytes: 64 << 10, objects: 250}
		m.tracer = estimate{m.tracer.plus(1, lost), m.tracer.doubt.plus(1, lost)}
	}
}

// costOfTables is what the runtime allocates to write a trace's tables, as measured with Go 1.26.
func costOfTables(tables []trace.Table) (e estimate) {
	stack, frame, idle := allocation{bytes: 240, objects: 2}, allocation{bytes: 34}, allocation{bytes: 170}
	for _, t := range tables {
		stacks := allocation{objects: 8}.plus(float64(t.Stacks), stack).plus(float64(t.Frames), frame)
		e.allocation = e.plus(1, stacks).plus(float64(t.Idle), idle)
		e.doubt = e.doubt.plus(0.05, stacks).plus(0.4*float64(t.Idle), idle)
	}
	return e
}

// readInside is called at each end of the work, if one profile is to cover it.
func (m *meter) readInside(ctx context.Context) { m.inside = append(m.inside, m.read(ctx)) }

// end is called when the sampler has stopped. It returns nil if the allocations are not known.
func (m *meter) end(ctx context.Context, c *sampler) *estimate {
	var e estimate
	if c.wasOnePiece() {
		e.allocation = m.inside[1].plus(-1, m.inside[0])
		return m.checked(e)
	}
	e.allocation = m.read(ctx).plus(-1, m.outside)
	runs, mostLocations := slices.DeleteFunc(slices.Clone(c.pieces), piece.wasRefused), 0
	for _, p := range runs {
		mostLocations = max(mostLocations, p.locations)
	}
	if m.emptyRun == nil && len(runs) > 0 {
		m.measureEmptyRuns(ctx, c)
	}
	for _, p := range runs {
		samples, doubt := costOfSamples(p.locations), 0.5
		if p.err != nil {
			samples, doubt = costOfSamples(mostLocations), 1
		}
		e.allocation = e.plus(-1, m.emptyRun.allocation).plus(-1, samples)
		e.doubt = e.doubt.plus(1, m.emptyRun.doubt).plus(doubt, samples)
		if p.err != nil && c.err != nil { // it may have failed before it reached the handler
			e.doubt = e.doubt.plus(1, m.emptyRun.allocation)
		}
	}
	return m.checked(e)
}

// costOfSamples is what runtime/pprof allocates for a profile's content, as measured with Go 1.26.
// It varies with the names and the release, so half of it counts as doubt.
func costOfSamples(locations int) allocation {
	tables, location := allocation{bytes: 17 << 10, objects: 20}, allocation{bytes: 1150, objects: 6}
	return allocation{}.plus(float64(min(locations, 1)), tables).plus(float64(locations), location)
}

func (m *meter) checked(e estimate) *estimate {
	if m.failed {
		return nil
	}
	e.allocation, e.doubt = e.plus(-1, m.tracer.allocation), e.doubt.plus(1, m.tracer.doubt)
	e.bytes, e.objects = max(0, e.bytes), max(0, e.objects)
	return &e
}
