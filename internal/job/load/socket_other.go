//go:build !linux

package load

import "net"

// quicken returns a socket that does the same with less work, where there is one.
func quicken(socket net.Conn) net.Conn { return socket }
