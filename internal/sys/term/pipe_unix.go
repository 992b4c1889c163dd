//go:build unix

package term

import (
	"errors"

	"golang.org/x/sys/unix"
)

// StdoutHasNoReader reports whether standard output is a pipe whose reader has left.
func StdoutHasNoReader() bool {
	polled := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLOUT}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}

func isClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }
