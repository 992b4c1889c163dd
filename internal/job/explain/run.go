package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// A run is the profiles of one execution: a benchmark, or the files given.
type run struct {
	benchmark    *recording.Benchmark // if it is one that we ran
	measurements []measurement

	isBenchmark bool // the profiles are of a test binary that ran benchmarks
	loopSeen    bool // some sample is surely from an iteration

	packing float64 // see objectsPerBlock; 0 until that is known

	ledgers [resourceCount]*ledger // nil for a resource that was not measured
}

// add sorts a profile's sample types into resources.
func (r *run) add(p *profile.Profile) {
	found := len(r.measurements)
	try := func(resource resource, names ...string) {
		for _, name := range names {
			if t := p.TypeIndex(name); t >= 0 {
				r.measurements = append(r.measurements, measurement{p, t, resource, false})
				return
			}
		}
	}
	if p.TypeIndex("cpu") < 0 {
		try(allocBytes, "alloc_space", "inuse_space", "space")
		try(allocObjects, "alloc_objects", "inuse_objects", "objects")
		try(wait, "delay", "goroutine", "goroutines", "goroutineleak")
	}
	if len(r.measurements) == found {
		switch t := timeType(p); {
		case t < 0:
		case isWallType(p, t):
			r.measurements = append(r.measurements, measurement{p, t, wait, true})
		default:
			r.measurements = append(r.measurements, measurement{p, t, cpu, false}) // samples of time, by whatever name
		}
	}
	r.isBenchmark = r.isBenchmark || slices.ContainsFunc(p.Functions, func(f profile.Function) bool { return roleOf(f.Name) == runsBench })
}

// noun returns what a share of the measurement is a share of.
func (m measurement) noun() string {
	switch name := m.SampleTypes[m.sampleType].Name; {
	case m.isWall:
		return "wall time"
	case namesCPU(name), isTimeOrSamples(name) && namesCPU(m.PeriodType.Name):
		return "CPU"
	case name == "alloc_space":
		return "allocated bytes"
	case name == "alloc_objects":
		return "allocations"
	case m.resource == allocBytes:
		return "live bytes"
	case m.resource == allocObjects:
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
	case isOfGoroutines(p):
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
		return hasAnyPrefix(f.Name, "sync.", "internal/sync.", "runtime.") &&
			(strings.HasSuffix(strings.ToLower(f.Name), "unlock") || f.Name == "runtime._LostContendedRuntimeLock")
	})
}

func isOfGoroutines(p *profile.Profile) bool {
	return slices.ContainsFunc(p.SampleTypes, func(t profile.ValueType) bool { return strings.HasPrefix(t.Name, "goroutine") })
}

// oneKindOfWaiting keeps, of the profiles of waiting, those of the most telling kind.
func oneKindOfWaiting(profiles []*profile.Profile) []*profile.Profile {
	return slices.DeleteFunc(slices.Clone(profiles), func(p *profile.Profile) bool {
		return slices.ContainsFunc(profiles, func(other *profile.Profile) bool { return 0 < waitRank(other) && waitRank(other) < waitRank(p) })
	})
}

// newRun makes one run of profile files, adding up those of one kind.
func newRun(profiles []*profile.Profile) (*run, error) {
	var kinds [][]*profile.Profile
	for _, p := range profiles {
		i := slices.IndexFunc(kinds, func(kind []*profile.Profile) bool { return slices.Equal(kind[0].TypeNames(), p.TypeNames()) })
		if i < 0 {
			i, kinds = len(kinds), append(kinds, nil)
		}
		kinds[i] = append(kinds[i], p)
	}
	r := new(run)
	for _, kind := range kinds {
		p := kind[0]
		if len(kind) > 1 {
			var err error
			if p, err = profile.Merge(kind...); err != nil {
				return nil, fmt.Errorf("a profile does not fit the others: %w", err)
			}
		}
		r.add(p)
	}
	for i, m := range r.measurements {
		for _, other := range r.measurements[:i] {
			if other.resource == m.resource {
				return nil, fmt.Errorf("profiles of %s and of %s cannot be ranked together; explain them one at a time",
					other.SampleTypes[other.sampleType], m.SampleTypes[m.sampleType])
			}
		}
	}
	return r, nil
}

func (a *analysis) chargeRun(r *run) {
	for _, m := range r.measurements {
		r.ledgers[m.resource] = a.charge(m, r)
		a.nouns[m.resource] = m.noun()
		if m.isWall && r.ledgers[wait].idle > 0 {
			a.nouns[wait] = "non-idle " + m.noun()
		}
	}
	if r.packing == 0 {
		r.packing = r.objectsPerBlock()
		if r.packing > 1 {
			a.chargeRun(r)
			return
		}
	}
	if r.ledgers[cpu] == nil {
		return
	}
	// Live bytes say nothing of who keeps the collector busy.
	if a.nouns[allocBytes] == "allocated bytes" {
		r.ledgers[cpu].shareOutCollection(r.ledgers[allocBytes])
	} else {
		r.ledgers[cpu].shareOutCollection(nil)
	}
}

func (a *analysis) isWall() bool { return strings.HasSuffix(a.nouns[wait], "wall time") }

// fewSamples is the count below which shares of CPU are mostly chance: with 50
// samples, a share of one half is only good to about 14 points either way.
const fewSamples = 50

// spends reports whether the run used any of a resource.
func (r *run) spends(resource resource) bool {
	if b := r.benchmark; b != nil && (resource == allocBytes || resource == allocObjects) && b.BytesPerOp == 0 && b.AllocsPerOp == 0 {
		return false // the samples are of buffers that grew once
	}
	return r.ledgers[resource] != nil && r.ledgers[resource].total > 0
}

// relevance says, from 0 to 1, how real a part of the run's cost a resource is.
// Every run has a line with most of its allocations, even if they are a few bytes.
func (r *run) relevance(resource resource) float64 {
	switch {
	case !r.spends(resource):
		return 0
	case !r.spends(cpu), resource == cpu && !r.spends(wait):
		return 1
	}
	onCPU := r.ledgers[cpu]
	var part float64
	switch resource {
	case cpu:
		part = onCPU.total / r.ledgers[wait].total
	case wait:
		part = r.ledgers[wait].total / onCPU.total
	default:
		for _, account := range onCPU.accounts {
			part += (account.byCause[GC] - account.allocating[GC] + account.allocating.sum()) / onCPU.total
		}
	}
	// A ramp and not a step, or the noise of a few samples would reorder the findings.
	const negligible, substantial = 0.05, 0.25
	return min(max((part-negligible)/(substantial-negligible), 0), 1)
}

// tinyBlock is the size in which the runtime packs smaller objects that have no pointers.
const tinyBlock = 16

// objectsPerBlock returns how many allocations each of the heap profile's smallest objects must
// stand for, to agree with a benchmark's exact counters. Otherwise other lines would get those.
func (r *run) objectsPerBlock() float64 {
	const noise = 1.25
	if r.benchmark == nil || r.benchmark.BytesPerOp == 0 || !r.spends(allocBytes) || !r.spends(allocObjects) || r.ledgers[allocObjects].tiny <= 0 {
		return 1
	}
	objects := r.ledgers[allocObjects]
	exact := r.ledgers[allocBytes].total * r.benchmark.AllocsPerOp / r.benchmark.BytesPerOp
	if exact < noise*objects.total {
		return 1
	}
	return min(1+(exact-objects.total)/objects.tiny, tinyBlock)
}

// busy returns how many processors a benchmark kept at work, or 1 if that is not known.
func (r *run) busy() float64 {
	const longEnough = 100e6 // nanoseconds: ten samples
	if r.benchmark == nil || float64(r.benchmark.Iterations)*r.benchmark.NsPerOp < longEnough {
		return 1
	}
	return (r.ledgers[cpu].total + r.ledgers[cpu].excluded) / (float64(r.benchmark.Iterations) * r.benchmark.NsPerOp)
}

func (c *byCause) sum() (sum float64) {
	for _, amount := range c {
		sum += amount
	}
	return sum
}

func (c *byCause) largest() Cause {
	return Cause(slices.Index(c[:], slices.Max(c[:])))
}
