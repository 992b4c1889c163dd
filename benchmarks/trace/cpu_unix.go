//go:build unix

package main

import (
	"syscall"
	"time"
)

func cpuSeconds() float64 {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on a wrong argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
}
