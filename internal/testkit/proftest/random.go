package proftest

import (
	"fmt"
	"math/rand/v2"

	pprof "github.com/google/pprof/profile"
)

// Pick returns one of the choices.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Random returns a small profile with all that the format allows: inlining,
// recursion, labels, negative values, nameless frames, empty stacks, sparse ids
// and frames to drop. The same program gives the same functions and locations,
// so its runs have something to merge.
func Random(program, run uint64) *pprof.Profile {
	r := rand.New(rand.NewPCG(program, 0))
	p := &pprof.Profile{PeriodType: &pprof.ValueType{Type: "event", Unit: "count"}}
	p.SampleType = []*pprof.ValueType{
		{Type: "events", Unit: "count"},
		{Type: "space", Unit: Pick(r, "bytes", "kilobytes", "widgets")},
		{Type: "delay", Unit: Pick(r, "nanoseconds", "microseconds")},
	}
	p.DefaultSampleType = Pick(r, "", "", "space", "absent")
	if r.IntN(4) == 0 {
		p.DropFrames, p.KeepFrames = Pick(r, `runtime\..*`, `.*[27]`, `net/http\.`), Pick(r, "", `.*7`)
	}
	addCode(r, p)
	negatives := r.IntN(4) == 0

	r = rand.New(rand.NewPCG(program, run+1))
	p.Period, p.TimeNanos, p.DurationNanos = r.Int64N(100), Pick(r, 0, 1.7e18+r.Int64N(1e15)), Pick(r, 0, r.Int64N(1e11))
	p.Comments = Pick(r, nil, []string{"first", "#hidden"}, []string{"second", "first"})
	p.DocURL = Pick(r, "", "", "https://example.com/doc")
	shift := r.Uint64N(3) << 32 // the loader picks other addresses in each run
	for _, m := range p.Mapping {
		m.Start, m.Limit = m.Start+shift, m.Limit+shift
	}
	for _, loc := range p.Location {
		if loc.Mapping != nil {
			loc.Address += shift
		}
	}
	for range r.IntN(120) {
		p.Sample = append(p.Sample, randomSample(r, p, negatives))
	}
	return p
}

func addCode(r *rand.Rand, p *pprof.Profile) {
	stride := Pick[uint64](r, 1, 1, 1, 3, 1<<27, 1<<50)
	serial := func(i int) uint64 { return uint64(i)*stride + 1 }
	for i := range r.IntN(4) {
		start := uint64(i+1) << 24
		p.Mapping = append(p.Mapping, &pprof.Mapping{
			ID: serial(i), Start: start, Limit: start + 1<<20,
			File: Pick(r, "", fmt.Sprint("/missing/lib", i, ".so")), BuildID: Pick(r, "", fmt.Sprint("c0ffee", i)),
			HasFunctions: true, HasFilenames: r.IntN(2) == 0, HasLineNumbers: r.IntN(2) == 0, HasInlineFrames: r.IntN(2) == 0,
		})
	}
	for i := range 3 + r.IntN(30) {
		name := fmt.Sprintf(Pick(r, "main.f%d", "runtime.g%d", "net/http.(*conn).m%d", "example.com/a/v2.F%d[go.shape.int]",
			"ns::inner::Class::m%d", "org.example.Class.m%d"), r.IntN(12))
		f := &pprof.Function{
			ID: serial(i), Name: name, SystemName: Pick(r, name, name, ""), StartLine: r.Int64N(3) * 10,
			Filename: Pick(r, "/missing/a.go", "/missing/x/../b.go", "/proc/self/cwd/c.go", "d.go", ""),
		}
		if r.IntN(15) == 0 {
			f.Name, f.SystemName = "", ""
		}
		p.Function = append(p.Function, f)
	}
	for i := range 3 + r.IntN(60) {
		loc := &pprof.Location{ID: serial(i), Address: uint64(i+1) * 16, IsFolded: r.IntN(20) == 0}
		if len(p.Mapping) > 0 && r.IntN(10) > 0 {
			loc.Mapping = Pick(r, p.Mapping...)
			loc.Address += loc.Mapping.Start
		}
		for range Pick(r, 0, 1, 1, 1, 1, 1, 1, 2, 2, 3, 7) {
			loc.Line = append(loc.Line, pprof.Line{Function: Pick(r, p.Function...), Line: r.Int64N(6) * 7, Column: r.Int64N(3)})
		}
		p.Location = append(p.Location, loc)
	}
	if r.IntN(4) == 0 {
		r.Shuffle(len(p.Location), func(i, j int) { p.Location[i], p.Location[j] = p.Location[j], p.Location[i] })
	}
}

func randomSample(r *rand.Rand, p *pprof.Profile, negatives bool) *pprof.Sample {
	s := &pprof.Sample{Label: map[string][]string{}, NumLabel: map[string][]int64{}, NumUnit: map[string][]string{}}
	for range r.IntN(6) {
		s.Location = append(s.Location, p.Location[r.IntN(r.IntN(len(p.Location))+1)])
	}
	if len(p.Sample) > 0 && r.IntN(3) > 0 { // most stacks share their roots with another
		roots := Pick(r, p.Sample...).Location
		s.Location = append(s.Location, roots[r.IntN(len(roots)+1):]...)
	}
	for _, limit := range []int64{1 << 8, 1 << 24, 1 << 34} {
		value := r.Int64N(limit >> r.IntN(8))
		if r.IntN(12) == 0 {
			value = 0
		} else if negatives && r.IntN(3) == 0 {
			value = -value
		}
		s.Value = append(s.Value, value)
	}
	for range Pick(r, 0, 0, 1, 2, 3) {
		key := Pick(r, "route", "user", "a_very_long_key")
		s.Label[key] = append(s.Label[key], Pick(r, "red", "green", "blue sky"))
	}
	for range Pick(r, 0, 0, 1, 2) {
		key := Pick(r, "bytes", "bytes", "request", "wait", "depth")
		s.NumLabel[key] = append(s.NumLabel[key], 1<<r.IntN(22)+r.Int64N(2))
		if key == "wait" {
			s.NumUnit[key] = append(s.NumUnit[key], "milliseconds")
		}
	}
	return s
}
