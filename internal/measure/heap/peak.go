package heap

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/unit"
)

// probe is added to a program. It makes that stop at its start and at its end, and collect whenever its heap
// has grown by a tenth, which is how often the runtime then knows the size of the live heap.
const probe = `package main

import (
	_hotpath_runtime "runtime"
	_hotpath_debug "runtime/debug"
	_hotpath_syscall "syscall"
	_ "unsafe"
)

type _hotpath_hook struct {
	run       func()
	onFailure bool
}

//go:linkname _hotpath_atExit internal/runtime/exithook.Add
func _hotpath_atExit(_hotpath_hook)

var _hotpath_exiting = _hotpath_start()

func _hotpath_stop() {
	_hotpath_runtime.LockOSThread()
	// Unlike Tgkill, this stops at a safe point, where no stale word on the stack passes for a pointer.
	_hotpath_syscall.Syscall(_hotpath_syscall.SYS_TGKILL,
		uintptr(_hotpath_syscall.Getpid()), uintptr(_hotpath_syscall.Gettid()), uintptr(_hotpath_syscall.SIGSTOP))
	_hotpath_runtime.UnlockOSThread()
}

func _hotpath_start() *bool {
	exiting := new(bool)
	if _hotpath_syscall.Getppid() == %d { // and not the program itself
		_hotpath_runtime.MemProfile(nil, false) // or else the linker turns sampling off
		_hotpath_debug.SetGCPercent(10)
		_hotpath_atExit(_hotpath_hook{func() { *exiting = true; _hotpath_stop() }, true})
		_hotpath_stop()
	}
	return exiting
}
`

// A Run says how to run a program.
type Run struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Limit          time.Duration // 0 is for ever
}

// AtPeak builds and runs a main package, and returns its heap as it was near its largest.
// While the program runs, Ctrl-C is the program's to handle.
func AtPeak(ctx context.Context, p gotool.Package, run Run, reporter notice.Reporter) (*Heap, error) {
	if errUnsupported() != nil {
		return nil, errUnsupported()
	}
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	executable := filepath.Join(scratch, path.Base(filepath.ToSlash(p.Dir))+".bin")
	stopProgress := reporter.Progress("building " + p.ImportPath)
	err = build(ctx, p, executable)
	stopProgress()
	if err != nil {
		return nil, err
	}

	var f follower
	defer f.close()
	cmd := exec.Command(executable, run.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = run.Stdin, run.Stdout, run.Stderr
	var followErr error
	exit, err := proc.FollowInForeground(ctx, cmd, 0, func() {
		if followErr = f.follow(cmd.Process.Pid, run.Limit); followErr != nil {
			_ = cmd.Process.Kill() // it may have ended
		}
	})
	if err != nil {
		return nil, err
	}
	if exit.Status == 0 {
		exit.SpareOrphans()
	} else {
		exit.EndOrphans()
	}
	switch {
	case followErr != nil && !errors.Is(followErr, errTimeUp):
		return nil, followErr
	case len(f.candidates) == 0:
		return nil, fmt.Errorf("%s %s before its heap could be read; give it more work", p.ImportPath, exit)
	case followErr == nil && exit.Status != 0 && !exit.Interrupted:
		reporter.Warn(notice.Warningf("program-failed",
			"the program %s, so its heap may not be that of its usual work", exit))
	}

	defer reporter.Progress("following the pointers")()
	h, err := f.largest(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	h.Program = p.ImportPath
	if missed := int64(f.peak) - h.Bytes; missed > max(h.Bytes/3, 4<<20) {
		reporter.Warn(notice.Warningf("peak-missed",
			"a collection found %s alive, which was too brief to be caught or had just become garbage",
			unit.Size(float64(f.peak))))
	}
	return h, nil
}

func build(ctx context.Context, p gotool.Package, executable string) error {
	toolchain, err := p.Toolchain(ctx)
	if err == nil {
		err = checkRelease(toolchain.GOVERSION)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.ImportPath, err)
	}
	_, err = p.BuildProgram(ctx, toolchain, gotool.Build{
		Output: executable, Overlay: gotool.Overlay{"0hotpath_probe.go": fmt.Appendf(nil, probe, os.Getpid())},
		Linknames: true, LinkFlags: []string{"-s=false", "-w=false"},
	})
	if err != nil {
		return fmt.Errorf("%s does not build; mend this first:\n%w", p.ImportPath, err)
	}
	return nil
}

// A follower takes a snapshot at each new height of a heap.
type follower struct {
	*Process
	peak uint64 // that a collection has found
	// The last snapshot of a new height may have come just too late, so the one before is kept too.
	candidates []candidate
}

type candidate struct {
	*Snapshot
	atMost uint64 // of it is live
	reason reason
}

// A reason is why a snapshot is taken.
type reason int

const (
	newHeight reason = iota // by a collection
	// No collection follows the last of the growth, and at the exit the variables of main are gone.
	atRest
	atEnd
)

var errTimeUp = errors.New("the time is up")

func (f *follower) close() {
	for _, c := range f.candidates {
		c.Close()
	}
	if f.Process != nil {
		f.Close()
	}
}

// follow returns when the program has ended, or with an error if it is to be ended.
func (f *follower) follow(pid int, limit time.Duration) (err error) {
	if !awaitProbe(pid) {
		return nil
	}
	if f.Process, err = Open(pid); err != nil {
		return err
	}
	resume(pid)
	marked := f.info.global("runtime.gcController", "heapMarked")
	allocated := f.info.global("runtime.gcController", "heapLive")
	exiting := f.info.global("main._hotpath_exiting", "")
	const restingPolls, trickle = 20, 256 << 10
	var height, restingHeight, lastUsed uint64 // of the snapshots so far, and at the last poll
	for began, unchanged := time.Now(), 0; memory.State(pid) != 'Z'; time.Sleep(time.Millisecond) {
		isExiting := memory.State(pid) == 'T' && f.peek(f.peek(exiting.offset, wordSize), 1) != 0
		isOver := limit > 0 && time.Since(began) > limit
		live, used := f.peek(marked.offset, wordSize), f.peek(allocated.offset, wordSize)
		unchanged++
		if max(used, lastUsed)-min(used, lastUsed) > trickle {
			unchanged, lastUsed = 0, used
		}
		switch f.peak = max(f.peak, live); {
		case isExiting || isOver:
			err = f.take(used, atEnd)
		case live > height+height/20:
			height, err = live, f.take(live, newHeight)
		case unchanged >= restingPolls && used > max(height, restingHeight+restingHeight/50):
			restingHeight, err = used, f.take(used, atRest)
		}
		switch {
		case err != nil:
			return err
		case isOver:
			return errTimeUp
		case isExiting:
			resume(pid)
			return nil
		}
	}
	return nil
}

// awaitProbe reports whether the program has stopped at its start.
func awaitProbe(pid int) bool {
	for ; ; time.Sleep(time.Millisecond) {
		if state := memory.State(pid); state == 'T' || state == 'Z' {
			return state == 'T'
		}
	}
}

// peek reads a number of the running process. It is 0 if that has ended.
func (p *Process) peek(address, size uint64) uint64 {
	var value [wordSize]byte
	_ = copyFrom(p.pid, []transfer{{address, value[:size]}})
	return binary.LittleEndian.Uint64(value[:])
}

func (f *follower) take(atMost uint64, why reason) error {
	isAlike := func(c candidate) bool { return c.reason == why }
	i := slices.IndexFunc(f.candidates, isAlike)
	if i >= 0 && (why != newHeight || slices.ContainsFunc(f.candidates[i+1:], isAlike)) {
		f.candidates[i].Close()
		f.candidates = slices.Delete(f.candidates, i, i+1)
	}
	s, err := f.snapshot(room(), false)
	if err == nil {
		f.candidates = append(f.candidates, candidate{s, atMost, why})
	} else if errors.Is(err, errEnded) || !f.program.IsRunning() {
		return nil
	}
	return err
}

// largest prefers the latest of those that are about as large. In an earlier one, a value may still be on its
// way to the variable that will hold it. It analyses only the candidates that could win.
func (f *follower) largest(ctx context.Context) (best *Heap, err error) {
	wins := func(bytes int64) bool { return best == nil || bytes > best.Bytes+best.Bytes/50 }
	for _, c := range slices.Backward(f.candidates) {
		if !wins(int64(c.atMost)) {
			c.Close()
			continue
		}
		h, err := c.Analyze(ctx)
		if err != nil {
			return nil, err
		}
		if wins(h.Bytes) {
			best = h
		}
	}
	return best, nil
}
