//go:build unix && !linux

package proc

import "syscall"

// killMembers kills the first process, and its group if it has one of its own.
func (f *Family) killMembers() bool {
	return f.pid != 0 && (syscall.Kill(-f.pid, syscall.SIGKILL) == nil || syscall.Kill(f.pid, syscall.SIGKILL) == nil)
}

func startTime() int { return 0 }
