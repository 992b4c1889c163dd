package term

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// OnClosedStdout makes a write to a closed pipe fail, where Go would end the
// process on the spot, until release is called. If the pipe is standard output,
// it also calls react. Without a reader for standard error, work goes on.
func OnClosedStdout(react func()) (release func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE) // not Ignore, which children would inherit
	go func() {
		for range signals {
			if StdoutHasNoReader() { // sockets raise the signal too
				react()
			}
		}
	}()
	return sync.OnceFunc(func() {
		signal.Stop(signals)
		close(signals)
	})
}

// IsClosedStdout reports whether err is from a write to standard output that nobody reads.
func IsClosedStdout(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && isClosedPipe(failed.Err)
}
