package remote

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Credentials are the client certificate, and each header that is not known to be
// harmless. They are for one server, unless the user names more:
//
//   - A command that talks to several servers calls CheckServers before any request.
//   - Options.Header and Options.TLSConfig, and so a Client, leave them out for a
//     server that Options.For does not match.
//
// A password in a URL goes with that URL alone.

// isHarmless reports whether a header describes a request, and cannot prove who sends it.
func isHarmless(header string) bool {
	name, _, _ := strings.Cut(header, ":")
	return slices.Contains([]string{
		"accept", "accept-charset", "accept-encoding", "accept-language", "cache-control", "connection", "content-encoding",
		"content-length", "content-type", "expect", "host", "pragma", "range", "user-agent",
	}, strings.ToLower(strings.TrimSpace(name)))
}

// credentialFlags names the flags that hold credentials, or is empty.
func (o *Options) credentialFlags() string {
	var flags []string
	if slices.ContainsFunc(o.Headers, func(header string) bool { return !isHarmless(header) }) {
		flags = append(flags, "-H")
	}
	if o.CertFile != "" {
		flags = append(flags, "-tls_cert")
	}
	return strings.Join(flags, " and ")
}

func (o *Options) isFor(u *url.URL) bool {
	return len(o.For) == 0 || slices.ContainsFunc(o.For, func(p Pattern) bool { return p.matches(u) })
}

// Withholds reports whether there are credentials, and the server in u does not get them.
func (o *Options) Withholds(u *url.URL) bool { return o.credentialFlags() != "" && !o.isFor(u) }

// AimAt keeps the credentials to the server in u, unless the user has said whom they are for.
func (o *Options) AimAt(u *url.URL) {
	if len(o.For) == 0 {
		o.For = []Pattern{originPattern(u)}
	}
}

// A Server is one that a command is about to talk to.
type Server struct {
	URL    string // as the user wrote it
	Socket string // if it has a Unix socket of its own
}

// CheckServers returns an error if it is not clear which of the servers the credentials
// are for. It passes over a URL that cannot be parsed, as no request goes there.
func (o *Options) CheckServers(servers []Server) error {
	flags := o.credentialFlags()
	if flags == "" {
		return nil
	}
	var names []string
	seen, matched := map[Server]bool{}, false
	for _, s := range servers {
		u, err := ParseURL(s.URL)
		if err != nil {
			continue
		}
		matched = matched || o.isFor(u)
		s.URL = u.Scheme + "://" + strings.ToLower(Address(u))
		if !seen[s] {
			seen[s], names = true, append(names, strings.TrimSpace(s.URL+" "+s.Socket))
		}
	}
	switch {
	case len(o.For) == 0 && len(names) > 1:
		return fmt.Errorf("%s may hold credentials, and would go to %d servers, such as %s and %s; "+
			"name those that may have them with -credentials-for HOST, or all with -credentials-for '*'",
			flags, len(names), names[0], names[1])
	case len(names) > 0 && !matched:
		return fmt.Errorf("%s would go to no server; name one, such as %s, with -credentials-for", flags, names[0])
	}
	return nil
}

// A Pattern matches servers by the address that the user gave. No name is looked up.
type Pattern struct {
	scheme, port string // empty matches any
	host         string // in lower case; it may begin with "*"
	network      netip.Prefix
}

func originPattern(u *url.URL) Pattern {
	return Pattern{scheme: u.Scheme, host: strings.ToLower(u.Hostname()), port: port(u)}
}

// ParsePattern reads HOST, HOST:PORT, a URL, a network such as 10.0.0.0/8, or "*".
// A HOST may be *.DOMAIN.
func ParsePattern(text string) (Pattern, error) {
	var p Pattern
	var err error
	if p.network, err = netip.ParsePrefix(text); err == nil {
		return p, nil
	}
	if u, err := ParseURL(text); err == nil && strings.Contains(text, "://") {
		p = originPattern(u)
	} else if p.host, p.port, err = net.SplitHostPort(strings.ToLower(text)); err != nil {
		p.host = strings.Trim(strings.ToLower(text), "[]")
	}
	name := strings.TrimPrefix(p.host, "*.")
	if name == "" || p.host != "*" && strings.ContainsAny(name, "*/@ ") || strings.Trim(p.port, "0123456789") != "" {
		return p, errors.New("give HOST, HOST:PORT, *.DOMAIN, a network such as 10.0.0.0/8, or * for all")
	}
	return p, nil
}

func (p Pattern) matches(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	if p.network.IsValid() {
		address, err := netip.ParseAddr(host)
		return err == nil && p.network.Contains(address)
	}
	if p.scheme != "" && p.scheme != u.Scheme || p.port != "" && p.port != port(u) {
		return false
	}
	if domain, isWild := strings.CutPrefix(p.host, "*"); isWild {
		return strings.HasSuffix(host, domain)
	}
	return host == p.host
}
