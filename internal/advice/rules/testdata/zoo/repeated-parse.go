package zoo

import (
	"net/netip"
	"net/url"
	"time"
)

type gate struct {
	networks []string
	line     string
}

func (g *gate) admits(address, day string) bool {
	addr, _ := netip.ParseAddr(address)
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return false
	}
	for _, network := range g.networks {
		if prefix, _ := netip.ParsePrefix(network); prefix.Contains(addr) { // want
			return true
		}
	}
	return false
}

func (g *gate) host(line string) string {
	g.line = line
	u, _ := url.Parse(g.line)
	return u.Host
}
