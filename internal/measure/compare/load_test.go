package compare

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/stats"
)

// simulateLoad has very many requests, whose latency wanders with the machine. The tail is so many times as slow as usual.
func simulateLoad(random *rand.Rand, unrest, slower, tail float64) Load {
	const connections, memory = 10, 0.7
	l := &recording.Load{Plan: recording.LoadPlan{Connections: connections}, CPUSamples: 900, AllocsExact: true}
	run, wander := unrest*random.NormFloat64(), unrest*random.NormFloat64()
	var medians, tails []float64
	for range 16 {
		wander = memory*wander + math.Sqrt(1-memory*memory)*unrest*random.NormFloat64()
		p50 := 0.001 * slower * math.Exp(run+wander)
		p99 := 3 * tail * p50 * math.Exp(2*unrest*random.NormFloat64())
		s := recording.Slice{Seconds: 0.5, Requests: int64(0.5 * connections / p50), Latency: recording.Latency{P50: p50, P99: p99, Mean: p50}}
		l.Slices, l.Requests = append(l.Slices, s), l.Requests+s.Requests
		medians, tails = append(medians, p50), append(tails, p99)
	}
	l.RequestsPerSecond, l.Latency = float64(l.Requests)/8, recording.Latency{P50: stats.Median(medians), P99: stats.Median(tails)}
	l.CPUSeconds, l.Allocs = new(l.Latency.P50/5*(1+random.NormFloat64()/30)), new(40*slower)
	return Load{"run", l}
}

func verdictsOf(r *Report) string {
	var verdicts []string
	for _, row := range r.Rows {
		verdicts = append(verdicts, string(row.Verdict))
	}
	return strings.Join(verdicts, " ")
}

func TestLoadsOfOneServerGetNoVerdict(t *testing.T) {
	const pairs = 200
	for _, unrest := range []float64{0.005, 0.03, 0.1} {
		random, accused, missed := rand.New(rand.NewPCG(1, 2)), 0, 0
		for range pairs {
			report := Loads(simulateLoad(random, unrest, 1, 1), simulateLoad(random, unrest, 1, 1))
			if verdicts := verdictsOf(report); strings.Contains(verdicts, "better") || strings.Contains(verdicts, "worse") {
				accused++
			}
			for _, row := range report.Rows {
				if row.Low > 1 || row.High < 1 {
					missed++
				}
			}
		}
		if accused > pairs/50 || missed > 5*pairs/20 {
			t.Errorf("with an unrest of %v, %d of %d pairs have a verdict, and %d intervals miss", unrest, accused, pairs, missed)
		}
	}
}

func TestLoadVerdicts(t *testing.T) {
	for _, test := range []struct {
		name         string
		slower, tail float64
		change       func(*recording.Load)
		want         string // of p50, p99, the rate, CPU time and allocations
		outcome      Outcome
	}{
		{"slower", 2, 1, func(*recording.Load) {}, "worse worse worse worse worse", Tripped},
		{"faster", 0.5, 1, func(*recording.Load) {}, "better better better better better", Passed},
		{"a longer tail", 1, 3, func(*recording.Load) {}, "same worse same unsure same", Tripped},
		{"one stall", 1, 1, func(l *recording.Load) { l.Latency.P99, l.Slices[3].Latency.P99 = 1, 1 }, "same unsure same unsure same", Undecided},
		{"quick failures", 0.5, 1, func(l *recording.Load) { l.Failures = l.Requests / 10 }, "unsure unsure unsure unsure unsure", Failed},
		{"another load", 0.5, 1, func(l *recording.Load) { l.Plan.KeepAlive = true }, "better better better better better", Undecided},
		{"too short", 0.5, 1, func(l *recording.Load) { l.Slices = nil }, "unsure unsure unsure unsure better", Undecided},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		before, after := simulateLoad(random, 0.005, 1, 1), simulateLoad(random, 0.005, test.slower, test.tail)
		test.change(after.Load)
		report := Loads(before, after)
		if got, d := verdictsOf(report), (Gate{Threshold: 0.05}).Decide(report); got != test.want || d.Outcome != test.outcome {
			t.Errorf("%s: got %s, and %s", test.name, got, d.Summary())
		}
	}
}
