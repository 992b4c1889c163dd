package symbol

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
)

// A Server resolves addresses as /debug/pprof/symbol does. It leaves out those
// that it does not know.
type Server interface {
	Symbols(ctx context.Context, addresses []uint64) (map[uint64]string, error)
}

// An Origin is a server that one of the merged profiles came from, with that
// profile's mappings after Locate. Addresses move in a merge.
type Origin struct {
	Server   Server
	Mappings []profile.Mapping
}

// Symbolize gives names to the addresses of p from local binaries and then from
// servers, and demangles them. It returns p itself if nothing changes.
func Symbolize(ctx context.Context, p *profile.Profile, mode Mode, origins []Origin, warn func(string)) (*profile.Profile, error) {
	e := &editor{Profile: p}
	if !mode.off {
		var failures []failure
		if !mode.skipLocal {
			failures = e.symbolizeLocally(ctx, mode.force)
		}
		err := ctx.Err()
		if err == nil && !mode.skipRemote && len(origins) > 0 {
			err = e.symbolizeRemotely(ctx, mode.force, origins)
		}
		for _, f := range failures {
			if mode.force || !e.Mappings[f.mapping].HasFunctions { // or else a server has made up for it
				warn(f.message)
			}
		}
		if err != nil {
			return nil, err
		}
		e.demangle(mode.names, mode.force)
	}
	for i, m := range e.Mappings {
		if m.BuildID == "" && isURL(m.File) {
			e.mapping(i).File = ""
		}
	}
	return e.Profile, nil
}

// A failure says why a mapping got no names.
type failure struct {
	mapping int
	message string
}

func (e *editor) symbolizeLocally(ctx context.Context, force bool) []failure {
	const advice = "name the binary before the profile, or put it in a folder on PPROF_BINARY_PATH"
	var failures []failure
	for i, locations := range e.locationsByMapping(func(m profile.Mapping) bool {
		return (force || !m.HasFunctions && !m.HasFiles && !m.HasLines) && !IsVirtual(&m)
	}) {
		m := e.Mappings[i]
		if len(locations) == 0 || ctx.Err() != nil {
			continue
		}
		err := fmt.Errorf("the profile does not name its binary; %s", advice)
		if m.File != "" {
			if err = e.symbolizeMapping(i, locations); err != nil {
				err = fmt.Errorf("%w; %s", err, advice)
			}
		}
		unnamed := func(location int) bool { return len(e.Locations[location].Lines) == 0 }
		if err != nil && (force || slices.ContainsFunc(locations, unnamed)) {
			failures = append(failures, failure{i, "some addresses have no names: " + err.Error()})
		}
	}
	return slices.CompactFunc(failures, func(a, b failure) bool { return a.message == b.message })
}

func (e *editor) symbolizeMapping(i int, locations []int) error {
	m := e.Mappings[i]
	b, err := OpenMapping(&m)
	if err != nil {
		return err
	}
	defer b.Close()
	bias := b.Bias(&m)
	for _, location := range locations {
		frame := b.FrameAt(e.Locations[location].Address - bias)
		// A bare name from the symbol table is less than what the location has.
		if frame == (Frame{}) || frame.Line == 0 && frame.File == "" && len(e.Locations[location].Lines) > 0 {
			continue
		}
		e.setFrame(location, frame)
		e.location(location).Folded = false
		m.HasFunctions = m.HasFunctions || frame.Function != ""
		m.HasFiles = m.HasFiles || frame.File != ""
		m.HasLines = m.HasLines || frame.Line != 0
		m.HasInlineFrames = true
	}
	switch {
	case m != e.Mappings[i]:
		*e.mapping(i) = m
	case b.damage == nil && !m.HasFunctions:
		return fmt.Errorf("%s has no symbols for them", m.File)
	}
	if b.damage != nil {
		return fmt.Errorf("%s: %w", m.File, b.damage)
	}
	return nil
}

// IsVirtual reports whether a mapping is one that no file on disk stands behind.
func IsVirtual(m *profile.Mapping) bool {
	base := filepath.Base(m.File)
	return strings.HasPrefix(base, "[") || strings.HasPrefix(base, "linux-vdso") || m.File == "//anon" ||
		strings.HasPrefix(m.File, "/dev/dri/") || strings.HasPrefix(m.File, "/memfd:") ||
		m.BuildID == "" && (strings.HasPrefix(m.File, "http://") || strings.HasPrefix(m.File, "https://"))
}

func isURL(file string) bool {
	if !strings.Contains(file, ":") || filepath.VolumeName(file) != "" {
		return false
	}
	u, err := url.Parse(file)
	return err == nil && u.IsAbs()
}

func (e *editor) symbolizeRemotely(ctx context.Context, force bool, origins []Origin) error {
	wanted := func(m profile.Mapping) bool { return force || !m.HasFunctions }
	for i, locations := range e.locationsByMapping(wanted) {
		m := e.Mappings[i]
		server, start := serverOf(&m, origins)
		if server == nil || !wanted(m) {
			continue
		}
		locations = slices.DeleteFunc(locations, func(l int) bool {
			return e.Locations[l].Address == 0 || len(e.Locations[l].Lines) > 0
		})
		if len(locations) > 0 {
			addresses := make([]uint64, len(locations))
			for j, l := range locations {
				addresses[j] = e.Locations[l].Address - m.Start + start
			}
			names, err := server.Symbols(ctx, addresses)
			if err != nil {
				return err
			}
			for j, l := range locations {
				if name, known := names[addresses[j]]; known {
					e.setFrame(l, Frame{Function: name})
				}
			}
		}
		e.mapping(i).HasFunctions = true
	}
	return nil
}

// serverOf returns a server that has m loaded, and the address where it has.
func serverOf(m *profile.Mapping, origins []Origin) (Server, uint64) {
	for _, origin := range origins {
		for _, own := range origin.Mappings {
			if origin.Server != nil && own.Offset == m.Offset && cmp.Or(own.BuildID, own.File) == cmp.Or(m.BuildID, m.File) {
				return origin.Server, own.Start
			}
		}
	}
	return nil, 0
}
