package explain_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
)

func measure(t *testing.T, dir, pattern, benchtime string) *explain.Report {
	t.Helper()
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	recorded, err := capture.RecordBenchmarks(t.Context(), packages, capture.BenchOptions{Pattern: pattern, Time: benchtime}, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	defer recorded.Close()
	report, err := explain.Recording(t.Context(), recorded, explain.Options{JustBuilt: true})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const longestTry = "3s"

// untilFound measures for longer and longer, as a busy machine gives few samples.
// try returns what is still missing.
func untilFound(t *testing.T, missing []string, try func(missing []string, benchtime string) []string) {
	t.Helper()
	for _, benchtime := range []string{"100ms", "500ms", longestTry} {
		if missing = try(missing, benchtime); len(missing) == 0 {
			return
		}
	}
	t.Errorf("no finding has the rules %v", missing)
}

// The rules' claims must fit the frames that this toolchain really has.
func TestEveryRuleIsBorneOutByARealProfile(t *testing.T) {
	t.Parallel()
	var names []string
	for _, r := range rules.All() {
		if r.Find != nil {
			names = append(names, r.Name)
		}
	}
	untilFound(t, names, func(missing []string, benchtime string) []string {
		for _, f := range measure(t, "../../advice/rules/testdata/zoo", "Rule/^(Miss|"+strings.Join(missing, "|")+")$", benchtime).Findings {
			if path.Base(f.File) != f.Rule+".go" {
				continue
			}
			text, err := os.ReadFile(f.File)
			if err != nil {
				t.Fatal(err)
			}
			if line := strings.Split(string(text), "\n")[f.Line-1]; !strings.HasSuffix(line, "// want") {
				t.Errorf("%s points at %q", f.Rule, line)
			}
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == f.Rule })
		}
		return missing
	})
}

func TestTheCostliestCallOfALineIsNamed(t *testing.T) {
	t.Parallel()
	untilFound(t, []string{"reflection"}, func(missing []string, benchtime string) []string {
		for _, f := range measure(t, "../../advice/rules/testdata/zoo", "Rule/^reflection$", benchtime).Findings {
			if f.Rule == "reflection" && strings.HasPrefix(f.Why, "reflect.DeepEqual") {
				return nil
			}
		}
		return missing
	})
}

func TestCaseStudies(t *testing.T) {
	t.Parallel()
	for study, faults := range map[string][]string{
		"leftpad":   {"hot-logging handler.go", "string-concat-loop pad.go", "simple-format statsd.go", "replacer-build statsd.go", "unbuffered-io sender.go"},
		"havlak":    {"dense-pointer-keys finder.go", "small-set finder.go", "small-set tree.go", "buffer-per-call finder.go", "object-per-element finder.go", "object-per-element tree.go"},
		"useragent": {"hostname-lookup handler.go", "string-pieces handler.go", "constant-header handler.go"},
		"product":   {"map-scan-field handler.go", "regexp-compile handler.go"},
	} {
		t.Run(study, func(t *testing.T) {
			untilFound(t, slices.Clone(faults), func(missing []string, benchtime string) []string {
				look := func(benchtime string) *explain.Report {
					report := measure(t, "../../../examples/"+study+"/slow", ".", benchtime)
					for _, f := range report.Findings {
						missing = slices.DeleteFunc(missing, func(fault string) bool { return fault == f.Rule+" "+path.Base(f.File) })
					}
					return report
				}
				// The heap is sampled by bytes, so on a busy machine no duration is sure to be long enough.
				const enoughBytes = 8 << 20
				b := look(benchtime).Benchmarks[0]
				if len(missing) > 0 && benchtime == longestTry && float64(b.Iterations)*b.BytesPerOp < enoughBytes {
					look(fmt.Sprintf("%.0fx", enoughBytes/b.BytesPerOp))
				}
				return missing
			})
			for _, f := range measure(t, "../../../examples/"+study+"/fast", ".", "100ms").Findings {
				if slices.Contains(faults, f.Rule+" "+path.Base(f.File)) {
					t.Errorf("the fast version has %s at %s:%d", f.Rule, f.File, f.Line)
				}
			}
		})
	}
}
