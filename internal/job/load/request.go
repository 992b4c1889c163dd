package load

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hotpath/internal/sys/remote"
)

// A server is where a connection goes.
type server struct {
	url              *url.URL
	host             string // that a list names for its requests, if any
	network, address string
	tls              *tls.Config // nil for plain HTTP
	isHTTP2          bool
	reuse            *reuse
}

// A request is ready to be written.
type request struct {
	url          *url.URL
	server       int    // its position in the script
	head         []byte // with the body, if that is small
	body         []byte // a large one, which all requests share
	isHead       bool   // the method is HEAD, so the reply has no body
	isLast       bool   // it asks the server to close the connection
	isIdempotent bool

	message *http.Request // for HTTP/2, in place of head and body
}

// smallBody is what a socket surely takes without the server reading.
const smallBody = 8 << 10

// A script is the requests of a plan, and their servers.
type script struct {
	servers  []server
	requests []request
}

func (p *Plan) script() (script, error) {
	var s script
	for _, t := range p.Targets {
		r, err := p.request(t)
		if err != nil {
			return s, err
		}
		host := t.Header.Get("Host")
		r.server = slices.IndexFunc(s.servers, func(known server) bool { return remote.SameOrigin(known.url, t.URL) && known.host == host })
		if r.server < 0 {
			added, err := p.server(t.URL, host)
			if err != nil {
				return s, err
			}
			r.server, s.servers = len(s.servers), append(s.servers, added)
		}
		s.requests = append(s.requests, r)
	}
	return s, nil
}

func (p *Plan) server(u *url.URL, host string) (server, error) {
	s := server{url: u, host: host, network: "tcp", address: remote.Address(u), isHTTP2: p.HTTP2, reuse: new(reuse)}
	if p.Remote.Socket != "" {
		s.network, s.address = "unix", p.Remote.Socket
	}
	options := p.Remote
	if host != "" {
		options.Headers = []string{"Host: " + host}
	}
	config, err := options.TLSConfig(u)
	if err == nil && u.Scheme != "http" {
		config.NextProtos = []string{"http/1.1"}
		if p.HTTP2 {
			config.NextProtos = []string{"h2", "http/1.1"} // so that a server without it can say so
		}
		s.tls = config
	}
	return s, err
}

func (p *Plan) request(t Target) (request, error) {
	u, method, body := t.URL, cmp.Or(t.Method, p.Method), t.Body
	if body == nil && t.Method != http.MethodGet && t.Method != http.MethodHead {
		body = p.Body
	}
	header, err := p.Remote.Header(u)
	if err != nil {
		return request{}, err
	}
	maps.Copy(header, t.Header)
	length := strconv.Itoa(len(body))
	if given := header.Get("Content-Length"); given != "" && given != length || header.Get("Transfer-Encoding") != "" {
		return request{}, errors.New("the length of a request comes from its body; leave Content-Length and Transfer-Encoding out of the headers")
	}
	if len(body) > 0 || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, method) {
		header.Set("Content-Length", length)
	}
	if !p.KeepAlive {
		header.Set("Connection", "close")
	}
	if _, given := header["User-Agent"]; !given {
		header.Set("User-Agent", "hotpath")
	}
	host := u.Host
	if given := header.Get("Host"); given != "" {
		host = given
	}
	header.Del("Host")

	if p.HTTP2 {
		return newHTTP2Request(method, u, host, header, body)
	}

	var head bytes.Buffer
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, escapeTarget(u.RequestURI()), host)
	_ = header.Write(&head) // a buffer cannot fail
	head.WriteString("\r\n")
	r := request{url: u, isHead: method == http.MethodHead, isLast: hasToken([]byte(header.Get("Connection")), "close")}
	r.isIdempotent = slices.Contains([]string{
		http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete,
	}, method)
	if len(body) <= smallBody {
		head.Write(body)
	} else {
		r.body = body
	}
	r.head = head.Bytes()
	return r, nil
}

// escapeTarget encodes the spaces and letters that package url leaves in a query, as a browser does.
func escapeTarget(target string) string {
	var escaped strings.Builder
	for _, b := range []byte(target) {
		if b <= ' ' || b >= unicode.MaxASCII {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}
