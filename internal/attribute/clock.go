package attribute

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/profile"
)

// timeType returns the sample type to take from a profile that has none of Go's types for
// the heap or for waiting, or -1. One of CPU time comes first, then one of wall time.
func timeType(p *profile.Profile) int {
	for _, clock := range []func(string) bool{namesCPU, namesWall} {
		for t, sampleType := range slices.Backward(p.SampleTypes) { // a count comes before its time
			if clock(sampleType.Name) && p.HasValues(t) {
				return t
			}
		}
	}
	if t := p.TypeIndex("cpu"); t >= 0 {
		return t
	}
	t, err := p.SelectType("")
	if err != nil {
		return -1
	}
	for other := range p.SampleTypes { // there is no flag to choose one with
		if !p.HasValues(t) && p.HasValues(other) {
			t = other
		}
	}
	return t
}

// Profilers spell these in many ways: cpu-time, wallclock, wall_time, off_cpu.
func namesCPU(name string) bool { return strings.HasPrefix(strings.ToLower(name), "cpu") }

func namesWall(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "wall") || funcname.HasPrefix(name, "off", "elapsed", "real")
}

// isTimeOrSamples reports whether a sample type leaves it to the period to say what the clock is.
func isTimeOrSamples(name string) bool {
	return funcname.HasPrefix(strings.ToLower(name), "sample", "time")
}

// isWallType reports whether a sample type counts goroutines or threads that are not running.
// Folded text has no names for its types, and converters call everything cpu, so the stacks have a say.
func isWallType(p *profile.Profile, t int) bool {
	name := p.SampleTypes[t].Name
	hasWallPeriod := namesWall(p.PeriodType.Name)
	switch {
	case namesWall(name), isTimeOrSamples(name) && hasWallPeriod:
		return true
	case namesCPU(name) && hasWallPeriod && !slices.ContainsFunc(p.TypeNames(), namesWall): // no other type has the period
		return true
	case !namesCPU(name) && !isTimeOrSamples(name):
		return false
	}
	// A CPU profile catches a goroutine in the act of parking now and then.
	const tooMany = 10
	parks := make([]bool, len(p.Locations))
	for id, loc := range p.Locations {
		parks[id] = slices.ContainsFunc(loc.Lines, func(l profile.Line) bool { return isParked(p.Functions[l.Function].Name) })
	}
	if !slices.Contains(parks, true) {
		return false
	}
	parked := p.Samples.Filter(func(i int) bool {
		stack := p.Samples.Stored(i)
		return stack.Len() > 0 && parks[stack.At(0)]
	})
	hasEnough := p.Total("samples") >= tooMany || p.TypeIndex("samples") < 0
	return hasEnough && parked.Magnitude(t) > p.Samples.Magnitude(t)/2
}

// WallType returns the sample type of wall time whose shares a report gives as Share.Wait, or -1.
func WallType(p *profile.Profile) int {
	r := new(Run)
	r.Add(p)
	if len(r.Measurements) == 1 && r.Measurements[0].isWall {
		return r.Measurements[0].SampleType
	}
	return -1
}
