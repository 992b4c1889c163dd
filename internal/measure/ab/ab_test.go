package ab

import (
	"math"
	"os"
	"path/filepath"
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
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\ngo 1.24\n", "p.go": slowSum, "p_test.go": sumTest} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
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

func timing(iterations int64, timed, untimed, cpu time.Duration) capture.Timing {
	perOp := float64(timed) / float64(iterations)
	result := capture.Result{Iterations: iterations, NsPerOp: perOp, Metrics: []capture.Metric{{Value: perOp, Unit: compare.Time}}}
	return capture.Timing{Result: result, Wall: timed + untimed, CPU: cpu}
}

func TestLengthOfARun(t *testing.T) {
	const ms = time.Millisecond
	for _, test := range []struct {
		name          string
		once, several capture.Timing
		want          time.Duration
	}{
		{"plain", timing(1, 300, ms/4, 0), timing(80_000, 8*ms, ms, 0), shortRun},
		{"slow", timing(1, 50*ms, ms/4, 0), timing(4, 190*ms, ms, 0), shortRun},
		{"timed set-up", timing(1, 10*ms, ms/4, 0), timing(300_000, 40*ms, ms, 0), 500 * ms},
		{"untimed set-up", timing(1, 300, 50*ms, 0), timing(80_000, 8*ms, 50*ms, 0), 200 * ms},
		{"endless set-up", timing(1, 300, time.Minute, 0), timing(80_000, 8*ms, time.Minute, 0), longRun},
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

func TestCPUTimeLeavesOutWaitingAndSetUp(t *testing.T) {
	const ms = time.Millisecond
	block := []capture.Timing{timing(1000, 8*ms, ms, 9*ms), timing(1000, 30*ms, 7*ms, 9*ms)}
	if sure := (plan{threads: 1}).addCPU(block); sure < 0.8 {
		t.Errorf("it is sure of %v", sure)
	}
	for _, run := range block {
		if cpu, _ := valueOf(run.Result, compare.CPU); cpu != 8000 {
			t.Errorf("got %v, want 8000", cpu)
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
