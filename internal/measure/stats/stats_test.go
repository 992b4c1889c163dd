package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/aclements/go-moremath/stats"
	"pgregory.net/rapid"
)

func TestStudentsInterval(t *testing.T) {
	// The mean is 3 and its error 1/√2. The tables give t = 2.776 for 4 degrees of freedom.
	got := Trimmed([]float64{1, 2, 3, 4, 5}).Interval(0.05)
	if radius := 2.776 / math.Sqrt2; got.Estimate != 3 || math.Abs(got.High-3-radius) > 1e-3 || math.Abs(3-got.Low-radius) > 1e-3 {
		t.Errorf("got %+v, want 3 ± %v", got, radius)
	}
	if got := Trimmed([]float64{1, 2}).Interval(0.05); !math.IsInf(got.Low, -1) || !math.IsInf(got.High, 1) {
		t.Errorf("two values give %+v", got)
	}
}

func TestTrimmedIgnoresAStall(t *testing.T) {
	if got := Trimmed([]float64{9, 10, 11, 9, 10, 11, 10, 1e9}).Interval(0.05); got.Low < 8 || got.High > 12 {
		t.Errorf("got %+v", got)
	}
}

func TestPooledFavoursPreciseMeans(t *testing.T) {
	got := Pooled([]Mean{{1, 1e-4, 20}, {1.01, 1e-4, 20}, {0.99, 1e-4, 20}, {1, 1e-4, 20}, {2, 1, 20}}, 0)
	if math.Abs(got.Value-1) > 0.001 || got.Freedom > 6.01 {
		t.Errorf("got %+v", got)
	}
}

func TestMiddleKnowsItsError(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 1)), make([]float64, 10_000)
	for i := range values {
		values[i] = 3 + r.NormFloat64()
	}
	// The variance of a normal sample's median is π/2 times that of its mean.
	if got := Middle(values); math.Abs(got.Value-3) > 0.04 || math.Abs(got.Variance*1e4-math.Pi/2) > 0.1 {
		t.Errorf("got %+v", got)
	}
}

func TestRatioCountsARareLargeValue(t *testing.T) {
	before, after := slices.Repeat([]float64{10}, 20), append(slices.Repeat([]float64{10}, 19), 210)
	if got := math.Exp(Ratio(before, after).Value); math.Abs(got-2) > 1e-9 {
		t.Errorf("got %v, want 2", got)
	}
}

func TestAllLooksTogetherKeepToTheRisk(t *testing.T) {
	const risk, looks, trials = 0.05, 1000, 2000
	var bounds [looks + 1]float64
	for n := FirstLook; n <= looks; n++ {
		bounds[n] = Mean{Variance: 1, Freedom: float64(n - 1)}.Interval(RiskOfLook(risk, n)).High
	}
	r, misses := rand.New(rand.NewPCG(1, 1)), 0
	for range trials {
		var sum, squares float64
		for n := 1.0; n <= looks; n++ {
			x := r.NormFloat64()
			sum, squares = sum+x, squares+x*x
			if n >= FirstLook && math.Abs(sum/n) > bounds[int(n)]*math.Sqrt((squares-sum*sum/n)/(n-1)/n) {
				misses++
				break
			}
		}
	}
	if misses > risk*trials || misses < risk*trials/2 {
		t.Errorf("%d of %d miss at some look", misses, trials)
	}
}

func TestShiftGoesWithTheUTest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draw := func(centre float64) (values []float64) {
		for range 4 + r.IntN(12) {
			values = append(values, centre+r.NormFloat64())
		}
		return values
	}
	for range 300 {
		before, after := draw(0), draw(1)
		test, err := stats.MannWhitneyUTest(before, after, stats.LocationDiffers)
		if err != nil {
			t.Fatal(err)
		}
		if low, high := Shift(before, after); (low > 0 || high < 0) != (test.P < 0.05) && math.Abs(test.P-0.05) > 0.015 {
			t.Fatalf("p is %v, and the interval from %v to %v", test.P, low, high)
		}
	}
}

func TestEstimatesLieAmongTheValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e12, 1e12), 1, 40).Draw(t, "values")
		given := slices.Clone(values)
		interval := Trimmed(values).Interval(0.01)
		const rounding = 1e-3
		for _, estimate := range []float64{Median(values), interval.Estimate} {
			if !(slices.Min(values)-rounding <= estimate && estimate <= slices.Max(values)+rounding) {
				t.Fatalf("the estimate is %v", estimate)
			}
		}
		if !(interval.Low <= interval.Estimate && interval.Estimate <= interval.High) || !slices.Equal(values, given) {
			t.Fatalf("got %+v, and the values are now %v", interval, values)
		}
	})
}
