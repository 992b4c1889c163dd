//go:build unix

package load

import (
	"errors"
	"net"
	"syscall"
	"time"
)

func kindOfErrno(errno syscall.Errno) ErrorKind {
	switch errno {
	case syscall.ECONNREFUSED:
		return Refused
	case syscall.EMFILE, syscall.ENFILE, syscall.EADDRNOTAVAIL, syscall.EADDRINUSE, syscall.ENOBUFS:
		return Exhausted
	case syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE:
		return Reset
	}
	return Other
}

// inputProbe returns a test of whether a socket is closed or readable. It does not wait.
func inputProbe(socket net.Conn) func() bool {
	raw, err := socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return func() bool { return true }
	}
	var quiet bool
	var buffer [1]byte
	read := func(fd uintptr) {
		_, err := syscall.Read(int(fd), buffer[:])
		quiet = errors.Is(err, syscall.EAGAIN)
	}
	return func() bool { return raw.Control(read) != nil || !quiet }
}

// processTime returns the CPU time of this process so far.
func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
