package blame

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/compare"
)

// profileOf samples the allocations of some lines, each of which has objects of another size.
func profileOf(random *rand.Rand, allocs []float64) (s sampled, total float64) {
	const period, iterations = 128 << 10, 50_000
	s = sampled{costs: map[statement]cost{}, iterations: iterations}
	estimates, weights, sum := make([]float64, len(allocs)), make([]float64, len(allocs)), 0.0
	for line, n := range allocs {
		weights[line] = period / float64(int(16)<<(line%6))
		for at := random.ExpFloat64(); at < n*iterations/weights[line]; at += random.ExpFloat64() {
			estimates[line] += weights[line]
		}
		sum, total = sum+estimates[line], total+n
	}
	for line, estimate := range estimates {
		if estimate > 0 {
			s.costs[statement{text: strconv.Itoa(line)}] = cost{
				share:    finding.Share{AllocObjects: estimate / sum},
				variance: finding.Share{AllocObjects: estimate * weights[line] / sum / sum},
				line:     line,
			}
		}
	}
	return s, total
}

func TestOnlyLinesBeyondTheirNoiseAreNamed(t *testing.T) {
	const trials, edited = 100, 0
	for _, test := range []struct {
		name          string
		others        int
		before, after float64
		leastFound    int
	}{
		{"one more among hundreds", 30, 0, 1, 0},
		{"many more among hundreds", 30, 5, 100, trials},
		{"gone", 5, 10, 0, trials},
		{"the only line", 0, 1, 2, trials},
		{"the first allocation", 0, 0, 1, trials},
	} {
		random, found, accused := rand.New(rand.NewPCG(1, 2)), 0, 0
		allocs := make([]float64, 1+test.others)
		for line := range allocs {
			allocs[line] = math.Ceil(20 * random.Float64())
		}
		for range trials {
			allocs[edited] = test.before
			before, oldTotal := profileOf(random, allocs)
			allocs[edited] = test.after
			after, newTotal := profileOf(random, allocs)
			row := compare.NewRow(compare.Unit{Name: compare.Allocs}, []float64{oldTotal}, []float64{newTotal})
			row.Low, row.High = row.Ratio, row.Ratio
			for _, line := range changesIn(row, before, after) {
				if line.Line == edited {
					found++
				} else {
					accused++
				}
			}
		}
		if found < test.leastFound || accused > 1 {
			t.Errorf("%s: in %d trials, the edited line was named %d times and others %d times", test.name, trials, found, accused)
		}
	}
}

func TestTheDoubtInARowIsNotBlamedOnItsLargestLine(t *testing.T) {
	side := func(shares ...float64) sampled {
		s := sampled{costs: map[statement]cost{}, iterations: 1}
		for line, share := range shares {
			s.costs[statement{text: strconv.Itoa(line)}] = cost{
				share: finding.Share{CPU: share}, variance: finding.Share{CPU: share / 1000}, line: line,
			}
		}
		return s
	}
	// The time has doubled, for which the second line is the whole reason. It was measured as 3x.
	row := compare.NewRow(compare.Unit{Name: compare.Time}, []float64{100}, []float64{300})
	row.Low, row.High = 1.9, 4.7
	if lines := changesIn(row, side(1), side(0.5, 0.5)); len(lines) != 1 || lines[0].Line != 1 {
		t.Errorf("got %+v", lines)
	}
}
