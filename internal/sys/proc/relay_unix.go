//go:build unix

package proc

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A relay passes our signals on to a program, unless it has had them already.
//
// Without a terminal, the program has a process group of its own, so it has had
// none. With one, it shares ours: only so do reading, Ctrl-Z and pipelines work
// as usual. It then gets what is sent to the group, as Ctrl-C is, but not what
// is sent to us alone. Go cannot tell the two apart, but a sentinel can: an idle
// process in the group, which dies of the first kind only.
type relay struct {
	program  *exec.Cmd
	ownGroup bool
	sentinel *sentinel
}

func newRelay(cmd *exec.Cmd) *relay {
	r := &relay{program: cmd, ownGroup: true}
	if terminal, err := os.Open("/dev/tty"); err == nil {
		terminal.Close()
		r.ownGroup, r.sentinel = false, newSentinel()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: r.ownGroup}
	return r
}

// pass ignores errors: the program may have ended meanwhile.
func (r *relay) pass(sig syscall.Signal) {
	pid := r.program.Process.Pid
	if r.ownGroup && sig != syscall.SIGTERM { // the others are a terminal's, which sends them to a group
		_ = syscall.Kill(-pid, sig)
		return
	}
	if !r.ownGroup {
		previous := r.sentinel
		r.sentinel = newSentinel()
		theirs, _ := unix.Getpgid(pid)
		ours, _ := unix.Getpgid(0)
		if previous.wasSignalled() && theirs == ours {
			return
		}
	}
	_ = r.program.Process.Signal(sig)
}

func (r *relay) close() { r.sentinel.wasSignalled() }

// A sentinel is cat, waiting for input. It is nil on a system without cat.
type sentinel struct {
	*exec.Cmd
	input io.Closer
}

func newSentinel() *sentinel {
	for _, name := range []string{"/bin/cat", "cat"} {
		cmd := exec.Command(name)
		cmd.Dir = "/" // so that SIGQUIT leaves no core file in the user's folder
		if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
			return &sentinel{cmd, input}
		}
	}
	return nil
}

// wasSignalled ends the sentinel, and reports whether a signal came first.
func (w *sentinel) wasSignalled() bool {
	if w == nil {
		return false
	}
	w.input.Close()
	return w.Wait() != nil
}
