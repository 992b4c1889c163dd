package ab

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"
	"time"

	"example.com/hotpath/internal/measure/capture"
)

func TestUnfitForDuet(t *testing.T) {
	const source = `package p
func BenchmarkA() { table[0]() }
func BenchmarkB() { work() }
var table = []func(){ new(T).wait }
func (T) wait() { `
	for body, wanted := range map[string]bool{
		"for s := time.Now(); time.Since(s) < d; {}":              true,
		"for time.Now().Before(end) { work() }":                   true,
		"for { work(); if time.Until(end) <= 0 { return } }":      true,
		"if runtime.GOMAXPROCS(0) > 1 { fanOut() }":               true,
		`b.ReportMetric(own, "ns/op")`:                            true,
		"for time.Now().Before(end) { time.Sleep(1) }":            false,
		"for i := 0; i < n; i++ { stamps[i] = time.Now() }":       false,
		"for { if next() { break }; last = time.Since(started) }": false,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", source+body+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if found := unfitForDuet([]*ast.File{file}); found["BenchmarkA"] != wanted || found["BenchmarkB"] {
			t.Errorf("%s: got %v", body, found)
		}
	}
}

func TestHidesStalls(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name                      string
		timed, wall, stalled, cpu time.Duration
		wanted                    bool
	}{
		{"set-up that works", 50 * ms, 150 * ms, 75 * ms, 75 * ms, false},
		{"set-up that sleeps", 50 * ms, 100 * ms, 25 * ms, 25 * ms, true},
		{"a sleep after set-up that works", 25 * ms, 45 * ms, 10 * ms, 10 * ms, true},
		{"a sleep without set-up", 25 * ms, 26 * ms, 0, ms, false},
	} {
		run := capture.Timing{Wall: c.wall, Stalled: c.stalled, CPU: c.cpu, HasStalls: true}
		run.Iterations, run.NsPerOp = 1, float64(c.timed)
		if hidesStalls([]capture.Timing{run}) != c.wanted {
			t.Errorf("%s: want %v", c.name, c.wanted)
		}
	}
}

func TestARareGoroutineCounts(t *testing.T) {
	solo, rare := capture.Timing{HasStalls: true, IsSerial: true}, capture.Timing{HasStalls: true}
	if kept := soloRounds([][]capture.Timing{{solo, solo, solo}, {solo, rare, solo}}); len(kept[1]) != 3 {
		t.Errorf("%d of 3 rounds were kept", len(kept[1]))
	}
	if kept := soloRounds([][]capture.Timing{{solo, solo, solo}, {solo, rare, rare}}); len(kept[1]) != 0 {
		t.Error("a benchmark that mostly has goroutines stays on one core")
	}
}

// The figure is steady in runs of one iteration, as a time in whole milliseconds is.
func TestFiguresThatVaryOnlyInLongRunsEndTheDuet(t *testing.T) {
	t.Parallel()
	const test = `package p
import "testing"
var runs, sink int
func BenchmarkA(b *testing.B) {
	for i := range b.N {
		sink += i
	}
	runs++
	b.ReportMetric(float64(1+min(b.N-1, 1)*runs), "own-ms")
}`
	packages := writePackage(t, map[string]string{"p.go": "package p", "p_test.go": test})
	if compareEdit(t, packages, time.Millisecond, "p.go", "package p // edited").Trials[0].manner == duet {
		t.Error("it ran in a duet")
	}
}
