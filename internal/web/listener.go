package web

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// A Listener is a socket, and the names under which a browser may reach it.
type Listener struct {
	net.Listener
	host string // as it was asked for
}

// Listen takes HOST:PORT. As in pprof, no host is localhost and no port is any free one.
func Listen(address string) (*Listener, error) {
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("-http cannot be %q; give HOST:PORT, such as :8081", address)
	}
	host = cmp.Or(host, "localhost")
	socket, err := net.Listen("tcp", net.JoinHostPort(host, cmp.Or(port, "0")))
	if err != nil {
		return nil, fmt.Errorf("%w; give -http another address, or :0 for any free port", err)
	}
	return &Listener{socket, host}, nil
}

func (l *Listener) address() *net.TCPAddr { return l.Addr().(*net.TCPAddr) }

// IsLocal reports whether only this machine can connect.
func (l *Listener) IsLocal() bool { return l.address().IP.IsLoopback() }

// URL returns the address of the page.
func (l *Listener) URL() string {
	host := l.host
	if l.address().IP.IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(l.address().Port))
}

// answersTo keeps out a site that has pointed its own name at this machine. The
// port may be any, as a tunnel changes it.
func (l *Listener) answersTo(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || !l.IsLocal()
	}
	machine, _ := os.Hostname()
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, l.host) ||
		!l.IsLocal() && host != "" && strings.EqualFold(host, machine)
}

// isForeign reports whether another site's page made the request. Such a page may
// link to ours, and do no more.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || !strings.EqualFold(u.Host, r.Host) {
			return true
		}
	}
	site := r.Header.Get("Sec-Fetch-Site")
	isPage := r.URL.Path == "/" || strings.HasPrefix(r.URL.Path, "/ui") && r.URL.Path != "/ui/download"
	return site != "" && site != "same-origin" && site != "none" &&
		(!isPage || r.Header.Get("Sec-Fetch-Dest") != "document")
}

func (l *Listener) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      "default-src 'none'; frame-ancestors 'none'",
			"X-Content-Type-Options":       "nosniff",
			"Cross-Origin-Resource-Policy": "same-origin",
			"Referrer-Policy":              "same-origin",
			"Cache-Control":                "no-store", // the next hotpath on this port has another profile
		} {
			w.Header().Set(name, value)
		}
		switch {
		case !l.answersTo(r.Host):
			http.Error(w, "hotpath does not answer to this host name; open "+l.URL()+", or name the host in -http",
				http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "hotpath does not answer requests from other sites", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
