package attribute

import (
	"cmp"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
)

// RunsOf returns a run for each benchmark of a recording, or else one for all of it.
func RunsOf(r *recording.Recording) (runs []*Run) {
	for _, b := range r.Benchmarks {
		parts := map[recording.Type]*profile.Profile{}
		for t, p := range r.Profiles {
			parts[t] = b.Part(p)
		}
		one := &Run{Benchmark: &b, IsBenchmark: true}
		one.addRecorded(r.Kind, parts, float64(b.Iterations)/float64(cmp.Or(b.WaitIterations, b.Iterations, 1)))
		runs = append(runs, one)
	}
	if runs != nil {
		return runs
	}
	whole := new(Run)
	whole.addRecorded(r.Kind, r.Profiles, 1)
	if goroutines := r.Profiles[recording.Goroutine]; goroutines != nil && len(whole.Measurements) == 0 {
		whole.Add(goroutines)
	}
	return []*Run{whole}
}

// addRecorded adds the profiles that findings come from. waitScale makes the
// waiting, which may be of a shorter run, comparable with the CPU time.
func (r *Run) addRecorded(kind recording.Kind, profiles map[recording.Type]*profile.Profile, waitScale float64) {
	// Some lock is contended in every program. If that is next to nothing, its share would only mislead.
	const negligible = 0.05

	var cpuTime int64
	var passesMessages bool
	if p := profiles[recording.CPU]; p != nil {
		r.Add(p)
		cpuTime = p.Total("cpu")
		passesMessages = withFrame(p, isChannelOperation).Total("cpu") > cpuTime/10
	}
	if p := profiles[recording.Heap]; p != nil {
		r.Add(p)
	}
	if waits := costlyWaits(kind, profiles, passesMessages); waits != nil {
		scaled := *waits
		scaled.Samples = waits.Samples.MapValues(func(_ int, value int64) int64 { return int64(float64(value) * waitScale) })
		if float64(scaled.Total("delay")) > negligible*float64(cpuTime) {
			r.Add(&scaled)
		}
	}
}

// costlyWaits returns the waiting that holds up work, or nil. The block profile
// comes first, as it has the line that waits and not the one that unlocks.
// A sender that waits for room is usually the victim of a slow receiver, so outside
// services it counts only where channels also take much of the CPU.
func costlyWaits(kind recording.Kind, profiles map[recording.Type]*profile.Profile, passesMessages bool) *profile.Profile {
	for _, t := range []recording.Type{recording.Block, recording.Mutex} {
		p := profiles[t]
		if p == nil {
			continue
		}
		if t == recording.Block && kind == recording.Service {
			p = withFrame(p, showsWork)
		} else {
			p = onlyLocks(p, passesMessages)
		}
		if p.Samples.Len() > 0 {
			return p
		}
	}
	return nil
}

// onlyLocks keeps the waits for a mutex, except the testing package's. A goroutine
// that waits for a channel or a group may simply have nothing to do.
func onlyLocks(p *profile.Profile, andSends bool) *profile.Profile {
	return withFrame(p, func(functions []string) bool {
		inLock := false
		for _, name := range functions {
			if isMutexMethod(name) || andSends && strings.HasPrefix(name, "runtime.chansend") {
				inLock = true
			} else if inLock {
				return origin.PackageOf(name) != "testing"
			}
		}
		return false
	})
}
