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
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY,
		0, unsafe.Sizeof(allowed), uintptr(unsafe.Pointer(&allowed)))
	for bit := uint(0); allowed != chosen; bit = (bit + 1) % 1024 {
		if n -= int(allowed[bit/8] >> (bit % 8) & 1); n == 0 {
			chosen[bit/8] = 1 << (bit % 8)
			break
		}
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, entry := range threads {
		id, _ := strconv.Atoi(entry.Name())
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETAFFINITY,
			uintptr(id), unsafe.Sizeof(chosen), uintptr(unsafe.Pointer(&chosen)))
	}
}

// spinUntilReadable also returns when the pipe is closed.
func spinUntilReadable(pipe uintptr, limit time.Duration) {
	const hasInput = 1
	request := struct {
		descriptor    int32
		wanted, found int16
	}{descriptor: int32(pipe), wanted: hasInput}
	for start := time.Now(); request.found == 0 && time.Since(start) < limit; {
		var noWait syscall.Timespec
		_, _, failure := syscall.RawSyscall6(syscall.SYS_PPOLL,
			uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
		if failure != 0 && failure != syscall.EINTR {
			return
		}
	}
}

// threadMeters are the scheduler's figures for one thread.
type threadMeters struct {
	id           int
	ran, queued  time.Duration
	sleeps       int64
	diskFaults   int64
	instructions uint64 // 0 without a counter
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
	t.sleeps, t.diskFaults = int64(usage.Nvcsw), int64(usage.Majflt) //nolint:unconvert // some platforms have 32 bits
	t.instructions = readCounter(t.id)
	return t
}

// counters has the descriptor of each thread's counter of instructions. Few virtual machines give one.
var counters = map[int]uintptr{}

func readCounter(thread int) (count uint64) {
	counter, isTried := counters[thread]
	if !isTried {
		const pinned, excludeKernel, excludeHypervisor, closeOnExec = 1 << 2, 1 << 5, 1 << 6, 1 << 3
		attributes := struct { // the first version of perf_event_attr
			kind, size uint32
			event      uint64
			_          [3]uint64
			flags      uint64
			_          [2]uint64
		}{kind: eventType, size: 64, event: 1, flags: pinned | excludeKernel | excludeHypervisor}
		anyCore, noGroup := ^uintptr(0), ^uintptr(0)
		counter, _, _ = syscall.RawSyscall6(syscall.SYS_PERF_EVENT_OPEN,
			uintptr(unsafe.Pointer(&attributes)), 0, anyCore, noGroup, closeOnExec, 0)
		counters[thread] = counter // if it is -1, reading fails
	}
	_, _, _ = syscall.RawSyscall(syscall.SYS_READ, counter, uintptr(unsafe.Pointer(&count)), unsafe.Sizeof(count))
	return count
}

// sinceReading returns for how much of the wall time between two readings the thread wanted a
// processor and had none, or -1 if that is not known, and how many instructions it ran, or 0.
func sinceReading(was, now threadMeters, wall time.Duration) (stall time.Duration, instructions uint64) {
	busy := now.ran - was.ran
	// A machine that is short of memory takes pages away, and the wait for those is not the benchmark's own either.
	if now.id != was.id || busy <= 0 || now.diskFaults != was.diskFaults {
		return -1, 0
	}
	if now.instructions > was.instructions {
		instructions = now.instructions - was.instructions
	}
	switch queued := now.queued - was.queued; {
	case busy >= wall:
		return 0, instructions
	case now.sleeps == was.sleeps, queued > wall-busy:
		return wall - busy, instructions // with what a hypervisor or a CPU quota took, which the queue does not count
	default:
		return queued, instructions
	}
}
