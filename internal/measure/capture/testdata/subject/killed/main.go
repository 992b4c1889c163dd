//go:build linux

// Killed works, prints its CPU time, and kills itself once the probe has saved twice more.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

var sum int

func used() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func stretches() int {
	paths, _ := filepath.Glob(os.Args[1] + "/cpu-*")
	return len(paths)
}

func main() {
	for used() < time.Second {
		for i := 0; i < 1e6; i++ {
			sum += i ^ sum
		}
	}
	fmt.Println(used())
	for before := stretches(); stretches() < before+2; {
		time.Sleep(20 * time.Millisecond)
	}
	syscall.Kill(os.Getpid(), syscall.SIGKILL)
}
