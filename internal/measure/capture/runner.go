package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
)

const (
	gateVariable  = "HOTPATH_GATE"
	gateBenchmark = "Benchmark" + probePrefix + "installGate"
)

// GateFiles returns what to build into a test binary, so that a Runner can keep
// its process from run to run. It is nil for a package that cannot take them.
func GateFiles(p *gotool.Package, t gotool.Toolchain) (gotool.Overlay, error) {
	if !t.CanOverlay(p) {
		return nil, nil
	}
	// The gate must come first, and a package's own tests come before its external ones.
	name := p.Name + "_test"
	if slices.ContainsFunc(p.TestGoFiles, p.DeclaresBenchmark) {
		name = p.Name
	}
	files, err := probeFiles(name, "_test.go", "takeOrders()", "rusage", "norusage", "thread", "nothread", "gate")
	for file, text := range files {
		files[file] = bytes.Replace(text, []byte("func "+probePrefix+"installGate"), []byte("func "+gateBenchmark), 1)
	}
	return files, err
}

// A Timing is one run of a benchmark, with no profiler on.
type Timing struct {
	Result
	Config []string // the lines of benchmark text that go above it

	// These include what the timer leaves out, such as set-up. They are 0 if not known.
	CPU, Wall time.Duration
	// Stalled is the part of Wall in which it waited for a processor. It is known only on one core.
	Stalled   time.Duration
	HasStalls bool
	// Instructions are counted on one core too, where the processor and the kernel allow it.
	Instructions float64
	// IsSerial says that the process surely had no goroutines but those of the testing package.
	IsSerial bool
}

// readGate takes the figures from a line of the gate's. They stay unknown if it is damaged.
func (t *Timing) readGate(figures string, isFirst bool) {
	var stalled time.Duration
	var started, alive int
	if _, err := fmt.Sscan(figures, &t.CPU, &t.Wall, &stalled, &t.Instructions, &started, &alive); err != nil {
		return
	}
	t.Stalled, t.HasStalls = max(stalled, 0), stalled >= 0
	// A run starts two goroutines. Main and each parent of a sub-benchmark have one, which the first run starts.
	parents := strings.Count(t.Name, "/")
	if isFirst {
		started -= parents
	}
	t.IsSerial = 0 <= started && started <= 2 && alive <= 1+parents
}

// Runs say how a Runner runs a benchmark.
type Runs struct {
	Name, Benchtime string
	WarmUps         int // with which each process begins
	// Core, if above 0, keeps the process to one processor, with GOMAXPROCS=1. The same number gives the same one.
	Core int
	// Spins keeps the Core busy between the runs. A process that shares it is then
	// stalled as much at the end of a longer run as in its set-up.
	Spins bool
}

// CanKeepToCore reports whether Runs may have a Core. It is not to override a -cpu of the user's.
func CanKeepToCore(t gotool.Toolchain) bool {
	return runtime.GOOS == "linux" && !strings.Contains(t.GOFLAGS, "cpu=")
}

// A Runner runs one benchmark whenever it is asked to. Between runs its process
// waits, warm. A binary without the gate is started anew for each. Close it.
type Runner struct {
	Runs
	binary    TestBinary
	eventType int // for tests: 1 counts nanoseconds in place of instructions, as every kernel can

	orders  *os.File // nil if there is no process
	output  *transcript
	timings chan Timing
	ended   chan error
}

// Runner returns a runner, which has no process yet.
func (b TestBinary) Runner(runs Runs) *Runner { return &Runner{Runs: runs, binary: b} }

// Run makes one run. All calls must have the same context.
func (r *Runner) Run(ctx context.Context) (t Timing, err error) {
	runs := 1
	if r.orders != nil {
		r.order()
	} else if err := r.start(ctx); err != nil {
		return t, err
	} else {
		runs += r.WarmUps
	}
	for {
		select {
		case t = <-r.timings:
			runs--
			if runs > 0 && t.Iterations > 0 {
				r.order()
				continue
			}
		case err := <-r.ended:
			r.orders.Close()
			r.orders = nil
			if err != nil {
				return t, err
			}
			t = r.output.takeTiming()
		}
		if t.Iterations == 0 {
			err = cmp.Or(r.Close(), fmt.Errorf("%s %w", r.Name, ErrDidNotRun)) // a panic also gives an empty result
		}
		return t, err
	}
}

// order ignores errors: a process that has ended says why by itself.
func (r *Runner) order() {
	r.output.restart()
	_, _ = r.orders.Write([]byte{1})
}

func (r *Runner) start(ctx context.Context) error {
	exact := Exactly(r.Name)
	cmd := r.binary.benchCommand(ctx, nil, "-test.bench=^"+gateBenchmark+"$|"+exact, "-test.skip="+exact+"/.",
		"-test.benchtime="+r.Benchtime, fmt.Sprint("-test.count=", 1+r.WarmUps))
	if r.Core > 0 {
		cmd.Args = append(cmd.Args, "-test.cpu=1")
	}
	// Not standard input, which go test leaves empty.
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	descriptor, err := cmd.Inherit(theirs)
	if err != nil {
		return errors.Join(err, theirs.Close(), ours.Close())
	}
	cmd.Env = append(cmd.Env, fmt.Sprint(gateVariable, "=", descriptor, " ", r.Core, " ", r.Spins, " ", r.eventType))
	r.orders, r.timings, r.ended = ours, make(chan Timing), make(chan error, 1)
	r.output = transcriptOf(r.Name, r.Benchtime)
	r.output.timings = r.timings
	go func() {
		defer theirs.Close()
		r.ended <- r.binary.follow(ctx, cmd, r.output)
	}()
	return nil
}

// Close lets the process clean up and end. It returns the error of one that fails then.
func (r *Runner) Close() error {
	if r.orders == nil {
		return nil
	}
	r.orders.Close()
	for r.orders = nil; ; {
		r.output.restart()
		select {
		case <-r.timings:
		case err := <-r.ended:
			return err
		}
	}
}
