package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// An Exit is how a program ended.
type Exit struct {
	Status      int  // as a shell has it: 128 and the number, for a signal
	Interrupted bool // it was sent a signal that was meant for us too
	signal      syscall.Signal
	family      *Family
}

func (e Exit) String() string {
	if e.signal != 0 {
		return fmt.Sprintf("ended on signal %d (%s)", e.signal, e.signal)
	}
	return fmt.Sprintf("exited with status %d", e.Status)
}

// LostItsReader reports whether the program died of writing to a closed pipe.
func (e Exit) LostItsReader() bool { return e.signal == syscall.SIGPIPE }

// EndOrphans ends the processes that the program has left behind.
func (e Exit) EndOrphans() { e.family.End() }

// SpareOrphans lets those processes live on. Call either this or EndOrphans.
func (e Exit) SpareOrphans() { e.family.release() }

// ErrAbandoned is a cause of a context's end that kills a program in the foreground too.
var ErrAbandoned = fmt.Errorf("the result is no longer wanted: %w", context.Canceled)

// RunInForeground runs a program as if the user had started it and not us: it
// may read the terminal, and it gets each signal that asks for an end exactly
// once, while we carry on. ctx can only keep it from starting, but see ErrAbandoned.
// It is killed after patience, unless that is 0.
func RunInForeground(ctx context.Context, cmd *exec.Cmd, patience time.Duration) (Exit, error) {
	return FollowInForeground(ctx, cmd, patience, func() {})
}

// FollowInForeground is RunInForeground, but does not wait for the program until follow returns.
// Until then follow may trace it, as a wait would take a tracee's stop for its end.
func FollowInForeground(ctx context.Context, cmd *exec.Cmd, patience time.Duration, follow func()) (Exit, error) {
	signals := make(chan os.Signal, 8)
	// Under nohup, listening would undo the ignoring that the program is to inherit.
	signal.Notify(signals,
		slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)...)
	defer signal.Stop(signals)
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}

	exit, relay := Exit{family: NewFamily(ctx)}, newRelay(cmd)
	defer relay.close()
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), exit.family.Mark()), time.Second
	if err := exit.family.start(cmd); err != nil {
		return Exit{}, err
	}
	if patience > 0 {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop() // it may just have ended
	}
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrAbandoned) {
			exit.family.kill()
			_ = cmd.Process.Kill() // it may just have ended
		}
	})()
	done := make(chan error, 1)
	go func() {
		follow()
		done <- cmd.Wait()
	}()
	for {
		select {
		case sig := <-signals:
			exit.Interrupted = true
			relay.pass(sig.(syscall.Signal))
		case err := <-done:
			if cmd.ProcessState == nil {
				return Exit{}, err
			}
			exit.Status, exit.Interrupted = cmd.ProcessState.ExitCode(), exit.Interrupted || len(signals) > 0
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				exit.signal, exit.Status = status.Signal(), 128+int(status.Signal())
			}
			return exit, nil
		}
	}
}
