package capture_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// A liveService is a process of testdata/service.
type liveService struct {
	url    string
	client http.Client
	done   atomic.Int64
	stop   func() (cpu time.Duration)
}

type serviceProgram string

func (p serviceProgram) start(t *testing.T, args ...string) *liveService {
	t.Helper()
	cmd := exec.Command(string(p), args...)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	s := &liveService{stop: sync.OnceValue(func() time.Duration {
		stdin.Close()
		_ = cmd.Wait()
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	})}
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	t.Cleanup(func() { s.stop() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	s.url = strings.TrimSpace(line)
	return s
}

func (s *liveService) request(path string, times int) {
	for range times {
		if response, err := s.client.Get(strings.Replace(s.url, "+insecure", "", 1) + path); err == nil {
			response.Body.Close()
			s.done.Add(1)
		}
	}
}

// keepBusy sends requests on some connections until the test ends.
func (s *liveService) keepBusy(t *testing.T, path string, connections int) {
	var clients sync.WaitGroup
	t.Cleanup(clients.Wait)
	for range connections {
		clients.Go(func() {
			for ; t.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
				s.request(path, 1)
			}
		})
	}
}

// behindProxy serves s below /app. The guard sees each request first, and reports whether it may pass.
func (s *liveService) behindProxy(t *testing.T, guard func(http.ResponseWriter, *http.Request) bool) string {
	target, _ := url.Parse(s.url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.StripPrefix("/app", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if guard(w, r) {
			proxy.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(front.Close)
	return front.URL + "/app"
}

func refuseLong(w http.ResponseWriter, r *http.Request) bool {
	if seconds := r.FormValue("seconds"); seconds != "" && seconds != "1" {
		http.Error(w, "profile duration exceeds server's WriteTimeout", http.StatusBadRequest)
		return false
	}
	return true
}

func recordService(t *testing.T, url string, o capture.ServiceOptions, wantWarnings ...string) *recording.Recording {
	t.Helper()
	r, err := capture.Service(t.Context(), url, o, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	checkServiceWarnings(t, r, wantWarnings...)
	return r
}

func checkServiceWarnings(t *testing.T, r *recording.Recording, want ...string) {
	t.Helper()
	var codes []string
	for _, w := range r.Warnings {
		// A loaded machine can starve a service that has work.
		if w.Code != "service-idle" || slices.Contains(want, w.Code) {
			codes = append(codes, w.Code)
		}
	}
	if !slices.Equal(codes, want) {
		t.Errorf("the warnings are %v, and not %v", r.Warnings, want)
	}
}

// spentBelow adds up a sample type over the stacks that have a function with a prefix.
func spentBelow(p *profile.Profile, sampleType, prefix string) (sum int64) {
	for i := range p.Samples.Len() {
		if slices.ContainsFunc(p.Samples.Stack(i, nil), func(id profile.LocationID) bool {
			return slices.ContainsFunc(p.Locations[id].Lines, func(l profile.Line) bool { return strings.HasPrefix(p.Functions[l.Function].Name, prefix) })
		}) {
			sum += p.Samples.Value(i, p.TypeIndex(sampleType))
		}
	}
	return sum
}

func (s *liveService) measure(t *testing.T, url, path string, times int) (*recording.Recording, capture.Cost) {
	t.Helper()
	s.done.Store(0)
	w, err := capture.OpenWindow(t.Context(), url, capture.WindowOptions{Patience: time.Minute, Done: s.done.Load, NoTrace: true})
	if err != nil {
		t.Fatal(err)
	}
	s.request(path, times)
	r, cost, err := w.Close(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r, cost
}

func isNear(got *float64, want, tolerance float64) bool {
	return got != nil && math.Abs(*got/want-1) <= tolerance
}

func TestLiveService(t *testing.T) {
	program := filepath.Join(t.TempDir(), "service.exe")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/service").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, test := range map[string]func(*testing.T, serviceProgram){
		"window":      testOnlyTheWindowCounts,
		"idle":        testIdleAndUnsampled,
		"busy":        testProfilerInUse,
		"cut":         testLongCaptureCut,
		"proxy":       testProxyWithSecrets,
		"waiting":     testIdleWaitingIsNoFinding,
		"interrupted": testServiceInterrupted,
		"restart":     testServiceRestarted,
		"bytes":       testBytesForEachRequest,
		"tracer":      testTracerIsNotInTheCost,
		"CPU":         testCPUForEachRequest,
		"ended early": testProfileEndedEarly,
		"cut at once": testEvenASecondCut,
		"no GC":       testNoCollectionIsForced,
		"replicas":    testReplicasHaveNoCost,
		"other work":  testOtherWorkIsNamed,
		"HTTP/2":      testAllocationsOverTLS,
		"load cut":    testWindowOutlastsWriteTimeout,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, serviceProgram(program))
		})
	}
}

func testOnlyTheWindowCounts(t *testing.T, program serviceProgram) {
	s := program.start(t)
	s.keepBusy(t, "/allocate", 1)
	r := recordService(t, s.url+"/some/page", capture.ServiceOptions{Seconds: time.Second, Trace: true})
	heap := r.Profiles[recording.Heap]
	if len(r.Profiles) != 5 || r.Trace == "" || spentBelow(heap, "alloc_space", "main.allocate") == 0 {
		t.Errorf("the recording is %+v", r)
	}
	for _, function := range []string{"main.allocateAtStart", "net/http/pprof.", "runtime/pprof."} {
		if bytes := spentBelow(heap, "alloc_space", function); bytes != 0 {
			t.Errorf("%d bytes are from %s", bytes, function)
		}
	}
	if delay := spentBelow(r.Profiles[recording.Block], "delay", "net/http/pprof."); delay != 0 {
		t.Errorf("the profiling handlers waited for %d ns", delay)
	}
}

func testIdleAndUnsampled(t *testing.T, program serviceProgram) {
	recordService(t, program.start(t, "-sampling=false").url+"/debug/pprof", capture.ServiceOptions{Seconds: time.Second},
		"service-idle", "block-sampling-off", "mutex-sampling-off")
}

func testProfilerInUse(t *testing.T, program serviceProgram) {
	r := recordService(t, program.start(t, "-busy").url, capture.ServiceOptions{Seconds: time.Second}, "cpu-profile-busy")
	if r.Profiles[recording.CPU] != nil || r.Profiles[recording.Heap] == nil {
		t.Errorf("the profiles are %v", r.Profiles)
	}
}

func testLongCaptureCut(t *testing.T, program serviceProgram) {
	r := recordService(t, program.start(t, "-write-timeout=2.9s").url, capture.ServiceOptions{Seconds: 3 * time.Second}, "capture-too-long")
	if cpu := r.Profiles[recording.CPU]; cpu == nil || time.Duration(cpu.DurationNanos) < 2500*time.Millisecond {
		t.Errorf("the CPU profile is %+v", cpu)
	}
}

func testEvenASecondCut(t *testing.T, program serviceProgram) {
	r := recordService(t, program.start(t, "-write-timeout=900ms").url, capture.ServiceOptions{Seconds: time.Second}, "capture-too-long")
	if cpu := r.Profiles[recording.CPU]; cpu == nil || time.Duration(cpu.DurationNanos) < 700*time.Millisecond {
		t.Errorf("the CPU profile is %+v", cpu)
	}
}

func testProfileEndedEarly(t *testing.T, program serviceProgram) {
	s := program.start(t, "-timeout=600ms")
	r := recordService(t, s.url, capture.ServiceOptions{Seconds: 3 * time.Second, Trace: true}, "capture-too-long", "trace-short")
	endpoint, err := new(capture.Connector).Connect(t.Context(), s.url, remote.Options{}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	watched, err := endpoint.CPU(t.Context(), 3*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	for _, cpu := range []*profile.Profile{r.Profiles[recording.CPU], watched} {
		if covered := time.Duration(cpu.DurationNanos); covered < 2500*time.Millisecond {
			t.Errorf("the CPU profile covers %v", covered)
		}
	}
}

func testNoCollectionIsForced(t *testing.T, program serviceProgram) {
	s := program.start(t)
	forced := func() string {
		response, err := s.client.Get(s.url + "/collections")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		count, _ := io.ReadAll(response.Body)
		return string(count)
	}
	r := recordService(t, s.url, capture.ServiceOptions{Seconds: time.Second, NoGC: true}, "heap-stale")
	w, err := capture.OpenWindow(t.Context(), s.url, capture.WindowOptions{Patience: time.Minute, Done: s.done.Load, NoGC: true})
	if err != nil {
		t.Fatal(err)
	}
	s.request("/allocate", 50)
	if _, cost, err := w.Close(t.Context()); err != nil || r.Memory == nil || !isNear(cost.Bytes, 1<<20, 0.01) || forced() != "0" {
		t.Errorf("%s collections were forced; the memory is %v, and the cost %+v (%v)", forced(), r.Memory, cost, err)
	}
	if s.measure(t, s.url, "/nothing", 1); forced() == "0" {
		t.Error("no collection is forced by default")
	}
}

func testReplicasHaveNoCost(t *testing.T, program serviceProgram) {
	first, second := program.start(t), program.start(t)
	first.request("/allocate", 100)
	target, _ := url.Parse(second.url)
	var readings atomic.Int64
	address := first.behindProxy(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("debug") == "" || readings.Add(1)%2 == 1 {
			return true
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		return false
	})
	r, cost := first.measure(t, address, "/compute", 100)
	if checkServiceWarnings(t, r, "profile-missing"); cost != (capture.Cost{}) {
		t.Errorf("the cost is %+v", cost)
	}
}

func testOtherWorkIsNamed(t *testing.T, program serviceProgram) {
	s := program.start(t, "-spin")
	// Behind a proxy the look before the work takes a second, in which even a starved service has samples.
	r, cost := s.measure(t, s.behindProxy(t, refuseLong), "/compute", 100)
	if checkServiceWarnings(t, r, "other-work"); cost.Exact {
		t.Errorf("the cost is %+v", cost)
	}
}

func testAllocationsOverTLS(t *testing.T, program serviceProgram) {
	s := program.start(t, "-tls")
	if _, cost := s.measure(t, s.url, "/allocate", 100); !cost.Exact || !isNear(cost.Bytes, 1<<20, 0.01) || cost.Objects == nil {
		t.Errorf("the cost is %+v", cost)
	}
}

func testWindowOutlastsWriteTimeout(t *testing.T, program serviceProgram) {
	s := program.start(t, "-write-timeout=1900ms")
	_, short := s.measure(t, s.url, "/nothing", 2000)
	s.done.Store(0)
	w, err := capture.OpenWindow(t.Context(), s.url, capture.WindowOptions{Patience: time.Minute, Done: s.done.Load, NoTrace: true})
	if err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); time.Since(start) < 4*time.Second || s.done.Load() < 2000; time.Sleep(time.Millisecond) {
		s.request("/nothing", 4)
	}
	r, cost, err := w.Close(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checkServiceWarnings(t, r, "capture-too-long")
	if cpu := r.Profiles[recording.CPU]; cpu == nil || cpu.DurationNanos < 1e9 {
		t.Errorf("the CPU profile is %+v", cpu)
	}
	// The profiler has allocated more for its pieces than the requests have.
	if short.Bytes == nil || !isNear(cost.Bytes, *short.Bytes, 0.15) || !isNear(cost.Objects, *short.Objects, 0.1) {
		t.Errorf("the cost is %+v, and %+v in a short window", cost, short)
	}
}

func testProxyWithSecrets(t *testing.T, program serviceProgram) {
	address := program.start(t).behindProxy(t, func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		if given := password + " " + r.FormValue("key") + " " + r.Header.Get("X-Key"); given != "secret1 secret2 secret3" || r.URL.Path == "/debug/pprof/goroutine" {
			http.Error(w, "not with "+given, http.StatusForbidden)
			return false
		}
		return refuseLong(w, r)
	})
	r := recordService(t, strings.Replace(address, "//", "//me:secret1@", 1)+"?key=secret2",
		capture.ServiceOptions{Seconds: 2 * time.Second, Trace: true, Remote: remote.Options{Headers: []string{"X-Key: secret3"}}},
		"capture-too-long", "trace-short", "profile-missing")
	dir := filepath.Join(t.TempDir(), "recording")
	if err := r.Save(dir); err != nil {
		t.Fatal(err)
	}
	if manifest, err := os.ReadFile(filepath.Join(dir, "hotpath.json")); err != nil || strings.Contains(string(manifest), "secret") {
		t.Errorf("the manifest is %s (%v)", manifest, err)
	}
}

func testIdleWaitingIsNoFinding(t *testing.T, program serviceProgram) {
	s := program.start(t)
	s.keepBusy(t, "/queue", 6)
	report, err := explain.Recording(t.Context(), recordService(t, s.url, capture.ServiceOptions{Seconds: 2 * time.Second}), explain.Options{NoRules: true})
	if err != nil {
		t.Fatal(err)
	}
	waits := map[string]float64{}
	for _, f := range report.Findings {
		waits[f.Function] += f.Share.Wait
	}
	if waits["main.queue"] < 0.8 || waits["main.idleWorker"] > 0.01 {
		t.Errorf("the shares of waiting are %v", waits)
	}
}

func testServiceInterrupted(t *testing.T, program serviceProgram) {
	ctx, interrupt := context.WithCancel(t.Context())
	address := program.start(t).behindProxy(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/debug/pprof/profile" {
			time.AfterFunc(100*time.Millisecond, interrupt)
		}
		return true
	})
	if _, err := capture.Service(ctx, address, capture.ServiceOptions{Seconds: time.Hour, Trace: true}, notice.Quiet()); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func testServiceRestarted(t *testing.T, program serviceProgram) {
	old, fresh := program.start(t), program.start(t)
	old.request("/allocate", 50)
	target, _ := url.Parse(fresh.url)
	var restarted atomic.Bool
	address := old.behindProxy(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/debug/pprof/profile" {
			restarted.Store(true)
		} else if restarted.Load() {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			return false
		}
		return true
	})
	if r := recordService(t, address, capture.ServiceOptions{Seconds: time.Second}, "profile-missing"); r.Profiles[recording.Heap] != nil {
		t.Error("the heap profile is a difference between two processes")
	}
}

func testBytesForEachRequest(t *testing.T, program serviceProgram) {
	s := program.start(t)
	// So few requests allocate less than the profiler does, and never start a collection.
	_, few := s.measure(t, s.url, "/nothing", 400)
	_, many := s.measure(t, s.url, "/nothing", 4000)
	if !few.Exact || !many.Exact || !isNear(few.Bytes, *many.Bytes, 0.3) {
		t.Errorf("a request takes %v bytes in a short window, and %v in a long one", *few.Bytes, *many.Bytes)
	}
	r, cost := s.measure(t, s.url, "/allocate", 300)
	sampled := float64(spentBelow(r.Profiles[recording.Heap], "alloc_space", "main.allocate")) / 300
	if !isNear(cost.Bytes, 1<<20, 0.01) || !isNear(&sampled, 1<<20, 0.15) {
		t.Errorf("a request of 1 MiB takes %v bytes by the counters, and %v by the profile", *cost.Bytes, sampled)
	}
	if _, cost := s.measure(t, s.behindProxy(t, refuseLong), "/allocate", 300); !isNear(cost.Bytes, 1<<20, 0.01) || !isNear(cost.Objects, *many.Objects+2, 0.25) {
		t.Errorf("behind a proxy, the cost is %+v", cost)
	}
}

// Starting a trace makes the service allocate more than these requests do.
func testTracerIsNotInTheCost(t *testing.T, program serviceProgram) {
	for _, proxied := range []bool{false, true} {
		s := program.start(t)
		address := s.url
		if proxied {
			address = s.behindProxy(t, refuseLong)
		}
		s.request("/nothing", 100)
		_, plain := s.measure(t, s.url, "/nothing", 2000)
		s.done.Store(0)
		w, err := capture.OpenWindow(t.Context(), address, capture.WindowOptions{Patience: time.Minute, Done: s.done.Load})
		if err != nil {
			t.Fatal(err)
		}
		s.request("/nothing", 2000)
		time.Sleep(2200 * time.Millisecond)
		r, cost, err := w.Close(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
		if w.Trace == nil || plain.Bytes == nil || cost.Bytes != nil && !isNear(cost.Bytes, *plain.Bytes, 0.25) {
			t.Errorf("proxied %v: the cost is %+v with a trace and %+v without; %v", proxied, cost, plain, r.Warnings)
		} else if cost.Bytes != nil {
			t.Logf("proxied %v: %.0f bytes with a trace, and %.0f without", proxied, *cost.Bytes, *plain.Bytes)
		}
	}
}

func testCPUForEachRequest(t *testing.T, program serviceProgram) {
	for _, proxied := range []bool{false, true} {
		s := program.start(t)
		address := s.url
		if proxied {
			address = s.behindProxy(t, refuseLong)
		}
		r, cost := s.measure(t, address, "/compute", 600)
		checkServiceWarnings(t, r)
		if want := s.stop().Seconds() / 600; !isNear(cost.CPUSeconds, want, 0.4) {
			t.Errorf("proxied %v: the cost is %+v, and the system counts %v s for a request", proxied, cost, want)
		}
	}
}

func TestMissingPprofPrintsTheLinesToAdd(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"404":   http.NotFound,
		"page":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Welcome") },
		"empty": func(http.ResponseWriter, *http.Request) {},
	} {
		s := httptest.NewServer(handler)
		_, err := capture.Service(t.Context(), s.URL, capture.ServiceOptions{}, notice.Quiet())
		s.Close()
		if !errors.Is(err, capture.ErrNoPprof) || !strings.Contains(err.Error(), `import _ "net/http/pprof"`) || !strings.Contains(err.Error(), "pprof.Index") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}
