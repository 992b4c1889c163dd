package watch

import (
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/cli/console"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
)

func codes(warnings []notice.Warning) (list []string) {
	for _, w := range warnings {
		list = append(list, w.Code)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// A service is killed in mid-leak, and a steady one takes its place.
func testDeath(t *testing.T, p program) {
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	var behind atomic.Pointer[service]
	behind.Store(new(p.start(t, "goroutines")))
	url := frontOf(t, &behind, func(http.ResponseWriter, *http.Request) bool { return true })

	var snapshots, restarts int
	var atOnce []*Report
	o := Options{Every: 200 * time.Millisecond, Timeout: time.Minute, Wait: time.Minute}
	o.save = func(s store.Snapshot) error {
		if snapshots++; snapshots == 12 {
			behind.Load().kill()
		}
		if s.Restarted {
			restarts++
			stop()
		}
		return nil
	}
	o.Ended = func(r *Report) {
		atOnce = append(atOnce, r)
		behind.Store(new(p.start(t, "pool")))
	}
	report, err := Run(ctx, []Target{targetAt(t, url)}, o, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"goroutine-growth " + markedLine(t, "goroutines")}
	if len(atOnce) != 1 || atOnce[0].Targets[0].State != Dead || !slices.Equal(places(atOnce[0].Findings), want) {
		t.Fatalf("at its death: %+v", atOnce)
	}
	if status := report.Targets[0]; status.State != Up || status.Restarts != 1 || restarts != 1 || status.Snapshots != snapshots {
		t.Errorf("got %+v after %d snapshots and %d restarts", status, snapshots, restarts)
	}
	if !slices.Equal(places(report.Findings), want) || !report.Findings[0].Ended {
		t.Errorf("at the end: %+v", report.Findings)
	}
}

// One target is sound but gives no CPU profile, the others are not, and the disk is full.
func testTrouble(t *testing.T, p program) {
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	var behind atomic.Pointer[service]
	behind.Store(new(p.start(t, "-driven")))
	var cutOff sync.WaitGroup
	cutOff.Add(1)
	endlessWasCutOff := sync.OnceFunc(cutOff.Done)
	var targets []Target
	for _, guard := range []func(http.ResponseWriter, *http.Request) bool{
		func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return false },
		func(w http.ResponseWriter, _ *http.Request) bool {
			defer endlessWasCutOff()
			text := append([]byte{0x32, 0x7f}, make([]byte, 0x7f)...) // one more string for its table
			zipped, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
			for range 200 << 20 / len(text) {
				if _, err := zipped.Write(text); err != nil {
					return false
				}
			}
			t.Error("an endless profile was read on")
			return false
		},
		func(w http.ResponseWriter, r *http.Request) bool {
			http.Error(w, "\x1b[2J"+r.URL.RawQuery, http.StatusForbidden)
			return false
		},
		func(w http.ResponseWriter, r *http.Request) bool {
			if r.FormValue("seconds") != "" {
				http.Error(w, "Could not enable CPU profiling: cpu profiling already in use", http.StatusInternalServerError)
			}
			return r.FormValue("seconds") == ""
		},
	} {
		targets = append(targets, targetAt(t, strings.Replace(frontOf(t, &behind, guard), "//", "//user:hunter2@", 1)+"?token=hunter3"))
	}

	snapshots := 0
	o := Options{Every: 2 * time.Second, Timeout: time.Hour}
	o.save = func(s store.Snapshot) error {
		if s.Profiles[recording.Heap] == nil || s.Profiles[recording.Goroutine] == nil || s.Memory.Total() == 0 {
			t.Errorf("got %+v", s)
		}
		if snapshots++; snapshots == 2 {
			cutOff.Wait()
			stop()
		}
		return errors.New("no space left on device")
	}
	var output strings.Builder
	report, err := Run(ctx, targets, o, console.New(&output))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"cpu-profile-busy", "never-answered", "not-saved"} {
		if !slices.Contains(codes(report.Warnings), want) {
			t.Errorf("got %v, and no %s", report.Warnings, want)
		}
	}
	if sound := report.Targets[3]; sound.Snapshots < 2 || sound.Snapshots != snapshots {
		t.Errorf("got %+v", sound)
	}
	if err := errors.Join(report.WriteText(&output, 3), report.WriteJSON(&output)); err != nil || strings.Contains(output.String(), "hunter") || strings.Contains(output.String(), "\x1b") {
		t.Errorf("%v\n%s", err, output.String())
	}
}

func TestNoAnswerIsAnError(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := Run(t.Context(), []Target{targetAt(t, server.URL)}, Options{Every: time.Hour, Wait: time.Millisecond, Timeout: time.Minute}, notice.Quiet())
	if err == nil || !strings.Contains(err.Error(), server.URL+": there are no profiles there") {
		t.Errorf("got %v", err)
	}
}

func TestPace(t *testing.T) {
	const megabyte, every = 1 << 20, 30 * time.Second

	for name, c := range map[string]struct {
		megabytes []float64
		limit     int64
		want      bool
	}{
		"flat":                 {[]float64{500, 500, 510}, 0, false},
		"fast":                 {[]float64{500, 500, 800}, 0, true},
		"slow":                 {[]float64{2000, 2150, 2300}, 0, false},
		"slow, near the limit": {[]float64{2000, 2150, 2300}, 3000 * megabyte, true},
		"a sawtooth":           {[]float64{900, 100, 400, 800}, 0, false},
	} {
		l := newLife(nil)
		for i, level := range c.megabytes {
			l.heap.total = level * megabyte
			l.pace(scrape{time: time.Unix(1, 0).Add(time.Duration(i) * every), heap: &profile.Profile{Header: profile.Header{Period: 512 << 10}}}, every, c.limit)
		}
		if l.climbsFast != c.want {
			t.Errorf("%s: got %v", name, l.climbsFast)
		}
	}
}

func TestBoardShowsTheTroubledFirst(t *testing.T) {
	s := new(session)
	for range 50 {
		s.watchers = append(s.watchers, &watcher{status: Status{name: "calm", State: Up, Memory: &memory.Breakdown{Live: 1}}})
	}
	s.watchers[30].status = Status{name: "growing", State: Up, recentRate: 1e6}
	s.watchers[40].status = Status{name: "gone", Service: "a\nb", State: Dead}
	lines := s.board(10)
	if len(lines) != 10 || !strings.HasPrefix(lines[1], `a\nb gone`) || !strings.HasPrefix(lines[2], "growing") || lines[9] != "and 42 more" {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}
