//go:build !windows

package probe

import (
	"syscall"
	"time"
)

// cpuTime returns what the process and its finished children have used, over all threads.
func cpuTime() (own, children time.Duration) {
	of := func(who int) time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it then stays 0
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return of(syscall.RUSAGE_SELF), of(syscall.RUSAGE_CHILDREN)
}
