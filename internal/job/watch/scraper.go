package watch

import (
	"context"
	"errors"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/remote"
)

// A scrape is what a service said at one time.
type scrape struct {
	time       time.Time
	heap       *profile.Profile
	goroutines *profile.Profile  // or nil
	memory     *memory.Breakdown // or nil
	change     change
	// fresh says that the heap profile has something new, and lag how old that is.
	fresh  bool
	lag    time.Duration
	forced bool // someone asked for the collection that it shows
}

// A scraper asks one service for its profiles, as cheaply for the service as it can.
type scraper struct {
	Options
	address   string
	warn      func(code, format string, args ...any)
	connector *capture.Connector
	endpoint  *capture.Endpoint // nil until it has been found
	process   *memory.Process   // or nil

	known     identity
	statsDue  time.Time
	cpuLength time.Duration // zero if no CPU profile is taken
	stale     int           // heap profiles
	unsampled bool          // the latest was taken with sampling off
}

func newScraper(t Target, o Options, connector *capture.Connector, warn func(code, format string, args ...any)) (*scraper, error) {
	const shortestCPU, longestCPU = time.Second, 10 * time.Second

	o.Remote.Socket = t.Socket
	s := &scraper{Options: o, address: t.Address, warn: warn, connector: connector}
	if o.Every >= 2*shortestCPU && !o.NoCPU && o.save != nil { // only a store has a use for it
		s.cpuLength = min(max(o.Every/10, shortestCPU), longestCPU).Truncate(time.Second)
	}
	// A slip in a header or a certificate is the user's to mend, and no failure of the target.
	u, err := remote.ParseURL(t.Address)
	if err == nil {
		_, err = remote.NewClient(u, o.Remote)
	}
	return s, err
}

func (s *scraper) scrape(ctx context.Context) (result scrape, err error) {
	defer func() { s.known.interrupted = err != nil }()
	if err := s.connect(ctx); err != nil {
		return result, err
	}
	reading, statsErr := s.readMemory(ctx)
	h, err := s.takeHeap(ctx, reading)
	if err != nil {
		return result, err
	}
	result = scrape{time: time.Now(), heap: h.Profile}
	result.forced = h.forced || h.stats != nil && h.stats.NumForcedGC > s.known.forced
	result.change, result.lag, result.fresh = s.known.learn(h)
	s.unsampled = h.Period == 0
	if !result.fresh {
		s.stale++
	}
	if result.change != sameProcess {
		s.statsDue = result.time
		if s.process != nil {
			reading.Residence, reading.ProcessErr = nil, errors.New("-pid was that of the process before")
		}
	}
	if reading.Stats != nil {
		result.memory = new(reading.Divide(h.Profile, h.collected))
	}
	var goroutinesErr error
	result.goroutines, goroutinesErr = s.endpoint.Goroutines(ctx)
	if ctx.Err() == nil {
		s.warnOfGaps(h.Profile, statsErr, reading.ProcessErr, goroutinesErr)
	}
	return result, nil
}

func (s *scraper) connect(ctx context.Context) (err error) {
	if s.endpoint != nil {
		return nil
	}
	if s.endpoint, err = s.connector.Connect(ctx, s.address, s.Remote, s.Timeout); errors.Is(err, capture.ErrNoPprof) {
		return errors.New(capture.ErrNoPprof.Error() + "; give the address that serves net/http/pprof")
	} else if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	if s.process != nil {
		s.warnOfProcess(s.endpoint.CheckProcess(s.process))
	}
	return nil
}

func (s *scraper) warnOfGaps(heap *profile.Profile, statsErr, processErr, goroutinesErr error) {
	s.warnOfProcess(processErr)
	if heap.Period == 0 {
		s.warn("heap-sampling-off", "heap sampling is off, so no line can be named; do not set runtime.MemProfileRate to 0")
	}
	if statsErr != nil {
		s.warn("memory-missing", "a snapshot has no breakdown of memory: %s", withoutAdvice(statsErr.Error()))
	}
	if goroutinesErr != nil {
		s.warn("goroutines-missing", "a snapshot has no goroutine profile: %s", withoutAdvice(goroutinesErr.Error()))
	}
}

func (s *scraper) warnOfProcess(err error) {
	if err != nil {
		s.warn("process-unreadable", "memory outside Go is not shown: %v", err)
		s.forgetProcess()
	}
}

func (s *scraper) forgetProcess() {
	if s.process != nil {
		s.process.Close()
		s.process = nil
	}
}

// The statistics come only after the text of the whole heap profile, which costs the
// service in proportion to its length. A long one is therefore read less often.
const (
	shortText      = 1 << 20
	textEachSecond = 128 << 10
)

// readMemory returns a reading without Stats if they are not due.
func (s *scraper) readMemory(ctx context.Context) (capture.MemoryReading, error) {
	if time.Now().Before(s.statsDue) {
		return capture.MemoryReading{}, nil
	}
	began := time.Now()
	reading, err := s.endpoint.Memory(ctx, s.process, false)
	var rest time.Duration
	if reading.Bytes > shortText {
		rest = time.Duration(reading.Bytes/textEachSecond) * time.Second
	}
	if err != nil && time.Since(began) >= s.Timeout {
		rest = max(rest, 10*s.Timeout)
	}
	s.statsDue = time.Now().Add(rest)
	return reading, err
}

// takeHeap forces a collection if none has run since the last scrape.
func (s *scraper) takeHeap(ctx context.Context, reading capture.MemoryReading) (h heapReading, err error) {
	h.stats = reading.Stats
	ran, known := s.known.hasCollected(h.stats, s.Every)
	if ran || !known || s.NoGC {
		// Without the statistics, only a profile that has moved shows a collection.
		if h.Profile, err = s.endpoint.Heap(ctx, false); err != nil || ran || s.NoGC || s.known.hasMoved(h.Profile) {
			return h, err
		}
	}
	h.forced = true
	if h.stats != nil && reading.Bytes <= shortText { // these tell the live heap exactly
		after, err := s.endpoint.Memory(ctx, nil, true)
		if err != nil {
			return h, err
		}
		h.collected = after.Stats
	}
	h.Profile, err = s.endpoint.Heap(ctx, h.collected == nil)
	return h, err
}

// addCPU adds a CPU profile, if there is room for one and the service gives it.
func (s *scraper) addCPU(ctx context.Context, profiles map[recording.Type]*profile.Profile) {
	if s.cpuLength == 0 {
		return
	}
	p, err := s.endpoint.CPU(ctx, s.cpuLength)
	_, refused := errors.AsType[*remote.Refusal](err)
	switch {
	case err == nil:
		profiles[recording.CPU] = p
	case ctx.Err() != nil:
	case errors.Is(err, capture.ErrProfilerBusy):
		s.warn("cpu-profile-busy", "a snapshot has no CPU profile, as %v", err)
	case s.cpuLength > time.Second: // the server's WriteTimeout or a proxy may allow a shorter one
		s.cpuLength = time.Second
		s.addCPU(ctx, profiles)
	case refused || s.answers(ctx):
		s.warn("cpu-profile-missing", "a snapshot has no CPU profile: %s", withoutAdvice(err.Error()))
	}
}

// answers tells a profile that was cut off from a service that has died.
func (s *scraper) answers(ctx context.Context) bool {
	_, err := s.endpoint.Goroutines(ctx)
	return err == nil
}
