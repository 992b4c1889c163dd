package attribute

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/profile"
)

// A Run is the profiles of one execution: a benchmark, or the files given.
type Run struct {
	Benchmark    *recording.Benchmark // if it is one that we ran
	Measurements []Measurement

	IsBenchmark bool // the profiles are of a test binary that ran benchmarks
	loopSeen    bool // some sample is surely from an iteration

	Packing float64 // see objectsPerBlock; 0 until that is known

	Ledgers [finding.ResourceCount]*Ledger // nil for a resource that was not measured
}

// Add sorts a profile's sample types into resources.
func (r *Run) Add(p *profile.Profile) {
	found := len(r.Measurements)
	try := func(resource finding.Resource, names ...string) {
		for _, name := range names {
			if t := p.TypeIndex(name); t >= 0 {
				r.Measurements = append(r.Measurements, Measurement{p, t, resource, false})
				return
			}
		}
	}
	if p.TypeIndex("cpu") < 0 {
		try(finding.AllocBytes, "alloc_space", "inuse_space", "space")
		try(finding.AllocObjects, "alloc_objects", "inuse_objects", "objects")
		try(finding.Wait, "delay", "goroutine", "goroutines", "goroutineleak")
	}
	if len(r.Measurements) == found {
		switch t := timeType(p); {
		case t < 0:
		case isWallType(p, t):
			r.Measurements = append(r.Measurements, Measurement{p, t, finding.Wait, true})
		default:
			r.Measurements = append(r.Measurements, Measurement{p, t, finding.CPU, false}) // samples of time, by whatever name
		}
	}
	r.IsBenchmark = r.IsBenchmark || p.HasFunction("testing.(*B).runN")
}

// Profiles returns each profile that is measured, once.
func (r *Run) Profiles() (list []*profile.Profile) {
	for _, m := range r.Measurements {
		list = append(list, m.Profile)
	}
	return slices.Compact(list)
}

// Noun returns what a share of the measurement is a share of.
func (m Measurement) Noun() string {
	switch name := m.SampleTypes[m.SampleType].Name; {
	case m.isWall:
		return "wall time"
	case namesCPU(name), isTimeOrSamples(name) && namesCPU(m.PeriodType.Name):
		return "CPU"
	case name == "alloc_space":
		return "allocated bytes"
	case name == "alloc_objects":
		return "allocations"
	case m.Resource == finding.AllocBytes:
		return "live bytes"
	case m.Resource == finding.AllocObjects:
		return "live objects"
	case name == "delay":
		return "waiting"
	case strings.HasPrefix(name, "goroutine"):
		return "goroutines"
	default:
		return name
	}
}

// waitRank orders the profiles of waiting from the most telling, and is 0 for
// others. A block profile and a mutex profile see the same wait from its two ends.
func waitRank(p *profile.Profile) int {
	const wall, block, mutex, goroutines = 1, 2, 3, 4
	switch {
	case IsOfGoroutines(p):
		return goroutines
	case WallType(p) >= 0:
		return wall
	case p.TypeIndex("delay") < 0:
		return 0
	case p.Samples.Len() == 0:
		return goroutines + 1
	case BlamesUnlock(p):
		return mutex
	}
	return block
}

// BlamesUnlock tells a mutex profile from a block profile, which has the same sample types.
func BlamesUnlock(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Functions, func(f profile.Function) bool {
		return funcname.HasPrefix(f.Name, "sync.", "internal/sync.", "runtime.") &&
			(strings.HasSuffix(strings.ToLower(f.Name), "unlock") || f.Name == "runtime._LostContendedRuntimeLock")
	})
}

// IsOfGoroutines reports whether a profile counts goroutines.
func IsOfGoroutines(p *profile.Profile) bool {
	return slices.ContainsFunc(p.SampleTypes, func(t profile.ValueType) bool {
		return strings.HasPrefix(t.Name, "goroutine")
	})
}

// OneKindOfWaiting keeps, of the profiles of waiting, those of the most telling kind.
func OneKindOfWaiting(profiles []*profile.Profile) []*profile.Profile {
	return slices.DeleteFunc(slices.Clone(profiles), func(p *profile.Profile) bool {
		return slices.ContainsFunc(profiles, func(other *profile.Profile) bool {
			return 0 < waitRank(other) && waitRank(other) < waitRank(p)
		})
	})
}

// NewRun makes one run of profile files, adding up those of one kind.
func NewRun(profiles []*profile.Profile) (*Run, error) {
	var kinds [][]*profile.Profile
	for _, p := range profiles {
		i := slices.IndexFunc(kinds, func(kind []*profile.Profile) bool {
			return slices.Equal(kind[0].TypeNames(), p.TypeNames())
		})
		if i < 0 {
			i, kinds = len(kinds), append(kinds, nil)
		}
		kinds[i] = append(kinds[i], p)
	}
	r := new(Run)
	for _, kind := range kinds {
		p := kind[0]
		if len(kind) > 1 {
			var err error
			if p, err = profile.Merge(kind...); err != nil {
				return nil, fmt.Errorf("a profile does not fit the others: %w", err)
			}
		}
		r.Add(p)
	}
	for i, m := range r.Measurements {
		for _, other := range r.Measurements[:i] {
			if other.Resource == m.Resource {
				return nil, fmt.Errorf("profiles of %s and of %s cannot be ranked together; explain them one at a time",
					other.SampleTypes[other.SampleType], m.SampleTypes[m.SampleType])
			}
		}
	}
	return r, nil
}

func (a *Charger) chargeRun(r *Run) {
	for _, m := range r.Measurements {
		r.Ledgers[m.Resource] = a.charge(m, r)
		a.Nouns[m.Resource] = m.Noun()
		if m.isWall && r.Ledgers[finding.Wait].Idle > 0 {
			a.Nouns[finding.Wait] = "non-idle " + m.Noun()
		}
	}
	if r.Packing == 0 {
		r.Packing = r.objectsPerBlock()
		if r.Packing > 1 {
			a.chargeRun(r)
			return
		}
	}
	if r.Ledgers[finding.CPU] == nil {
		return
	}
	// Live bytes say nothing of who keeps the collector busy.
	if a.Nouns[finding.AllocBytes] == "allocated bytes" {
		r.Ledgers[finding.CPU].shareOutCollection(r.Ledgers[finding.AllocBytes])
	} else {
		r.Ledgers[finding.CPU].shareOutCollection(nil)
	}
}

// FewSamples is the count below which shares of CPU are mostly chance: with 50
// samples, a share of one half is only good to about 14 points either way.
const FewSamples = 50

// Spends reports whether the run used any of a resource.
func (r *Run) Spends(resource finding.Resource) bool {
	const fewBytes = 32 << 10 // in the whole run
	if b := r.Benchmark; b != nil && resource.IsMemory() && b.AllocsPerOp == 0 && b.BytesPerOp*float64(b.Iterations) < fewBytes {
		return false // the samples are of buffers that grew once, or of the runtime's own records
	}
	return r.Ledgers[resource] != nil && r.Ledgers[resource].Total > 0
}

// Relevance says, from 0 to 1, how real a part of the run's cost a resource is.
// Every run has a line with most of its allocations, even if they are a few bytes.
func (r *Run) Relevance(resource finding.Resource) float64 {
	switch {
	case !r.Spends(resource):
		return 0
	case !r.Spends(finding.CPU), resource == finding.CPU && !r.Spends(finding.Wait):
		return 1
	}
	onCPU := r.Ledgers[finding.CPU]
	var part float64
	switch resource {
	case finding.CPU:
		part = onCPU.Total / r.Ledgers[finding.Wait].Total
	case finding.Wait:
		part = r.Ledgers[finding.Wait].Total / onCPU.Total
	default:
		for _, account := range onCPU.Accounts {
			inCollector := account.ByCause[finding.GC] - account.Allocating[finding.GC]
			part += (inCollector + account.Allocating.Sum()) / onCPU.Total
		}
		// A few samples can all miss the allocator. By the rule of three, what n samples
		// have missed may still be 3/n of the time, so that much is allowed for.
		part += max(0, 3/max(1, onCPU.Samples)-3.0/FewSamples)
	}
	// A ramp and not a step, or the noise of a few samples would reorder the findings.
	const negligible, substantial = 0.05, 0.25
	return min(max((part-negligible)/(substantial-negligible), 0), 1)
}

// tinyBlock is the size in which the runtime packs smaller objects that have no pointers.
const tinyBlock = 16

// objectsPerBlock returns how many allocations each of the heap profile's smallest objects must
// stand for, to agree with a benchmark's exact counters. Otherwise other lines would get those.
func (r *Run) objectsPerBlock() float64 {
	const noise = 1.25
	objects, hasCounters := r.Ledgers[finding.AllocObjects], r.Benchmark != nil && r.Benchmark.BytesPerOp != 0
	if !hasCounters || !r.Spends(finding.AllocBytes) || !r.Spends(finding.AllocObjects) || objects.tiny <= 0 {
		return 1
	}
	exact := r.Ledgers[finding.AllocBytes].Total * r.Benchmark.AllocsPerOp / r.Benchmark.BytesPerOp
	if exact < noise*objects.Total {
		return 1
	}
	return min(1+(exact-objects.Total)/objects.tiny, tinyBlock)
}

// Busy returns how many processors a benchmark kept at work, or 1 if that is not known.
func (r *Run) Busy() float64 {
	const longEnough = 100e6 // nanoseconds: ten samples
	if r.Benchmark == nil || float64(r.Benchmark.Iterations)*r.Benchmark.NsPerOp < longEnough {
		return 1
	}
	onCPU := r.Ledgers[finding.CPU]
	return (onCPU.Total + onCPU.excluded) / (float64(r.Benchmark.Iterations) * r.Benchmark.NsPerOp)
}
