package load

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// kindOfErrno knows Winsock's numbers, and those of Win32 that overlapped calls give in their place.
// Names such as syscall.EMFILE compile here, but Windows never returns them.
func kindOfErrno(errno syscall.Errno) ErrorKind {
	switch errno {
	case windows.WSAECONNREFUSED, windows.ERROR_CONNECTION_REFUSED:
		return Refused
	case windows.WSAEMFILE, windows.WSAENOBUFS, windows.WSAEADDRINUSE, windows.ERROR_TOO_MANY_OPEN_FILES, windows.ERROR_NO_SYSTEM_RESOURCES:
		return Exhausted
	case windows.WSAECONNRESET, windows.WSAECONNABORTED, windows.WSAENETRESET, windows.ERROR_NETNAME_DELETED, windows.ERROR_CONNECTION_ABORTED:
		return Reset
	case windows.WSAETIMEDOUT, windows.ERROR_SEM_TIMEOUT:
		return Timeout
	}
	return Other
}

// inputProbe returns a test of whether a socket is closed or readable. Windows
// has no read that does not wait, so it waits as briefly as it can.
func inputProbe(socket net.Conn) func() bool {
	const glance = 100 * time.Microsecond

	var buffer [1]byte
	return func() bool {
		_ = socket.SetReadDeadline(time.Now().Add(glance)) // if this fails, so does the read
		_, err := socket.Read(buffer[:])
		return !errors.Is(err, os.ErrDeadlineExceeded)
	}
}

// processTime returns the CPU time of this process so far.
func processTime() time.Duration {
	const tick = 100 * time.Nanosecond

	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // it fails only for a wrong handle
	ticks := func(t windows.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * tick
}
