package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
)

const meteredTest = `package p

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

func BenchmarkSleeps(b *testing.B) {
	b.Run("sub", func(b *testing.B) {
		status, _ := os.ReadFile("/proc/thread-self/status")
		_, cores, _ := strings.Cut(string(status), "Cpus_allowed_list:")
		if runtime.GOMAXPROCS(0) != 1 || strings.ContainsAny(strings.Fields(cores)[0], ",-") {
			b.Fatal("it is not on one core")
		}
		for b.Loop() {
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func BenchmarkSaysWho(b *testing.B) { b.ReportMetric(float64(os.Getpid()), "ns/op") }

func BenchmarkStarts(b *testing.B) {
	for b.Loop() {
		go func() {}()
	}
}

func BenchmarkHandsOver(b *testing.B) {
	for b.Loop() {
		pool() <- 1
	}
}

var jobs chan int

func pool() chan int {
	if jobs == nil {
		jobs = make(chan int)
		go func() {
			for range jobs {
			}
		}()
	}
	return jobs
}
`

func TestRunsOnOneCore(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/thread-self/schedstat"); err != nil {
		t.Skip("the kernel does not count stalls")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\ngo 1.24\n", "p_test.go": meteredTest} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	packages, err := gotool.List(t.Context(), []string{dir})
	must(err)
	b := TestBinary{Package: packages[0], Path: filepath.Join(t.TempDir(), "p.test"), Patience: Patience{Limit: time.Minute}}
	b.Toolchain, err = b.Package.Toolchain(t.Context())
	must(err)
	gate, err := GateFiles(&b.Package, b.Toolchain)
	must(err)
	must(b.BuildTest(t.Context(), b.Toolchain, gotool.Build{Output: b.Path, Overlay: gate}))

	// A run may now and then move to another thread, so one of several must have its figures.
	best := func(name string) (best Timing) {
		runner := b.Runner(Runs{Name: name, Benchtime: "2x", WarmUps: 1, Core: 7})
		runner.eventType = 1
		for range 10 {
			best, err = runner.Run(t.Context())
			must(err)
			if best.HasStalls && best.IsSerial {
				break
			}
		}
		must(runner.Close())
		return best
	}
	run := best("BenchmarkSleeps/sub")
	if !run.IsSerial || !run.HasStalls || run.Wall-run.Stalled < 35*time.Millisecond {
		t.Errorf("its own sleep must be no stall: %+v", run)
	}
	if counted := time.Duration(run.Instructions); counted > run.Wall-35*time.Millisecond {
		t.Errorf("the counter has %v of %v, though it slept", counted, run.Wall)
	} else if counted == 0 {
		t.Log("the kernel gives no counters")
	}
	// Its CPU time grows between the runs, however little of a processor it gets.
	spinner := b.Runner(Runs{Name: "BenchmarkSaysWho", Benchtime: "1x", Core: 7, Spins: true})
	run, err = spinner.Run(t.Context())
	must(err)
	ran := func() (cpu time.Duration) {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%.0f/stat", run.NsPerOp))
		must(err)
		for _, field := range strings.Fields(string(text))[13:15] {
			ticks, _ := strconv.Atoi(field)
			cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
		return cpu
	}
	for before, start := ran(), time.Now(); ran() < before+50*time.Millisecond; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 50*time.Second {
			t.Fatal("it does not spin")
		}
	}
	_, err = spinner.Run(t.Context())
	must(errors.Join(err, spinner.Close()))

	for _, name := range []string{"BenchmarkStarts", "BenchmarkHandsOver"} {
		if best(name).IsSerial {
			t.Errorf("%s is taken for serial", name)
		}
	}
}
