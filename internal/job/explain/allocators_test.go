package explain_test

import (
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// Each benchmark is explained as it was recorded, and from its heap profile alone.
func TestBytesGoToThePartOfTheLineThatAllocatesThem(t *testing.T) {
	t.Parallel()
	packages, err := gotool.List(t.Context(), []string{"./testdata/lines"})
	if err != nil {
		t.Fatal(err)
	}
	recorded, err := capture.RecordBenchmarks(t.Context(), packages, capture.BenchOptions{Pattern: "Line", Time: "300x"}, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	defer recorded.Close()
	text, err := os.ReadFile("testdata/lines/lines.go")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")

	for name, explainIt := range map[string]func() (*explain.Report, error){
		"recording": func() (*explain.Report, error) {
			return explain.Recording(t.Context(), recorded, explain.Options{JustBuilt: true})
		},
		"heap": func() (*explain.Report, error) {
			return explain.Profiles(t.Context(), []*profile.Profile{recorded.Profiles[recording.Heap]}, explain.Options{JustBuilt: true})
		},
	} {
		report, err := explainIt()
		if err != nil {
			t.Fatal(err)
		}
		largest := map[string]explain.Finding{}
		for _, f := range report.Findings {
			if f.Share.AllocBytes > largest[f.Function].Share.AllocBytes {
				largest[f.Function] = f
			}
		}
		if len(largest) != len(recorded.Benchmarks) {
			t.Errorf("%s: only these have findings: %v", name, slices.Sorted(maps.Keys(largest)))
		}
		for _, f := range largest {
			_, want, _ := strings.Cut(lines[f.Lines[0].Line-1], "// ")
			if want == "either" { // unless the CPU profile has caught both calls
				if f.Rule != "" || name == "heap" && !strings.Contains(f.Why, "[]byte(texts[i]) or texts[i] + \"!\". The profile cannot tell") {
					t.Errorf("%s: %s has %q: %s", name, f.Function, f.Rule, f.Why)
				}
			} else if want == "" || f.Rule != want && (f.Rule != "" || !strings.Contains(f.Why, "come from "+want+".") && f.Line == f.EndLine) {
				t.Errorf("%s: %s has %q: %s; want %s", name, f.Function, f.Rule, f.Why, want)
			}
			if f.Rule == "" && strings.Contains(f.Why, "grows") {
				t.Errorf("%s: %s blames growth: %s", name, f.Function, f.Why)
			}
		}
	}
}

// The heap profile has one object for several tiny strings, which must not be made up for on other lines.
func TestTinyAllocationsStayWithTheirLine(t *testing.T) {
	t.Parallel()
	for _, f := range measure(t, "./testdata/lines", "Tiny", "400000x").Findings {
		if f.Function == "example.com/lines.Block" {
			if math.Abs(f.PerOp.Allocs-1) > 0.5 {
				t.Errorf("its one allocation is given as %v", f.PerOp.Allocs)
			}
			return
		}
	}
	t.Error("Block has no finding")
}

func TestARuleThatExplainsEveryPartOfItsLinesGetsAllTheirBytes(t *testing.T) {
	t.Parallel()
	f := measure(t, "./testdata/lines", "Pieces", "5000x").Findings[0]
	if f.Rule != "string-pieces" || f.Share.AllocBytes < 0.98 {
		t.Errorf("%q has %v of the bytes", f.Rule, f.Share.AllocBytes)
	}
}
