package load

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hotpath/internal/remote"
)

// A server is where a connection goes.
type server struct {
	url              *url.URL
	network, address string
	tls              *tls.Config // nil for plain HTTP
}

// A request is ready to be written.
type request struct {
	url    *url.URL
	server int    // its position in the script
	head   []byte // with the body, if that is small
	body   []byte // a large one, which all requests share
	isHead bool   // the method is HEAD, so the reply has no body
	isLast bool   // it asks the server to close the connection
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
	for _, u := range p.URLs {
		r, err := p.request(u)
		if err != nil {
			return s, err
		}
		r.server = slices.IndexFunc(s.servers, func(known server) bool { return remote.SameOrigin(known.url, u) })
		if r.server < 0 {
			added, err := p.server(u)
			if err != nil {
				return s, err
			}
			r.server, s.servers = len(s.servers), append(s.servers, added)
		}
		s.requests = append(s.requests, r)
	}
	return s, nil
}

func (p *Plan) server(u *url.URL) (server, error) {
	s := server{url: u, network: "tcp", address: remote.Address(u)}
	if p.Remote.Socket != "" {
		s.network, s.address = "unix", p.Remote.Socket
	}
	config, err := p.Remote.TLSConfig(u)
	if err == nil && u.Scheme != "http" {
		config.NextProtos = []string{"http/1.1"}
		s.tls = config
	}
	return s, err
}

func (p *Plan) request(u *url.URL) (request, error) {
	header, err := p.Remote.Header(u)
	if err != nil {
		return request{}, err
	}
	length := strconv.Itoa(len(p.Body))
	if given := header.Get("Content-Length"); given != "" && given != length || header.Get("Transfer-Encoding") != "" {
		return request{}, errors.New("the length of a request comes from its body; leave Content-Length and Transfer-Encoding out of -H")
	}
	if len(p.Body) > 0 || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, p.Method) {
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

	var head bytes.Buffer
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\n", p.Method, escapeTarget(u.RequestURI()), host)
	_ = header.Write(&head) // a buffer cannot fail
	head.WriteString("\r\n")
	r := request{url: u, isHead: p.Method == http.MethodHead, isLast: hasToken([]byte(header.Get("Connection")), "close")}
	if len(p.Body) <= smallBody {
		head.Write(p.Body)
	} else {
		r.body = p.Body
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
