package trend

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestARiseThatStoppedIsMeasured(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 13))
	for range 500 {
		readings := 10 + r.IntN(40)
		gain, base, from := 100*megabyte+size(r), size(r)*float64(r.IntN(2)), between(r, 0.1, 0.4)
		to := from + between(r, 0.001, 0.25)
		ramp := growing(func(t float64) float64 { return base + gain*max(0, min(1, (t-from)/(to-from))) })
		rise, ok := simulate(r, ramp, readings, grain).Rise(Options{Least: leastBytes})
		isNear := func(seconds, part float64) bool { return math.Abs(seconds-part*float64(readings)) < 1.5 }
		if !ok || !rise.IsLevel || rise.IsRising || math.Abs((rise.To-rise.From)/gain-1) > 0.25 ||
			!isNear(rise.Began.Seconds(), from) || !isNear(rise.Ended.Seconds(), to) {
			t.Fatalf("%.0f from %.2f to %.2f of %d readings: got %+v, %v", gain, from, to, readings, rise, ok)
		}
	}
}

func TestSwingsAreNoRise(t *testing.T) {
	const trials = 400

	for name, s := range steadies() {
		for _, readings := range []int{8, 20, 50} {
			r, rises, rising := rand.New(rand.NewPCG(14, uint64(readings))), 0, 0
			for range trials {
				rise, ok := simulate(r, s(r, readings), readings, grain).Rise(Options{Least: leastBytes})
				if ok {
					rises++
				}
				if rise.IsRising {
					rising++
				}
			}
			t.Logf("%s, %d readings: %d rise, %d to the end", name, readings, rises, rising)
			swings := name == "turnover" || name == "garbage" || name == "sawtooth"
			if swings && rises > trials/20 || readings > 8 && rising > trials/12 { // some caches and loads are indeed still rising
				t.Errorf("%s, %d readings: of %d, %d rise, %d to the end", name, readings, trials, rises, rising)
			}
		}
	}
}

func TestALateStartIsStillRising(t *testing.T) {
	s := seriesOf(30, func(i int) float64 { return float64(100 * max(0, i-22)) })
	_, leaks := s.Leak(Options{Least: 8})
	if rise, _ := s.Rise(Options{Least: 8}); leaks || !rise.IsRising || rise.To != 700 {
		t.Errorf("got %+v; a leak: %v", rise, leaks)
	}
}
