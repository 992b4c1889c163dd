//go:build !linux

package load

import "net"

// withRawSyscalls returns a socket that does the same with less work, where there is one.
func withRawSyscalls(socket net.Conn) net.Conn { return socket }
