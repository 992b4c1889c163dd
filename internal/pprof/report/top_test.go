package report

import (
	"bytes"
	"testing"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/testkit/proftest"
)

func TestFlatValuesSumToTheTotal(t *testing.T) {
	for seed := range uint64(100) {
		p, err := profile.Decode(bytes.NewReader(proftest.Encode(t, proftest.Random(seed, 0))))
		if err != nil {
			t.Fatal(err)
		}
		p.Samples = p.Samples.Filter(func(i int) bool { return len(p.Samples.Stack(i, nil)) > 0 }) // the others have no row
		options := query.Defaults()
		options.NodeCount, options.NodeFraction = 0, 0
		options.Granularity = []query.Granularity{query.Functions, query.Lines, query.Addresses, query.Files, query.Packages}[seed%5]
		v, err := query.New(p, options)
		if err != nil {
			t.Fatal(err)
		}
		var flat int64
		for _, row := range NewTop(v, new(Memo)).Vertices {
			flat += row.Flat.Sum
		}
		if want := p.Samples.Sum(v.SampleType); flat != want {
			t.Errorf("seed %d: the rows add up to %d, and the samples to %d", seed, flat, want)
		}
	}
}
