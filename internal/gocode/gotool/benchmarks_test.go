package gotool

import (
	"path/filepath"
	"testing"
)

func TestHasBenchmarks(t *testing.T) {
	for source, want := range map[string]bool{
		"func BenchmarkA(b *testing.B) {}":         true,
		"func Benchmark(b *testing.B) {}":          true,
		"\tfunc  Benchmark_a(b *testing.B) {}":     true,
		"func BenchmarkBroken(b *testing.B) {":     true,
		"func TestA(t *testing.T) {}":              false,
		"// Benchmarks are to come.":               false,
		"/*\nfunc BenchmarkA(b *testing.B) {}\n*/": false,
		"const s = `\nfunc BenchmarkA(b *B) {}`":   false,
		"func Benchmarking() {}":                   false,
		"func (suite) BenchmarkA(b *testing.B) {}": false,
	} {
		p := Package{Dir: t.TempDir(), XTestGoFiles: []string{"a_test.go"}}
		p = p.Edited(Edits{filepath.Join(p.Dir, "a_test.go"): []byte("package a_test\n" + source)})
		if got := p.HasBenchmarks(); got != want {
			t.Errorf("%q has benchmarks: %t, want %t", source, got, want)
		}
	}
}
