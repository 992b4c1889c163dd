// Package harness runs inside a test binary of the user's package. It makes values
// and calls by reflection, as hotpath asks, and reports what a caller could see.
// It decides nothing. Its source is added to the user's module.
package harness

import (
	"bufio"
	"encoding/gob"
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
	check(gob.NewDecoder(file).Decode(&setup))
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
	s.answers = gob.NewEncoder(s.pipe)
	if setup.Describe {
		s.answer(w.schema(), true)
	} else {
		s.serve(gob.NewDecoder(os.NewFile(in, "batches")))
	}
	os.Exit(0)
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "hotpath's harness:", err)
		os.Exit(2)
	}
}

type server struct {
	*world
	deadline atomic.Pointer[time.Time] // of the step that is running

	mutex   sync.Mutex
	pipe    *bufio.Writer
	answers *gob.Encoder
}

func (s *server) answer(message any, flush bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	check(s.answers.Encode(message))
	if flush {
		check(s.pipe.Flush())
	}
}

func (s *server) serve(batches *gob.Decoder) {
	stdout, err := os.CreateTemp(s.Scratch, "stdout")
	check(err)
	os.Stdout = stdout
	for _, pointer := range tap.Vars {
		s.hasHandles = s.hasHandles || s.holdsHandle(reflect.ValueOf(pointer))
	}
	debug.SetMaxStack(stackLimit)
	go s.enforceLimits()
	s.answer(wire.Outcome{Hits: s.takeHits()}, true)
	for {
		var batch wire.Batch
		if batches.Decode(&batch) != nil {
			return
		}
		for i, c := range batch.Cases {
			start := time.Now()
			r := &run{world: s.world, batch: &batch, stdout: stdout, variables: map[int][]*variable{}}
			for position, step := range c {
				deadline := time.Now().Add(batch.Limit)
				s.deadline.Store(&deadline)
				r.step(position, step, batch.Racing && position == len(c)-1)
			}
			r.finish(len(c))
			s.deadline.Store(nil)
			outcome := wire.Outcome{Facets: r.facets, Hits: s.takeHits(), Elapsed: time.Since(start)}
			if batch.Verbose {
				outcome.Allocated = metric("/gc/heap/allocs:bytes")
			}
			s.answer(outcome, !batch.Buffered || i == len(batch.Cases)-1)
		}
	}
}

// enforceLimits ends the process, as nothing else can stop a call.
func (s *server) enforceLimits() {
	for range time.Tick(10 * time.Millisecond) {
		deadline, died := s.deadline.Load(), ""
		switch {
		case deadline == nil:
			continue
		case metric("/memory/classes/heap/objects:bytes") > heapLimit:
			died = fmt.Sprintf("takes more than %d MiB of memory", heapLimit>>20)
		case time.Now().After(*deadline):
			died = wire.Hangs
		default:
			continue
		}
		s.mutex.Lock()
		check(s.answers.Encode(wire.Outcome{Died: died}))
		check(s.pipe.Flush())
		os.Exit(0)
	}
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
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
