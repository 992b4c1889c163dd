package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// readSnapshots returns those profiles of the types that are in a probe's folder.
func readSnapshots(folder string, types ...recording.Type) (map[recording.Type]*profile.Profile, error) {
	profiles := map[recording.Type]*profile.Profile{}
	for _, t := range types {
		name := string(t)
		if t == recording.Heap {
			name = "allocs" // the same samples, with what was allocated as the default
		}
		p, err := takeProfile(filepath.Join(folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("reading the %s profile: %w", t, err)
		}
		if profiles[t], err = profile.Merge(withoutProbe(p, t)); err != nil { // which also drops the probe's names
			return nil, err
		}
	}
	return profiles, nil
}

// readStretches adds up the stretches of a probe's CPU profile. It returns nil if
// there is none. If the program was killed, the last few may be missing or cut short.
func readStretches(folder string) (*profile.Profile, error) {
	names, err := fs.Glob(os.DirFS(folder), "cpu-[0-9]*")
	var stretches []*profile.Profile
	for _, name := range names {
		if p, err := takeProfile(filepath.Join(folder, name)); err == nil {
			stretches = append(stretches, withoutProbe(p, recording.CPU))
		}
	}
	if len(stretches) == 0 {
		return nil, err
	}
	slices.SortFunc(stretches, func(a, b *profile.Profile) int { return cmp.Compare(a.TimeNanos, b.TimeNanos) })
	for i, p := range stretches[:len(stretches)-1] { // each is closed only after the next has begun
		p.DurationNanos = min(p.DurationNanos, stretches[i+1].TimeNanos-p.TimeNanos)
	}
	return profile.Merge(stretches...)
}

// withoutProbe removes the samples that are the cost of profiling.
func withoutProbe(p *profile.Profile, t recording.Type) *profile.Profile {
	isOurs := make([]bool, len(p.Locations))
	isRuntime := make([]bool, len(p.Locations))
	for id, location := range p.Locations {
		isRuntime[id] = true
		for _, line := range location.Lines {
			f := p.Functions[line.Function]
			isOurs[id] = isOurs[id] || strings.HasPrefix(path.Base(f.File), probeFile) || onlySamples(f.Name)
			isRuntime[id] = isRuntime[id] && strings.HasPrefix(f.Name, "runtime.")
		}
	}
	clean := *p
	clean.Samples = p.Samples.MapStacks(func(_ int, stack []profile.LocationID) ([]profile.LocationID, bool) {
		for depth, id := range slices.Backward(stack) {
			if isOurs[id] {
				// The goroutine that ends the program is in the probe, and is still the program's.
				above := stack[depth+1:]
				return above, t == recording.Goroutine && slices.ContainsFunc(above, func(id profile.LocationID) bool { return !isRuntime[id] })
			}
		}
		return stack, true
	})
	return &clean
}

// onlySamples reports whether a function of the standard library runs only to
// take samples, or to catch signals.
func onlySamples(function string) bool {
	return isProfiler(function) || strings.HasPrefix(function, "runtime.ensureSigM") ||
		slices.Contains([]string{"runtime.cputicks", "runtime.blockevent", "runtime.mutexevent", "runtime.saveblockevent"}, function)
}
