package watch

import (
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/memory"
	"example.com/hotpath/internal/term"
)

// step is the time that a driven service lets pass at each request.
const step = 500 * time.Millisecond

func watcherOf(t *testing.T, target Target, o Options) *watcher {
	o.Every, o.Timeout = step, time.Minute
	w, err := newWatcher(&session{Options: o, began: time.Now(), warnings: &warningList{console: term.NewConsole(io.Discard)}}, target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.scraper.forgetProcess)
	return w
}

func (w *watcher) mustScrape(t *testing.T) scrape {
	t.Helper()
	s, err := w.scraper.scrape(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// drive watches a service by the service's own clock, which a busy machine cannot upset.
func drive(t *testing.T, s service, snapshots int, limit int64) *Report {
	target := targetAt(t, s.url)
	target.Limit = limit
	w := watcherOf(t, target, Options{})
	for i := range snapshots {
		s.get(t, "/advance")
		s.get(t, "/debug/pprof/heap?gc=1")
		taken := w.mustScrape(t)
		if taken.change != sameProcess {
			t.Fatalf("snapshot %d is taken for another process's", i)
		}
		taken.time, taken.lag = w.session.began.Add(time.Duration(i)*step), 0
		w.life.add(taken, w.session.began)
	}
	return w.session.report(w)
}

func TestRealServices(t *testing.T) {
	p := buildService(t)
	for name, test := range map[string]func(*testing.T, program){
		"leaks": testLeaks, "steady": testSteady, "collections": testCollections, "identity": testIdentity, "pid": testPID,
		"death": testDeath, "trouble": testTrouble,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func testLeaks(t *testing.T, p program) {
	const limit = 4 << 30

	for behaviour, want := range map[string]struct {
		rule         string
		rate, within float64
	}{
		"map":        {"heap-growth", 100_000 * 41 * 1.6, 0.5}, // a table is from 44% to 88% full
		"slice":      {"heap-growth", 100_000 * 32 * 1.12, 0.25},
		"subslices":  {"heap-growth", 100 * 64 << 10, 0.05},
		"goroutines": {"goroutine-growth", 100, 0.01},
	} {
		report := drive(t, p.start(t, "-driven", behaviour, "garbage", "warm-up"), 20, limit)
		if got := places(report.Findings); !slices.Equal(got, []string{want.rule + " " + markedLine(t, behaviour)}) {
			t.Errorf("%s: got %q", behaviour, got)
			continue
		}
		f := report.Findings[0]
		if math.Abs(f.Rate/want.rate-1) > want.within {
			t.Errorf("%s: the rate is %.0f, want %.0f", behaviour, f.Rate, want.rate)
		}
		if f.Unit == "bytes" && (*f.SecondsToLimit > limit/f.Rate || *f.SecondsToLimit < limit/f.Rate/6) {
			t.Errorf("%s: %.0fs are left at %.0f bytes a second", behaviour, *f.SecondsToLimit, f.Rate)
		}
		if started := markedLine(t, "started"); f.Unit == "goroutines" && !strings.Contains(f.Why, started[strings.LastIndex(started, "/")+1:]) {
			t.Errorf("%q does not name %s", f.Why, started)
		}
	}
}

func testSteady(t *testing.T, p program) {
	if report := drive(t, p.start(t, "-driven", "garbage", "sawtooth", "cache", "warm-up", "pool", "bursts"), 30, 0); len(report.Findings) > 0 {
		t.Errorf("got %q: %s", places(report.Findings), report.Findings[0].Why)
	}
}

func (s service) forcedCollections(t *testing.T) int64 {
	stats, err := memory.ReadStats(strings.NewReader(s.get(t, "/debug/pprof/heap?debug=1")))
	if err != nil {
		t.Fatal(err)
	}
	return stats.NumForcedGC
}

func testCollections(t *testing.T, p program) {
	const scrapes = 3

	for name, c := range map[string]struct {
		behaviour string
		noGC      bool
		forced    int64
		stale     bool
	}{
		"a quiet service":            {behaviour: "uncollected", forced: scrapes},
		"a quiet service and -no-gc": {behaviour: "uncollected", noGC: true, stale: true},
		"a busy service":             {behaviour: "collected"},
	} {
		s := p.start(t, "-driven", c.behaviour)
		w := watcherOf(t, targetAt(t, s.url), Options{NoGC: c.noGC})
		w.scraper.Every = time.Hour
		for range scrapes {
			s.get(t, "/advance")
			w.mustScrape(t)
		}
		if forced := s.forcedCollections(t); forced != c.forced || w.scraper.stale > 0 != c.stale {
			t.Errorf("%s: %d collections were forced, and %d profiles stale", name, forced, w.scraper.stale)
		}
	}
}

// frontOf serves whichever service is behind it. The guard reports whether a request may pass.
func frontOf(t *testing.T, behind *atomic.Pointer[service], guard func(http.ResponseWriter, *http.Request) bool) string {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(behind.Load().url)
			r.SetURL(target)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("debug") == "2" {
			t.Error("debug=2 stops the world")
		}
		if guard(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func testIdentity(t *testing.T, p program) {
	older := p.start(t, "-driven", "collected")
	older.get(t, "/advance")
	first := p.start(t, "-driven", "collected", "subslices")
	var behind atomic.Pointer[service]
	var hideStats atomic.Bool
	w := watcherOf(t, targetAt(t, frontOf(t, &behind, func(_ http.ResponseWriter, r *http.Request) bool {
		return !hideStats.Load() || r.FormValue("debug") == ""
	})), Options{})
	expect := func(s service, steps int, want change) {
		t.Helper()
		for range steps {
			s.get(t, "/advance")
		}
		behind.Store(&s)
		if got := w.mustScrape(t).change; got != want {
			t.Errorf("got change %d, want %d", got, want)
		}
	}
	expect(first, 1, sameProcess)
	expect(first, 1, sameProcess)
	expect(p.start(t, "-driven", "collected", "subslices"), 4, restarted) // and has already allocated more
	expect(older, 1, otherProcess)
	hideStats.Store(true)
	expect(older, 1, sameProcess)
	expect(p.start(t, "-driven", "warm-up"), 1, replaced)
}

func testPID(t *testing.T, p program) {
	if runtime.GOOS != "linux" {
		t.Skip("-pid needs Linux")
	}
	s := p.start(t, "-driven", "uncollected", "warm-up")
	s.get(t, "/advance")
	target := targetAt(t, s.url)
	target.PID = s.pid
	b := watcherOf(t, target, Options{}).mustScrape(t).memory
	const live = 50 * 200 << 10
	if b.RSS == 0 || b.Total() != b.RSS || b.Live < live || b.Live > live+2<<20 {
		t.Errorf("got %+v, want %d live", b, live)
	}
}
