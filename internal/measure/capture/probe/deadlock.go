package probe

import (
	"bytes"
	"os/signal"
	"runtime"
	"time"
	"unsafe"
)

// Go reports a deadlock only if no timer is set and no thread waits for signals, and
// the probe has both. So it looks for one itself, and then withdraws. The verdict, the
// message and the exit status remain the runtime's.

//go:linkname nextTimer runtime.timeSleepUntil
func nextTimer() int64

//go:linkname awaitsNetwork runtime.netpollAnyWaiters
func awaitsNetwork() bool

//go:linkname queueSignal runtime.sigsend
func queueSignal(uint32) bool

//go:linkname usesCgo runtime.iscgo
var usesCgo bool

var _ unsafe.Pointer // linkname needs the import, and the probe's imports must have names

var deadlock struct {
	sightings int // in a row
	stalls    int // likewise, while it is traced
	nextLook  time.Time
	dump      []byte
	size      int
}

// yieldToDeadlock reports whether the probe has withdrawn. Its own timer must not be set.
func yieldToDeadlock(idle bool) bool {
	const never, enough = 1<<63 - 1, 3
	if isTracing() {
		yieldTrace(idle)
		return false
	}
	// Between two of these, a timer may fire and be set again. That will not happen each time.
	if idle && !usesCgo && !awaitsNetwork() && !awaitsSignal() && nextTimer() == never && allAreBlocked() && nextTimer() == never {
		deadlock.sightings++
	} else {
		deadlock.sightings = 0
	}
	if deadlock.sightings < enough {
		return false
	}
	mark("deadlocked")
	finish()
	signalHandlers.Lock()
	intercepting = false
	signalHandlers.Unlock()
	for sig, c := range caught {
		queueSignal(uint32(sig)) // wakes interceptSignals, and reaches nobody else
		signal.Reset(sig)
		c <- nil
	}
	return true
}

// yieldTrace ends the trace of a program that has looked deadlocked for a while.
// The tracer's timers hide whether it is.
func yieldTrace(idle bool) {
	const patience = 30 // ticks
	if idle && !usesCgo && !awaitsNetwork() && !awaitsSignal() && allAreBlocked() {
		deadlock.stalls++
	} else {
		deadlock.stalls = 0
	}
	if deadlock.stalls == patience {
		go stopTrace("trace-stalled")
	}
}

// awaitsSignal reports whether the program may have asked for signals.
func awaitsSignal() bool {
	signalHandlers.Lock()
	defer signalHandlers.Unlock()
	others := 0
	for c := range signalHandlers.byChannel {
		others++
		for _, ours := range caught {
			if c == ours {
				others--
			}
		}
	}
	return others > 0 || !intercepting
}

// allAreBlocked reports whether each of the program's goroutines waits for another.
func allAreBlocked() bool {
	began := time.Now()
	if began.Before(deadlock.nextLook) {
		return false
	}
	for {
		if deadlock.dump == nil {
			deadlock.size = 2*deadlock.size + 16<<10
			deadlock.dump = make([]byte, deadlock.size)
		}
		n := runtime.Stack(deadlock.dump, true)
		for _, goroutine := range bytes.Split(deadlock.dump[:n], []byte("\n\ngoroutine "))[1:] { // the first is this one
			if bytes.Contains(goroutine, []byte("]:\n")) && !isBlocked(goroutine) {
				deadlock.nextLook = began.Add(time.Second + 100*time.Since(began)) // a look stops the world
				return false
			}
		}
		if n < deadlock.size {
			return true
		}
		deadlock.dump = nil
	}
}

func isBlocked(goroutine []byte) bool {
	header := goroutine[:bytes.IndexByte(goroutine, '\n')]
	for _, reason := range []string{" [chan ", " [select", " [sync.", " [semacquire", " [coroutine", " [trace reader"} {
		if bytes.Contains(header, []byte(reason)) {
			return true
		}
	}
	return bytes.Contains(goroutine, []byte("\nos/signal.signal_recv("))
}
