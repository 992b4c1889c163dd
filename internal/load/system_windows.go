package load

import (
	"errors"
	"net"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

const errRefused, errReset = windows.WSAECONNREFUSED, windows.WSAECONNRESET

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
