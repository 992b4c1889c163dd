package fix

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/compare"
)

func TestAnUnchangedLineMapsBackToItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var before, after []string
		for i := range 1 + random.IntN(60) {
			before = append(before, fmt.Sprintf("old %d\n", i))
			for random.IntN(8) == 0 {
				after = append(after, fmt.Sprintf("new %d\n", len(after)))
			}
			if random.IntN(8) > 0 {
				after = append(after, before[i])
			}
		}
		patch := newLineMap([]byte(strings.Join(before, "")), []byte(strings.Join(after, "")))
		for i, line := range after {
			got, isNew := patch.source(i + 1)
			if want := slices.Index(before, line) + 1; want > 0 && got != want || isNew != (want == 0) || got < 1 || got > len(before)+1 {
				t.Fatalf("line %d maps to %d, want %d, in\n%s", i+1, got, want, patch)
			}
		}
	}
}

func row(name, unit string, before, after float64, verdict compare.Verdict) compare.Row {
	r := compare.NewRow(compare.Unit{Name: unit}, []float64{before}, []float64{after})
	r.Name, r.Ratio, r.Verdict = name, after/before, verdict
	return r
}

func within(r compare.Row, factor float64) compare.Row {
	r.Low, r.High = r.Ratio/factor, r.Ratio*factor
	return r
}

func TestWhatAMeasurementMakesOfAChange(t *testing.T) {
	lucky := row("Lucky", compare.Time, 100, 50, compare.Unsure)
	noisy := row("Lean", compare.Time, 100, 120, compare.Unsure)
	lean := row("Lean", compare.Allocs, 44, 2, compare.Better)
	for want, rows := range map[string][]compare.Row{
		"Fast is 1.25x faster":             {lucky, noisy, lean, row("Fast", compare.Time, 100, 80, compare.Better)},
		"Lean goes from 44 to 2 allocs/op": {lucky, noisy, row("Lean", compare.Bytes, 900, 80, compare.Better), lean},
		"Lean takes 7000x less CPU time":   {noisy, row("Lean", compare.CPU, 7000, 1, compare.Better)},
		notDecided:                         {lucky},
		noGain:                             {within(row("A", compare.Time, 100, 104, compare.Unsure), 1.05)},
		"it gains too little for 7 more lines (A goes from 11 to 10 allocs/op)": {
			row("A", compare.Time, 100, 100, compare.Same), row("A", compare.Allocs, 11, 10, compare.Better),
		},
		"tool is 4.00x faster": {
			row("tool", compare.WallTime, 8, 2, compare.Better), row("tool", compare.SystemTime, 1, 2, compare.Worse),
		},
		"Pooled is 2.00x faster": {
			row("Pooled", compare.Time, 100, 50, compare.Better), row("Pooled", compare.Allocs, 1000, 1008, compare.Worse),
		},
		"Pooled got worse, from 10 to 11 in allocs/op": {
			row("Pooled", compare.Time, 100, 50, compare.Better), row("Pooled", compare.Allocs, 10, 11, compare.Worse),
		},
		"Lean got worse, from 100 ns to 120 ns in ns/op": {row("Lean", compare.Time, 100, 120, compare.Worse), lean},
	} {
		c := step{Change: &Change{Patch: strings.Repeat("+x\n", 8) + "-y\n"}}
		c.conclude(judge(rows, &c), attempt{})
		if c.Reason != want || c.Undecided != (want == notDecided) {
			t.Errorf("got %q, want %q", c.Reason, want)
		}
	}
}

func TestTotalsAgreeWithTheirSteps(t *testing.T) {
	gaining := func(before, after float64) *step {
		gains := gainsOf([]compare.Row{within(row("A", compare.Time, before, after, compare.Better), 1.2)})
		return &step{Change: &Change{Gains: gains}}
	}
	for _, test := range []struct {
		total compare.Row
		want  float64
	}{
		{row("A", compare.Time, 1000, 400, compare.Unsure), 24}, // without bounds, it has little say
		{within(row("A", compare.Time, 1000, 50, compare.Better), 1.01), 20},
	} {
		steps := []*step{gaining(1200, 100), gaining(90, 45)}
		totals := gainsOf([]compare.Row{test.total})
		totals.reconcileWith([][]*step{steps[:1], steps[1:]})
		total, first, second := totals[0], steps[0].Gains[0], steps[1].Gains[0]
		if math.Abs(total.Speedup/test.want-1) > 0.08 || total.Verdict != compare.Better {
			t.Errorf("the total is %+v, want %vx", total, test.want)
		}
		if first.Speedup*second.Speedup != total.Speedup || first.NewNs != second.OldNs || second.NewNs != total.NewNs {
			t.Errorf("%+v and %+v do not give %+v", first, second, total)
		}
		if want := "A is " + times(first.Speedup) + " faster"; steps[0].Reason != want {
			t.Errorf("got %q, want %q", steps[0].Reason, want)
		}
	}
}

func TestEachFindingIsReportedOnce(t *testing.T) {
	first, second := new(survey), new(survey)
	at := func(line int, code string) site { return site{Place{"a.go", line}, code} }
	s := &session{}
	try := func(v *survey, isApplied bool, sites ...site) *step {
		st := &step{Change: &Change{Applied: isApplied}, candidate: candidate{survey: v, sites: sites}}
		s.record(st)
		return st
	}
	group := try(first, false, at(1, "a"), at(2, "b"))
	twin := try(first, false, at(3, "a"))
	beside := try(first, false, at(3, "c"))
	try(first, false, at(9, "for {}"))
	if s.earlier(candidate{sites: []site{at(2, "b")}}) != group || s.earlier(candidate{sites: []site{at(4, "a")}}) != nil {
		t.Error("a finding is not known by its sites")
	}
	reordered := try(second, true, at(2, "b"), at(1, "a"))
	edited := try(second, false, at(9, "for { edited() }"))
	if want := []*Change{twin.Change, beside.Change, reordered.Change, edited.Change}; !slices.Equal(s.Changes, want) {
		t.Errorf("got %v, want %v", s.Changes, want)
	}
	if s.forget(reordered); s.earlier(reordered.candidate) != nil || slices.Contains(s.Changes, reordered.Change) {
		t.Error("a step that was taken back gets no other turn")
	}
}

func TestAHelperIsToldFromTheUsersFunctions(t *testing.T) {
	const original = "package p\n\n// grow is only mentioned.\nfunc walk(seen map[int]bool) {}\n\nfunc (l *list) add() {}\n"
	const edited = "package p\n\nfunc walk(seen *set) {}\n\nfunc (l *list) add() {}\n\nfunc (s *set) add() {}\n\nfunc grow() {}\n"
	file, err := parser.ParseFile(token.NewFileSet(), "", edited, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, true, false, false} {
		if got := declares([]byte(original), file.Decls[i].(*ast.FuncDecl)); got != want {
			t.Errorf("declaration %d: got %v", i, got)
		}
	}
}

func TestAStepIsRunOnlyWhereItsWholeCostWouldPayForItsLines(t *testing.T) {
	for stake, mayPay := range map[explain.Stake]bool{
		{Benchmark: "B", Time: 0.01, Memory: 0.05}: false,
		{Benchmark: "B", Time: 0.01, Memory: 0.1}:  true,
		{Benchmark: "B", Time: 0.03}:               true,
		{Benchmark: "A", Time: 1}:                  false,
	} {
		st := &step{Change: &Change{Patch: "+var one = 1\n+\n"}}
		st.candidate.Stakes = []explain.Stake{stake, {Benchmark: "C"}}
		if st.mayPayBeside("A") != mayPay {
			t.Errorf("%+v: got %v", stake, !mayPay)
		}
	}
}

func TestAFailedRunIsReportedWithItsCause(t *testing.T) {
	for message, want := range map[string]string{
		"BenchmarkA fails; mend it:\nnoise\nfatal error: stack overflow\n\ta.go:3": "BenchmarkA fails: fatal error: stack overflow",
		"BenchmarkA did not finish in 20s; raise -budget":                          "BenchmarkA did not finish in 20s",
	} {
		if got := untimed(errors.New(message)); got != "it could not be timed: "+want {
			t.Errorf("got %q", got)
		}
	}
}
