package web

import (
	"slices"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// heapAt is a service after so many minutes: steady holds most, grow gains 4 MB a minute, and churn keeps nothing.
func heapAt(minutes int64) *profile.Profile {
	const mb = 1 << 20
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{
			{Name: "alloc_objects", Unit: "count"}, {Name: "alloc_space", Unit: "bytes"}, {Name: "inuse_objects", Unit: "count"}, {Name: "inuse_space", Unit: "bytes"},
		},
		PeriodType: profile.ValueType{Name: "space", Unit: "bytes"}, Period: 512 << 10, DefaultSampleType: "inuse_space",
	})
	for name, sizes := range map[string][2]int64{"steady": {100, 100}, "grow": {4 * minutes, 4 * minutes}, "churn": {9000 * minutes, 0}} {
		line := profile.Line{Function: b.Function(profile.Function{Name: "main." + name, File: "/missing/" + name + ".go"}), Line: 3}
		at := b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{line}})
		b.Sample([]profile.LocationID{at}, []int64{sizes[0], sizes[0] * mb, sizes[1], sizes[1] * mb}, profile.NoLabels)
	}
	return b.Profile()
}

func TestAStoreLeadsToWhatHoldsAndWhatGrows(t *testing.T) {
	sources := target.Target{Names: []string{t.TempDir()}}
	w := must(store.NewWriter(t.Context(), sources.Names[0], store.WriteOptions{Every: time.Minute}))
	defer w.Close()
	for i := range 20 {
		heap := map[recording.Type]*profile.Profile{recording.Heap: heapAt(int64(1 + i))}
		must(0, w.Save(store.Snapshot{Target: store.Target{Service: "shop"}, Time: minute(i), Profiles: heap}))
	}
	bench, q := benchOf(t, must(workbench.Load(t.Context(), sources, notice.Quiet())), nil), plainQuery()
	findings := must(bench.Findings(q)).After.Findings
	if !slices.ContainsFunc(findings, func(f workbench.Finding) bool {
		return f.Short == "main.steady" && f.Leading().Type == "inuse_space" && f.Leading().Share > 0.65
	}) {
		t.Errorf("the findings are %+v", findings)
	}
	for _, q.SampleIndex = range []string{"inuse_space", "inuse_objects"} {
		if got := must(bench.Source(q)).Name.ID; got != "main.grow" {
			t.Errorf("for %s, Source opens on %s", q.SampleIndex, got)
		}
	}
}
