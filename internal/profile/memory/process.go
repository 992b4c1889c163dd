package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
)

// A Process is a process on this machine. Close it.
type Process struct {
	pid int
	// dir is its folder in /proc, held open so that no later process with its id is taken for it.
	dir *os.Root
}

// OpenProcess finds a process whose memory can be read. That takes Linux.
func OpenProcess(pid int) (*Process, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("-pid works only on Linux; leave it out, and give the URL of the service's /debug/pprof")
	}
	dir, err := os.OpenRoot(fmt.Sprint("/proc/", pid))
	if err != nil {
		return nil, fmt.Errorf("-pid %d: there is no such process; give the id that the service has on this machine", pid)
	}
	p := &Process{pid, dir}
	if _, err := p.Residence(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close lets go of the process.
func (p *Process) Close() { p.dir.Close() }

// Residence returns what the process has in RAM now.
func (p *Process) Residence() (r *Residence, err error) {
	smaps, err := p.dir.Open("smaps")
	switch {
	case errors.Is(err, fs.ErrPermission):
		err = errors.New("its memory may not be read; run hotpath as the service's user, or as root")
	case err != nil:
		err = errNoMemory
	default:
		defer smaps.Close()
		r, err = readResidence(smaps)
	}
	if err != nil {
		return nil, fmt.Errorf("-pid %d: %w", p.pid, err)
	}
	return r, nil
}

// CheckRuns returns an error if the process runs another program than the one at a
// path. It is easy to give the id of a shell or of go run instead of the service's.
func (p *Process) CheckRuns(program string) error {
	running, _ := p.dir.Readlink("exe")
	// A container has other folders.
	name := func(file string) string { return path.Base(strings.TrimSuffix(file, " (deleted)")) }
	if running != "" && program != "" && name(running) != name(program) {
		return fmt.Errorf("-pid %d runs %s, but the service is %s; give the id of the service itself",
			p.pid, name(running), name(program))
	}
	return nil
}
