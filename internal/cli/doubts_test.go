package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"os"
	"path/filepath"
	"runtime"
	runtimepprof "runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/testkit/proftest"
)

func TestAFetchedHeapIsSaidToBeStale(t *testing.T) {
	t.Setenv("PPROF_TMPDIR", t.TempDir())
	server := httptest.NewServer(httppprof.Handler("heap"))
	defer server.Close()
	for path, want := range map[string]bool{"heap": true, "allocs": true, "heap?debug=1": true, "heap?gc=0": true, "heap?gc=1": false} {
		stdout, stderr, status := hotpath("", "pprof", "-json", server.URL+"/debug/pprof/"+path)
		if status != exitDone || strings.Contains(stderr, "last garbage collection") != want || strings.Contains(stdout, "stale-heap") != want {
			t.Errorf("%s: status %d: %s", path, status, stderr)
		}
	}
	for _, flag := range []string{"-tagfocus", "-tagignore", "-tagshow", "-taghide", "-tagroot", "-tagleaf"} {
		if _, stderr, _ := hotpath("", "pprof", "-top", flag, "user", server.URL+"/debug/pprof/heap"); !strings.Contains(stderr, "a heap profile has no such labels") {
			t.Errorf("%s: %s", flag, stderr)
		}
	}
}

func steadyProfile(sampleType, function string, length time.Duration) *pprof.Profile {
	f := &pprof.Function{ID: 1, Name: function}
	location := &pprof.Location{ID: 1, Line: []pprof.Line{{Function: f}}}
	kind := &pprof.ValueType{Type: sampleType, Unit: "count"}
	return &pprof.Profile{
		SampleType: []*pprof.ValueType{kind}, PeriodType: kind, DurationNanos: int64(length),
		Function: []*pprof.Function{f}, Location: []*pprof.Location{location},
		Sample: []*pprof.Sample{{Location: []*pprof.Location{location}, Value: []int64{length.Milliseconds()}}},
	}
}

func TestABaseOfAnotherLengthGetsAWarning(t *testing.T) {
	oracle := proftest.FindPprof(t)
	for _, c := range []struct {
		flags, sampleType, function string
		length                      time.Duration
		want                        string
	}{
		{"-diff_base", "cpu", "main.f", 3 * time.Second, "covers 3s and its base 1s, so a steady load shows as +200%"},
		{"-base", "alloc_space", "main.f", time.Second / 2, "-50%"},
		{"-diff_base", "cpu", "testing.(*B).runN", time.Second, "profiles of benchmarks"},
		{"-diff_base", "cpu", "main.f", 1020 * time.Millisecond, ""},
		{"-normalize -diff_base", "cpu", "main.f", 3 * time.Second, ""},
		{"-diff_base", "inuse_space", "main.f", 3 * time.Second, ""},
	} {
		args := append(strings.Fields("-top "+c.flags),
			proftest.Save(t, steadyProfile(c.sampleType, c.function, time.Second)), proftest.Save(t, steadyProfile(c.sampleType, c.function, c.length)))
		want, _ := oracle.Run(t, "", args...)
		stdout, stderr, _ := hotpath("", append([]string{"pprof"}, args...)...)
		if stdout != want || !strings.Contains(stderr, c.want) || c.want == "" && stderr != "" {
			t.Errorf("%+v:\n%s%s\nwant\n%s", c, stderr, stdout, want)
		}
	}
}

func TestExplainReadsACutProfileWherePprofDoes(t *testing.T) {
	for range 64 {
		runtime.KeepAlive(make([]byte, 1<<20))
	}
	runtime.GC()
	var written bytes.Buffer
	if err := runtimepprof.WriteHeapProfile(&written); err != nil {
		t.Fatal(err)
	}
	whole := written.Bytes()
	nameless := 0
	for tenths := 1; tenths < 10; tenths++ {
		path := filepath.Join(t.TempDir(), "cut.pb.gz")
		if err := os.WriteFile(path, whole[:len(whole)*tenths/10], 0o666); err != nil {
			t.Fatal(err)
		}
		_, _, want := hotpath("", "pprof", "-top", "-symbolize=none", path)
		_, stderr, status := hotpath("", "explain", "-rules=false", path)
		if status != want {
			t.Errorf("cut at %d tenths: status %d, and pprof's is %d: %s", tenths, status, want, stderr)
		}
		if status == exitDone && strings.Contains(stderr, "addresses and no names") {
			nameless++
		}
	}
	if nameless == 0 {
		t.Error("no cut was before the names")
	}
}

func TestExplainCollectsUnlessToldNotTo(t *testing.T) {
	t.Setenv("PPROF_TMPDIR", t.TempDir())
	var collections atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("gc") == "1" {
			collections.Add(1)
		}
		httppprof.Index(w, r)
	}))
	defer server.Close()
	for flag, want := range map[string]int32{"-no-gc": 0, "-no-gc=false": 1} {
		_, stderr, status := hotpath("", "explain", "-rules=false", flag, server.URL+"/debug/pprof/heap")
		if status != exitDone || collections.Swap(0) != want || strings.Contains(stderr, "last garbage collection") != (want == 0) {
			t.Errorf("%s: status %d: %s", flag, status, stderr)
		}
	}
}

func TestCredentialsForOneOfTwoSourcesGoToNeither(t *testing.T) {
	var requests atomic.Int32
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	one, other := httptest.NewServer(count), httptest.NewServer(count)
	defer one.Close()
	defer other.Close()
	for _, command := range []string{"pprof -top", "pprof -top -diff_base", "explain"} {
		args := append(strings.Fields(command), one.URL+"/debug/pprof/heap", other.URL+"/debug/pprof/heap", "-H", "X-Key: secret")
		if _, stderr, status := hotpath("", args...); status != exitError || requests.Load() > 0 || !strings.Contains(stderr, "-credentials-for") {
			t.Errorf("%s: status %d after %d requests: %s", command, status, requests.Load(), stderr)
		}
	}
}

func TestPprofAsksForTheRestOfAProfileThatEndedEarly(t *testing.T) {
	t.Setenv("PPROF_TMPDIR", t.TempDir())
	var clock atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		piece := steadyProfile("cpu", "main.f", 2*time.Second)
		piece.TimeNanos = clock.Add(piece.DurationNanos)
		_ = piece.Write(w)
	}))
	defer server.Close()
	stdout, stderr, _ := hotpath("", "pprof", "-top", "-seconds=8", server.URL)
	if !strings.Contains(stdout, "Duration: 8s") || !strings.Contains(stderr, "4 pieces") {
		t.Errorf("%s%s", stderr, stdout)
	}
}
