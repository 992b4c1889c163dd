package watch

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

// step is the time that a driven service lets pass at each request.
const step = 500 * time.Millisecond

func watcherOf(t *testing.T, target Target, o Options) *watcher {
	o.Every, o.Timeout = step, time.Minute
	w, err := newWatcher(&session{Options: o, began: time.Now(), warnings: &warningList{reporter: notice.Quiet()}}, target)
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
	return driveCollecting(t, s, snapshots, limit, true)
}

func driveCollecting(t *testing.T, s service, snapshots int, limit int64, collect bool) *Report {
	target := targetAt(t, s.url)
	target.Limit = limit
	w := watcherOf(t, target, Options{})
	for i := range snapshots {
		s.get(t, "/advance")
		if collect {
			s.get(t, "/debug/pprof/heap?gc=1")
		}
		taken := w.mustScrape(t)
		if taken.change != sameProcess {
			t.Fatalf("snapshot %d is taken for another process's", i)
		}
		taken.time, taken.lag = w.session.began.Add(time.Duration(i)*step), 0
		w.life.add(taken, w.session.began)
	}
	w.sawHeap = true
	return w.session.report(w)
}

func TestRealServices(t *testing.T) {
	p := buildService(t)
	for name, test := range map[string]func(*testing.T, program){
		"leaks": testLeaks, "steady": testSteady, "collections": testCollections, "identity": testIdentity, "pid": testPID,
		"copies": testCopies, "level": testLevel, "death": testDeath, "trouble": testTrouble, "awkward": testAwkwardService,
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
		"map":        {"heap-growth", 100_000 * 48 / 0.55, 0.5}, // a table is from 44% to 88% full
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

// The service's own collections find a growing value while it is being copied.
func testCopies(t *testing.T, p program) {
	for behaviour, rate := range map[string]float64{
		"string": 100 * 12 << 10, "three strings": 100 * 24 << 10, "blocks": 4 * 2.35 * (1 << 20),
	} {
		report := driveCollecting(t, p.start(t, "-driven", behaviour), 14, 0, behaviour == "blocks")
		if got := places(report.Findings); !slices.Equal(got, []string{"heap-growth " + markedLine(t, behaviour)}) {
			t.Errorf("%s: got %q and %+v", behaviour, got, report.Growth)
		} else if got := report.Findings[0].Rate; math.Abs(got/rate-1) > 0.2 {
			t.Errorf("%s: the rate is %.0f, want %.0f", behaviour, got, rate)
		}
	}
}

func testLevel(t *testing.T, p program) {
	report := drive(t, p.start(t, "-driven", "level", "garbage"), 14, 0)
	if len(report.Findings) > 0 || len(report.Growth) != 2 {
		t.Fatalf("got %q and %+v", places(report.Findings), report.Growth)
	}
	for i, want := range []struct {
		mark, unit string
		gain       float64
	}{{"level", "bytes", 50 << 20}, {"level goroutines", "goroutines", 200}} {
		g := report.Growth[i]
		if fmt.Sprint(g.File, ":", g.Line) != markedLine(t, want.mark) || g.Unit != want.unit || math.Abs((g.To-g.From)/want.gain-1) > 0.01 ||
			g.StartSeconds != 1 || g.EndSeconds != 3 || g.LevelSeconds != 3.5 {
			t.Errorf("got %+v, want %+v from 1s to 3s", g, want)
		}
	}
	var text strings.Builder
	if err := report.WriteText(&text, 3); err != nil || strings.Contains(text.String(), "leak") || strings.Contains(text.String(), "No line") ||
		!strings.Contains(text.String(), "from 0 goroutines to 200 goroutines between 1.0s and 3.0s") || !strings.Contains(text.String(), "stayed level for 3.5s") {
		t.Errorf("%v\n%s", err, text.String())
	}
}
