//go:build !unix

package proc

import (
	"os/exec"
	"syscall"
)

// On Windows, every process on the console gets its events by itself.
type relay struct{}

func newRelay(*exec.Cmd) *relay { return nil }

func (*relay) pass(syscall.Signal) {}
func (*relay) close()              {}
