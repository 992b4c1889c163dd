package compare

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/perf/benchunit"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

type failer interface{ Fatal(...any) }

func compareTexts(t failer, before, after string) *Report {
	read := func(text, name string) *Results {
		results, err := Read(strings.NewReader(text), name)
		if err != nil {
			t.Fatal(err)
		}
		return results
	}
	return Saved(read(before, "old"), read(after, "new"))
}

func runs(name, unit string, values ...float64) (text string) {
	for _, value := range values {
		text += fmt.Sprintf("Benchmark%s \t 100\t %v %s\n", name, value, unit)
	}
	return text
}

// bytesIn returns runs of a little over n iterations, which allocate for each, and once.
func bytesIn(n int, each, once float64) (text string) {
	for _, n := range []int{n, n + 1, n + 2, n + 3, n + 6, n + 9} {
		text += fmt.Sprintf("BenchmarkA %d %.0f B/op\n", n, each+once/float64(n))
	}
	return text
}

func brief(r *Report) string {
	var parts []string
	for _, row := range r.Rows {
		parts = append(parts, fmt.Sprint(row.Name, " ", row.Old.Median, " ", row.New.Median, " ", row.Verdict))
	}
	for _, w := range r.Warnings {
		parts = append(parts, w.Code)
	}
	return strings.Join(parts, "; ")
}

func TestSavedVerdicts(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"slower", runs("A", Time, 40, 41, 42, 43), runs("A", Time, 60, 61, 62, 63), "A 41.5 61.5 worse"},
		{"slower, as the machine may be", runs("A", Time, 40, 41, 42, 43), runs("A", Time, 44, 45, 46, 47), "A 41.5 45.5 unsure; drift"},
		{"more throughput", runs("A", "MB/s", 40, 41, 42, 43), runs("A", "MB/s", 60, 61, 62, 63), "A 41.5 61.5 better"},
		{"alike", runs("A", Time, 100, 101, 102, 103), runs("A", Time, 103, 101, 100, 102), "A 101.5 101.5 same"},
		{"noisy", runs("A", Time, 10, 20, 30, 40), runs("A", Time, 11, 19, 31, 39), "A 25 25 unsure"},
		{"one run of time", runs("A", Time, 10), runs("A", Time, 50), "A 10 50 unsure; few-runs"},
		{"one equal run of time", runs("A", Time, 10), runs("A", Time, 10), "A 10 10 unsure; few-runs"},
		{"one run of allocations", runs("A", Allocs, 0), runs("A", Allocs, 1), "A 0 1 worse"},
		{"one run of a cost that is divided", "BenchmarkA 130 100 B/op", "BenchmarkA 100 130 B/op", "A 100 130 unsure"},
		{"a cost that is divided", bytesIn(100, 0, 1e5), bytesIn(50, 0, 1e5), "A 975.5 1905 unsure"},
		{"more bytes in fewer iterations", bytesIn(100, 1000, 1e3), bytesIn(50, 1800, 1e3), "A 1010 1819 worse"},
		{"the same bytes in more iterations", bytesIn(100, 1000, 1e3), bytesIn(400, 1000, 1e3), "A 1010 1002 same"},
		{"one run of many", runs("A", Bytes, 401490), runs("A", Bytes, 401600), "A 401490 401600 unsure"},
		{"one more in a thousand", runs("A", Allocs, 1000, 1000), runs("A", Allocs, 1001, 1001), "A 1000 1001 worse"},
		{"one more, with a stray", runs("A", Allocs, 1000, 1000, 1000, 1000, 1000, 1001), runs("A", Allocs, 1001, 1001, 1001, 1001, 1001, 1001), "A 1000 1001 worse"},
		{"amortised bytes", runs("A", Bytes, 1, 1, 2, 1, 1), runs("A", Bytes, 3, 3, 4, 3, 3), "A 1 3 same; few-bytes"},
		{"an exact unit", "Unit text-bytes assume=exact\n" + runs("A", "text-bytes", 100), runs("A", "text-bytes", 105), "A 100 105 worse"},
		{"a declared direction", runs("A", "hits/op", 1, 2, 3, 4), "Unit hits/op better=higher\n" + runs("A", "hits/op", 5, 6, 7, 8), "A 2.5 6.5 better"},
		{"no direction", runs("A", "score", 1, 2, 3, 4), runs("A", "score", 5, 6, 7, 8), "A 2.5 6.5 unsure; unknown-direction"},
		{"below zero", runs("A", "drift-ns", -8, -7, -6, -5), runs("A", "drift-ns", -4, -3, -2, -1), "A -6.5 -2.5 worse"},
		{"one side only", runs("A", Allocs, 1) + runs("B", Allocs, 2), runs("A", Allocs, 1) + runs("C", Allocs, 3), "A 1 1 same; B 2 NaN missing; C NaN 3 missing"},
		{"other processors", runs("A-8", Allocs, 1), runs("A-16", Allocs, 1), "A 1 1 same; other-gomaxprocs"},
		{"one processor", runs("A/n-10", Allocs, 1), runs("A/n-10-4", Allocs, 1), "A/n-10 1 1 same; other-gomaxprocs"},
		{"several -cpu", runs("A", Allocs, 1) + runs("A-2", Allocs, 2), runs("A-2", Allocs, 2) + runs("A", Allocs, 1), "A 1 1 same; A-2 2 2 same"},
		{
			"one name in two packages", "pkg: a\n" + runs("A", Allocs, 1) + "pkg: b\n" + runs("A", Allocs, 2),
			"pkg: b\n" + runs("A", Allocs, 2) + "pkg: a\n" + runs("A", Allocs, 3), "A 1 3 worse; A 2 2 same",
		},
		{"a guessed direction", runs("A", "hits/op", 1, 2, 3, 4), runs("A", "hits/op", 5, 6, 7, 8), "A 2.5 6.5 worse; unknown-direction"},
		{"sizes, not processors", runs("A/n-1024", Allocs, 1), runs("A/n-4096", Allocs, 4), "A/n-1024 1 NaN missing; A/n-4096 NaN 4 missing; nothing-in-common"},
		{
			"one name in two packages, and in none", "pkg: a\n" + runs("A", Allocs, 1) + "pkg: b\n" + runs("A", Allocs, 9), runs("A", Allocs, 1),
			"A 1 NaN missing; A 9 NaN missing; A NaN 1 missing; nothing-in-common",
		},
		{"two machines in a file", runs("A", Allocs, 1), "goarch: a\n" + runs("A", Allocs, 1) + "goarch: b\n" + runs("A", Allocs, 1), "A 1 1 same; other-machine"},
		{"a damaged line", runs("A", Allocs, 1) + "BenchmarkA 100 1,5 allocs/op\n", runs("A", Allocs, 1, math.NaN()), "A 1 1 same; bad-line; bad-line"},
	} {
		if got := brief(compareTexts(t, test.before, test.after)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAProfileIsNoResult(t *testing.T) {
	if _, err := Read(strings.NewReader("\x1f\x8b\x08\x00\x00"), "cpu.pb.gz"); err == nil || !strings.Contains(err.Error(), "view -base") {
		t.Errorf("got %v", err)
	}
}

func TestSpellingsOfOneResult(t *testing.T) {
	const plain = "pkg: a\nBenchmarkA-8 \t 100\t 7 allocs/op\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, "\n", "\r\n"))
	event := func(pkg, output string) string {
		line, _ := json.Marshal(map[string]string{"Action": "output", "Package": pkg, "Output": output})
		return string(line) + "\n"
	}
	for name, text := range map[string]string{
		"UTF-16":                   wide,
		"a byte-order mark":        "\ufeff" + strings.TrimPrefix(plain, "pkg: a\n"),
		"indented":                 "  pkg: a\n  BenchmarkA-8 100 7 allocs/op",
		"-v":                       "pkg: a\nBenchmarkA\n    a_test.go:5: 3 4 five\nBenchmarkA-8 \t 100\t 7 allocs/op\n",
		"parted by a log":          "pkg: a\nBenchmarkA-8 \t2026/01/02 15:04:05 up\nBenchmarking is on\n 100\t 7 allocs/op\n",
		"parted by a number":       "pkg: a\nBenchmarkA-8 \t42\n 100\t 7 allocs/op\n",
		"a log without a line end": "pkg: a\nBenchmarkA-8 \tloading... 100\t 7 allocs/op\n",
		"a log like a result":      "pkg: a\nBenchmarkA-8 \t10 20 items\n 100\t 7 allocs/op\n",
		"a log like a package":     "pkg: a\nBenchmarkA-8 \tup\npkg: b\n 100\t 7 allocs/op\n",
		"a log of CI":              "[2026-01-02T03:04:05.1Z] pkg: a\n[2026-01-02T03:04:06.1Z] BenchmarkA-8 \t 100\t 7 allocs/op\n",
		"a job named Benchmark":    "Benchmark\tRun it\t2026-01-02T03:04:05.1234567Z BenchmarkA-8 \t 100\t 7 allocs/op\n",
		"a log with times":         "pkg: a\nBenchmarkA-8 \t2026-01-02T03:04:05Z up\n 100\t 7 allocs/op\n",
		"a long line":              strings.Repeat("x", 1<<20) + "\n" + plain,
		"events":                   event("a", "BenchmarkA-8 \t") + event("b", "PASS\n") + "go: downloading\n" + event("a", " 100\t 7 allocs/op\n"),
	} {
		if got := brief(compareTexts(t, plain, text)); got != "A-8 7 7 same" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnyValuesGiveASoundReport(t *testing.T) {
	values := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom([]float64{0, 1, 2}), rapid.Float64Range(1e-3, 1e12)), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]string{Time, Bytes, Allocs, "MB/s", "score"}).Draw(t, "unit")
		before, after := runs("A", unit, values.Draw(t, "old")...), runs("A", unit, values.Draw(t, "new")...)
		report, reverse := compareTexts(t, before, after), compareTexts(t, after, before)
		var out bytes.Buffer
		if err := report.WriteJSON(&out); err != nil {
			t.Fatal(err)
		}
		_, _, _ = report.WriteText(&out), report.WriteMarkdown(&out), report.WriteCSV(&out)
		row := report.Rows[0]
		if strings.Contains(out.String(), "NaN") || strings.Contains(out.String(), "Inf") || !(row.Low <= row.Ratio && row.Ratio <= row.High) {
			t.Fatal(out.String())
		}
		if row.Verdict == reverse.Rows[0].Verdict && (row.Verdict == Better || row.Verdict == Worse) {
			t.Fatalf("it is %s both ways", row.Verdict)
		}
	})
}

func TestControlCharactersStayText(t *testing.T) {
	text := runs("A\a\u202e", "x\x1b]0;/op", 1)
	report := compareTexts(t, text, text)
	var out bytes.Buffer
	_, _ = report.WriteText(&out), report.WriteMarkdown(&out)
	if strings.ContainsAny(out.String(), "\a\x1b\u202e") || !strings.Contains(out.String(), `A\a\u202e`) {
		t.Errorf("%q", out.String())
	}
}

func TestAgreesWithBenchstat(t *testing.T) {
	before, after := filepath.FromSlash("../../../../shared/data/benchmarks/crc-old.txt"), filepath.FromSlash("../../../../shared/data/benchmarks/crc-new.txt")
	oldText, err := os.ReadFile(before)
	if err != nil {
		t.Skip("there is no ../shared/data beside the checkout")
	}
	newText, _ := os.ReadFile(after)
	out, err := exec.Command("go", "run", "golang.org/x/perf/cmd/benchstat", "-format=csv", "-ignore=note", before, after).Output()
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(bytes.NewReader(out))
	reader.FieldsPerRecord = -1
	records, _ := reader.ReadAll()
	report, unit := compareTexts(t, string(oldText), string(newText)), ""
	for _, record := range records {
		if len(record) < 7 || record[0] == "geomean" {
			continue
		} else if record[0] == "" {
			unit = record[1]
			continue
		}
		i := slices.IndexFunc(report.Rows, func(row Row) bool {
			_, tidy := benchunit.Tidy(1, row.Unit.Name)
			return row.Name == record[0] && tidy == unit
		})
		row := report.Rows[i]
		report.Rows = slices.Delete(report.Rows, i, i+1)
		scale, _ := benchunit.Tidy(1, row.Unit.Name)
		theirOld, _ := strconv.ParseFloat(record[1], 64)
		theirNew, _ := strconv.ParseFloat(record[3], 64)
		if math.Abs(row.Old.Median*scale/theirOld-1) > 1e-9 || math.Abs(row.New.Median*scale/theirNew-1) > 1e-9 ||
			!strings.HasPrefix(record[6], fmt.Sprintf("p=%.3f ", row.P)) {
			t.Errorf("benchstat has %q, and we have %+v", record, row)
		}
		// One polynomial got an implementation of its own for long inputs, and the other rows drift by a few percent.
		if isChanged := row.Verdict == Better || row.Verdict == Worse; isChanged != (math.Abs(math.Log(row.Ratio)) > 1) {
			t.Errorf("benchstat has %q, and we have %+v", record, row)
		}
	}
	if len(report.Rows) > 0 {
		t.Errorf("benchstat lacks %d rows", len(report.Rows))
	}
}

func TestACrashWithoutGoTestIsAFailure(t *testing.T) {
	const run, stack = "BenchmarkA 10 5 ns/op\n", "panic: boom\n\ngoroutine 7 [running]:\np.f()\n"
	if compareTexts(t, run, run+stack).Failure == "" {
		t.Error("the crash was not seen")
	}
	if failure := compareTexts(t, run, run+stack+"PASS\n").Failure; failure != "" {
		t.Errorf("a stack that the benchmark printed gives %q", failure)
	}
}
