package load

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

// A connection carries one request at a time to one server. It dials when it has to.
type connection struct {
	server *server
	conn   net.Conn // nil while it is closed
	socket net.Conn // the same, below any TLS
	reader *bufio.Reader
	// hasInput reports whether the socket has been closed, or has bytes to read.
	hasInput func() bool
	unwatch  func() bool // ends the watch for an interruption
	lastUsed time.Time
	replies  int64 // since it was dialled
	held     []held

	transport *http.Transport // for HTTP/2, in place of conn

	// A large body is written while the reply is read: a server may refuse it
	// early, or echo it.
	uploading *request
	upload    func()
	uploaded  chan error
}

func newConnection(s *server) *connection {
	const bufferSize = 16 << 10

	c := &connection{server: s, reader: bufio.NewReaderSize(nil, bufferSize), uploaded: make(chan error, 1)}
	if s.isHTTP2 {
		c.transport = s.newTransport()
	}
	c.upload = func() {
		_, err := c.conn.Write(c.uploading.body)
		c.uploaded <- err
	}
	return c
}

// exchange sends a request, once, and reads its reply. Call finish after it.
func (c *connection) exchange(ctx context.Context, r *request, now, deadline time.Time) (reply, error) {
	// A server may close a connection that lies idle, which is nobody's failure.
	const idle = 5 * time.Millisecond

	if c.transport != nil {
		return c.roundTrip(ctx, r, deadline)
	}
	if c.conn != nil && now.Sub(c.lastUsed) > idle && c.hasInput() {
		c.close()
	}
	if c.conn == nil {
		if err := c.dial(ctx, deadline); err != nil {
			return reply{}, err
		}
	}
	if err := c.begin(r, deadline); err != nil {
		return reply{}, c.asLoss(err)
	}
	return readReply(c.reader, r.isHead)
}

// begin sends a request, and waits for the first byte of its reply.
func (c *connection) begin(r *request, deadline time.Time) error {
	if err := c.conn.SetDeadline(deadline); err != nil {
		return err
	}
	if _, err := c.conn.Write(r.head); err != nil {
		return err
	}
	if r.body != nil {
		c.uploading = r
		go c.upload()
	}
	_, err := c.reader.Peek(1)
	return err
}

// asLoss returns a *lostError if the server closed a kept connection, or else err.
func (c *connection) asLoss(err error) error {
	kind := kindOf(err)
	if c.replies == 0 || kind != Closed && kind != Reset {
		return err
	}
	lost := &lostError{error: err, when: time.Now(), replies: c.replies, after: time.Since(c.lastUsed), isReset: kind == Reset}
	if kind == Closed && c.uploading == nil {
		// A kernel resets a connection that was closed with a request unread, and a write then fails.
		_, err := c.socket.Write([]byte("\n"))
		lost.unread = kindOf(err) == Reset
	}
	return lost
}

// finish readies the connection for the next request, or closes it.
func (c *connection) finish(a *attempt) {
	// Bytes after the reply would be taken for the answer to the next request.
	isLast := a.err != nil || a.reply.isLast || a.request.isLast || c.reader.Buffered() > 0
	if c.uploading != nil {
		// A server that accepts a request early may still read its body. One that refuses it need not.
		if a.err != nil || a.reply.isLast || a.reply.status >= http.StatusMultipleChoices {
			_ = c.conn.SetWriteDeadline(time.Now()) // if this fails, so does the upload
		}
		isLast = <-c.uploaded != nil || isLast
		c.uploading = nil
	}
	if isLast {
		c.close()
	}
}

// isClosedWithin reports whether the server closes the connection while it lies idle.
func (c *connection) isClosedWithin(wait time.Duration) bool {
	_ = c.conn.SetReadDeadline(time.Now().Add(wait)) // if this fails, so does the read
	_, err := c.reader.Peek(1)
	kind := kindOf(err)
	return kind == Closed || kind == Reset
}

func (c *connection) dial(ctx context.Context, deadline time.Time) error {
	dialing, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	socket, conn, err := c.server.dial(dialing)
	if err != nil {
		return err
	}
	c.conn, c.socket, c.hasInput, c.replies = conn, socket, inputProbe(socket), 0
	c.unwatch = context.AfterFunc(ctx, func() { socket.Close() })
	c.reader.Reset(conn)
	return nil
}

// dial returns a socket, and what to speak HTTP through.
func (s *server) dial(ctx context.Context) (socket, conn net.Conn, err error) {
	dialer := net.Dialer{KeepAlive: -1} // the deadline finds a dead peer
	if socket, err = dialer.DialContext(ctx, s.network, s.address); err != nil {
		return nil, nil, err
	}
	conn = socket
	if !s.isHTTP2 { // net/http has goroutines of its own on a connection
		conn = withRawSyscalls(socket)
	}
	if s.tls == nil {
		return socket, conn, nil
	}
	secure := tls.Client(conn, s.tls)
	if err := secure.HandshakeContext(ctx); err != nil {
		socket.Close()
		return nil, nil, handshakeError{err}
	}
	return socket, secure, nil
}

func (c *connection) close() {
	if c.transport != nil {
		c.transport.CloseIdleConnections()
	}
	if c.conn != nil {
		c.conn.Close()
		c.unwatch()
		c.conn = nil
	}
}
