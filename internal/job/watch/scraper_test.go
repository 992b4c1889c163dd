package watch

import (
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

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
)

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

// Its heap profile is long as text, and its WriteTimeout allows only short CPU profiles.
func testAwkwardService(t *testing.T, p program) {
	s := p.start(t, "-driven", "uncollected")
	s.get(t, "/advance")
	var behind atomic.Pointer[service]
	behind.Store(&s)
	var texts atomic.Int32
	w := watcherOf(t, targetAt(t, frontOf(t, &behind, func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.FormValue("debug") == "1":
			texts.Add(1)
			_, _ = w.Write([]byte(strings.Repeat("#\t0x1\tmain.f+0x1\tmain.go:1\n", 1<<20) + s.get(t, "/debug/pprof/heap?debug=1")))
		case r.FormValue("seconds") == "3":
			http.Error(w, "profile duration exceeds server's WriteTimeout", http.StatusBadRequest)
		default:
			return true
		}
		return false
	})), Options{Own: []string{"example.com/other"}})

	first, second := w.mustScrape(t), w.mustScrape(t)
	if forced := s.forcedCollections(t); texts.Load() != 1 || first.memory == nil || second.memory != nil || forced != 2 {
		t.Errorf("the text was read %d times, for %+v and %+v, and %d collections were forced", texts.Load(), first.memory, second.memory, forced)
	}
	profiles := map[recording.Type]*profile.Profile{}
	w.scraper.cpuLength = 3 * time.Second
	if w.scraper.addCPU(t.Context(), profiles); profiles[recording.CPU] == nil {
		t.Errorf("there is no CPU profile: %v", w.session.warnings.all())
	}
	w.visit(t.Context())
	if w.warnAtEnd(); !slices.Equal(codes(w.session.warnings.all()), []string{"few-snapshots", "no-own-code"}) {
		t.Errorf("got %v", w.session.warnings.all())
	}
}
