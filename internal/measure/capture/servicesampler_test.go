package capture

import (
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"example.com/hotpath/internal/sys/remote"
)

// A saturated server is slow to start a profile and to send it, and does requests meanwhile.
func TestOnlyTheRequestsOfTheSampledTimeCount(t *testing.T) {
	t.Parallel()
	const delay, skew = 400 * time.Millisecond, time.Hour
	var began atomic.Pointer[time.Time]
	var profiles, sampled atomic.Int64
	done := func() int64 { // one in each millisecond, once the work has begun
		if start := began.Load(); start != nil {
			return time.Since(*start).Milliseconds()
		}
		return 0
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
		if strings.HasSuffix(r.URL.Path, "profile") {
			if profiles.Add(1) > 1 {
				time.Sleep(delay)
			}
			start, before := time.Now(), done()
			began.CompareAndSwap(nil, &start)
			time.Sleep(time.Second)
			sampled.Add(done() - before)
			p.TimeNanos, p.DurationNanos = start.Add(skew).UnixNano(), int64(time.Since(start))
			time.Sleep(delay)
		}
		_ = p.Write(w)
	}))
	defer server.Close()
	s, err := new(Connector).connect(t.Context(), server.URL, remote.Options{}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	c := &sampler{service: s, options: WindowOptions{Done: done}, enough: t.Context()}
	for range 2 {
		if err := c.take(t.Context(), shortCapture); err != nil {
			t.Fatal(err)
		}
	}
	if math.Abs(c.covered/float64(sampled.Load())-1) > 0.1 {
		t.Errorf("%.0f requests count, and %d were sampled", c.covered, sampled.Load())
	}
}

func TestMiddlewareShowsInTheHandlersStack(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	for handler, want := range map[http.Handler]bool{mux: false, http.TimeoutHandler(mux, time.Minute, ""): true, &wrapper{mux}: true} {
		server := httptest.NewServer(handler)
		s, err := new(Connector).connect(t.Context(), server.URL, remote.Options{}, time.Minute)
		if err != nil || s.hasMiddleware(t.Context()) != want {
			t.Errorf("behind %T, middleware is not %v (%v)", handler, want, err)
		}
		server.Close()
	}
}

type wrapper struct{ next http.Handler }

func (h *wrapper) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.next.ServeHTTP(w, r) }
