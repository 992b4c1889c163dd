package load

import (
	"errors"
	"io"
	"net"
	"syscall"

	"example.com/hotpath/internal/sys/remote"
)

// An ErrorKind is a way in which a request gets no whole reply.
type ErrorKind string

// The kinds of error.
const (
	Refused   ErrorKind = "refused"   // nothing listens
	Connect   ErrorKind = "connect"   // any other failure to find or reach the server
	Exhausted ErrorKind = "exhausted" // this machine is out of files or ports
	TLS       ErrorKind = "tls"
	Timeout   ErrorKind = "timeout"
	Reset     ErrorKind = "reset"
	Closed    ErrorKind = "closed" // before the end of the reply
	Malformed ErrorKind = "malformed"
	Other     ErrorKind = "other"
)

// isBeforeSending reports whether the request cannot have reached the server.
func (k ErrorKind) isBeforeSending() bool {
	return k == Refused || k == Connect || k == Exhausted || k == TLS
}

type handshakeError struct{ error }

func (e handshakeError) Unwrap() error { return e.error }

func kindOf(err error) ErrorKind {
	network, _ := errors.AsType[net.Error](err)
	operation, _ := errors.AsType[*net.OpError](err)
	_, inHandshake := errors.AsType[handshakeError](err)
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case network != nil && network.Timeout():
		return Timeout
	case kindOfErrno(errno) != Other:
		return kindOfErrno(errno)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Closed
	case operation != nil && operation.Op == "dial":
		return Connect
	case inHandshake, operation != nil && operation.Op == "remote error":
		return TLS
	case errors.Is(err, errMalformed):
		return Malformed
	}
	return Other
}

// A failure is the errors of one kind.
type failure struct {
	count   int64
	first   error
	request *request // that had the first
}

// describe words a failure, with a next step and no secret.
func (p *Plan) describe(kind ErrorKind, f *failure) string {
	if _, isLost := errors.AsType[*lostError](f.first); isLost {
		return "the server closed a kept connection and did not answer; if it had not read the request, -k=false avoids this"
	}
	if errors.Is(f.first, errNoHTTP2) {
		return errNoHTTP2.Error()
	} else if p.HTTP2 && (kind == Closed || kind == Reset || kind == Other) {
		return "the server ended the stream or the connection before the end of its reply; check that it speaks HTTP/2, or h2c without TLS"
	}
	switch kind {
	case Timeout:
		return "no whole reply within " + p.Timeout.String() + "; -timeout allows longer"
	case Reset:
		return "the server reset the connection"
	case Closed:
		return "the server closed the connection before the end of its reply"
	case Malformed:
		return errMalformed.Error() + "; check the scheme and the port"
	case Exhausted:
		return "this machine ran out of files or ports; lower -c, keep connections alive, or raise ulimit -n"
	}
	options := p.Remote
	options.Direct = true
	client, err := remote.NewClient(f.request.url, options)
	if err != nil {
		return err.Error()
	}
	return client.Explain(f.first).Error()
}
