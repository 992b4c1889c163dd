package compare

import (
	"io"
	"slices"
	"strings"
	"testing"
)

// FuzzRead checks that whatever is read can be reported, and is never better or worse than itself.
func FuzzRead(f *testing.F) {
	f.Add("goos: linux\npkg: a/b\n" + runs("A-8", "ns/op", 1, 2, 3, 4, 5, 6) + "PASS\n")
	f.Add("Unit size assume=exact better=lower\nBenchmarkB\nit prints\n  10\t 5 ns/op\t 3 size\nFAIL\n")
	f.Add(`{"Action":"output","Package":"p","Output":"BenchmarkC \t1\t2 ns/op\n"}`)
	f.Fuzz(func(t *testing.T, text string) {
		results, err := Read(strings.NewReader(text), "file")
		if err != nil {
			return
		}
		report := Saved(results, results)
		if slices.ContainsFunc(report.Rows, func(row Row) bool { return row.Verdict != Same && row.Verdict != Unsure }) {
			t.Fatalf("it differs from itself: %s", brief(report))
		}
		if err := report.WriteJSON(io.Discard); err != nil {
			t.Fatal(err)
		}
		if err := report.WriteText(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}
