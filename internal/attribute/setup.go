package attribute

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// MarkSetUp returns a recording of benchmarks with the SetUpLabel on all that a Ledger leaves
// out as set-up. It returns nil if the benchmarks' source, which tells that, is not at hand.
func MarkSetUp(r *recording.Recording, search srcfile.Options) *recording.Recording {
	search = r.Search(search)
	search.Reach = cmp.Or(search.Reach, srcfile.Nearby)
	a := New(OwnCode(r, nil, nil), srcfile.NewFinder(search))
	for name := range r.Sources {
		if !origin.IsTestFile(name) {
			continue
		}
		if file, err := a.Finder.Open(name, srcfile.Hint{}); err != nil || file.Changed() {
			return nil
		}
	}
	marked := *r
	marked.Profiles = map[recording.Type]*profile.Profile{}
	for t, p := range r.Profiles {
		marked.Profiles[t] = p
		if t == recording.Goroutine || len(p.SampleTypes) == 0 {
			continue
		}
		benchmarks := make([]int, len(p.LabelSets))
		for id, set := range p.LabelSets {
			benchmarks[id] = slices.IndexFunc(r.Benchmarks, func(b recording.Benchmark) bool {
				return set.Has(recording.BenchmarkLabel, b.Name) && set.Has(recording.PackageLabel, b.Package)
			})
		}
		phases, loopSeen := make([]phase, p.Samples.Len()), map[int]bool{}
		a.eachStack(Measurement{Profile: p})(func(sample int, _ float64, stack []*frame, _, _ int) {
			if phases[sample] = a.phaseOf(stack); phases[sample] == measured {
				loopSeen[benchmarks[p.Samples.Labels(sample)]] = true
			}
		})
		marked.Profiles[t] = p.WithLabel(recording.SetUpLabel(), func(i int) bool {
			set := p.Samples.Labels(i)
			return phases[i].isSetUp(loopSeen[benchmarks[set]]) && !slices.Contains(p.LabelSets[set], recording.SetUpLabel())
		})
	}
	return &marked
}
