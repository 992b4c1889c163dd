package trend

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const leastBytes = 4 * megabyte

// accusedShare returns the part of some random watches in which a scenario is called a leak.
func accusedShare(s scenario, readings int, grain float64) float64 {
	trials := min(500, 10000/readings)
	r, accused := rand.New(rand.NewPCG(7, uint64(readings))), 0
	for range trials {
		if _, leaks := simulate(r, s(r, readings), readings, grain).Leak(Options{Least: leastBytes}); leaks {
			accused++
		}
	}
	return float64(accused) / float64(trials)
}

// checkShares holds each scenario to some bounds, and then their mean. -v prints them.
func checkShares(t *testing.T, scenarios map[string]scenario, isFair, isFairMean func(share float64) bool) {
	for _, readings := range []int{8, 12, 20, 40, 100} {
		var sum float64
		for name, s := range scenarios {
			for _, grain := range []float64{grain, 0} { // small objects, and large ones
				share := accusedShare(s, readings, grain)
				if sum += share; !isFair(share) {
					t.Errorf("%s, in %d readings with a grain of %.0f: %.1f%% are accused", name, readings, grain, 100*share)
				}
			}
		}
		mean := sum / float64(2*len(scenarios))
		if t.Logf("%d readings: %.2f%% are accused", readings, 100*mean); !isFairMean(mean) {
			t.Fail()
		}
	}
}

func TestLeaksAreFound(t *testing.T) {
	checkShares(t, leaks(), func(share float64) bool { return share >= 0.7 }, func(mean float64) bool { return mean >= 0.95 })
}

func TestSteadyProgramsAreNotAccused(t *testing.T) {
	checkShares(t, steadies(), func(share float64) bool { return share <= 0.07 }, func(mean float64) bool { return mean <= 0.01 })
}

func TestRateIsRight(t *testing.T) {
	const readings, gain = 30, 600 * megabyte

	r := rand.New(rand.NewPCG(8, 9))
	for range 200 {
		series := simulate(r, growing(func(t float64) float64 { return gain * (1 + t) }), readings, grain)
		if g, leaks := series.Leak(Options{Least: leastBytes}); !leaks || math.Abs(g.Rate/(gain/readings)-1) > 0.15 {
			t.Fatalf("got %+v, %v; want a rate of %d", g, leaks, gain/readings)
		}
	}
}

func seriesOf(readings int, level func(i int) float64) *Series {
	s := new(Series)
	for i := range readings {
		s.Add(Reading{Time: time.Duration(i) * 30 * time.Second, Level: level(i), Grain: 1})
	}
	return s
}

func TestDaysOfReadings(t *testing.T) {
	const day, week = 2880, 7 * 2880

	r := rand.New(rand.NewPCG(10, 11))
	daily := func(i int) float64 { return poisson(r, 200+100*math.Sin(2*math.Pi*float64(i)/day)) }
	for name, c := range map[string]struct {
		level func(i int) float64
		rate  float64 // in a reading
	}{
		"daily load, ending on its rise": {daily, 0},
		"a slow leak under daily load":   {func(i int) float64 { return daily(i) + float64(i)/10 }, 0.1},
		"a leak in the last hour":        {func(i int) float64 { return daily(i) + 20*float64(max(0, i-week+120)) }, 20},
	} {
		s := seriesOf(week, c.level)
		g, leaks := s.Leak(Options{Least: 8})
		if leaks != (c.rate > 0) || math.Abs(30*g.Rate-c.rate) > c.rate/4 {
			t.Errorf("%s: got %+v, %v", name, g, leaks)
		}
		if len(s.buckets) > mostBuckets || s.Readings() != week {
			t.Errorf("%s: %d buckets hold %d readings", name, len(s.buckets), s.Readings())
		}
	}
}

func TestDeathLowersTheBar(t *testing.T) {
	for name, s := range map[string]*Series{
		"a short life":       seriesOf(4, func(i int) float64 { return float64(100 * i) }),
		"a sudden last hour": seriesOf(500, func(i int) float64 { return float64(100 * max(0, i-494)) }),
	} {
		_, alive := s.Leak(Options{Least: 8})
		if _, dead := s.Leak(Options{Least: 8, Died: true}); alive || !dead {
			t.Errorf("%s: a leak while alive: %v; once dead: %v", name, alive, dead)
		}
	}
}

func TestFilled(t *testing.T) {
	o := Options{Least: 8}
	full := seriesOf(20, func(i int) float64 { return float64(100 * min(i, 12)) })
	filling := seriesOf(20, func(i int) float64 { return float64(100 * i) })
	if recently, justNow, still := full.Filled(5*time.Minute, o), full.Filled(time.Minute, o), filling.Filled(5*time.Minute, o); !recently || justNow || still {
		t.Errorf("recently: %v; just now: %v; while it still fills: %v", recently, justNow, still)
	}
}

// A large map splits its tables one by one, so up to the end of a step it can look like a steady rise.
func TestAMapThatRestsHasNotFilled(t *testing.T) {
	megabytes := []float64{3, 19, 31, 44, 46, 71, 93, 93, 93, 138, 170, 196, 196, 196, 196, 196, 196, 214, 330, 437, 449, 449, 449, 449, 449, 449, 449, 449}
	s := new(Series)
	for i, level := range megabytes {
		s.Add(Reading{Time: time.Duration(2*i) * time.Second, Level: level * megabyte, Freed: 0.85 * level * megabyte, Grain: grain})
		if o := (Options{Least: leastBytes, Died: true}); i >= 20 {
			if g, leaks := s.Leak(o); !leaks || s.Filled(g.Pause, o) {
				t.Errorf("after %d readings: got %+v, %v", i+1, g, leaks)
			}
		}
	}
}
