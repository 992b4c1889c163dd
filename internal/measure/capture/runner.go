package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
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
	if slices.ContainsFunc(p.TestGoFiles, func(name string) bool {
		text, _ := p.ReadFile(name)
		return bytes.Contains(text, []byte("func Benchmark")) && bytes.Contains(text, []byte(`"testing"`))
	}) {
		name = p.Name
	}
	files, err := probeFiles(name, "_test.go", "takeOrders()", "rusage", "norusage", "gate")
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
}

// A Runner runs one benchmark whenever it is asked to. Between runs its process
// waits, warm. A binary without the gate is started anew for each. Close it.
type Runner struct {
	binary          TestBinary
	name, benchtime string
	warmUps         int

	orders  *os.File // nil if there is no process
	output  *transcript
	timings chan Timing
	ended   chan error
}

// Runner returns a runner for the benchmark of that full name. Each of its
// processes begins with some runs that do not count.
func (b TestBinary) Runner(name, benchtime string, warmUps int) *Runner {
	return &Runner{binary: b, name: name, benchtime: benchtime, warmUps: warmUps}
}

// Run makes one run. All calls must have the same context.
func (r *Runner) Run(ctx context.Context) (t Timing, err error) {
	runs := 1
	if r.orders != nil {
		r.order()
	} else if err := r.start(ctx); err != nil {
		return t, err
	} else {
		runs += r.warmUps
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
			err = cmp.Or(r.Close(), fmt.Errorf("%s %w", r.name, ErrDidNotRun)) // a panic also gives an empty result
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
	exact := exactly(r.name)
	cmd := r.binary.benchCommand(ctx, nil, "-test.bench=^"+gateBenchmark+"$|"+exact, "-test.skip="+exact+"/.",
		"-test.benchtime="+r.benchtime, fmt.Sprint("-test.count=", 1+r.warmUps))
	// Not standard input, which go test leaves empty.
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	descriptor, err := cmd.Inherit(theirs)
	if err != nil {
		return errors.Join(err, theirs.Close(), ours.Close())
	}
	cmd.Env = append(cmd.Env, fmt.Sprint(gateVariable, "=", descriptor))
	r.orders, r.timings, r.ended = ours, make(chan Timing), make(chan error, 1)
	r.output = transcriptOf(r.name, r.benchtime)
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
