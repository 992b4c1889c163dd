package watch

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/sys/remote"
)

// A Target is a service to watch.
type Target struct {
	store.Target
	Address string // as the user wrote it, so it may hold secrets
	Socket  string // a Unix socket to dial in place of the host
	PID     int    // or zero
	Limit   int64  // on its memory, in bytes, or zero
}

// Name fills in the service and the instance where they are empty.
func (t *Target) Name() error {
	u, err := remote.ParseURL(t.Address)
	if errors.Is(err, remote.ErrNotURL) {
		return errors.New("this is not a URL; give the service's address, as in http://localhost:6060")
	} else if err != nil {
		return err
	}
	// A proxy may have many services below one host.
	prefix, _, _ := strings.Cut(u.Path, "/debug/pprof")
	place := remote.Address(u)
	t.Service = cmp.Or(t.Service, place)
	if t.Socket != "" {
		if place, err = filepath.Abs(t.Socket); err != nil {
			return err
		}
		place = "unix:" + place
	}
	if t.Instance == "" && (t.Socket != "" || isLocal(u.Hostname())) {
		host, err := os.Hostname()
		if err != nil {
			return fmt.Errorf("this machine has no name to tell its services by: %w; give instance=NAME in a -targets file", err)
		}
		place = host + "/" + place
	}
	t.Instance = cmp.Or(t.Instance, place+strings.TrimSuffix(prefix, "/"))
	return nil
}

// isLocal reports whether a host means another service on each machine of a fleet.
func isLocal(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return host == "" || strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

// URL returns the address without its secrets.
func (t *Target) URL() string {
	if u, err := remote.ParseURL(t.Address); err == nil {
		return remote.Show(u)
	}
	return remote.ShowUnparsed(t.Address)
}

// displayName is the URL, unless the instance says more.
func (t *Target) displayName() string {
	if plain := (Target{Address: t.Address}); plain.Name() != nil || plain.Instance != t.Instance {
		return t.Instance
	}
	return t.URL()
}

// CheckDistinct returns an error if two targets would be stored as one.
func CheckDistinct(targets []Target) error {
	seen := map[string]bool{}
	for _, t := range targets {
		if seen[t.Instance] {
			return fmt.Errorf("%s is given twice; drop one, or tell them apart with instance=NAME in a -targets file",
				t.Instance)
		}
		seen[t.Instance] = true
	}
	return nil
}
