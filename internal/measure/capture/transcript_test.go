package capture

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// noise returns what a benchmark of that name might print.
func noise(r *rand.Rand, name string) string {
	choices := []string{
		"", "no line end", "a line\n", "7", "3 ", "3 x", "1\t2 ", "\t", name, name + "\t", name + " 12\n", "Benchmarking...",
		"    10\t 5 ns/op\t 0 B/op\t 0 allocs/op\n", strings.Repeat("x", r.IntN(3*longestLine)),
	}
	return choices[r.IntN(len(choices))]
}

func transcribe(t *transcript, text string, piece int) *transcript {
	for chunk := range slices.Chunk([]byte(text), piece) {
		_, _ = t.Write(chunk) // it never fails
	}
	return t
}

func TestResultIsFoundInAnyNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		name, procs := []string{"BenchmarkA", "BenchmarkA/n-2"}[r.IntN(2)], []string{"", "-8"}[r.IntN(2)]
		n := 1 + r.Int64N([]int64{100, 1e8, 1e9}[r.IntN(3)])
		printed := testing.BenchmarkResult{N: int(n), T: time.Duration(n * (1 + r.Int64N(1e4))), Extra: map[string]float64{"p99": 4}}
		figures := printed.String() + "\t" + printed.MemString()
		text := noise(r, name) + "goos: linux\n" + name + procs + "  \t" + noise(r, name) + noise(r, name) + figures + "\n" +
			"--- BENCH: " + name + "\n    a_test.go:1: 9\t9 ns/op\t9 allocs/op\n" + noise(r, name) + "PASS\n"
		output := &transcript{name: name, count: n}
		if r.IntN(2) == 0 { // it ran for a time
			output = &transcript{name: name, since: time.Now().Add(-printed.T * 3 / 2)}
		}
		got := transcribe(output, text, 1+r.IntN(5000)).result
		if got.Iterations != n || got.NsPerOp != float64(printed.NsPerOp()) || len(got.Metrics) != 4 ||
			!slices.Equal(strings.Fields(got.Line), strings.Fields(name+procs+" "+figures)) || !slices.Equal(output.config, []string{"goos: linux"}) {
			t.Fatalf("%q gives %+v and %q", strings.ReplaceAll(text, "xx", ""), got, output.config)
		}
	}
}

func TestReadingsOfHeaders(t *testing.T) {
	for headers, want := range map[string]string{
		"BenchmarkA-4 BenchmarkB/n-2-4": "[[BenchmarkA] [BenchmarkB/n-2]]",
		"BenchmarkA BenchmarkB/n-4":     "[[BenchmarkA] [BenchmarkB/n-4]]",
		"BenchmarkA-3":                  "[[BenchmarkA]]",
		"BenchmarkB/n-3":                "[[BenchmarkB/n BenchmarkB/n-3]]",
		"BenchmarkAll/BenchmarkA-4":     "[[BenchmarkAll/BenchmarkA]]",
		"Benchmarking...BenchmarkA-4":   "[[Benchmarking...BenchmarkA BenchmarkA]]",
	} {
		if got := fmt.Sprint(readings(strings.Fields(headers), 4)); got != want {
			t.Errorf("%s gives %s, want %s", headers, got, want)
		}
	}
}

// FuzzTranscript checks that it makes no difference how the output is cut into pieces.
func FuzzTranscript(f *testing.F) {
	f.Add("pkg: p\nUnit a b=c\nBenchmarkA-2\t5\t1.5 ns/op\t2 allocs/op\npanic: x\n--- FAIL: BenchmarkA\n", uint8(3))
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		whole, cut := transcribe(&transcript{name: "BenchmarkA"}, text, len(text)+1), transcribe(&transcript{name: "BenchmarkA"}, text, int(piece)+1)
		if len(whole.recent) > evidenceLines || len(whole.partial) > 2*longestLine {
			t.Fatalf("it keeps %d lines and %d bytes", len(whole.recent), len(whole.partial))
		}
		if len(text) <= 2*longestLine && (!reflect.DeepEqual(whole.result, cut.result) || whole.evidence() != cut.evidence()) {
			t.Fatalf("whole it gives %+v, in pieces %+v", whole, cut)
		}
	})
}
