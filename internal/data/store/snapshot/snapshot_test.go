package snapshot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hotpath/internal/profile"
)

func second(n int) time.Time { return time.Unix(1e9+int64(n), 0) }

// heap has a stack of one frame for each function, with so many objects of 8 bytes allocated, and one in use.
func heap(objects map[string]int64) [Kinds]*profile.Profile {
	b := profile.NewBuilder(Heap.Header())
	for name, n := range objects {
		lines := []profile.Line{{Function: b.Function(profile.Function{Name: name})}}
		at := b.Location(profile.Location{Mapping: profile.NoMapping, Lines: lines})
		b.Sample([]profile.LocationID{at}, []int64{n, 8 * n, 1, 8}, profile.NoLabels)
	}
	return [Kinds]*profile.Profile{Heap: b.Profile()}
}

func TestRunningCountsBecomeDifferences(t *testing.T) {
	r := Reducer{Every: 10 * time.Second}
	var stretch uint64
	for _, c := range []struct {
		name      string
		at        int
		restarted bool
		objects   map[string]int64
		want      string
	}{
		{"the first", 0, false, map[string]int64{"f": 100}, "[0 0 1 8] in 0s, span 10s, new true"},
		{"a new stack", 7, false, map[string]int64{"f": 103, "g": 2}, "[5 40 2 16] in 7s, span 7s, new false"},
		{"a pause", 107, false, map[string]int64{"f": 104, "g": 2}, "[1 8 2 16] in 1m40s, span 10s, new true"},
		{"a restart", 112, true, map[string]int64{"f": 4}, "[4 32 1 8] in 5s, span 5s, new true"},
		{"a count falls", 120, false, map[string]int64{"f": 3}, "[0 0 1 8] in 0s, span 8s, new false"},
		{"a stack is gone", 130, false, map[string]int64{"g": 9}, "[0 0 1 8] in 0s, span 10s, new false"},
		{"the clock is set back", 125, false, map[string]int64{"g": 10}, "[0 0 1 8] in 0s, span 10s, new true"},
	} {
		record, err := r.Reduce(second(c.at), c.restarted, heap(c.objects))
		if err != nil {
			t.Fatal(err)
		}
		part := record.Parts[Heap]
		got := fmt.Sprintf("%v in %v, span %v, new %v", part.Totals, part.Window, record.Span, record.Stretch != stretch)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		stretch = record.Stretch
	}
}

func TestProfilesThatCannotBeSummedAreRefused(t *testing.T) {
	for name, profiles := range map[string][Kinds]*profile.Profile{
		"negative":        heap(map[string]int64{"f": -1}),
		"of another kind": {CPU: heap(nil)[Heap]},
	} {
		if _, err := new(Reducer).Reduce(second(0), false, profiles); err == nil {
			t.Errorf("a profile that is %s is taken", name)
		}
	}
}

func TestUnlikeTargetsHaveUnlikeIDs(t *testing.T) {
	seen := map[uint64]Target{}
	for _, target := range []Target{
		{Service: "ab"}, {Service: "a", Instance: "b"}, {Instance: "ab"},
		{Labels: map[string]string{"a": "b"}}, {Labels: map[string]string{"ab": ""}},
		{Labels: map[string]string{"a": "", "b": ""}},
	} {
		if other, ok := seen[target.ID()]; ok {
			t.Errorf("%+v has the id of %+v", target, other)
		}
		seen[target.ID()] = target
	}
}

func TestFilter(t *testing.T) {
	s := &Summary{Time: second(5), Target: Target{Service: "api", Instance: "a", Labels: map[string]string{"zone": "eu"}}}
	for _, c := range []struct {
		Filter
		want bool
	}{
		{Filter{}, true},
		{Filter{Service: "API"}, false},
		{Filter{From: second(5), To: second(6)}, true},
		{Filter{To: second(5)}, false},
		{Filter{Labels: map[string][]string{"zone": {"us", "eu"}, InstanceLabel: {"a"}}}, true},
		{Filter{Labels: map[string][]string{"zone": {"a"}}}, false},
		{Filter{Labels: map[string][]string{"tier": {""}}}, false},
	} {
		if c.Matches(s) != c.want {
			t.Errorf("%+v does not give %v", c.Filter, c.want)
		}
	}
}

func TestRoundedMeansKeepTheirSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		means, sum := make([]float64, random.IntN(50)), 0.0
		for i := range means {
			means[i] = random.Float64() * math.Pow10(random.IntN(3)-1)
			sum += means[i]
		}
		rounded, total := make([]int64, len(means)), int64(0)
		apportion(means, func(row int, value int64) { rounded[row], total = rounded[row]+value, total+value })
		for i, mean := range means {
			if math.Abs(float64(rounded[i])-mean) >= 1 || total != int64(math.Round(sum)) {
				t.Fatalf("%v became %v", means, rounded)
			}
		}
	}
}
