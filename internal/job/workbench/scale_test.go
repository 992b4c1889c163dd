package workbench

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// cpuProfile has so many samples of each stack, given from the root with spaces between.
func cpuProfile(duration time.Duration, samples map[string]int64) *profile.Profile {
	cpu := profile.ValueType{Name: "cpu", Unit: "nanoseconds"}
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: 1e7, DurationNanos: duration.Nanoseconds(),
	})
	for names, count := range samples {
		var stack []profile.LocationID
		for _, name := range slices.Backward(strings.Fields(names)) {
			lines := []profile.Line{{Function: b.Function(profile.Function{Name: name, File: "missing.go"})}}
			stack = append(stack, b.Location(profile.Location{Lines: lines, Mapping: profile.NoMapping}))
		}
		b.Sample(stack, []int64{count, count * 1e7}, profile.NoLabels)
	}
	return b.Profile()
}

func recorded(r *recording.Recording, cpu *profile.Profile) *Input {
	in := inputOf(cpu)
	r.Profiles, in.Recording = map[recording.Type]*profile.Profile{recording.CPU: cpu}, r
	return in
}

func expectCum(t *testing.T, top *Top, function string, before, after float64) Amount {
	t.Helper()
	for _, row := range top.Rows {
		if row.Name.ID == function {
			if math.Abs(row.Cum.Before-before) > 1e-9*before || math.Abs(row.Cum.Value-after) > 1e-9*after {
				t.Errorf("%s, %s: %v, want %v before and %v after", top.Measure.Scale, function, row.Cum, before, after)
			}
			return row.Cum
		}
	}
	t.Fatalf("%s has no row", function)
	return Amount{}
}

func TestALongerRunOfTheSameWorkIsNoChange(t *testing.T) {
	short := cpuProfile(10*time.Second, map[string]int64{"main.a": 700, "main.b": 1})
	long := cpuProfile(30*time.Second, map[string]int64{"main.a": 2100, "main.b": 3})
	w, q := benchOf(t, inputOf(long), inputOf(short)), plainQuery()
	expectCum(t, must(w.Top(q, 9)), "main.a", 0.7e9, 0.7e9)
	q.SampleIndex = "samples" // a tenth of a sample must not be rounded away
	expectCum(t, must(w.Top(q, 9)), "main.b", 0.1, 0.1)
	q.Scale = SameTotal
	expectCum(t, must(w.Top(q, 9)), "main.a", 700, 700)
	q.Scale = AsMeasured
	if cum := expectCum(t, must(w.Top(q, 9)), "main.a", 700, 2100); math.Abs(float64(cum.Noise)-3*math.Sqrt(2800)) > 0.01 {
		t.Errorf("the noise of 2,800 samples is %v", cum.Noise)
	}
	q.Scale = PerOperation
	if _, err := w.Resolve(q); err == nil || !strings.Contains(err.Error(), "second none total") {
		t.Errorf("a scale that does not fit: %v", err)
	}
}

func TestTheScaleSuitsWhatWasRecorded(t *testing.T) {
	run := func(r recording.Recording, seconds time.Duration, samples int64) *Input {
		return recorded(&r, cpuProfile(seconds*time.Second, map[string]int64{"main.a": samples}))
	}
	load := func(requests float64) recording.Recording {
		return recording.Recording{Kind: recording.Service, Requests: map[recording.Type]float64{recording.CPU: requests}}
	}
	// Each is as busy as before, and so shows its gain only on the right scale.
	program := recording.Recording{Kind: recording.Program}
	expectCum(t, must(benchOf(t, run(program, 1, 100), run(program, 4, 400)).Top(plainQuery(), 9)), "main.a", 4e9, 1e9)
	expectCum(t, must(benchOf(t, run(load(4000), 1, 100), run(load(1000), 1, 100)).Top(plainQuery(), 9)), "main.a", 1e6, 0.25e6)

	heap := func(seconds time.Duration) *Input {
		p := cpuProfile(seconds*time.Second, map[string]int64{"main.a": 5})
		p.SampleTypes = []profile.ValueType{{Name: "alloc_space", Unit: "bytes"}, {Name: "inuse_space", Unit: "bytes"}}
		return inputOf(p)
	}
	types := benchOf(t, heap(10), heap(30)).Overview().Profiles[0].Types
	if types[0].Scales[0] != PerSecond || slices.Contains(types[1].Scales, PerSecond) {
		t.Errorf("only what adds up over time may be divided by it: %v", types)
	}
}

type benchmarkRun struct {
	name, stack         string
	iterations, samples int64
	nsPerOp             float64
}

func benchmarks(runs ...benchmarkRun) *Input {
	r := &recording.Recording{Kind: recording.Benchmarks}
	var parts []*profile.Profile
	for _, run := range runs {
		b := recording.Benchmark{Package: "m", Name: run.name, Iterations: run.iterations, NsPerOp: run.nsPerOp}
		r.Benchmarks, parts = append(r.Benchmarks, b), append(parts, b.Mark(cpuProfile(time.Second, map[string]int64{run.stack: run.samples})))
	}
	return recorded(r, must(profile.Merge(parts...)))
}

func TestEachBenchmarkIsDividedByItsOwnOperations(t *testing.T) {
	const loop, rounds = "testing.(*B).run1.func1 ", "testing.(*B).launch "
	before := benchmarks(benchmarkRun{"Small", loop + "m.small", 1e8, 100, 10}, benchmarkRun{"Large", loop + "m.large", 100, 100, 1e7})
	after := benchmarks(
		benchmarkRun{"Small", rounds + "m.small", 198_989_899, 150, 5}, // with its earlier rounds, 300,000,000
		benchmarkRun{"Large", loop + "m.large", 100, 200, 1e7}, benchmarkRun{"New", loop + "m.added", 10, 100, 1e8})
	top := must(benchOf(t, after, before).Top(plainQuery(), 9))
	if small := expectCum(t, top, "m.small", 10, 5); small.Noise > 4 {
		t.Errorf("a large benchmark's noise drowns a small one's change: %v", small)
	}
	expectCum(t, top, "m.large", 1e7, 2e7)
	if slices.ContainsFunc(top.Rows, func(r Row) bool { return r.Name.ID == "m.added" }) {
		t.Error("a benchmark that the base lacks counts as a new cost")
	}
	warnings := strings.Join(top.Measure.Warnings, "\n")
	if len(top.Measure.Warnings) != 2 || !strings.Contains(warnings, "New is only in") || !strings.Contains(warnings, "Large holds 2.0 times") {
		t.Errorf("warnings: %s", warnings)
	}
}

func TestAnUnreportedRoundIsNoChange(t *testing.T) {
	const stack, iterations = "testing.(*B).launch m.same", 3_989_899 // with its usual rounds, 5,000,000
	for _, evidence := range []string{"heap", "cpu"} {
		run := func(samples int64) *Input {
			in := benchmarks(benchmarkRun{"Same", stack, iterations, samples, 200})
			if b := &in.Recording.Benchmarks[0]; evidence == "heap" {
				heap := b.Mark(cpuProfile(0, map[string]int64{stack: samples}))
				heap.SampleTypes, heap.Period = []profile.ValueType{{Name: "alloc_objects", Unit: "count"}, {Name: "alloc_space", Unit: "bytes"}}, 1
				in.Recording.Profiles[recording.Heap] = heap
				b.BytesPerOp, b.NsPerOp = 200, 900 // the machine is busy
			}
			return in
		}
		top := must(benchOf(t, run(100), run(160)).Top(plainQuery(), 9))
		if expectCum(t, top, "m.same", 200, 200); len(top.Measure.Warnings) > 0 {
			t.Errorf("by %s: %s", evidence, top.Measure.Warnings)
		}
	}
}

func TestWallTimeIsNotComparedWithCPUTime(t *testing.T) {
	wall := cpuProfile(time.Second, map[string]int64{"main.main runtime.gopark": 900, "main.main": 100})
	cpu := cpuProfile(time.Second, map[string]int64{"main.main": 100})
	if _, err := New(t.Context(), inputOf(wall), inputOf(cpu), Options{}); err == nil || !strings.Contains(err.Error(), "has wall and its base has cpu") {
		t.Errorf("got %v", err)
	}
}

func TestDoubtfulProfilesSaySo(t *testing.T) {
	deep := "main.lost" + strings.Repeat(" main.f", 63)
	for want, samples := range map[string]map[string]int64{
		"only 12 CPU samples": {"main.a": 12},
		"25% of CPU is in":    {deep: 100, "main.a": 300},
		"no samples":          {},
		"":                    {strings.Replace(deep, "main.lost", "runtime.main", 1): 100},
	} {
		got := strings.Join(benchOf(t, inputOf(cpuProfile(time.Second, samples)), nil).Overview().Profiles[0].Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADifferenceHasGrowthAndShrinkage(t *testing.T) {
	delta := cpuProfile(time.Second, map[string]int64{"main.a": 30, "main.b": 10, "main.c": -15})
	if m := must(benchOf(t, inputOf(delta), nil).Top(plainQuery(), 9)).Measure; *m.Change != (Change{40e7, -15e7}) || m.Whole.Value != 25e7 {
		t.Errorf("got %+v of %+v", m.Change, m.Whole)
	}
}

func TestSetUpThatAllocatesMuchIsFlagged(t *testing.T) {
	for bytesPerOp, want := range map[float64]int{1e7: 0, 0.5e7: 1} {
		b := recording.Benchmark{Name: "Load", Iterations: 1000, BytesPerOp: bytesPerOp}
		heap := b.Mark(cpuProfile(0, map[string]int64{"m.load": 1000}))
		heap.SampleTypes = []profile.ValueType{{Name: "alloc_objects", Unit: "count"}, {Name: "alloc_space", Unit: "bytes"}}
		in, q := inputOf(heap), plainQuery()
		in.Recording, q.Scale = &recording.Recording{Benchmarks: []recording.Benchmark{b}}, PerOperation
		if m := must(benchOf(t, in, nil).Top(q, 1)).Measure; len(m.Warnings) != want || m.Whole.Value != 1e7 {
			t.Errorf("at %v B/op: %+v", bytesPerOp, m)
		}
	}
}
