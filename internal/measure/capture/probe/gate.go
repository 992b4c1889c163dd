package probe

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"testing"
	"time"
	"unsafe"
)

// orders has a byte for each further run, and ends when there are to be no more.
var orders *os.File

// takeOrders opens the pipe whose descriptor is in the environment.
func takeOrders() bool {
	if descriptor, err := strconv.Atoi(os.Getenv("HOTPATH_GATE")); err == nil {
		os.Unsetenv("HOTPATH_GATE")
		orders = os.NewFile(uintptr(descriptor), "orders")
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
		writer := (*io.Writer)(unsafe.Pointer(w.UnsafeAddr()))
		*writer = &gate{out: *writer, opened: time.Now(), spent: cpuTime()}
	}
}

// A gate holds the benchmark after each result, and says what the run took.
type gate struct {
	out    io.Writer
	opened time.Time
	spent  time.Duration
}

func (g *gate) Write(p []byte) (int, error) {
	cpu, wall := cpuTime()-g.spent, time.Since(g.opened)
	n, err := g.out.Write(p)
	if bytes.HasPrefix(p, []byte("--- FAIL: ")) {
		_ = flag.Set("test.count", "1")
	} else if bytes.HasSuffix(p, []byte(" allocs/op\n")) && bytes.Count(p, []byte("\n")) == 1 { // a log has more lines
		fmt.Fprintf(g.out, "\n\x16=== GATE %d %d\n", cpu, wall)
		count := "1000000000"
		if _, err := orders.Read([]byte{0}); err != nil {
			count = "1" // and not an exit, so that the tests clean up
		}
		_ = flag.Set("test.count", count)
		g.opened, g.spent = time.Now(), cpuTime()
	}
	return n, err
}
