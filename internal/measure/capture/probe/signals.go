package probe

import (
	"os"
	"os/signal"
	"syscall"
)

// caught has a channel for each signal that the probe stands in for.
var caught map[syscall.Signal]chan os.Signal

// catchSignals makes SIGINT and SIGTERM wait for the profiles. isHandled says
// whether the program has a handler of its own.
func catchSignals(isHandled func(syscall.Signal) bool) {
	caught = map[syscall.Signal]chan os.Signal{syscall.SIGINT: make(chan os.Signal, 1), syscall.SIGTERM: make(chan os.Signal, 1)}
	for sig, c := range caught {
		go func(sig syscall.Signal, c chan os.Signal) {
			for <-c != nil { // nil comes when the probe withdraws
				if !isHandled(sig) {
					dieOf(sig)
				}
			}
		}(sig, c)
	}
	keepCatching()
}

// keepCatching is called now and then, as a signal.Reset in any package undoes it.
func keepCatching() {
	for sig, c := range caught {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// catchAfter wraps signal.Reset.
func catchAfter(reset func(...os.Signal)) func(...os.Signal) {
	return func(signals ...os.Signal) {
		reset(signals...)
		keepCatching()
	}
}

// dieOf does what the signal would have done at once without the probe.
func dieOf(sig syscall.Signal) {
	state.Lock() // for good, so that the program cannot end in another way meanwhile
	finishLocked()
	signal.Reset(sig)
	raise(sig)
}

// catchUnhandledSignals is the catchExit of a program that cannot have a handler.
func catchUnhandledSignals() {
	catchSignals(func(syscall.Signal) bool { return false })
}
