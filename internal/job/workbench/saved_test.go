package workbench

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/profile"
)

func TestASavedComparisonShowsTheSameChanges(t *testing.T) {
	const loop = "testing.(*B).RunParallel.func1 "
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		side := func() *Input {
			count := func() int64 { return 50 + r.Int64N(500) }
			switch seed % 3 {
			case 0:
				return benchmarks(benchmarkRun{"A", loop + "m.a", 1 + r.Int64N(1e8), count(), 0}, benchmarkRun{"B", loop + "m.b", 1 + r.Int64N(100), count(), 0})
			case 1:
				return inputOf(cpuProfile(time.Second, map[string]int64{loop + "m.a": count(), loop + "m.b": count()}))
			}
			return inputOf(cpuProfile(time.Duration(1+r.IntN(30))*time.Second, map[string]int64{"m.a": count(), "m.b": count()}))
		}
		w, q := benchOf(t, side(), side()), plainQuery()
		if seed%4 == 0 {
			q.Scale = SameTotal
		}
		if seed%5 == 0 {
			q.Focus = `m\.a`
		}
		var file bytes.Buffer
		must(0, must(w.Save(q)).Encode(&file))
		want := must(w.Top(q, 9))
		got := must(benchOf(t, inputOf(must(profile.Decode(bytes.NewReader(file.Bytes())))), nil).Top(plainQuery(), 9))
		if got.Measure.Scale != want.Measure.Scale || len(got.Rows) != len(want.Rows) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
		near := func(a, b float64) bool { return math.Abs(a-b) <= 0.01*math.Abs(b) }
		for _, row := range got.Rows {
			for _, old := range want.Rows {
				if a, b := row.Cum, old.Cum; row.Name.ID == old.Name.ID && !(near(a.Value, b.Value) && near(a.Before, b.Before) && near(float64(a.Noise), float64(b.Noise))) {
					t.Errorf("seed %d: %s was %v, and reopens as %v", seed, row.Name.ID, b, a)
				}
			}
		}
		sums := map[bool]float64{}
		for _, s := range must(pprof.ParseData(file.Bytes())).Sample {
			sums[s.DiffBaseSample()] += math.Abs(float64(s.Value[1]))
		}
		if kept := want.Measure.Kept; !near(sums[false]/sums[true], kept.Value/kept.Before) {
			t.Errorf("seed %d: pprof sees %v, for %v", seed, sums, kept)
		}
	}
}

func TestNoChangeIsShownWhereTheWorkIsNotKnown(t *testing.T) {
	const bench = "testing.(*B).launch testing.(*B).runN m.f"
	for _, c := range []struct {
		stack         string
		before, after time.Duration
		want          Scale
	}{
		{bench, 1100 * time.Millisecond, 1100 * time.Millisecond, AsShares},
		{"testing.(*B).RunParallel.func1 m.f", time.Second, 3 * time.Second, AsShares},
		{bench, 0, 0, AsShares}, // as in a heap profile
		{"runtime.main m.f", 4600 * time.Millisecond, 700 * time.Millisecond, AsShares},
		{"runtime.main m.f", 30100 * time.Millisecond, 10 * time.Second, PerSecond},
		{"net/http.(*conn).serve m.f", 4600 * time.Millisecond, 700 * time.Millisecond, PerSecond},
	} {
		w := benchOf(t, inputOf(cpuProfile(c.after, map[string]int64{c.stack: 177})), inputOf(cpuProfile(c.before, map[string]int64{c.stack: 100})))
		m := must(w.Top(plainQuery(), 9)).Measure
		if isUnknown := c.want == AsShares; m.Scale != c.want || (m.Whole.Noise == incomparable) != isUnknown || (len(m.Warnings) == 1) != isUnknown {
			t.Errorf("%+v: got %+v", c, m)
		}
		q := plainQuery()
		q.Scale = AsMeasured
		if m := must(w.Top(q, 9)).Measure; m.Whole.Value != 177e7 || (len(m.Warnings) == 1) != strings.Contains(c.stack, "testing") {
			t.Errorf("%+v, as measured: got %+v", c, m)
		}
	}
}
