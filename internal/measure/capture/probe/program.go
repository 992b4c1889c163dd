package probe

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

type settings struct {
	blockRate, mutexFraction int
	traceSize                int64         // the most that it may have
	savesCPU                 bool          // the timed saves include the CPU profile
	limit                    time.Duration // 0 for none
	catchExit                func()        // arranges for finish to be called, as far as it can
}

var state struct {
	sync.Mutex
	running bool
	cpuFile *os.File // of the stretch that is being sampled
	lent    bool     // the program has started that stretch for a profile of its own
}

// A cpuStreamer takes the CPU profile in place of package pprof. See stream.go and deadlock.go.
type cpuStreamer struct {
	open  func() bool
	poll  func() (idle, due bool)
	flush func()
	end   func()
	share func(io.Writer) bool
	yield func(idle bool) bool
}

var (
	streamer  *cpuStreamer // nil for a toolchain that is not known
	stretches int32
)

// start runs before the first variable of package main is initialised.
//
//go:noinline
func start(s settings) bool {
	if !claim() {
		return false
	}
	state.Lock()
	defer state.Unlock()
	state.running = true
	runtime.SetBlockProfileRate(s.blockRate)
	runtime.SetMutexProfileFraction(s.mutexFraction)
	s.catchExit()
	startCPU()
	startClock(s.limit, s.savesCPU)
	startTrace(s.traceSize)
	return true
}

// nextStretch returns the path for the next stretch of the CPU profile.
func nextStretch() string {
	return filepath.Join(folder, "cpu-"+strconv.Itoa(int(atomic.AddInt32(&stretches, 1))))
}

func startCPU() {
	if streamer != nil {
		if !streamer.open() {
			mark("cpu-taken")
		}
		return
	}
	if file, _ := os.Create(nextStretch()); file != nil && pprof.StartCPUProfile(file) == nil {
		state.cpuFile = file
	} else if file != nil {
		file.Close()
		mark("cpu-taken")
	}
}

func stopCPU() {
	if streamer != nil {
		streamer.end()
	}
	if state.cpuFile == nil {
		return
	}
	// A profile is written when it stops. If it has been, what runs now is not ours.
	if info, err := state.cpuFile.Stat(); err == nil && info.Size() > 0 {
		if !state.lent {
			mark("cpu-taken")
		}
	} else {
		pprof.StopCPUProfile()
	}
	state.cpuFile.Close()
	state.cpuFile, state.lent = nil, false
}

// save writes out what there is so far. Without the streamer, saving the CPU
// profile leaves a gap in it, which is long in a busy program.
func save(withCPU bool) {
	state.Lock()
	defer state.Unlock()
	if !state.running {
		return
	}
	if withCPU && streamer != nil {
		streamer.flush()
	} else if withCPU && !state.lent {
		stopCPU()
		startCPU()
	}
	writeSnapshots()
	writeProfile("allocs")
	keepCatching()
}

func writeSnapshots() {
	writeProfile("goroutine")
	writeProfile("block")
	writeProfile("mutex")
}

// enterMain reports whether main was called by the runtime, and not by the program.
//
//go:noinline
func enterMain() bool {
	pc, _, _, ok := runtime.Caller(2)
	return !ok || runtime.FuncForPC(pc).Name() == "runtime.main"
}

// leaveMain is deferred by main. After runtime.Goexit, the program goes on.
//
//go:noinline
func leaveMain(endsProgram bool) {
	if pc, _, _, ok := runtime.Caller(1); endsProgram && (!ok || runtime.FuncForPC(pc).Name() != "runtime.Goexit") {
		finish()
	}
}

// finishBefore wraps syscall.Exec. The profiler's signal would kill the new program.
func finishBefore(exec func(string, []string, []string) error) func(string, []string, []string) error {
	return func(name string, args, env []string) error {
		finish()
		return exec(name, args, env)
	}
}

//go:noinline
func finish() {
	state.Lock()
	defer state.Unlock()
	finishLocked()
}

func finishLocked() {
	if !state.running {
		return
	}
	state.running = false
	stopTrace("")
	stopCPU()
	writeSnapshots()
	runtime.GC() // the heap profile is as of the last collection
	writeProfile("allocs")
	mark("finished")
}

// timeOut ends a program that has run for long enough, and lets it clean up.
func timeOut() {
	state.Lock()
	if state.running {
		mark("timed-out")
	}
	finishLocked()
	state.Unlock()
	raise(syscall.SIGTERM)
}

// raise sends the process a signal, and ends it if that does not.
func raise(sig syscall.Signal) {
	const grace = 3 * time.Second
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(grace)
	}
	syscall.Exit(128 + int(sig))
}
