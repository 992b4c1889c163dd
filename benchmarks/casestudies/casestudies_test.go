package main

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestTableJudgesTargets(t *testing.T) {
	var got strings.Builder
	err := writeTable(&got, []row{
		{"a", "time", nanoseconds, pair[float64]{2500, 125}, gainOf(20)},
		{"a", "memory", bytes, pair[float64]{300e6, 60e6}, gainOf(6)},
		{"b", "allocations", count, pair[float64]{14, 1}, atMost(0)},
		{"b", "rate", perSecond, pair[float64]{2000, 50000}, gainOf(0)},
	})
	const want = `study  figure       slow     fast     gain   target
a      time         2.50 µs  125 ns   20.0x  at least 20x: met
a      memory       300 MB   60.0 MB  5.00x  at least 6x: MISSED
b      allocations  14       1        -      at most 0: MISSED
b      rate         2000     50000    25.0x  -
`
	if err != nil || got.String() != want {
		t.Errorf("got (%v)\n%s\nwant\n%s", err, &got, want)
	}
}

func TestTurnsRotateAndKeepResultsApart(t *testing.T) {
	var clock float64
	results, err := takeTurns(4, func(base float64) (float64, error) { clock++; return base + clock, nil }, 100, 200)
	if want := [][]float64{{101, 104, 105, 108}, {202, 203, 206, 207}}; err != nil || !reflect.DeepEqual(results, want) {
		t.Fatalf("got %v, %v, want %v", results, err, want)
	}
	got := medians(results[0], []float64{9, 1, 2}, func(v float64) float64 { return v })
	if want := (pair[float64]{104.5, 2}); got != want {
		t.Errorf("got medians %v, want %v", got, want)
	}
}

func TestParseOperation(t *testing.T) {
	got, err := parseOperation("goos: linux\nBenchmarkPad50-2 \t 6037819\t  85.10 ns/op\t  64 B/op\t  12 allocs/op\nPASS\n")
	if want := (operation{85.1, 12}); err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	if _, err := parseOperation("PASS\n"); err == nil {
		t.Error("output with no result gave no error")
	}
}

func TestLoadCountsOnlySuccess(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/good", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	defer server.Close()
	addr := server.Listener.Addr().String()
	if rate, err := load(addr, "/good", 2, 20*time.Millisecond); err != nil || rate <= 0 {
		t.Errorf("got %v a second, %v", rate, err)
	}
	if _, err := load(addr, "/bad", 2, 20*time.Millisecond); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("got error %v for a missing page", err)
	}
}
