package probe

import (
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// This file uses private parts of the standard library. It is left out for a
// toolchain that declares them in another way than privateDeclarations says.

type exitHook struct {
	run       func()
	onFailure bool
}

//go:linkname addExitHook internal/runtime/exithook.Add
func addExitHook(exitHook)

//go:linkname signalLoop os/signal.watchSignalLoop
var signalLoop func()

//go:linkname receiveSignal os/signal.signal_recv
func receiveSignal() uint32

//go:linkname deliverSignal os/signal.process
func deliverSignal(os.Signal)

//go:linkname signalHandlers os/signal.handlers
var signalHandlers struct {
	sync.Mutex
	byChannel map[chan<- os.Signal]unsafe.Pointer
	counts    [65]int64
	stopping  []unsafe.Pointer
}

// intercepting says that interceptSignals has taken the place of os/signal's
// loop. It has not if a package asked for signals while it was initialised.
// The lock of signalHandlers guards it.
var intercepting bool

func isIntercepting() bool {
	signalHandlers.Lock()
	defer signalHandlers.Unlock()
	return intercepting
}

// catchEveryExit is the catchExit for a toolchain that is known.
func catchEveryExit() {
	addExitHook(exitHook{finish, true})
	signalLoop = interceptSignals
	catchSignals(func(sig syscall.Signal) bool { return isIntercepting() || hasHandler(sig) })
}

// interceptSignals sees each signal before the program does. Afterwards would be
// too late to tell if it has a handler: many remove theirs on the first signal.
func interceptSignals() {
	signalHandlers.Lock()
	intercepting = true
	signalHandlers.Unlock()
	for {
		sig := syscall.Signal(receiveSignal())
		if !isIntercepting() { // the probe withdraws
			return
		}
		if caught[sig] != nil {
			if !hasHandler(sig) {
				dieOf(sig)
			}
			save(true) // a handler may end the process in a way that runs no hook
		}
		deliverSignal(sig)
	}
}

func hasHandler(sig syscall.Signal) bool {
	signalHandlers.Lock()
	defer signalHandlers.Unlock()
	count := signalHandlers.counts[sig]
	if signalHandlers.byChannel[caught[sig]] != nil {
		count--
	}
	return count > 0
}
