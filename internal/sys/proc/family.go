package proc

import (
	"context"
	"crypto/rand"
	"os/exec"
	"sync"
)

// A Family is a process and its descendants. Systems differ in how many of those
// can be found: Linux and Windows follow one that leaves its process group.
type Family struct {
	keeper *keeper
	id     string
	since  int // no process that was born earlier can be a member

	mutex sync.Mutex
	pid   int // of the first process, or 0 if that is not known
	job   job
}

// NewFamily returns an empty family. End it.
func NewFamily(ctx context.Context) *Family {
	f := &Family{keeper: keeperOf(ctx), id: rand.Text(), since: startTime()}
	f.keeper.tell(notice{Family: f.id, Since: f.since})
	return f
}

// Mark returns an entry for an environment. On Linux it makes a process a member,
// which serves for commands that a library starts.
func (f *Family) Mark() string { return "HOTPATH_JOB_" + f.id + "=1" }

// start runs the family's first process.
func (f *Family) start(cmd *exec.Cmd) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := cmd.Start(); err != nil {
		f.keeper.tell(notice{Family: f.id, Over: true})
		return err
	}
	f.pid, f.job = cmd.Process.Pid, newJob(cmd.Process)
	f.keeper.tell(notice{Family: f.id, Since: f.since, Pid: f.pid})
	return nil
}

// End kills the members that are still running, and reports whether there were any.
func (f *Family) End() bool {
	defer f.release()
	return f.kill()
}

func (f *Family) kill() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.killMembers()
}

// release lets the members live on.
func (f *Family) release() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.job.close()
	f.pid = 0 // another process may get it
	f.keeper.tell(notice{Family: f.id, Over: true})
}
