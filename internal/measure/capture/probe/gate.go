package probe

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
	"unsafe"
)

// orders has a byte for each further run, and ends when there are to be no more.
var orders *os.File

// core, if above 0, picks the one processor to run on.
var core int

// spins says to keep that processor busy between the runs.
var spins bool

// eventType is that of the kernel's event 1, which for type 0 is an instruction.
var eventType uint32

// takeOrders reads the environment, and opens the pipe whose descriptor is there.
func takeOrders() bool {
	var descriptor uintptr
	if _, err := fmt.Sscan(os.Getenv("HOTPATH_GATE"), &descriptor, &core, &spins, &eventType); err == nil {
		os.Unsetenv("HOTPATH_GATE")
		orders = os.NewFile(descriptor, "orders")
	}
	return true
}

// installGate is run as the first benchmark. The testing package has no hook
// between the runs of -count, but it prints each result to a writer that
// all benchmarks inherit. If that is not where it is expected, nothing changes.
func installGate(b *testing.B) {
	defer b.SkipNow()
	parent := reflect.ValueOf(b).Elem().FieldByName("parent")
	if orders == nil || parent.Kind() != reflect.Pointer || parent.IsNil() {
		return
	}
	if w := parent.Elem().FieldByName("w"); w.IsValid() && w.Type() == reflect.TypeOf((*io.Writer)(nil)).Elem() {
		if core > 0 {
			runtime.GOMAXPROCS(1)
			keepToCore(core)
		}
		writer := (*io.Writer)(unsafe.Pointer(w.UnsafeAddr()))
		*writer = &gate{out: *writer, opened: readMeters()}
	}
}

// A gate holds the benchmark after each result, and says what the run took.
type gate struct {
	out    io.Writer
	opened meters
}

func (g *gate) Write(p []byte) (int, error) {
	// A log has more lines.
	isResult := bytes.HasSuffix(p, []byte(" allocs/op\n")) && bytes.Count(p, []byte("\n")) == 1
	if bytes.HasPrefix(p, []byte("--- FAIL: ")) {
		_ = flag.Set("test.count", "1")
		isResult = false
	}
	if !isResult {
		return g.out.Write(p)
	}
	was, now := g.opened, readMeters()
	wall, started := now.at.Sub(was.at), now.started-was.started
	if now.started < 0 || now.cgoCalls != was.cgoCalls || now.children != was.children {
		started = -1 // C code and other processes have threads that we cannot count
	}
	cpu := now.own + now.children - was.own - was.children
	stall, instructions := sinceReading(was.thread, now.thread, wall)
	_, err := fmt.Fprintln(g.out, string(p)+"\n\x16=== GATE",
		int64(cpu), int64(wall), int64(stall), instructions, started, runtime.NumGoroutine())
	if spins {
		spinUntilReadable(orders.Fd(), time.Minute) // not for ever, as hotpath may have been suspended
	}
	count := "1000000000"
	if _, err := orders.Read([]byte{0}); err != nil {
		count = "1" // and not an exit, so that the tests clean up
		awaitPanic()
	}
	_ = flag.Set("test.count", count)
	g.opened = readMeters()
	return bytes.IndexByte(p, '\n') + 1, err
}

// awaitPanic lets a benchmark that is panicking end the process. The testing package goes on
// while the panic unwinds, and on a busy machine it could get to an exit with status 0 first.
func awaitPanic() {
	var stacks [1 << 16]byte
	for try := 0; try < 500; try++ {
		if !bytes.Contains(stacks[:runtime.Stack(stacks[:], true)], []byte("\npanic(")) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// meters are the counters that a run is the difference of.
type meters struct {
	at            time.Time
	own, children time.Duration // of CPU time
	thread        threadMeters
	started       int64 // goroutines, or -1 before Go 1.26
	cgoCalls      int64
}

func readMeters() meters {
	m := meters{started: -1, cgoCalls: runtime.NumCgoCall()}
	samples := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(samples)
	if samples[0].Value.Kind() == metrics.KindUint64 {
		m.started = int64(samples[0].Value.Uint64())
	}
	m.own, m.children = cpuTime() // which also brings the kernel's figures for this thread up to date
	m.at, m.thread = time.Now(), readThread()
	return m
}
