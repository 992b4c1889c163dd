package explain

import (
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

func TestAServicesBlockProfileRanksItsRequests(t *testing.T) {
	report := explained(t, stacks("block", "900 main.worker:3 runtime.chanrecv2", "1 net/http.HandlerFunc.ServeHTTP main.get:4 runtime.selectgo"))
	if expect(t, report, "4 channel 0 0"); strings.Contains(report.Findings[0].Advice, "idle") {
		t.Errorf("the advice is %q", report.Findings[0].Advice)
	}
}

func TestIdleWorkersDoNotHideTheCPU(t *testing.T) {
	block := stacks("block", "90000 main.worker:3 runtime.chanrecv2", "100 main.f:4 sync.(*Mutex).Lock")
	report := explained(t, stacks("cpu", "100 main.a:1"), block)
	if expect(t, report, "1 compute 100 0", "4 lock 0 0"); report.Summary.Idle < 0.99 {
		t.Errorf("the summary is %+v", report.Summary)
	}
	expect(t, explained(t, block), "3 channel 0 0")
}

func TestWallTimeIsNeverCalledCPU(t *testing.T) {
	for _, c := range []struct{ count, time, period string }{
		{"samples", "time", "wallclock"}, // fgprof
		{"sample", "wall", "wall"},
		{"cpu-samples", "wall-time", ""},
		{"samples", "wall_time", "cpu"},
		{"samples", "off_cpu", ""},
		{"samples", "cpu", "wall"},
		{"other", "samples", ""}, // folded text
		{"samples", "cpu", "cpu"},
	} {
		p := stacks("cpu",
			"900 main.loop:1 runtime.selectgo runtime.gopark",
			"60 runtime.main main.main:2 net/http.Get runtime.selectgo runtime.gopark",
			"30 main.poll:3 time.Sleep runtime.gopark",
			"10 main.work:4")
		p.SampleTypes, p.PeriodType.Name = []profile.ValueType{{Name: c.count}, {Name: c.time}}, c.period
		report := explained(t, p)
		expect(t, report, "2 channel 0 0", "3 sleep 0 0", "4 compute 0 0")
		var text strings.Builder
		if err := report.WriteText(&text, 3); err != nil {
			t.Fatal(err)
		}
		if f := report.Findings[0]; f.Share.Wait != 0.6 || f.MaxSpeedup != 0 || report.Summary.Idle != 0.9 ||
			strings.Contains(text.String(), "CPU") || !strings.Contains(text.String(), "60% of non-idle wall time") {
			t.Errorf("%v: %+v\n%s", c, f, &text)
		}
	}
}

func TestOnlyCPUTimePromisesAGain(t *testing.T) {
	for types, want := range map[[2]string]string{
		{"wall-time", "cpu-time"}: "CPU", {"cpu", "wall"}: "CPU", {"samples", "wall"}: "wall time", {"other", "exceptions"}: "exceptions",
	} {
		p := stacks("cpu", "60 main.a:1", "40 main.b:2")
		p.SampleTypes = []profile.ValueType{{Name: types[0]}, {Name: types[1]}}
		if report := explained(t, p); report.Summary.Of != want || report.Findings[0].MaxSpeedup > 0 != (want == "CPU") {
			t.Errorf("%v: %+v, %+v", types, report.Summary, report.Findings[0])
		}
	}
}

func TestWallTimeIsIdleWithoutBeingParked(t *testing.T) {
	for stack, idle := range map[string]float64{
		"os/exec.watch syscall.Wait4 syscall.syscall6": 0.75,
		"(idle)": 0.75,
		"main.read:2 os.(*File).Read syscall.syscall6":                       0,
		"net/http.HandlerFunc.ServeHTTP net/http.ServeFile syscall.syscall6": 0,
		"compress/flate.(*compressor).deflate":                               0,
	} {
		p := stacks("cpu", "25 main.work:1", "75 "+stack)
		p.SampleTypes[1].Name = "wall"
		if got := explained(t, p).Summary.Idle; got != idle {
			t.Errorf("%s: %v is idle, want %v", stack, got, idle)
		}
	}
}
