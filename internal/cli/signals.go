package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/term"
)

// exitClosedPipe is what a shell reports for any tool whose reader has left, as in "| head".
const exitClosedPipe = 128 + int(syscall.SIGPIPE)

// interruptible returns a context that ends on Ctrl-C, SIGTERM, SIGHUP or a write
// to a closed pipe, so that a job can clean up. A second signal ends the process at once.
// However the job ends, its processes and scratch folders end with it.
func interruptible() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	release := term.OnClosedStdout(stop)
	ctx, clearAway := proc.WithKeeper(ctx)
	return ctx, func() {
		clearAway()
		stop()
		release()
	}
}

// holdSignals keeps a second Ctrl-C from ending hotpath before it has cleaned up.
func holdSignals() (release func()) {
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM)
	return func() { signal.Stop(held) }
}

// isOnlyClosedPipe reports whether all that went wrong is that the output has no reader.
func isOnlyClosedPipe(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !isOnlyClosedPipe(err) })
	}
	return term.IsClosedStdout(err) || errors.Is(err, context.Canceled) && term.StdoutHasNoReader()
}
