package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/hotpath/internal/measure/stats"
)

// A machine invents the noise of a measurement, in logarithms.
type machine struct {
	name   string
	rounds int
	luck   func(r *rand.Rand, block int) float64 // of one side, for a whole block
	noise  func(r *rand.Rand, isLoaded bool) float64
}

func machines() []machine {
	normal := func(deviation float64) func(*rand.Rand, int) float64 {
		return func(r *rand.Rand, _ int) float64 { return deviation * r.NormFloat64() }
	}
	quiet := func(r *rand.Rand, _ bool) float64 { return 0.01 * r.NormFloat64() }
	delays := func(r *rand.Rand, isLoaded bool) float64 {
		if isLoaded {
			return 0.5 * r.ExpFloat64()
		}
		return 0.08 * r.ExpFloat64()
	}
	stalls := func(r *rand.Rand, _ bool) float64 {
		return math.Log1p(0.02 * math.Abs(r.NormFloat64()/r.NormFloat64()))
	}
	straddles := func(r *rand.Rand, block int) float64 { // every other layout is aligned
		return 0.3 * float64(r.IntN(2)*(1-block%2))
	}
	return []machine{
		{"quiet", 12, normal(0.002), quiet},
		{"layouts differ by 4%", 12, normal(0.04), quiet},
		{"a loop straddles a cache line", 12, straddles, quiet},
		{"a load comes and goes", 12, normal(0.02), delays},
		{"few rounds under load", 3, normal(0.02), delays},
		{"stalls without a mean", 1, normal(0), stalls},
	}
}

// measure adds blocks until the row is settled, as a runner does.
func (m machine) measure(r *rand.Rand, ratio float64, standard Standard, mostBlocks int) (row Row, blocks int) {
	series := Series{Unit: Unit{Name: Time, Better: Lower}, Drifts: true}
	for isLoaded := r.IntN(2) == 0; blocks < mostBlocks; {
		isLoaded = isLoaded != (r.IntN(4) == 0)
		oldLuck, newLuck := m.luck(r, blocks), m.luck(r, blocks)
		block := make([]Pair, m.rounds)
		for i := range block {
			block[i] = Pair{100 * math.Exp(oldLuck+m.noise(r, isLoaded)), 100 * ratio * math.Exp(newLuck+m.noise(r, isLoaded))}
		}
		series.Blocks, blocks = append(series.Blocks, block), blocks+1
		if row = series.Judge(standard); blocks >= stats.FirstLook && row.IsSettled() {
			break
		}
	}
	return row, blocks
}

func TestErrorRates(t *testing.T) {
	const trials, mostBlocks, mostFalse = 150, 30, 1
	for _, m := range machines() {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, 2))
			for _, ratio := range []float64{1, 1.1, 0.5} {
				verdicts, misses := map[Verdict]int{}, 0
				var lengths []float64
				for range trials {
					row, blocks := m.measure(r, ratio, Standard{Rows: 1}, mostBlocks)
					verdicts[row.Verdict]++
					if lengths = append(lengths, float64(blocks)); ratio < row.Low || row.High < ratio {
						misses++
					}
				}
				t.Logf("ratio %v: %v, %d intervals miss, %v blocks", ratio, verdicts, misses, stats.Median(lengths))
				if float64(misses) > Risk*trials {
					t.Errorf("ratio %v: %d of %d intervals miss it", ratio, misses, trials)
				}
				canSeeTenPercent := m.name != "a loop straddles a cache line" && m.name != "few rounds under load"
				switch {
				case ratio == 1 && verdicts[Better]+verdicts[Worse] > mostFalse,
					ratio == 1.1 && verdicts[Better]+verdicts[Same] > mostFalse,
					ratio == 1.1 && canSeeTenPercent && verdicts[Worse] < 0.9*trials,
					ratio == 0.5 && verdicts[Better] < trials:
					t.Errorf("ratio %v: the verdicts are %v", ratio, verdicts)
				case ratio == 0.5 && m.rounds > 10 && stats.Median(lengths) > 4:
					t.Errorf("a 2x change takes %v blocks", stats.Median(lengths))
				}
			}
		})
	}
}

func TestManyBenchmarksShareTheRisk(t *testing.T) {
	const suites, benchmarks = 30, 50
	m, r := machines()[1], rand.New(rand.NewPCG(3, 4))
	wrongSuites := func(standard Standard) (n int) {
		for range suites {
			isWrong := false
			for range benchmarks {
				row, _ := m.measure(r, 1, standard, 6)
				isWrong = isWrong || row.Verdict == Better || row.Verdict == Worse
			}
			if isWrong {
				n++
			}
		}
		return n
	}
	if n := wrongSuites(Standard{Rows: benchmarks}); n > 1 {
		t.Errorf("%d of %d suites have a false verdict", n, suites)
	}
	if n := wrongSuites(Standard{Rows: 1, OneLook: true}); n < 5 {
		t.Errorf("without the corrections only %d of %d suites have one, so this test shows nothing", n, suites)
	}
}

func TestCounts(t *testing.T) {
	constant := func(value float64) func(*rand.Rand) float64 { return func(*rand.Rand) float64 { return value } }
	wavering := func(least float64, values int) func(*rand.Rand) float64 {
		return func(r *rand.Rand) float64 { return least + float64(r.IntN(values)) }
	}
	rarelyMore := func(value float64) func(*rand.Rand) float64 {
		return func(r *rand.Rand) float64 { return value + float64(r.IntN(20)/19) }
	}
	for _, test := range []struct {
		name, unit    string
		before, after func(*rand.Rand) float64
		amortised     float64
		want          Verdict // "" is anything but a change
	}{
		{"the first allocation", Allocs, constant(0), constant(1), 0, Worse},
		{"the last", Allocs, constant(1), constant(0), 0, Better},
		{"none", Allocs, constant(0), constant(0), 0, Same},
		{"one in a thousand", Allocs, constant(1000), constant(1001), 0, Worse},
		{"one in a thousand, with strays", Allocs, rarelyMore(1000), rarelyMore(1001), 0, Worse},
		{"on the edge of rounding", Allocs, wavering(0, 2), wavering(0, 2), 0, ""},
		{"stray bytes", Bytes, wavering(0, 3), wavering(0, 3), 0, Same},
		{"a pool", Bytes, wavering(0, 60), wavering(0, 60), 0, ""},
		{"a pool that went", Bytes, wavering(0, 60), wavering(4000, 60), 0, Worse},
		{"a buffer that grew once", Bytes, constant(0), constant(3), 0, Same},
		{"set-up over fewer iterations", Bytes, constant(900), constant(16), -880, ""},
	} {
		r := rand.New(rand.NewPCG(5, 6))
		for range 50 {
			series := Series{Unit: Units{}.Unit(test.unit), Blocks: make([][]Pair, 4), Amortised: test.amortised}
			for i := range 40 {
				series.Blocks[i%4] = append(series.Blocks[i%4], Pair{test.before(r), test.after(r)})
			}
			got := series.Judge(Standard{Rows: 4}).Verdict
			if got != test.want && (test.want != "" || got == Better || got == Worse) {
				t.Errorf("%s: %s, want %q", test.name, got, test.want)
				break
			}
		}
	}
}

func TestWithoutDriftTheMediansAreThoseOfTheRuns(t *testing.T) {
	series := Series{Unit: Units{}.Unit("peak-bytes")}
	for _, after := range []float64{60, 60, 60, 200, 200} {
		series.Blocks = append(series.Blocks, []Pair{{Old: 60, New: after}})
	}
	if row := series.Judge(Standard{OneLook: true}); row.Old.Median != 60 || row.New.Median != 60 || row.Ratio != 1 || row.Verdict != Unsure {
		t.Errorf("got %+v", row)
	}
}

// Sprints are all but free of noise here, and the blocks have 6% in each round.
func TestSprintsShowALossAndHideNone(t *testing.T) {
	const trials, blocks = 100, 20
	r := rand.New(rand.NewPCG(7, 8))
	draw := func(ratio, noise float64, rounds int) (block []Pair) {
		for luck := 0.01 * r.NormFloat64(); len(block) < rounds; {
			block = append(block, Pair{100, 100 * ratio * math.Exp(luck+noise*r.NormFloat64())})
		}
		return block
	}
	for _, test := range []struct {
		name            string
		sprinted, whole float64
		verdict         Verdict
		least, most     int
	}{
		{"a small loss", 1.03, 1.03, Worse, 95, trials},
		{"no change", 1, 1, Worse, 0, 0},
		{"a loss that a rare gain makes up for", 1.05, 1, Worse, 0, 1},
		{"a gain that a rare loss undoes", 0.9, 1, Better, 0, 0},
		{"a rare loss", 1, 1.07, Same, 0, 0},
	} {
		n := 0
		for range trials {
			series := Series{Unit: Unit{Name: Time, Better: Lower}, Drifts: true}
			for range blocks {
				series.Blocks = append(series.Blocks, draw(test.whole, 0.06, 5))
				series.Sprints = append(series.Sprints, draw(test.sprinted, 0.02, 24))
			}
			if series.Judge(Standard{Rows: 1}).Verdict == test.verdict {
				n++
			}
		}
		if n < test.least || n > test.most {
			t.Errorf("%s is %s in %d of %d", test.name, test.verdict, n, trials)
		}
	}
}
