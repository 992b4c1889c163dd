package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/sys/remote"
)

// longestTrace bounds a trace that nobody asked for.
const longestTrace = 30 * time.Second

// A tracePlan says how much of an execution trace to take.
type tracePlan struct {
	length  time.Duration
	planned time.Duration // of the work that is traced, or zero if that is not known
	isWhole bool          // the user asked for it, so it may cost what it will
}

// allowance returns how large the trace may be. What tracing costs a service goes with the bytes that it writes, so
// a quiet service is traced throughout, and a saturated one only at first. See docs/performance.md.
func (p tracePlan) allowance(elapsed time.Duration) int {
	const atLeast, perSecond, usualLength = 768 << 10, 150 << 10, 10 * time.Second
	return atLeast + int(perSecond*min(max(cmp.Or(p.planned, usualLength), elapsed), longestTrace).Seconds())
}

// A tracing is an execution trace on its way.
type tracing struct {
	enough context.Context    // has ended once the trace has, or has been asked to
	end    context.CancelFunc // asks the service to end it early
	done   chan struct{}      // closed when the fields below are final

	data   []byte
	lasted time.Duration
	err    error
}

func (s *service) startTrace(ctx context.Context, plan tracePlan) *tracing {
	enough, end := context.WithCancel(ctx)
	t := &tracing{enough: enough, end: end, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer end()
		began := time.Now()
		t.data, t.err = s.fetchTrace(ctx, enough, end, plan)
		t.lasted = min(plan.length, time.Since(began).Round(100*time.Millisecond))
	}()
	return t
}

// awaitTracer returns once a trace has begun or failed. Its handler gives no sign, but its goroutine goes to sleep.
func (s *service) awaitTracer(ctx context.Context, t *tracing) {
	const first, last = 20 * time.Millisecond, 2 * time.Second

	for pause := first; pause < last && t.enough.Err() == nil; pause *= 2 {
		sleep(t.enough, pause)
		p, err := s.fetch(ctx, "goroutine")
		if err != nil || p.HasFunction("net/http/pprof.Trace") && p.HasFunction("net/http/pprof.sleep") {
			return
		}
	}
}

// stop asks for the end of the trace, if the service can be asked. It reports whether the trace was still running.
func (t *tracing) stop(canAsk bool) bool {
	wasRunning := t.enough.Err() == nil
	if canAsk {
		t.end()
	}
	return wasRunning
}

// fetchTrace returns what has come even if the rest is lost, as a trace is sound up to its last whole second.
func (s *service) fetchTrace(ctx, enough context.Context, end func(), plan tracePlan) ([]byte, error) {
	size, err := limit.MaxSize()
	if err != nil {
		return nil, err
	}
	began, u := time.Now(), s.url("trace", secondsParameter(plan.length))
	body, err := s.client.GetUntil(ctx, enough, u, plan.length+fetchPatience)
	if err != nil {
		return nil, err
	}
	defer body.Close()

	// A proxy may not pass on the wish to end, and a server has more under way when it hears of it.
	const tooMuch = 64 << 20
	var trace bytes.Buffer
	for source := size.Reader(body, "the trace is"); err == nil && (plan.isWhole || trace.Len() < tooMuch); {
		_, err = io.CopyN(&trace, source, 32<<10)
		if !plan.isWhole && trace.Len() > plan.allowance(time.Since(began)) {
			end()
		}
	}
	switch {
	case bytes.HasPrefix(trace.Bytes(), []byte("go 1.")):
		return trace.Bytes(), nil
	case err == nil || errors.Is(err, io.EOF):
		return nil, errOtherAnswer
	}
	return nil, err
}

// warnNoTrace says why there is none.
func (s *service) warnNoTrace(cause error) {
	const loss = "there is no execution trace, which shows what requests wait for"
	switch refusal, _ := errors.AsType[*remote.Refusal](cause); {
	case refusal != nil && strings.Contains(refusal.Message, "already enabled"):
		s.warn("no-trace", "%s, as another one is running and Go allows one at a time; "+
			"try again when it has ended", loss)
	case isMissing(cause):
		s.warn("no-trace", "%s, as the server has no handler for it; "+
			`add mux.HandleFunc("/debug/pprof/trace", pprof.Trace)`, loss)
	default:
		s.warn("no-trace", "%s: %s", loss, withoutAdvice(cause))
	}
}

// addTo gives a recording the trace, if there is one. It closes the recording if that fails.
func (t *tracing) addTo(ctx context.Context, r *recording.Recording) (err error) {
	defer closeOnError(r, &err)
	if t == nil || t.data == nil {
		return nil
	}
	if _, err = scratchOf(ctx, r); err != nil {
		return err
	}
	return r.SetTrace(bytes.NewReader(t.data))
}
