package capture

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

// A sampler takes the CPU profile of some work whose length is not known.
//
// Best is one profile, which it ends with the work. But a server sends a profile only
// at its end, and so loses all of it to a WriteTimeout that the handler cannot extend.
// Where that may happen, the sampler takes pieces of 1, 2, 4 and more seconds, and
// goes back to shorter ones when one is lost. Where it cannot end a profile at all, as
// behind most proxies, it takes a second at a time.
type sampler struct {
	service *service
	options WindowOptions

	endsEarly  bool // a profile can be ended at will
	inOnePiece bool // that is the plan
	roundTrip  time.Duration
	idle       *profile.Profile // of a moment before the work; nil if there is none

	enough  context.Context // ends with the work
	end     context.CancelFunc
	stopped chan struct{} // closed when the fields below are final

	cpu     profile.Merger
	err     error   // why sampling was given up
	tooLong error   // why a piece was lost
	pieces  []piece // that were asked for
	covered float64 // requests done while the CPU was sampled
	// ahead is how far our clock is ahead of the service's, at least.
	ahead *time.Duration
}

// A piece is what one request for a CPU profile made the service do.
type piece struct {
	err       error
	locations int
	isLast    bool // it lasted until the work had ended
}

// longestPiece is long enough that the gaps between pieces are nothing.
const longestPiece = 32 * time.Second

func newSampler(ctx context.Context, s *service, o WindowOptions) *sampler {
	c := &sampler{service: s, options: o, stopped: make(chan struct{})}
	c.enough, c.end = context.WithCancel(ctx)
	began := time.Now()
	p, err := s.fetchCPU(ctx, nil, briefestCapture)
	c.roundTrip = min(max(0, time.Since(began)-briefestCapture), shortCapture/4)
	if err == nil {
		c.idle = withoutProfiler(p)
	}
	if isBusy(err) || isMissing(err) {
		c.err = err
	}
	c.endsEarly = err == nil && time.Duration(p.DurationNanos) < shortCapture*9/10
	c.inOnePiece = c.endsEarly && !o.Short && !s.hasMiddleware(ctx)
	return c
}

// hasMiddleware reports whether any code runs between the server and the profiling handlers.
// It may wrap the ResponseWriter, and so keep them from extending their deadline.
func (s *service) hasMiddleware(ctx context.Context) bool {
	p, err := s.fetch(ctx, "goroutine") // which has the stack of its own handler
	if err != nil {
		return true
	}
	plain := []string{"net/http.HandlerFunc.ServeHTTP", "net/http.(*ServeMux).ServeHTTP"}
	var stack []profile.LocationID
	for i := range p.Samples.Len() {
		stack = p.Samples.Stack(i, stack)
		inHandler := false
		for _, id := range stack {
			for _, line := range p.Locations[id].Lines {
				switch name := p.Functions[line.Function].Name; {
				case strings.HasPrefix(name, "net/http/pprof."):
					inHandler = true
				case inHandler && name == "net/http.serverHandler.ServeHTTP":
					return false
				case inHandler && !slices.Contains(plain, name):
					return true
				}
			}
		}
	}
	return true
}

// run takes profiles until the work has ended.
func (c *sampler) run(ctx context.Context) {
	const spare, unknownLength = 10 * time.Second, time.Hour

	defer close(c.stopped)
	length, shortest, longest := shortCapture, shortCapture, shortCapture
	if c.endsEarly {
		shortest = briefestCapture
	}
	if c.endsEarly && !c.options.Short {
		longest = longestPiece
	}
	if c.inOnePiece && c.options.Longest > 0 {
		length = c.options.Longest + spare
	} else if c.inOnePiece {
		length = unknownLength
	}
	for c.err == nil && c.enough.Err() == nil {
		switch err := c.take(ctx, length); {
		case err == nil:
			length = min(2*length, longest)
		case !mayBeTooLong(err) || length <= shortest:
			c.err = err
		case c.inOnePiece && len(c.pieces) == 1:
			c.tooLong, length = err, shortCapture
		default:
			c.tooLong, longest, length = err, length/2, length/2
		}
	}
}

// take adds one piece to the profile.
func (c *sampler) take(ctx context.Context, length time.Duration) error {
	var enough context.Context
	if c.endsEarly {
		enough = c.enough
	}
	stop := recordProgress(c.options.Done, length)
	p, err := c.service.fetchCPU(ctx, enough, length)
	done := stop()
	if err != nil {
		c.pieces = append(c.pieces, piece{err: err, isLast: c.enough.Err() != nil})
		return err
	}
	// On a busy server, the duration also has the wait to be written, after sampling ended.
	sampled := min(time.Duration(p.DurationNanos), length)
	isLast := c.enough.Err() != nil && sampled < length
	c.pieces = append(c.pieces, piece{locations: len(p.Locations), isLast: isLast})

	// The work went on while the piece was asked for and sent, and that takes long on a busy
	// server. The first piece began on an idle one, which tells how the two clocks stand.
	asked, answered := done[0].time, done[len(done)-1].time
	if ahead := asked.Sub(time.Unix(0, p.TimeNanos)); c.ahead == nil || ahead > *c.ahead {
		c.ahead = &ahead
	}
	delay := *c.ahead - asked.Sub(time.Unix(0, p.TimeNanos))
	from := asked.Add(max(0, min(delay, answered.Sub(asked)-sampled)))
	until := from.Add(sampled)
	if isLast {
		until = answered
	}
	if err := c.cpu.Add(withoutProfiler(p)); err != nil {
		return err
	}
	c.covered += done.at(until) - done.at(from)
	if !isLast && sampled < input.BriefestPiece {
		return input.ErrEndsEarly
	}
	return nil
}

// stop ends the sampling, and returns the profile or nil.
func (c *sampler) stop() *profile.Profile {
	c.end()
	<-c.stopped
	s := c.service
	cpu, _ := c.cpu.Profile() // it fails only without pieces
	switch {
	case c.err != nil:
		s.warnNoCPU(c.err, cpu)
	case c.tooLong != nil && cpu == nil:
		s.warn("capture-too-long", "the CPU profile was lost, perhaps to a time-out in the server or a proxy (%s); "+
			"try a longer run with -short-profiles", withoutAdvice(c.tooLong))
	case c.tooLong != nil:
		s.warn("capture-too-long", "a long CPU profile failed, so short ones were merged, which cover %.0f%% of the requests; "+
			"the server's WriteTimeout or a proxy may limit it (%s)", 100*c.covered/float64(max(1, c.options.Done())), withoutAdvice(c.tooLong))
	}
	return cpu
}

// wasOnePiece reports whether one profile has covered all of the work.
func (c *sampler) wasOnePiece() bool { return c.inOnePiece && len(c.pieces) == 1 && c.pieces[0].isLast }

// wasRefused reports whether the service surely did not start its profiler for the piece.
func (p piece) wasRefused() bool {
	refusal, isRefusal := errors.AsType[*remote.Refusal](p.err)
	return isBusy(p.err) || isRefusal && refusal.Status < http.StatusInternalServerError
}
