package load

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

var errNoHTTP2 = errors.New("the server does not offer HTTP/2; leave out -http2")

func newHTTP2Request(method string, u *url.URL, host string, header http.Header, body []byte) (request, error) {
	r := request{url: u, isLast: hasToken([]byte(header.Get("Connection")), "close")}
	header.Del("Connection") // HTTP/2 has no such header
	scheme := "https"
	if u.Scheme == "http" {
		scheme = "http"
	}
	var err error
	if r.message, err = http.NewRequest(method, scheme+"://"+u.Host+escapeTarget(u.RequestURI()), bytes.NewReader(body)); err != nil {
		return r, errors.New("a URL cannot be sent over HTTP/2; percent-encode its punctuation")
	}
	r.message.Host, r.message.Header = host, header
	return r, nil
}

// newTransport returns one for a single connection, so that -c means what it does in HTTP/1.1.
// It sends a request again if the server refuses its stream, or resets it for a fault of the protocol.
func (s *server) newTransport() *http.Transport {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		_, conn, err := s.dial(ctx)
		if secure, ok := conn.(*tls.Conn); ok && secure.ConnectionState().NegotiatedProtocol != "h2" {
			conn.Close()
			return nil, handshakeError{errNoHTTP2}
		}
		return conn, err
	}
	t := &http.Transport{DialContext: dial, DialTLSContext: dial, DisableCompression: true, Protocols: new(http.Protocols)}
	t.Protocols.SetHTTP2(true)
	t.Protocols.SetUnencryptedHTTP2(true)
	return t
}

func (c *connection) roundTrip(ctx context.Context, r *request, deadline time.Time) (reply, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	message := r.message.WithContext(ctx)
	message.Body, _ = message.GetBody() // it is in memory
	response, err := c.transport.RoundTrip(message)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	length, err := io.Copy(io.Discard, response.Body)
	return reply{status: response.StatusCode, length: length}, err
}
