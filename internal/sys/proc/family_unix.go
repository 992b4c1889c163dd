//go:build unix

package proc

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// detached keeps a process from the signals of our terminal and our group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Only Windows has jobs.
type job struct{}

func newJob(*os.Process) job { return job{} }
func (*job) close()          {}

// Inherit passes an open file on to the command, and returns its descriptor there.
func (c *Cmd) Inherit(file *os.File) (uintptr, error) {
	c.ExtraFiles = append(c.ExtraFiles, file)
	return uintptr(2 + len(c.ExtraFiles)), nil
}
