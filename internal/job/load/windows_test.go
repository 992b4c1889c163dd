//go:build windows

package load

import (
	"net"
	"os"
	"syscall"
	"testing"
)

func TestWindowsErrorNumbers(t *testing.T) {
	for errno, want := range map[syscall.Errno]ErrorKind{
		10061: Refused, 1225: Refused, 10024: Exhausted, 10048: Exhausted, 10055: Exhausted,
		10053: Reset, 10054: Reset, 64: Reset, 10060: Timeout, 10065: Connect,
	} {
		if got := kindOf(&net.OpError{Op: "dial", Err: os.NewSyscallError("connectex", errno)}); got != want {
			t.Errorf("error %d is %s, and not %s", errno, got, want)
		}
	}
}
