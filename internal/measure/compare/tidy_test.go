package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/testkit/proftest"
)

// output is what go test prints for a benchmark that prints noise each time that it is called.
func output(pkg, noise string, allocs ...string) string {
	text := noise + "goos: linux\ngoarch: amd64\npkg: " + pkg + "\ncpu: A chip\n"
	for _, n := range allocs {
		text += "BenchmarkA-8   \t" + noise + noise + "      10\t       " + n + " allocs/op\n"
	}
	return text + noise + "BenchmarkB/n=1-8   \t" + noise + "      10\t       3 allocs/op\nPASS\nok  \t" + pkg + "\t0.4s\n"
}

func TestResultsSurviveLogsAndPrinting(t *testing.T) {
	logs := proftest.Logs()
	logs["none"] = func(_, _ int, line string) string { return line }
	for name, log := range logs {
		for _, noise := range []string{"", ".", "5", "1 2", "-", "loading... ", "*", "7 items\t", "done\n", "ok\n", "12\n"} {
			logged := proftest.Interleave(nil, log, "go: downloading\n"+output("a", noise, "7", "7"))
			report := compareTexts(t, output("a", "", "7", "7"), logged)
			if got := brief(report); got != "A-8 7 7 same; B/n=1-8 3 3 same" || report.Rows[0].New.Runs != 2 || report.Rows[1].Package != "a" {
				t.Errorf("%q, printing %q: got %q from\n%s", name, noise, got, logged)
			}
		}
	}
}

func TestChangingWordsSplitNoRun(t *testing.T) {
	text := output("a", "", "7", "7", "7", "7")
	for _, words := range [][]string{{"INFO", "WARN"}, {"main", "io", "pool"}} {
		for _, wrap := range []string{"10:11:12 [%s] %s", `{"at":%q,"msg":%q}`} {
			logged := proftest.Interleave(nil, func(_, n int, line string) string {
				return fmt.Sprintf(wrap, words[n%len(words)], line)
			}, text)
			report := compareTexts(t, text, logged)
			if got := brief(report); got != "A-8 7 7 same; B/n=1-8 3 3 same" || report.Rows[0].New.Runs != 4 {
				t.Errorf("got %q from\n%s", got, logged)
			}
		}
	}
}

func TestInterleavedRunsKeepTheirPackages(t *testing.T) {
	a, b := output("a", "up\n", "1", "1"), output("b", "up\n", "2", "2")
	for name, log := range proftest.Logs() {
		if log(0, 0, "") == log(1, 0, "") { // it names no source
			continue
		}
		for seed := range uint64(10) {
			logged := proftest.Interleave(rand.New(rand.NewPCG(seed, 1)), log, a, b)
			const want = "A-8 1 1 same; B/n=1-8 3 3 same; A-8 2 2 same; B/n=1-8 3 3 same"
			if got := brief(compareTexts(t, a+b, logged)); got != want {
				t.Errorf("%q: got %q from\n%s", name, got, logged)
				break
			}
		}
	}
}

func TestWhatIsUnreadIsNamed(t *testing.T) {
	const good = "BenchmarkA-8 \t 100\t 7 allocs/op\n"
	for text, want := range map[string]string{
		good + "BenchmarkB-8 \tloading\n" + good:                       "line 2, BenchmarkB-8: no values follow the name",
		"10:11:12 " + good + "10:11:12 BenchmarkB-8 1 1,5 allocs/op\n": "line 2, BenchmarkB-8: parsing measurement",
		good + " 100\t 7 allocs/op\n":                                  "line 2: no benchmark's name stands before the values",
	} {
		results, err := Read(strings.NewReader(text), "file")
		if err != nil || len(results.warnings) != 1 || !strings.Contains(results.warnings[0].Message, want) {
			t.Errorf("%q: got %+v, %v", text, results, err)
		}
	}
	skipped := "BenchmarkC/n-1\n" + good + "BenchmarkB-8 \t--- SKIP: BenchmarkB-8\n"
	if results, _ := Read(strings.NewReader(skipped), "file"); !slices.Equal(results.warnings, nil) {
		t.Errorf("a skipped benchmark gives %v", results.warnings)
	}
}
