package trend

import (
	"math/rand/v2"
	"testing"
)

// A process that is stopped on purpose looks like one that died, and is judged on as little.
func TestSteadyProgramsThatEndAreSeldomAccused(t *testing.T) {
	const trials = 100

	for _, readings := range []int{8, 12, 20, 40, 100} {
		var accused, watches float64
		for _, s := range steadies() {
			for _, grain := range []float64{grain, 0} {
				r := rand.New(rand.NewPCG(7, uint64(readings)))
				for range trials {
					watches++
					if _, leaks := simulate(r, s(r, readings), readings, grain).Leak(Options{Least: leastBytes, Died: true}); leaks {
						accused++
					}
				}
			}
		}
		if t.Logf("%d readings: %.2f%% are accused", readings, 100*accused/watches); accused > 0.025*watches {
			t.Fail()
		}
	}
}
