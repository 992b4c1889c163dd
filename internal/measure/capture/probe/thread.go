//go:build linux

package probe

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

// keepToCore pins every thread to the nth of the processors that it may use, counting round and round.
// If the system refuses, the runs are only noisier.
func keepToCore(n int) {
	var allowed, chosen [128]byte
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, 0, unsafe.Sizeof(allowed), uintptr(unsafe.Pointer(&allowed)))
	for bit := uint(0); allowed != chosen; bit = (bit + 1) % 1024 {
		if n -= int(allowed[bit/8] >> (bit % 8) & 1); n == 0 {
			chosen[bit/8] = 1 << (bit % 8)
			break
		}
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, entry := range threads {
		id, _ := strconv.Atoi(entry.Name())
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETAFFINITY, uintptr(id), unsafe.Sizeof(chosen), uintptr(unsafe.Pointer(&chosen)))
	}
}

// threadMeters are the scheduler's figures for one thread.
type threadMeters struct {
	id          int
	ran, queued time.Duration
	sleeps      int64
}

// readThread has figures only on one core, where the benchmark and the gate have the same thread.
func readThread() (t threadMeters) {
	if core == 0 {
		return t
	}
	t.id = syscall.Gettid()
	text, _ := os.ReadFile(fmt.Sprint("/proc/self/task/", t.id, "/schedstat"))
	_, _ = fmt.Sscan(string(text), &t.ran, &t.queued) // they then stay 0
	const thisThread = 1
	var usage syscall.Rusage
	_ = syscall.Getrusage(thisThread, &usage)
	t.sleeps += int64(usage.Nvcsw) //nolint:unconvert // it has 32 bits on some platforms
	return t
}

// stalled returns for how much of the wall time between two readings the thread
// wanted a processor and had none, or -1 if that is not known.
func stalled(was, now threadMeters, wall time.Duration) time.Duration {
	busy := now.ran - was.ran
	switch {
	case now.id != was.id || busy <= 0:
		return -1
	case busy >= wall:
		return 0
	case now.sleeps == was.sleeps, now.queued-was.queued > wall-busy:
		return wall - busy // with what a hypervisor or a CPU quota took, which the queue does not count
	}
	return now.queued - was.queued
}
