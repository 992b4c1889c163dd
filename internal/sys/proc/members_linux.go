package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// killMembers returns when they are gone, so that their ports and locks are free.
func (f *Family) killMembers() (found bool) {
	const patience = 5 * time.Second // for one that is stuck in the kernel
	known := map[int]bool{}
	// One empty look is not enough: it misses a process that forks and exits meanwhile.
	for empty, start := 0, time.Now(); empty < 2 && time.Since(start) < patience; {
		empty++
		for _, pid := range f.members(known) {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				found, empty = true, 0
			}
		}
		if empty == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	if f.pid != 0 {
		_ = syscall.Kill(-f.pid, syscall.SIGKILL) // /proc may be missing
	}
	return found
}

// members lists the processes in the family's group or with its mark, and their
// descendants. It adds them to known, as they lose their parents when those are killed.
func (f *Family) members(known map[int]bool) (pids []int) {
	children := map[int][]int{}
	for _, p := range processesSince(f.since) {
		if known[p.pid] || f.pid != 0 && (p.pid == f.pid || p.group == f.pid) || p.hasInEnvironment(f.Mark()) {
			pids = append(pids, p.pid)
		} else {
			children[p.parent] = append(children[p.parent], p.pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		known[pids[i]] = true
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

type process struct {
	pid, parent, group int
	born               int // in clock ticks since the machine started
	isRunning          bool
}

// startTime returns when this process started.
func startTime() int {
	self, _ := readProcess(os.Getpid())
	return self.born
}

func processesSince(born int) (list []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(pid); ok && p.born >= born {
				list = append(list, p)
			}
		}
	}
	return list
}

// readProcess fails for a zombie and for a thread of the kernel. See proc_pid_stat(5).
func readProcess(pid int) (process, bool) {
	const state, parent, group, flags, threads, startTime = 0, 1, 2, 6, 17, 19 // counted from the end of the name
	const ofTheKernel = 0x200000
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= startTime {
		return process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	isZombie := fields[state] == "Z" && number(threads) <= 1
	p := process{pid, number(parent), number(group), number(startTime), fields[state] == "R" || fields[state] == "D"}
	return p, !isZombie && number(flags)&ofTheKernel == 0
}

func (p process) hasInEnvironment(entry string) bool {
	// The environment reads as empty in the middle of an exec.
	for range 20 {
		text, err := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/environ")
		if err != nil || len(text) > 0 || !p.isRunning {
			return bytes.Contains(text, []byte(entry))
		}
		time.Sleep(time.Millisecond)
	}
	return false
}
