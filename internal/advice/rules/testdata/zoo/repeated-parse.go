package zoo

import (
	"go/parser"
	"go/token"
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

func isGo(source []byte) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "input.go", source, 0)
	return err == nil
}

func (g *gate) hostOrDefault(address string) string {
	if address == "" {
		address = g.networks[0]
	}
	u, _ := url.Parse(address)
	return u.Host
}
