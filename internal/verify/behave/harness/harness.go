// Package harness runs inside a test binary of the user's package. It makes values
// and calls by reflection, as hotpath asks, and reports what a caller could see.
// It decides nothing. Its source is added to the user's module.
package harness

import (
	"bufio"
	"fmt"
	"math/bits"
	"os"
	"reflect"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hotpath/internal/verify/behave/tap"
	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	heapLimit  = 512 << 20
	stackLimit = 128 << 20
	tick       = 10 * time.Millisecond
)

// Main is called once the package is initialised. It returns only if the tests are to run.
func Main() {
	path := os.Getenv(wire.SetupVariable)
	if path == "" {
		return
	}
	os.Unsetenv(wire.SetupVariable) // a test may start its own binary again
	file, err := os.Open(path)
	check(err)
	var setup wire.Setup
	check(wire.Read(file, &setup))
	file.Close()
	w := newWorld(setup)
	if setup.Log != "" {
		startRecording(w)
		return
	}
	var in, out uintptr
	_, err = fmt.Sscan(os.Getenv(wire.PipesVariable), &in, &out)
	check(err)
	s := &server{world: w, pipe: bufio.NewWriterSize(os.NewFile(out, "answers"), 32<<10)}
	if setup.Describe {
		s.answer(w.schema(), true)
	} else {
		s.serve(bufio.NewReader(os.NewFile(in, "batches")))
	}
	os.Exit(0)
}

func check(err error) {
	if err != nil {
		println("hotpath's harness:", err.Error()) // os.Stderr may lead to a file by now
		os.Exit(2)
	}
}

type server struct {
	*world
	isRunning atomic.Bool
	ticksLeft atomic.Int64 // for the step that is running

	mutex sync.Mutex
	pipe  *bufio.Writer
}

func (s *server) answer(message wire.Message, flush bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, err := s.pipe.Write(wire.Encode(message))
	check(err)
	if flush {
		check(s.pipe.Flush())
	}
}

func (s *server) serve(batches *bufio.Reader) {
	streams := divertStreams(s.Scratch)
	for _, pointer := range tap.Vars {
		s.hasHandles = s.hasHandles || s.holdsHandle(reflect.ValueOf(pointer))
	}
	debug.SetMaxStack(stackLimit)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(heapLimit / 2) // so that garbage is not taken for what a call needs
	go s.enforceLimits()
	s.answer(&wire.Outcome{Hits: s.takeHits()}, true)
	tap.Fence = func() { s.die(wire.Escapes) } // also a second guard, should the analysis have missed a way out
	for {
		var batch wire.Batch
		if wire.Read(batches, &batch) != nil {
			return
		}
		for i, c := range batch.Cases {
			start := time.Now()
			r := &run{world: s.world, batch: &batch, streams: streams, variables: map[int][]*variable{}}
			for position, step := range c {
				s.ticksLeft.Store(int64(batch.Limit / tick))
				s.isRunning.Store(true)
				r.step(position, step, batch.Racing && position == len(c)-1)
			}
			r.finish(len(c))
			s.isRunning.Store(false)
			outcome := wire.Outcome{Facets: r.facets, Path: s.path(), Elapsed: time.Since(start)}
			outcome.Hits = s.takeHits()
			if batch.Verbose {
				outcome.Allocated = metric("/gc/heap/allocs:bytes")
			}
			s.answer(&outcome, !batch.Buffered || i == len(batch.Cases)-1)
		}
	}
}

// enforceLimits ends the process, as nothing else can stop a call. It counts
// its own ticks, so a time in which a busy machine did not run the process is left out.
func (s *server) enforceLimits() {
	for range time.Tick(tick) {
		switch {
		case !s.isRunning.Load():
		case metric("/memory/classes/heap/objects:bytes") > heapLimit:
			s.die(fmt.Sprintf("takes more than %d MiB of memory", heapLimit>>20))
		case s.ticksLeft.Add(-1) < 0:
			s.die(wire.Hangs)
		}
	}
}

func (s *server) die(cause string) {
	s.mutex.Lock()
	_, _ = s.pipe.Write(wire.Encode(&wire.Outcome{Died: cause})) // Flush has the error
	check(s.pipe.Flush())
	os.Exit(0)
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (w *world) path() (sum uint64) {
	for _, counter := range w.Shared {
		sum = sum*0x100000001b3 + uint64(tap.Hits[counter])
	}
	return sum
}

// takeHits returns the counters that have moved, and resets them.
func (w *world) takeHits() (hits []wire.Hit) {
	for counter, count := range tap.Hits[:w.Counters] {
		if count != 0 {
			hits = append(hits, wire.NewHit(counter, bits.Len32(count)))
			tap.Hits[counter] = 0
		}
	}
	return hits
}
