package attribute

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// Each marked line says what the benchmark's source should tell of it.
const benchmarks = `package p

func BenchmarkLoop(b *testing.B) {
	data := build() // stopped
	for b.Loop() {
		work(data) // measured
	}
	verify(b.N) // stopped
}

func BenchmarkReset(b *testing.B) {
	data := make([]int, b.N) // stopped
	for i := range data {
		data[i] = fill() // stopped
	}
	b.ResetTimer()
	for _, d := range data {
		work(d) // measured
	}
	verify() // beside
}

func BenchmarkNoReset(bench *B) {
	for i := 0; i < 10; i++ {
		build() // beside
	}
	for i := bench.N; i > 0; i-- {
		work() // measured
	}
}

func BenchmarkPauses(b *testing.B) {
	for range b.N {
		b.StopTimer()
		shuffle() // stopped
		b.StartTimer()
		if empty() {
			b.StopTimer()
			refill() // stopped
			b.StartTimer()
		}
		if failed() {
			b.StopTimer()
			return
		}
		work() // measured
	}
}

func BenchmarkPausesInLoop(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		shuffle() // stopped
		b.StartTimer()
		work() // measured
	}
}

func BenchmarkCount(b *testing.B) {
	s := newServer() // beside
	n := b.N / 2
	s.serve(n) // measured
}

func BenchmarkHelper(b *testing.B) {
	data := build() // beside
	run(b, data) // open
}

func BenchmarkSub(b *testing.B) {
	data := build() // beside
	step := func() {
		work(data) // open
	}
	b.Run("x", func(b *testing.B) {
		warm() // beside
		b.RunParallel(func(pb *testing.PB) {
			local := build() // beside
			for pb.Next() {
				step(local) // measured
			}
		})
	})
}

func BenchmarkForever(b *testing.B) {
	for i := 0; ; i++ {
		if i == b.N {
			return
		}
		work() // measured
	}
}

func BenchmarkDrain(b *testing.B) {
	for range b.N {
		queue <- build() // stopped
	}
	b.ResetTimer()
	for job := range queue {
		work(job) // open
	}
}

func BenchmarkStopsLast(b *testing.B) {
	for range b.N {
		shuffle() // stopped
		b.StartTimer()
		work() // measured
		b.StopTimer()
	}
}

func BenchmarkHelperStarts(b *testing.B) {
	b.StopTimer()
	start(b) // stopped
	for range b.N {
		work() // measured
	}
}

func BenchmarkHelperResets(b *testing.B) {
	build(b.N) // stopped
	timeIt(b) // open
}

func timeIt(b *testing.B) {
	b.ResetTimer()
}

func (s *suite) refill() {
	s.b.StopTimer()
	build() // stopped
	s.b.StartTimer()
}

func prepare(tb testing.TB) {
	if b, ok := tb.(*testing.B); ok {
		b.StopTimer()
		defer b.StartTimer()
	}
	build() // stopped
}

func notABenchmark(b *Buffer) {
	for range b.N {
		work() // open
	}
}
`

func TestTiming(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p_test.go", benchmarks, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(benchmarks, "\n") {
		_, want, marked := strings.Cut(line, " // ")
		if !marked {
			continue
		}
		got := "open"
		switch timing := newBenchFunc(files, file, 0, i+1).timing(i + 1); {
		case timing.stopped:
			got = "stopped"
		case timing.measured:
			got = "measured"
		case timing.besideLoop || timing.besideHelper:
			got = "beside"
		}
		if got != want {
			t.Errorf("line %d is %s: %s", i+1, got, line)
		}
	}
}
