package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// A Client makes requests to one server: one scheme, host and port. It follows
// no redirect that leaves the server, so nothing that the user gave it, from a
// header to a client certificate, can reach another. Its errors hold no secret.
// It is safe for concurrent use.
type Client struct {
	origin  url.URL
	header  http.Header
	secrets secrets
	// withheld says that the user has credentials, but not for this server.
	withheld bool
	http     http.Client
}

// NewClient returns a client for the server in u, which came from ParseURL.
func NewClient(u *url.URL, o Options) (*Client, error) {
	header, err := o.Header(u)
	if err != nil {
		return nil, err
	}
	c := &Client{origin: url.URL{Scheme: u.Scheme, Host: u.Host}, header: header, secrets: secretsOf(u, header), withheld: o.Withholds(u)}
	if u.Scheme == insecureScheme {
		c.origin.Scheme = "https"
	}
	transport, err := o.transport(u, &c.origin)
	if err != nil {
		return nil, err
	}
	c.http = http.Client{Transport: transport, CheckRedirect: c.checkRedirect}
	return c, nil
}

func (o *Options) transport(u, origin *url.URL) (*http.Transport, error) {
	config, err := o.TLSConfig(u)
	if err != nil {
		return nil, err
	}
	// Without keep-alives, a client holds nothing that would have to be closed.
	transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true}
	if socket := o.Socket; socket != "" {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}
	} else if !o.Direct {
		proxy, err := http.ProxyFromEnvironment(&http.Request{URL: origin})
		if err != nil {
			return nil, errors.New("the proxy cannot be used; check HTTP_PROXY, HTTPS_PROXY and NO_PROXY")
		}
		useProxy(transport, proxy)
	}
	return transport, nil
}

// useProxy sends the requests of a transport through a proxy, which may be nil.
func useProxy(transport *http.Transport, proxy *url.URL) {
	transport.Proxy = http.ProxyURL(proxy)
	if proxy != nil && proxy.Scheme == "https" {
		// The transport would greet the proxy with the server's name, and show it the client certificate.
		server := transport.TLSClientConfig
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: server.RootCAs, InsecureSkipVerify: server.InsecureSkipVerify}}
		transport.DialTLSContext = dialer.DialContext
	}
}

// Get requests the path and query of u from the client's server, and returns the
// body of a "200 OK". It gives up when the answer has not begun within patience,
// or stalls for as long. Any other status is a *Refusal.
func (c *Client) Get(ctx context.Context, u *url.URL, patience time.Duration) (io.ReadCloser, error) {
	return c.do(ctx, http.MethodGet, u, "", patience)
}

// GetUntil is like Get, and shuts down the sending side of the connection once
// enough is done. A profiling handler of Go's then stops waiting and answers with
// what it has. Many proxies drop the request instead.
func (c *Client) GetUntil(ctx, enough context.Context, u *url.URL, patience time.Duration) (io.ReadCloser, error) {
	// The transport reports a request as written before it has flushed it.
	const flushing = 5 * time.Millisecond

	// HTTP/2 has no such thing: its server drops all replies when the connection ends.
	transport := c.http.Transport.(*http.Transport).Clone()
	transport.Protocols, transport.TLSClientConfig.NextProtos = new(http.Protocols), nil
	transport.Protocols.SetHTTP1(true)
	plain := *c
	plain.http.Transport = transport

	var latest atomic.Pointer[net.Conn]
	return plain.Get(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { latest.Store(&info.Conn) },
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if conn, ok := (*latest.Load()).(interface{ CloseWrite() error }); ok {
				shutDown := func() { _ = conn.CloseWrite() } // it fails only if the exchange is over
				time.AfterFunc(flushing, func() { context.AfterFunc(enough, shutDown) })
			}
		},
	}), u, patience)
}

// Post is like Get, and sends content.
func (c *Client) Post(ctx context.Context, u *url.URL, content string, patience time.Duration) (io.ReadCloser, error) {
	return c.do(ctx, http.MethodPost, u, content, patience)
}

// Hide replaces the user's secrets in text that quotes the server.
func (c *Client) Hide(text string) string { return c.secrets.hide(text) }

func (c *Client) do(ctx context.Context, method string, u *url.URL, content string, patience time.Duration) (io.ReadCloser, error) {
	target := c.origin
	target.Path, target.RawPath, target.RawQuery = u.Path, u.RawPath, u.RawQuery

	ctx, cancel := context.WithCancelCause(ctx)
	request, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(content))
	if err != nil {
		cancel(nil)
		return nil, c.Explain(err)
	}
	request.Header = c.header.Clone()
	if host := c.header.Get("Host"); host != "" {
		request.Host = host
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/octet-stream")
	}

	body := &watchedBody{ctx: ctx, cancel: cancel, client: c, patience: patience}
	body.alarm = time.AfterFunc(patience, func() {
		cancel(fmt.Errorf("the server stalled for %v; check that it is healthy, or raise -timeout", patience))
	})
	response, err := c.http.Do(request) //nolint:bodyclose // body.Close closes it
	if err != nil {
		defer body.Close()
		return nil, body.explain(err)
	}
	body.content = response.Body
	if response.StatusCode != http.StatusOK {
		defer body.Close()
		body.alarm.Reset(min(patience, 2*time.Second)) // the status alone will do
		return nil, c.refusal(response)
	}
	body.alarm.Reset(patience)
	return body, nil
}

func (c *Client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10

	where := clip(plain(c.Hide(Show(next.URL))))
	if !SameOrigin(next.URL, &c.origin) {
		return redirectError("the server redirects to " + where + ", which is not the address that you gave; " +
			"give that URL if you trust it, or credentials with -H if it is a login page")
	}
	if len(earlier) >= maxRedirects {
		return redirectError("the server redirects in a loop, through " + where + "; check the URL and the credentials")
	}
	if c.header.Get("Referer") == "" {
		next.Header.Del("Referer") // it would copy tokens from the query into logs
	}
	return nil
}

type redirectError string

func (e redirectError) Error() string { return string(e) }

// A watchedBody is an answer that is abandoned when it stops making progress.
type watchedBody struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	client   *Client
	content  io.ReadCloser
	alarm    *time.Timer
	patience time.Duration
	progress int // bytes since the alarm was set
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	// A trickle of less than this is a stall too, or it could last for ever.
	const minProgress = 4 << 10

	n, err := b.content.Read(buffer)
	b.progress += n
	if b.progress >= minProgress {
		b.progress = 0
		b.alarm.Reset(b.patience)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	b.alarm.Stop()
	defer b.cancel(nil)
	if b.content == nil {
		return nil
	}
	return b.content.Close()
}

func (b *watchedBody) explain(err error) error {
	if cause := context.Cause(b.ctx); cause != nil {
		return cause
	}
	return b.client.Explain(err)
}
