package ab

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
)

const slowSum = `package p

var Kept []int

func Sum(n int) (sum int) {
	Kept = make([]int, n)
	for i := range Kept {
		sum += i
	}
	return sum
}
`

// The times are made up, so that the verdicts do not depend on the machine.
const sumTest = `package p

import "testing"

func BenchmarkSum(b *testing.B) {
	for range b.N {
		Sum(1000)
	}
	b.ReportMetric(float64(3+3*len(Kept)), "ns/op")
}

func BenchmarkOther(b *testing.B) { b.ReportMetric(50, "ns/op") }
`

func TestEditsAgainstOneVariant(t *testing.T) {
	t.Parallel()
	packages := writePackage(t, map[string]string{"p.go": slowSum, "p_test.go": sumTest})
	p := packages[0]
	before := &Variant{Name: "before"}
	defer before.Close()
	against := func(source string) (*Result, error) {
		after := &Variant{Name: "after", Edits: gotool.Edits{filepath.Join(p.Dir, "p.go"): []byte(source)}}
		defer after.Close()
		workload := Benchmarks{Packages: packages, Pattern: ".", Quick: true}
		return Compare(t.Context(), workload, []*Variant{before, after}, Options{Budget: 5 * time.Minute}, notice.Quiet())
	}

	result, err := against(strings.Replace(slowSum, "Kept = make([]int, n)", "", 1))
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[string]compare.Verdict{}
	for _, row := range result.Rows {
		verdicts[row.Name+" "+row.Unit.Name] = row.Verdict
	}
	if math.Abs(result.Rows[0].Ratio*1001-1) > 1e-9 || verdicts["Sum ns/op"] != compare.Better ||
		verdicts["Sum allocs/op"] != compare.Better || verdicts["Other ns/op"] != compare.Same {
		t.Errorf("got %v from %+v", verdicts, result.Rows[0])
	}

	first, _ := os.Stat(before.programs[0].binary(0).Path)
	if _, err := against("package p\nfunc Sum("); err == nil || !strings.HasPrefix(err.Error(), "in after: p does not build") {
		t.Errorf("a broken edit gives %v", err)
	}
	if second, err := os.Stat(before.programs[0].binary(0).Path); err != nil || !second.ModTime().Equal(first.ModTime()) {
		t.Errorf("the first variant was built again: %v", err)
	}
}

func TestAVariantServesOnePatternAfterAnother(t *testing.T) {
	t.Parallel()
	packages := writePackage(t, map[string]string{"p.go": slowSum, "p_test.go": sumTest})
	edits := gotool.Edits{filepath.Join(packages[0].Dir, "p.go"): []byte(strings.Replace(slowSum, "Kept = make([]int, n)", "", 1))}
	variants := []*Variant{{Name: "before"}, {Name: "after", Edits: edits}}
	for _, v := range variants {
		defer v.Close()
	}
	for _, step := range [][2]string{{"Sum", "[BenchmarkSum]"}, {".", "[BenchmarkSum BenchmarkOther]"}} {
		workload := Benchmarks{Packages: packages, Pattern: step[0], Quick: true}
		result, err := Compare(t.Context(), workload, variants, Options{Budget: time.Millisecond}, notice.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		var paired []string
		for _, trial := range result.Trials {
			if trial.isPaired() {
				paired = append(paired, trial.Name)
			}
		}
		if fmt.Sprint(paired) != step[1] {
			t.Errorf("%s ran %v", step[0], paired)
		}
	}
}

func timing(iterations int64, timed, untimed, cpu time.Duration) capture.Timing {
	perOp := float64(timed) / float64(iterations)
	result := capture.Result{Iterations: iterations, NsPerOp: perOp, Metrics: []capture.Metric{{Value: perOp, Unit: compare.Time}}}
	return capture.Timing{Result: result, Wall: timed + untimed, CPU: cpu}
}

func TestLengthOfARun(t *testing.T) {
	const ms = time.Millisecond
	allocating := func(bytes float64, run capture.Timing) capture.Timing {
		run.BytesPerOp = bytes
		return run
	}
	for _, test := range []struct {
		name          string
		once, several capture.Timing
		want          time.Duration
	}{
		{"plain", timing(1, 300, ms/4, 0), timing(80_000, 8*ms, ms, 0), shortRun},
		{"slow", timing(1, 50*ms, ms/4, 0), timing(4, 190*ms, ms, 0), 6 * shortRun},
		{"a thousand calls", timing(1, ms/50, ms/4, 0), timing(100, 2*ms, ms, 0), 30 * ms},
		{"a busy machine", timing(1, 300, 50*ms, ms), timing(80_000, 8*ms, 90*ms, 10*ms), shortRun},
		{"timed set-up", timing(1, 10*ms, ms/4, 0), timing(300_000, 40*ms, ms, 0), 500 * ms},
		{"untimed set-up", timing(1, 300, 50*ms, 0), timing(80_000, 8*ms, 50*ms, 0), 200 * ms},
		{"endless set-up", timing(1, 300, time.Minute, 0), timing(80_000, 8*ms, time.Minute, 0), longRun},
		{"a pool", allocating(1e6, timing(1, 300, 0, 0)), allocating(25, timing(40_000, 8*ms, 0, 0)), longRun / 8},
		{"slow, with a pool", allocating(5e6, timing(1, 11*ms, 0, 0)), allocating(1e6, timing(5, 50*ms, 0, 0)), 500 * ms},
		{"garbage, and a stopped timer",
			allocating(9e6, timing(1, 10*ms, 800*ms, ms)), allocating(9e6, timing(5, 50*ms, 4000*ms, ms)), 6 * shortRun},
		{"slow, with garbage", allocating(9e6, timing(1, 25*ms, 0, 0)), allocating(9e6, timing(5, 100*ms, 0, 0)), 240 * ms},
		{"slow, with little", allocating(1001, timing(1, 25*ms, 0, 0)), allocating(1000, timing(5, 100*ms, 0, 0)), 6 * shortRun},
	} {
		p := pace{duration: shortRun}
		if p.learn(test.once, test.several); p.duration.Round(ms) != test.want {
			t.Errorf("%s: %v, want %v", test.name, p.duration, test.want)
		}
	}
}

func TestIterationsOfTheSides(t *testing.T) {
	iterations := func(oldTime, newTime float64) [2]int64 {
		list := plans([]*side{
			{program: new(program), pace: pace{perOp: oldTime, duration: shortRun}},
			{program: new(program), pace: pace{perOp: newTime, duration: shortRun}},
		}, 1)
		return [2]int64{list[0].iterations, list[1].iterations}
	}
	if got := iterations(1000, 2000); got[0] != got[1] {
		t.Errorf("a 2x change has %v", got)
	}
	if got := iterations(1e8, 100); got != [2]int64{1, 80_000} {
		t.Errorf("a millionfold change has %v", got)
	}
}

func TestALongRunHasAWarmUpOnlyIfItsFirstUseCosts(t *testing.T) {
	const ms = time.Millisecond
	for first, want := range map[time.Duration]int{31 * ms: 0, 180 * ms: 1} {
		p := pace{surveyed: []capture.Timing{timing(1, first, 0, 0)}, once: timing(1, 30*ms, 0, 0), perOp: 30e6, duration: 360 * ms}
		if got := plans([]*side{{program: new(program), pace: p}}, 1)[0].warmUps; got != want {
			t.Errorf("after a first iteration of %v: %d", first, got)
		}
	}
}

func TestCorrection(t *testing.T) {
	const ms = time.Millisecond
	stalled := func(run capture.Timing, stall time.Duration) capture.Timing {
		run.Stalled, run.HasStalls = stall, true
		return run
	}
	for _, test := range []struct {
		name         string
		runs         []capture.Timing
		elapsed, cpu float64 // of the last
	}{
		{"stalls that are not known", []capture.Timing{timing(1000, 8*ms, ms, 9*ms), timing(1000, 30*ms, 7*ms, 9*ms)}, 30_000, 8000},
		{"a stall in the loop", []capture.Timing{stalled(timing(1000, 48*ms, ms, 9*ms), 40*ms)}, 8000, 8000},
		{"a stall in the set-up", []capture.Timing{
			stalled(timing(1000, 8*ms, ms, 9*ms), 0), stalled(timing(1000, 8*ms, 21*ms, 9*ms), 20*ms),
		}, 8000, 8000},
		{"a sleep beside a stall", []capture.Timing{stalled(timing(1000, 53*ms, ms, 9*ms), 40*ms)}, 13_000, 8000},
		{"long set-up, always stalled", []capture.Timing{stalled(timing(1000, 400*ms, 100*ms, 100*ms), 400*ms)}, 80_000, 80_000},
	} {
		sure := pace{}.correct(test.runs, plan{})
		last := test.runs[len(test.runs)-1].Result
		elapsed, _ := valueOf(last, compare.Time)
		if cpu, _ := valueOf(last, compare.CPU); math.Round(cpu) != test.cpu || math.Round(elapsed) != test.elapsed || sure < 0.75 {
			t.Errorf("%s: %v ns/op and %v of CPU, sure of %v", test.name, elapsed, cpu, sure)
		}
	}
}

func TestTheLargestLossGetsTheBudgetFirst(t *testing.T) {
	s := &benchSchedule{comparison: &comparison{Options: Options{Threshold: 0.05}, variants: make([]*Variant, 2)}}
	for _, ratio := range []float64{1, 1.08, 0.9, 1.25} {
		s.Trials = append(s.Trials, &Trial{Rows: []compare.Row{{Ratio: ratio, Verdict: compare.Unsure}}})
	}
	for pass, want := range map[int][]float64{0: {1, 1.08, 0.9, 1.25}, 1: {1.25, 1.08}, 4: {1.25, 1.08, 1, 0.9}} {
		var got []float64
		for _, trial := range s.mostUrgent(s.openTrials(), pass) {
			got = append(got, trial.MainRow().Ratio)
		}
		if !slices.Equal(got, want) {
			t.Errorf("pass %d has %v, want %v", pass, got, want)
		}
	}
}

func TestQuickStopping(t *testing.T) {
	unsure := func(ratio, low, high float64) compare.Row {
		return compare.Row{Unit: compare.Unit{Better: compare.Lower}, Ratio: ratio, Low: low, High: high, Verdict: compare.Unsure}
	}
	for _, test := range []struct {
		name          string
		row           compare.Row
		blocks        int
		hasGain, want bool
	}{
		{"no large loss, beside a gain", unsure(1, 0.88, 1.12), 3, true, true},
		{"it may yet be the gain", unsure(1, 0.88, 1.12), 20, false, false},
		{"no gain is left to find", unsure(1.03, 0.97, 1.1), 9, false, true},
		{"too early to say", unsure(1, 0.7, 1.4), 3, true, false},
		{"noisy, with no sign of a loss", unsure(1, 0.7, 1.4), quickBlocks, true, true},
		{"a likely loss", unsure(1.15, 0.95, 1.4), 20, true, false},
	} {
		if got := isClear(test.row, test.blocks, test.hasGain); got != test.want {
			t.Errorf("%s: %v", test.name, got)
		}
	}
}

func TestInstructionsKeepATrialOpen(t *testing.T) {
	const ms = time.Millisecond
	counted := func(iterations int64, untimed time.Duration, instructions float64) capture.Timing {
		run := timing(iterations, 25*ms, untimed, 25*ms)
		run.Instructions = instructions
		return run
	}
	trial := &Trial{sides: []*side{{Variant: new(Variant)}, {Variant: new(Variant)}}}
	runs := [][]capture.Timing{{counted(100, 0, 1000), counted(100, 9*ms, 1000)}, {counted(200, 0, 2160), counted(200, 9*ms, 9000)}}
	trial.countInstructions(runs)
	trial.add(runs)
	trial.judge(compare.Standard{})
	row := trial.MainRow()
	if math.Abs(row.Instructions-1.08) > 1e-9 || trial.likelyRatio() != row.Instructions {
		t.Fatalf("got %+v", row)
	}
	row.Ratio, row.Low, row.High, row.Verdict = 1, 0.97, 1.03, compare.Same
	uncounted := row
	uncounted.Instructions = 0
	if row.IsSettled() || !uncounted.IsSettled() {
		t.Error("the instructions make no difference")
	}
}

func TestAPackageMayRedeclareBuiltins(t *testing.T) {
	t.Parallel()
	const source = "package p\ntype error int\n"
	const test = `package p; import "testing"; func BenchmarkA(b *testing.B) { b.ReportMetric(50, "ns/op") }`
	packages := writePackage(t, map[string]string{"p.go": source, "p_test.go": test})
	if row := compareEdit(t, packages, time.Millisecond, "p.go", source+"// edited").Rows[0]; row.New.Median != 50 {
		t.Errorf("got %+v", row)
	}
}
