package capture

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// randomRun returns what a test binary prints for some noisy benchmarks, and their times.
func randomRun(r *rand.Rand) (text string, times []float64) {
	text = "goos: linux\n"
	for i := range 1 + r.IntN(5) {
		name, time := fmt.Sprint("BenchmarkN/size=", i), float64(r.IntN(1e6))/8
		noise := []string{"", "no line end", "a line\n", name + " 12\n", strings.Repeat("x", r.IntN(3*longestLine))}[r.IntN(5)]
		text += fmt.Sprintf("%s=== RUN   %s\n%[2]s\n%s%[2]s-8\t%[4]d\t%v ns/op\n", marker, name, noise, 1+r.IntN(99), time)
		times = append(times, time)
	}
	return text, times
}

func transcribe(text string, piece int) *transcript {
	t := new(transcript)
	for chunk := range slices.Chunk([]byte(text), piece) {
		_, _ = t.Write(chunk) // it never fails
	}
	return t
}

func TestResultsAreFoundInAnyNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text, want := randomRun(r)
		var got []float64
		for _, result := range transcribe(text, 1+r.IntN(5000)).results {
			got = append(got, result.NsPerOp)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q gives %v, want %v", text, got, want)
		}
	}
}

// FuzzTranscript checks that it makes no difference how the output is cut into pieces.
func FuzzTranscript(f *testing.F) {
	f.Add("pkg: p\nUnit a b=c\n"+marker+"=== RUN   BenchmarkA\nBenchmarkA-2\t5\t1.5 ns/op\t2 B/op\npanic: x\n"+marker+"--- FAIL: BenchmarkA\n", uint8(3))
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		whole, cut := transcribe(text, len(text)+1), transcribe(text, int(piece)+1)
		if len(whole.recent) > evidenceLines || len(whole.partial) > 2*longestLine {
			t.Fatalf("it keeps %d lines and %d bytes", len(whole.recent), len(whole.partial))
		}
		if len(text) <= 2*longestLine && (!reflect.DeepEqual(whole.results, cut.results) || whole.evidence() != cut.evidence()) {
			t.Fatalf("whole it gives %+v, in pieces %+v", whole, cut)
		}
	})
}
