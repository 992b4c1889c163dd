// Package servicetest helps to test and benchmark the example services.
package servicetest

import (
	"net"
	"net/http"
	"os"
	"testing"
)

// Sink is a ResponseWriter that keeps only the status and the size of the body.
// One Sink serves a whole benchmark, where an httptest.ResponseRecorder for
// each request would cost more than the fast handlers do.
type Sink struct {
	header http.Header
	status int
	size   int64
}

// NewSink returns an empty Sink, and fails the test at its end unless the
// handler answered with a body and never with an error.
func NewSink(tb testing.TB) *Sink {
	sink := &Sink{header: make(http.Header), status: http.StatusOK}
	tb.Cleanup(func() {
		if sink.status != http.StatusOK || sink.size == 0 {
			tb.Errorf("the handler wrote %d bytes with status %d", sink.size, sink.status)
		}
	})
	return sink
}

// Header returns the same map for every request.
func (s *Sink) Header() http.Header { return s.header }

// WriteHeader remembers any status but 200.
func (s *Sink) WriteHeader(status int) {
	if status != http.StatusOK {
		s.status = status
	}
}

// Write counts p and drops it.
func (s *Sink) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	return len(p), nil
}

// WriteString spares io.WriteString a copy, as the server's own writer does.
func (s *Sink) WriteString(text string) (int, error) {
	s.size += int64(len(text))
	return len(text), nil
}

// NullFile opens the null device. A write to it costs a real system call,
// as a write to a log file does, and fills no disk.
func NullFile(tb testing.TB) *os.File {
	tb.Helper()
	file, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { file.Close() })
	return file
}

// ListenUDP opens a UDP socket on loopback until the test ends.
func ListenUDP(tb testing.TB) net.PacketConn {
	tb.Helper()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { socket.Close() })
	return socket
}

// DialUDP connects to socket. The caller closes the connection.
func DialUDP(tb testing.TB, socket net.PacketConn) net.Conn {
	tb.Helper()
	conn, err := net.Dial("udp", socket.LocalAddr().String())
	if err != nil {
		tb.Fatal(err)
	}
	return conn
}
