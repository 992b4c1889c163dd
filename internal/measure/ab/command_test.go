//go:build unix

package ab

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
)

func TestEachLaterCommandIsJudgedAgainstTheFirst(t *testing.T) {
	for runs, workload := range map[int]Command{7: {WarmUp: 2, Runs: 7}, 5: {}} { // the budget is spent at once
		t.Chdir(t.TempDir())
		variants := []*Variant{{Line: "echo a >>log"}, {Line: "echo b >>log"}, {Line: "echo c >>log"}}
		for _, v := range variants {
			t.Cleanup(v.Close)
		}
		result, err := Compare(t.Context(), workload, variants, Options{Budget: time.Nanosecond}, notice.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Rows) != 10 || result.Old != variants[0].Line || result.New != variants[1].Line {
			t.Fatalf("got %+v", result.Report)
		}
		for i, row := range result.Rows {
			unit := []string{"wall-sec", "cpu-sec", "user-sec", "system-sec", "peak-bytes"}[i/2]
			if row.Unit.Name != unit || row.Name != variants[1+i%2].Line || row.Old.Runs != runs || row.New.Runs != runs {
				t.Errorf("row %d is %+v", i, row)
			}
		}
		log, _ := os.ReadFile("log")
		order := strings.Fields(string(log))
		for round := range slices.Chunk(order, 3) {
			if slices.Sort(round); !slices.Equal(round, []string{"a", "b", "c"}) {
				t.Errorf("a round has %v", round)
			}
		}
		if len(order) != 3*(workload.WarmUp+runs) {
			t.Errorf("%+v made %d runs", workload, len(order))
		}
	}
}

func compareLines(t *testing.T, workload Command, lines ...string) *Result {
	t.Helper()
	t.Chdir(t.TempDir())
	var variants []*Variant
	for _, line := range lines {
		v := &Variant{Line: line}
		t.Cleanup(v.Close)
		variants = append(variants, v)
	}
	result, err := Compare(t.Context(), workload, variants, Options{}, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOutputsAreCompared(t *testing.T) {
	const count, long = "echo >>n; wc -l <n", "head -c 300000 /dev/zero; "
	for _, test := range []struct {
		before, after string
		want          compare.Output
	}{
		{"echo a", "printf 'a\\n'", compare.Output{Verdict: compare.Same}},
		{"echo a; echo b", "echo a; echo c", compare.Output{Verdict: compare.Differs, Line: 2, Old: "b\n", New: "c\n"}},
		{"echo a", "printf a", compare.Output{Verdict: compare.Differs, Line: 1, Old: "a\n", New: "a"}},
		{"echo a", "true", compare.Output{Verdict: compare.Differs, Line: 1, Old: "a\n"}},
		{long + "echo a", long + "echo b", compare.Output{Verdict: compare.Differs}},
		{count + "; echo a", count + "; echo b", compare.Output{Verdict: compare.Differs, Line: 2, Old: "a\n", New: "b\n"}},
		{count + "; echo a", count + "; echo a", compare.Output{Verdict: compare.Varies}},
		{"echo >>n; cat n; echo a", "echo b", compare.Output{Verdict: compare.Varies}},
		{"echo a", "echo a; " + count, compare.Output{Verdict: compare.Varies}},
		{count, "echo a", compare.Output{Verdict: compare.Varies}},
		{"echo a", count, compare.Output{Verdict: compare.Varies}},
	} {
		for warmUp := range 2 {
			result := compareLines(t, Command{WarmUp: warmUp, Runs: 1}, test.before+"; echo >&2", test.after+"; echo $$ >&2")
			test.want.Name, test.want.Stream = result.New, compare.Stdout
			if got := result.Outputs; got[0].Verdict != compare.Same || got[1] != test.want || got[2].Verdict != compare.Varies {
				t.Errorf("%s against %s: got %#v", test.after, test.before, got)
			}
			if runs := result.Rows[0].New.Runs; runs != 1 {
				t.Errorf("%d runs were counted", runs)
			}
		}
	}
}

func TestSetupRunsOnceAndPrepareBeforeEachRun(t *testing.T) {
	workload := Command{WarmUp: 1, Runs: 2, Setup: "printf s >>log", Prepare: []string{"printf 1 >>log", "printf 2 >>log"}}
	compareLines(t, workload, "printf a >>log", "printf b >>log")
	if log, _ := os.ReadFile("log"); !regexp.MustCompile(`^s(1a2b|2b1a){3}$`).Match(log) {
		t.Errorf("the order was %s", log)
	}
}
