package load

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"time"
)

// A connection carries one request at a time to one server. It dials when it has to.
type connection struct {
	server *server
	conn   net.Conn // nil while it is closed
	reader *bufio.Reader
	// hasInput reports whether the socket has been closed, or has bytes to read.
	hasInput func() bool
	unwatch  func() bool // ends the watch for an interruption
	lastUsed time.Time

	// A large body is written while the reply is read: a server may refuse it
	// early, or echo it.
	uploading *request
	upload    func()
	uploaded  chan error
}

func newConnection(s *server) *connection {
	const bufferSize = 16 << 10

	c := &connection{server: s, reader: bufio.NewReaderSize(nil, bufferSize), uploaded: make(chan error, 1)}
	c.upload = func() {
		_, err := c.conn.Write(c.uploading.body)
		c.uploaded <- err
	}
	return c
}

// exchange sends a request, once, and reads its reply.
func (c *connection) exchange(ctx context.Context, r *request, now, deadline time.Time) (reply, error) {
	// A server may close a connection that lies idle, which is nobody's failure.
	const idle = 5 * time.Millisecond

	if c.conn != nil && now.Sub(c.lastUsed) > idle && c.hasInput() {
		c.close()
	}
	if c.conn == nil {
		if err := c.dial(ctx, deadline); err != nil {
			return reply{}, err
		}
	}
	p, err := c.roundTrip(r, deadline)
	// Bytes after the reply would be taken for the answer to the next request.
	if err != nil || p.isLast || r.isLast || c.reader.Buffered() > 0 {
		c.close()
	}
	return p, err
}

func (c *connection) roundTrip(r *request, deadline time.Time) (reply, error) {
	if err := c.conn.SetDeadline(deadline); err != nil {
		return reply{}, err
	}
	if _, err := c.conn.Write(r.head); err != nil {
		return reply{}, err
	}
	if r.body == nil {
		return readReply(c.reader, r.isHead)
	}
	c.uploading = r
	go c.upload()
	p, err := readReply(c.reader, r.isHead)
	if err != nil || p.isLast {
		_ = c.conn.SetWriteDeadline(time.Now()) // if this fails, so does the upload
	}
	p.isLast = <-c.uploaded != nil || p.isLast
	return p, err
}

func (c *connection) dial(ctx context.Context, deadline time.Time) error {
	dialing, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	dialer := net.Dialer{KeepAlive: -1} // the deadline finds a dead peer
	socket, err := dialer.DialContext(dialing, c.server.network, c.server.address)
	if err != nil {
		return err
	}
	conn := quicken(socket)
	if c.server.tls != nil {
		secure := tls.Client(conn, c.server.tls)
		if err := secure.HandshakeContext(dialing); err != nil {
			socket.Close()
			return handshakeError{err}
		}
		conn = secure
	}
	c.conn, c.hasInput = conn, inputProbe(socket)
	c.unwatch = context.AfterFunc(ctx, func() { socket.Close() })
	c.reader.Reset(conn)
	return nil
}

func (c *connection) close() {
	if c.conn != nil {
		c.conn.Close()
		c.unwatch()
		c.conn = nil
	}
}
