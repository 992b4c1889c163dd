package probe

import "time"

// watchGoroutines starts the probe of a test binary. Its goroutines are gone
// when the benchmark ends, so they are looked at after ever longer pauses, and
// the last look is in the latter half of the run.
//
//go:noinline
func watchGoroutines() bool {
	if claim() {
		lookAgainAfter(time.Millisecond)
	}
	return true
}

//go:noinline
func lookAgainAfter(pause time.Duration) {
	writeProfile("goroutine")
	time.AfterFunc(pause, func() { lookAgainAfter(2 * pause) }) // a sleeping goroutine would look like a leak
}
