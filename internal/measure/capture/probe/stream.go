package probe

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// Package pprof writes a CPU profile only when it stops, and to stop and start again
// would cut gaps into it. So this file takes the place of its reader: it empties the
// runtime's log of samples while sampling goes on, and has pprof encode each stretch.
//
// It is left out for a toolchain that differs from streamDeclarations.

//go:linkname runtimeProfiler runtime.cpuprof
var runtimeProfiler struct {
	_   uintptr
	_   bool
	log unsafe.Pointer
}

//go:linkname readLog runtime.(*profBuf).read
func readLog(log unsafe.Pointer, nonBlocking int) (data []uint64, tags []unsafe.Pointer, eof bool)

// dropLog is pprof's way to read. At the end of the log, it makes room for the next.
//
//go:linkname dropLog runtime/pprof.readProfile
func dropLog() (data []uint64, tags []unsafe.Pointer, eof bool)

//go:linkname nanotime runtime.nanotime
func nanotime() int64

//go:linkname pprofProfiler runtime/pprof.cpu
var pprofProfiler struct {
	sync.Mutex
	profiling bool
	done      chan bool
}

// A profileBuilder is the first fields of pprof's.
type profileBuilder struct {
	began, _ time.Time
	_        bool
	_        int64
	_, _, _  unsafe.Pointer
	_, _     []uintptr
	_        io.Writer
	zipper   *gzip.Writer
}

//go:linkname newBuilder runtime/pprof.newProfileBuilder
func newBuilder(io.Writer) *profileBuilder

//go:linkname addSamples runtime/pprof.(*profileBuilder).addCPUData
func addSamples(b *profileBuilder, data []uint64, tags []unsafe.Pointer) interface{ Error() string }

//go:linkname encodeProfile runtime/pprof.(*profileBuilder).build
func encodeProfile(*profileBuilder) interface{ Error() string }

// A stretch is some records of the log, each with a tag for its labels.
type stretch struct {
	began time.Time
	data  []uint64
	tags  []unsafe.Pointer
	words int
}

// A goroutine that allocates, or makes a system call, may have to wait for seconds
// behind those of the program. So under the lock samples are only copied, and each
// stretch is written by itself: one that is held up does not hold up the later ones.
var stream struct {
	sync.Mutex
	pending     *stretch        // nil while the stream is closed
	theirs      *profileBuilder // for the program's own profile
	hertz       uint64
	opened, due time.Time
	writing     sync.WaitGroup
}

// spareZippers saves a megabyte of garbage for each stretch.
var spareZippers = make(chan *gzip.Writer, 2)

// catchEveryDeath is the catchExit for a toolchain that is known in full.
func catchEveryDeath() {
	catchEveryExit()
	streamer = &cpuStreamer{openStream, pollStream, saveStretch, closeStream, shareStream, yieldToDeadlock}
}

// openStream does what pprof.StartCPUProfile does, but for starting a reader.
func openStream() bool {
	stream.Lock()
	defer stream.Unlock()
	pprofProfiler.Lock()
	defer pprofProfiler.Unlock()
	if pprofProfiler.profiling {
		return false
	}
	pprofProfiler.profiling = true
	if pprofProfiler.done == nil {
		pprofProfiler.done = make(chan bool)
	}
	stream.pending, stream.opened = newStretch(), time.Now()
	if runtimeProfiler.log == nil { // else see early.go
		runtime.SetCPUProfileRate(100)
	}
	drainLog()
	return true
}

// newStretch has room for the samples of a few ticks.
func newStretch() *stretch {
	samples := 32 * runtime.GOMAXPROCS(0)
	return &stretch{began: time.Now(), data: make([]uint64, 0, 32*samples), tags: make([]unsafe.Pointer, 0, samples)}
}

// pollStream reports whether the CPU has been idle, and whether a stretch should be saved.
func pollStream() (idle, due bool) {
	const mostWords = 1 << 18
	stream.Lock()
	defer stream.Unlock()
	if stream.pending == nil {
		return false, false
	}
	idle, eof := drainLog()
	if eof {
		mark("cpu-taken") // a package has stopped it
		endStream()
	} else if due = time.Now().After(stream.due) || stream.pending.words > mostWords; due {
		// No more than 2% of a run is then at stake, and a long one takes few stretches.
		stream.due = time.Now().Add(time.Since(stream.opened) / 50)
	}
	return idle, due
}

func drainLog() (idle, eof bool) {
	for idle = true; ; idle = false {
		data, tags, eof := readLog(runtimeProfiler.log, 1)
		if data == nil {
			return idle, eof
		}
		if stream.hertz == 0 { // the first record; the program may have chosen the rate
			stream.pending.began = time.Now().Add(time.Duration(int64(data[1]) - nanotime()))
			stream.hertz, data, tags = data[2], data[3:], tags[1:]
		}
		s := stream.pending
		s.data, s.tags = append(s.data, data...), append(s.tags, tags...)
		for range data {
			s.words++
		}
		if stream.theirs != nil {
			_ = addSamples(stream.theirs, data, tags) // the runtime writes only whole records
		}
	}
}

func saveStretch() {
	next := newStretch()
	stream.Lock()
	full := stream.pending
	if full == nil {
		stream.Unlock()
		return
	}
	drainLog()
	stream.pending, next.began = next, time.Now()
	stream.writing.Add(1)
	stream.Unlock()
	writeStretch(full)
	stream.writing.Done()
}

// startBuilder returns a builder that has had the log's first record.
func startBuilder(w io.Writer) *profileBuilder {
	b := newBuilder(w)
	_ = addSamples(b, []uint64{3, 0, stream.hertz}, []unsafe.Pointer{nil})
	return b
}

func writeStretch(s *stretch) {
	var encoded bytes.Buffer
	b := startBuilder(&encoded)
	select {
	case b.zipper = <-spareZippers:
		b.zipper.Reset(&encoded)
	default:
	}
	b.began = s.began
	_ = addSamples(b, s.data, s.tags)
	_ = encodeProfile(b)
	_ = os.WriteFile(nextStretch(), encoded.Bytes(), 0600) // one that is cut short is left out
	select {
	case spareZippers <- b.zipper:
	default:
	}
}

// shareStream starts the program's own profile, or ends it if w is nil. It reports whether it could.
func shareStream(w io.Writer) bool {
	stream.Lock()
	defer stream.Unlock()
	if stream.pending == nil || w != nil && stream.theirs != nil {
		return false
	}
	drainLog()
	if w != nil {
		stream.theirs = startBuilder(w)
	} else {
		endTheirs()
	}
	return true
}

func endTheirs() {
	if stream.theirs != nil {
		_ = encodeProfile(stream.theirs) // pprof drops this error too
		stream.theirs = nil
	}
}

func closeStream() {
	stream.Lock()
	defer stream.Unlock()
	if stream.pending == nil {
		return
	}
	if _, eof := drainLog(); eof {
		mark("cpu-taken")
	}
	runtime.SetCPUProfileRate(0)
	drainLog()
	endStream()
}

// endStream follows the end of the log.
func endStream() {
	dropLog()
	writeStretch(stream.pending)
	stream.pending = nil
	endTheirs()
	stream.writing.Wait()
	// A call of pprof.StopCPUProfile holds the lock, and waits for its reader.
	for !pprofProfiler.TryLock() {
		select {
		case pprofProfiler.done <- true:
			return
		default:
			runtime.Gosched()
		}
	}
	pprofProfiler.profiling = false
	pprofProfiler.Unlock()
}
