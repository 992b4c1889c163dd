package explain

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/textprofile"
)

func TestCollectorGetsARemarkOnlyWhereItCosts(t *testing.T) {
	heap := stacks("heap", "90 runtime.main main.main:1 main.parse:7", "10 runtime.main main.main:2")
	for collector, want := range map[string]bool{
		"40 runtime.gcBgMarkWorker runtime.gcDrain": true,
		"5 runtime.gcBgMarkWorker runtime.gcDrain":  false,
		"40 runtime.main main.main:3 runtime.GC":    false, // GOGC would not help
	} {
		remarks := explained(t, stacks("cpu", "60 runtime.main main.main:1", collector), heap).Remarks
		if len(remarks) > 0 != want {
			t.Fatalf("%s: the remarks are %v", collector, remarks)
		}
		if want && (remarks[0].CPU != 0.4 || !strings.Contains(remarks[0].Why, "main.parse (file.go:7)") || !strings.Contains(remarks[0].Advice, "GOGC=400 would save up to 30%")) {
			t.Errorf("the remark is %+v", remarks[0])
		}
	}
}

func goroutines(lines ...string) *profile.Profile {
	p := stacks("cpu", lines...)
	p.SampleTypes = []profile.ValueType{{Name: "goroutine"}, {Name: "unused"}}
	return p
}

func TestGoroutinesPileUp(t *testing.T) {
	many := goroutines("2000 main.accept:2 main.serve:5 runtime.chansend1 runtime.gopark", "50 main.work:9 runtime.chanrecv1 runtime.gopark")
	findings := explained(t, many).Findings
	if len(findings) != 2 || findings[0].Rule != process.GoroutinePileup || findings[0].Goroutines != 2000 || !strings.Contains(findings[0].Why, "wait to send") || findings[1].Rule != "" {
		t.Errorf("the findings of a dump are %+v", findings)
	}

	report, err := Recording(t.Context(), &recording.Recording{Kind: recording.Service, Profiles: map[recording.Type]*profile.Profile{
		recording.CPU: stacks("cpu", "60 runtime.main main.main:1", "40 runtime.main main.other:2"), recording.Goroutine: many,
	}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if f := report.Findings[0]; len(report.Findings) != 3 || f.Line != 5 || f.Share != (finding.Share{}) {
		t.Errorf("the findings of a service are %+v", report.Findings)
	}
	if few := explained(t, goroutines("50 main.work:9 runtime.chanrecv1")); slices.ContainsFunc(few.Findings, func(f Finding) bool { return f.Rule != "" }) {
		t.Errorf("a small pool is %+v", few.Findings)
	}
}

func TestADumpsStateSaysWhatGoroutinesWaitFor(t *testing.T) {
	for _, c := range []struct {
		state string
		count int
		cause finding.Cause
		why   string
	}{
		{"chan receive, 5 minutes", 1, finding.Channel, "runtime.chanrecv1"},
		{"select", 1, finding.Channel, "runtime.selectgo"},
		{"chan send (nil chan)", 200, finding.Channel, "wait to send"},
		{"runnable", 1, finding.Compute, "It runs here"},
	} {
		var dump strings.Builder
		for id := range c.count {
			fmt.Fprintf(&dump, "goroutine %d [%s]:\nmain.work()\n\t/missing/main.go:9 +0x1d\n\n", id+1, c.state)
		}
		p, err := textprofile.ParseText(dump.String())
		if err != nil {
			t.Fatal(err)
		}
		if findings := explained(t, p).Findings; len(findings) != 1 || findings[0].Cause != c.cause || !strings.Contains(findings[0].Why, c.why) {
			t.Errorf("%s: the findings are %+v", c.state, findings)
		}
	}
}

func TestAFindingWithoutARuleHasItsPathAndItsBound(t *testing.T) {
	f := explained(t, stacks("cpu",
		"30 runtime.main main.main:1 main.load:4 main.parse:7", "20 runtime.main main.main:1 main.load:4 main.parse:9",
		"10 runtime.main main.main:2 main.parse:7", "40 runtime.main main.other:20",
	)).Findings[0]
	if f.Share.CPU != 0.6 || len(f.Lines) != 2 || f.MaxSpeedup != 2.5 || !strings.HasSuffix(f.Why, "Called mostly from main.load (file.go:4) ← main.") {
		t.Errorf("the finding is %+v", f)
	}
}
