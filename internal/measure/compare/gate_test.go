package compare

import (
	"math"
	"strings"
	"testing"
)

func gateRow(unit string, before, low, high float64, verdict Verdict) Row {
	ratio := (low + high) / 2
	if !isFinite(ratio) {
		ratio = 1.5
	}
	return Row{
		Name: "A", Unit: Units{}.Unit(unit), Old: Summary{Median: before, Runs: 6}, New: Summary{Median: before * ratio, Runs: 6},
		Ratio: ratio, Low: low, High: high, Verdict: verdict,
	}
}

func TestGatePassesOnlyWhatIsRuledOut(t *testing.T) {
	fine := gateRow(Time, 100, 0.99, 1.01, Same)
	tinyPeak := gateRow(PeakBytes, 100, 0, math.Inf(1), Unsure)
	tinyPeak.Old.AtMost, tinyPeak.New.AtMost = true, true
	for _, test := range []struct {
		name      string
		threshold float64
		row       Row
		want      Outcome
		says      string
	}{
		{"a sure loss", 0.05, gateRow(Time, 100, 1.06, 1.2, Worse), Tripped, "surely worse in ns/op by more than 5%"},
		{"a small sure loss", 0.05, gateRow(Time, 100, 1.02, 1.04, Worse), Passed, ""},
		{"a loss that may be small", 0.05, gateRow(Time, 100, 1.02, 1.5, Worse), Undecided, "(+2.0% to +50.0%); do more"},
		{"a gain or nothing", 0.05, gateRow(Time, 100, 0.5, 1.04, Unsure), Passed, ""},
		{"same, by a wider tolerance", 0.02, gateRow(Time, 100, 0.99, 1.04, Same), Undecided, ""},
		{"no bounds", 0.05, gateRow(Time, 100, math.Inf(-1), math.Inf(1), Unsure), Undecided, "after 6 runs; do more"},
		{"bounds that are not numbers", 0.05, gateRow(Time, 100, math.NaN(), math.NaN(), Unsure), Undecided, ""},
		{"just the threshold", 0.05, gateRow(Allocs, 100, 1.05, 1.05, Worse), Passed, ""},
		{"any exact loss", 0, gateRow(Allocs, 1000, 1.001, 1.001, Worse), Tripped, ""},
		{"no loss that could be shown", 0, gateRow(Time, 100, 0.995, 1.005, Same), Passed, ""},
		{"a lower rate", 0.05, gateRow("MB/s", 100, 0.8, 0.9, Worse), Tripped, ""},
		{"a rate that may be lower", 0.05, gateRow("MB/s", 100, 0.9, 1.01, Unsure), Undecided, ""},
		{"a higher rate", 0.05, gateRow("MB/s", 100, 0.99, 2, Unsure), Passed, ""},
		{"no direction", 0.05, gateRow("hits", 100, 0.5, 0.6, Unsure), Undecided, "Unit hits better=higher"},
		{"no direction and no change", 0.05, gateRow("hits", 100, 0.99, 1.01, Same), Passed, ""},
		{"a cost that may be one-time", 0.05, gateRow(Bytes, 100, 2, 2, Unsure), Undecided, "b.ResetTimer"},
		{"a few bytes", 0.05, gateRow(Bytes, 2, 2, 2, Same), Passed, ""},
		{"gone", 0.05, NewRow(fine.Unit, []float64{1}, nil), Undecided, "only on the old side"},
		{"added", 0.05, NewRow(fine.Unit, nil, []float64{1}), Passed, ""},
		{"a part of the CPU time", 0.05, gateRow(SystemTime, 1, 2, 3, Worse), Passed, ""},
		{"a peak below ours", 0.05, tinyPeak, Passed, ""},
		{"noisy CPU time", 0.05, gateRow(CPU, 90, 0.8, 1.3, Unsure), Undecided, ""},
		{"noisy CPU time of a wait", 0.05, gateRow(CPU, 2, 0.8, 1.3, Unsure), Passed, ""},
		{"more CPU time in a wait", 0.05, gateRow(CPU, 2, 1.2, 1.3, Worse), Tripped, ""},
	} {
		gate, report := Gate{Threshold: test.threshold, Remedy: "do more"}, &Report{Rows: []Row{fine, test.row}}
		if d := gate.Decide(report); d.Outcome != test.want || !strings.Contains(d.Message, test.says) {
			t.Errorf("%s: got %+v, want %s", test.name, d, test.want)
		}
		gate.PassUndecided = true
		if d := gate.Decide(report); (d.Outcome == Passed) != (test.want != Tripped) {
			t.Errorf("%s: with undecided rows passed, got %+v", test.name, d)
		}
		report.Fail("it broke")
		if d := gate.Decide(report); d.Outcome != Failed || d.Message != "it broke" {
			t.Errorf("%s: after a failure, got %+v", test.name, d)
		}
	}
}

func TestGateNamesTheLargestSureLossFirst(t *testing.T) {
	report := &Report{Rows: []Row{
		gateRow(Time, 1, 0.9, 9, Unsure), gateRow(Bytes, 100, 1.1, 1.1, Worse), gateRow(Allocs, 1, 2, 2, Worse),
	}}
	d := Gate{Threshold: 0.05}.Decide(report)
	if want := "A is surely worse in allocs/op by more than 5% (the first of 2 such rows)"; d.Message != want || len(d.Objections) != 3 {
		t.Errorf("got %+v", d)
	}
}

func TestGateDoesNotPassWhatWasNotMeasured(t *testing.T) {
	report := &Report{Rows: []Row{gateRow(Time, 1, 1, 1, Same)}}
	report.Warn("benchmark-skipped", "B did not run")
	if d := (Gate{}).Decide(report); d.Outcome != Undecided || d.Message != "B did not run" {
		t.Errorf("got %+v", d)
	}
}
