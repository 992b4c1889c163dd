package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A runner simulates go test -count 6 on a machine whose speed wanders. Its figures are standard deviations.
type runner struct {
	name   string
	file   float64 // of a whole file
	wander float64 // of the load, which lasts for some runs
	row    float64 // of a benchmark's process, with no sign in its runs
	run    float64
	stalls float64 // the part of the runs that take up to twice as long
}

func (m runner) record(t *testing.T, random *rand.Rand, rows int, work func(row int) float64) *Results {
	const memory = 0.9
	var text strings.Builder
	file, load := m.file*random.NormFloat64(), m.wander*random.NormFloat64()
	for row := range rows {
		luck := m.row * random.NormFloat64()
		for range 6 {
			load = memory*load + math.Sqrt(1-memory*memory)*m.wander*random.NormFloat64()
			ns := 1000 * work(row) * math.Exp(file+load+luck+m.run*random.NormFloat64())
			if random.Float64() < m.stalls {
				ns *= 1 + random.Float64()
			}
			fmt.Fprintf(&text, "BenchmarkR%d 100 %.1f ns/op %.2f MB/s\n", row, ns, 1e5/ns)
		}
	}
	results := &Results{index: map[benchmarkKey]*benchmark{}, machine: map[string]string{}, units: Units{}}
	if _, err := results.addRun(&tidyText{lines: []string{text.String()}}); err != nil {
		t.Fatal(err)
	}
	return results
}

func TestSavedFilesOfAMachineThatDrifts(t *testing.T) {
	const pairs = 20
	quiet := runner{name: "quiet", file: 0.002, wander: 0.002, run: 0.004}
	laptop := runner{name: "a laptop", file: 0.03, wander: 0.05, run: 0.02, stalls: 0.01}
	shared := runner{name: "a shared runner", file: 0.05, wander: 0.08, row: 0.02, run: 0.03, stalls: 0.02}
	lucky := runner{name: "steady runs with unequal luck", row: 0.06, run: 0.01}
	all := func(factor float64) func(int) float64 { return func(int) float64 { return factor } }
	first := func(factor float64) func(int) float64 {
		return func(row int) float64 { return []float64{factor, 1}[min(row, 1)] }
	}
	faster := func(row int) float64 { return 0.8 - 0.05*float64(row%8) }
	for _, test := range []struct {
		name        string
		machines    []runner
		rows        []int
		work        func(int) float64
		outcome     Outcome
		least, most int // of the pairs
	}{
		{"no change", []runner{quiet, laptop, shared}, []int{1, 2, 5, 50}, all(1), Tripped, 0, 0},
		{"no change", []runner{lucky}, []int{50}, all(1), Tripped, 0, 0},
		{"no change", []runner{quiet}, []int{1, 2, 50}, all(1), Passed, pairs, pairs},
		{"all are faster", []runner{quiet}, []int{1, 10}, faster, Passed, pairs, pairs},
		{"one row is 3x slower", []runner{quiet, laptop, shared, lucky}, []int{30}, first(3), Tripped, pairs, pairs},
		{"all are 3x slower", []runner{quiet, laptop, shared, lucky}, []int{10}, all(3), Tripped, pairs, pairs},
		{"one of few is 3x slower", []runner{quiet, laptop}, []int{1, 2}, first(3), Tripped, pairs * 4 / 5, pairs},
		{"one row is 10% slower", []runner{quiet}, []int{30}, first(1.1), Tripped, pairs, pairs},
		{"one row is 10% slower", []runner{laptop, shared}, []int{1, 10}, first(1.1), Passed, 0, pairs / 10},
		{"all are 10% slower", []runner{quiet}, []int{1, 10}, all(1.1), Passed, 0, 0},
	} {
		for _, m := range test.machines {
			for _, rows := range test.rows {
				random, count, accused := rand.New(rand.NewPCG(1, uint64(rows))), 0, 0
				for range pairs {
					report := Saved(m.record(t, random, rows, all(1)), m.record(t, random, rows, test.work))
					if (Gate{Threshold: 0.05}).Decide(report).Outcome == test.outcome {
						count++
					}
					if slices.ContainsFunc(report.Rows, func(row Row) bool {
						index, _ := strconv.Atoi(row.Name[1:])
						return test.work(index) == 1 && (row.Verdict == Better || row.Verdict == Worse)
					}) {
						accused++
					}
				}
				if count < test.least || count > test.most || accused > pairs/10 {
					t.Errorf("%s, %s, %d rows: of %d pairs, %d %s and %d have a false verdict",
						test.name, m.name, rows, pairs, count, test.outcome, accused)
				}
			}
		}
	}
}
