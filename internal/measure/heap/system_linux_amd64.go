package heap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func errUnsupported() error { return nil }

// reserve returns zeros that take no room until they are written, and never go into a core dump.
func reserve(size uint64) ([]byte, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	data, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return nil, fmt.Errorf("there is no room for a copy: %w", err)
	}
	return data, unix.Madvise(data, unix.MADV_DONTDUMP)
}

// preferHugePages speeds up random access to a large array, most of all in a virtual machine.
func preferHugePages[T any](array []T) {
	const hugePage = 2 << 20
	start := uintptr(unsafe.Pointer(unsafe.SliceData(array)))
	first, end := (start+hugePage-1)&^(hugePage-1), (start+uintptr(len(array))*unsafe.Sizeof(*new(T)))&^(hugePage-1)
	if first < end {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, first, end-first, unix.MADV_HUGEPAGE) // the kernel may have none
	}
}

func release(data []byte) { _ = unix.Munmap(data) } // it fails only for nil

func copyFrom(pid int, transfers []transfer) error {
	const mostVectors = 1024
	for len(transfers) > 0 {
		var local []unix.Iovec
		var remote []unix.RemoteIovec
		for _, t := range transfers[:min(len(transfers), mostVectors)] {
			local = append(local, unix.Iovec{Base: &t.to[0], Len: uint64(len(t.to))})
			remote = append(remote, unix.RemoteIovec{Base: uintptr(t.from), Len: len(t.to)})
		}
		n, err := unix.ProcessVMReadv(pid, local, remote, 0)
		if err != nil {
			return refusal(pid, err)
		}
		for ; len(transfers) > 0 && n >= len(transfers[0].to); transfers = transfers[1:] {
			n -= len(transfers[0].to)
		}
		if n > 0 { // one call copies at most 2 GB
			transfers[0] = transfer{transfers[0].from + uint64(n), transfers[0].to[n:]}
		}
	}
	return nil
}

// refusal says what to do about an error of the kernel's.
func refusal(pid int, err error) error {
	if errors.Is(err, unix.ESRCH) {
		return errEnded
	} else if !errors.Is(err, unix.EPERM) {
		return fmt.Errorf("its memory cannot be read: %w", err)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if tracer := regexp.MustCompile(`TracerPid:\s*([1-9]\d*)`).FindSubmatch(status); tracer != nil {
		return fmt.Errorf("process %s is tracing it, and only one can; detach that debugger", tracer[1])
	}
	const advice = "run hotpath as root, or in a container with CAP_SYS_PTRACE"
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] != '0' {
		return fmt.Errorf("it may not be traced, as kernel.yama.ptrace_scope is %s; set that to 0, or %s",
			strings.TrimSpace(string(scope)), advice)
	}
	return errors.New("it may not be traced; " + advice)
}

// whileStopped stops every thread of the process, and calls read. It uses ptrace and no signal,
// so the kernel lets the threads go on however hotpath ends.
func (p *Process) whileStopped(read func([]thread)) error {
	done := make(chan error)
	go func() {
		// The tracer is a thread. It ends with this goroutine, which frees any tracee that could not be detached.
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // but the main thread never ends
			defer runtime.UnlockOSThread()
			done <- p.whileStopped(read)
			return
		}
		t := tracer{signals: map[int]uintptr{}}
		err := t.stopAll(p)
		if err == nil {
			read(t.threads)
		}
		for id, signal := range t.signals {
			_ = ptrace(unix.PTRACE_DETACH, id, signal) // it may have been killed
		}
		done <- err
	}()
	return <-done
}

type tracer struct {
	threads []thread
	signals map[int]uintptr // by thread: the one that it was about to get, or 0
}

func ptrace(request, id int, data uintptr) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(id), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (t *tracer) stopAll(p *Process) error {
	for {
		var seized []int
		for _, id := range p.process.Threads() {
			if _, known := t.signals[id]; known {
				continue
			}
			t.signals[id] = 0
			if err := ptrace(unix.PTRACE_SEIZE, id, 0); err == nil {
				seized = append(seized, id)
			} else if id == p.pid || !isEnding(id) {
				return refusal(p.pid, err)
			}
		}
		if len(seized) == 0 { // and so no thread was left to start another
			return nil
		}
		for _, id := range seized {
			_ = ptrace(unix.PTRACE_INTERRUPT, id, 0) // await sees if it has ended
		}
		for _, id := range seized {
			if err := t.await(id, id == p.pid); err != nil {
				return err
			}
		}
	}
}

func isEnding(id int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	return err != nil || !strings.Contains(string(status), "VmSize")
}

// await waits for a thread to stop. It leaves the event to be waited for, as the kernel then still
// delivers a signal that the thread stopped for, if hotpath is killed.
func (t *tracer) await(id int, isMain bool) error {
	const patience, trapped = 5 * time.Second, 4
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Microsecond) {
		var info unix.Siginfo
		err := unix.Waitid(unix.P_PID, id, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT|unix.WNOHANG|unix.WALL, nil)
		if err == nil && info.Signo == 0 && !isEnding(id) {
			continue
		}
		var r unix.PtraceRegs
		if err != nil || info.Code != trapped || unix.PtraceGetRegs(id, &r) != nil {
			if isMain {
				return errEnded
			}
			return nil
		}
		const statusOffset = 24 // of si_status, which has the event above the signal
		if status := binary.LittleEndian.Uint32((*[32]byte)(unsafe.Pointer(&info))[statusOffset:]); status>>8 == 0 {
			t.signals[id] = uintptr(status)
		}
		t.threads = append(t.threads, thread{r.Rip, r.Rsp,
			[]uint64{r.Rax, r.Rbx, r.Rcx, r.Rdx, r.Rsi, r.Rdi, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R15}})
		return nil
	}
	return fmt.Errorf("thread %d did not stop within %v, as it waits in the kernel; try again", id, patience)
}

// resume lets a process go on that has stopped itself.
func resume(pid int) { _ = syscall.Kill(pid, syscall.SIGCONT) } // it may have ended
